//! JPEG and PNG files: asking about one in host memory, and decoding or encoding one in device memory.

use acldvppChannelMode as Unit;
use acldvppJpegFormat as Sampling;

use crate::dvpp::coding::{self, aligned_strides};
use crate::dvpp::limits::{
    self, FIRST_DECODED_ALIGNMENT, MAX_FILE_BYTES, check_format, check_size, limits, wrong_format,
};
use crate::dvpp::objects::{Described, ENCODINGS, widened};
use crate::dvpp::picture::layout_of;
use crate::dvpp::pixels::jpeg::Jpeg;
use crate::dvpp::pixels::png::Png;
use crate::dvpp::task::Task;
use crate::libraries::dvpp::Api;
use crate::prelude::*;

/// What the vendor allows for a JPEG file's headers and their alignment, and the unit of the room that it predicts.
const ENCODED_EXTRA: usize = 768;
const ENCODED_UNIT: usize = 2 << 20;

fn file(data: InArray<u8>) -> Reply<Vec<u8>> {
    non_null(data.is_null(), "data")?;
    data.take(MAX_FILE_BYTES).to_vec()
}

fn open_jpeg(file: &[u8]) -> Reply<Jpeg<'_>> {
    Jpeg::open(file).map_err(Rejection::with_code(ACL_ERROR_FAILURE))
}

/// Stores what each pointer that is not null asks for.
fn tell_of_jpeg(data: InArray<u8>, [width, height]: [Out<u32>; 2], components: Out<i32>) -> Reply<Sampling> {
    let file = file(data)?;
    let jpeg = open_jpeg(&file)?;
    width.set_optional(jpeg.size[0] as u32);
    height.set_optional(jpeg.size[1] as u32);
    components.set_optional(jpeg.components as i32);
    Ok(match jpeg.subsampling {
        _ if jpeg.components == 1 => Sampling::ACL_JPEG_CSS_GRAY,
        Some([1, 1]) => Sampling::ACL_JPEG_CSS_444,
        Some([2, 1]) => Sampling::ACL_JPEG_CSS_422,
        Some([1, 2]) => Sampling::ACL_JPEG_CSS_440,
        Some([2, 2]) => Sampling::ACL_JPEG_CSS_420,
        _ => Sampling::ACL_JPEG_CSS_UNKNOWN,
    })
}

/// The size of a JPEG file in host memory, once its EXIF orientation is applied. Any result may be NULL.
#[entry(acl_dvpp)]
pub fn acldvppJpegGetImageInfo(
    #[count(size)] data: InArray<Void<u8>>,
    size: u32,
    width: Out<u32>,
    height: Out<u32>,
    components: Out<i32>,
) -> Reply {
    tell_of_jpeg(data, [width, height], components).map(drop)
}

/// As `acldvppJpegGetImageInfo`, and the file's subsampling.
#[entry(acl_dvpp)]
pub fn acldvppJpegGetImageInfoV2(
    #[count(size)] data: InArray<Void<u8>>,
    size: u32,
    width: Out<u32>,
    height: Out<u32>,
    components: Out<i32>,
    format: Out<acldvppJpegFormat>,
) -> Reply {
    tell_of_jpeg(data, [width, height], components).map(|sampling| format.set_optional(sampling))
}

/// The bytes that suffice to decode a JPEG file, which is in host memory.
#[entry(acl_dvpp)]
pub fn acldvppJpegPredictDecSize(
    #[count(dataSize)] data: InArray<Void<u8>>,
    dataSize: u32,
    outputPixelFormat: acldvppPixelFormat,
    decSize: Out<u32>,
) -> Reply {
    let (file, out) = (file(data)?, decSize.required()?);
    check_format("outputPixelFormat", outputPixelFormat, limits()?.jpeg_outputs)?;
    let jpeg = open_jpeg(&file)?;
    check_size("the JPEG file", jpeg.size, limits::JPEG).map_err(invalid)?;
    let layout = coding::jpeg_layout(&jpeg, outputPixelFormat)?;
    let layout = if layout.is_grey() { layout_of("the output", limits::NV12)? } else { layout };
    out.set(layout.bytes(aligned_strides(layout, jpeg.size, FIRST_DECODED_ALIGNMENT)) as u32);
    Ok(())
}

/// Decodes a JPEG file in device memory to its own YCbCr. The task stores the size and strides in `outputDesc`.
#[entry(acl_dvpp)]
pub fn acldvppJpegDecodeAsync(
    channelDesc: *mut acldvppChannelDesc,
    data: ConstAddr,
    size: u32,
    outputDesc: *mut acldvppPicDesc,
    stream: aclrtStream,
) -> Reply {
    let mut task = Task::new(channelDesc, Unit::DVPP_CHNMODE_JPEGD)?;
    let output = output_of_decoding(data, size, outputDesc, task.limits.jpeg_outputs)?;
    let step = coding::decode_jpeg(&mut task, (data, size), &output);
    task.add(step, Some(&output))?;
    task.queue(stream)
}

fn output_of_decoding(
    data: Addr,
    size: u32,
    output: *mut acldvppPicDesc,
    formats: &[acldvppPixelFormat],
) -> Reply<Described> {
    non_null(data.is_null(), "data")?;
    ensure!(size > 0, invalid, "size is 0");
    let output = Described::find(output, "outputDesc")?;
    check_format("the format of outputDesc", output.now().format, formats)?;
    Ok(output)
}

/// The bytes to allocate for a picture's JPEG file.
#[entry(acl_dvpp)]
pub fn acldvppJpegPredictEncSize(
    inputDesc: *const acldvppPicDesc,
    config: *const acldvppJpegeConfig,
    size: Out<u32>,
) -> Reply {
    let (input, out) = (Described::find(inputDesc, "inputDesc")?.now(), size.required()?);
    ENCODINGS.get_named(config, "config")?;
    check_format("the format of inputDesc", input.format, limits::JPEG_INPUTS)?;
    let layout = layout_of("inputDesc", input.format)?;
    coding::check_encodable(&input, layout).map_err(invalid)?;
    out.set((layout.bytes(widened(input.strides)) + ENCODED_EXTRA).next_multiple_of(ENCODED_UNIT) as u32);
    Ok(())
}

/// Encodes a picture into device memory. `*size` is the room there, and the task replaces it with the file's length.
#[entry(acl_dvpp)]
pub fn acldvppJpegEncodeAsync(
    channelDesc: *mut acldvppChannelDesc,
    inputDesc: *mut acldvppPicDesc,
    data: ConstAddr,
    size: Out<u32>,
    config: *mut acldvppJpegeConfig,
    stream: aclrtStream,
) -> Reply {
    let mut task = Task::new(channelDesc, Unit::DVPP_CHNMODE_JPEGE)?;
    let (input, level) = (Described::find(inputDesc, "inputDesc")?, ENCODINGS.get_named(config, "config")?);
    non_null(data.is_null(), "data")?;
    let room = size.input().read()?;
    ensure!(room > 0, invalid, "*size is 0; set it to the bytes at data");
    check_format("the format of inputDesc", input.now().format, limits::JPEG_INPUTS)?;
    // SAFETY: the API obliges the program to keep `size` until the task is done.
    let size = unsafe { runtime()?.sim.memory.program_region(Addr::from_ptr(size.as_ptr().cast()), size_of::<u32>()) };
    let size = size.map_err(|error| failure::access("size", error))?;
    let step = coding::encode_jpeg(&mut task, &input, (data, room), size, level);
    task.add(step, None)?;
    task.queue(stream)
}

/// The size of a PNG file in host memory. It has 1 component for grey or 3 for colour, and one more with alpha.
#[entry(acl_dvpp)]
pub fn acldvppPngGetImageInfo(
    #[count(dataSize)] data: InArray<Void<u8>>,
    dataSize: u32,
    width: Out<u32>,
    height: Out<u32>,
    components: Out<i32>,
) -> Reply {
    let (file, width, height, components) =
        (file(data)?, width.required()?, height.required()?, components.required()?);
    let (png, limits) = (Png::open(&file).map_err(invalid)?, limits()?);
    ensure!(limits.is_second_generation || !png.has_palette, wrong_format, "{} lacks PNG's palettes", limits.title);
    width.set(png.size[0] as u32);
    height.set(png.size[1] as u32);
    components.set(png.components as i32);
    Ok(())
}

/// The bytes that suffice to decode a PNG file, which is in host memory.
#[entry(acl_dvpp)]
pub fn acldvppPngPredictDecSize(
    #[count(dataSize)] data: InArray<Void<u8>>,
    dataSize: u32,
    outputPixelFormat: acldvppPixelFormat,
    decSize: Out<u32>,
) -> Reply {
    let (file, out) = (file(data)?, decSize.required()?);
    check_format("outputPixelFormat", outputPixelFormat, limits::PNG_OUTPUTS)?;
    let png = Png::open(&file).map_err(invalid)?;
    check_size("the PNG file", png.size, limits::PNG).map_err(invalid)?;
    let is_unknown = outputPixelFormat == acldvppPixelFormat::PIXEL_FORMAT_UNKNOWN;
    let format = if is_unknown { acldvppPixelFormat::PIXEL_FORMAT_RGBA_8888 } else { outputPixelFormat };
    let layout = layout_of("the output", format)?;
    out.set((layout.bytes(aligned_strides(layout, png.size, FIRST_DECODED_ALIGNMENT)) * png.bits.div_ceil(8)) as u32);
    Ok(())
}

/// Decodes a PNG file in device memory to RGB or RGBA. The task stores the size and strides in `outputDesc`.
#[entry(acl_dvpp)]
pub fn acldvppPngDecodeAsync(
    channelDesc: *mut acldvppChannelDesc,
    data: ConstAddr,
    size: u32,
    outputDesc: *mut acldvppPicDesc,
    stream: aclrtStream,
) -> Reply {
    let mut task = Task::new(channelDesc, Unit::DVPP_CHNMODE_PNGD)?;
    let output = output_of_decoding(data, size, outputDesc, limits::PNG_OUTPUTS)?;
    let step = coding::decode_png(&mut task, (data, size), &output);
    task.add(step, Some(&output))?;
    task.queue(stream)
}

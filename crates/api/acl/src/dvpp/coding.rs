//! The steps that decode and encode files. A file is in device memory, so it is first read when its step runs.

use acldvppPixelFormat as Format;
use check::{Finding, FindingKind, Severity};
use sim::memory::{Access, Memory, Region};
use sim::stream::ExecutionError;

use super::limits::{self, FIRST_DECODED_ALIGNMENT, Limits, MAX_FILE_BYTES, check_size, on_device, wrong_format};
use super::objects::{Described, Description, widened};
use super::picture::{Area, buffer, layout_of};
use super::pixels::jpeg::{self, Jpeg};
use super::pixels::png::Png;
use super::pixels::{Colours, Filter, Image, Layout, Size};
use super::task::{Step, Task, failed, refused};
use crate::prelude::*;

const OUTPUT: &str = "outputDesc";

pub fn aligned_strides(layout: &Layout, size: Size, alignment: Size) -> Size {
    layout.extent(0, [0, 1].map(|axis| size[axis].next_multiple_of(alignment[axis])))
}

/// What a JPEG file is decoded to when the program asks for `format`.
pub fn jpeg_layout(jpeg: &Jpeg, format: Format) -> Reply<&'static Layout> {
    let colours = jpeg.colours().map_err(wrong_format)?;
    let layout = match format {
        Format::PIXEL_FORMAT_UNKNOWN if jpeg.components == 1 => Layout::of(Format::PIXEL_FORMAT_YUV_400),
        Format::PIXEL_FORMAT_UNKNOWN => Layout::v_first(colours),
        _ => Layout::of(format).filter(|it| it.is_grey() || [Colours::YUV_420, colours].contains(&it.colours)),
    };
    layout.ok_or_else(|| wrong_format(format!("{format:?} is neither 4:2:0 nor the JPEG file's own subsampling")))
}

/// The device chooses a decoded picture's strides, whatever the description says.
fn decoded_strides(layout: &Layout, size: Size, alignments: &[usize], asked: &Description) -> Size {
    let strides = |&alignment: &usize| aligned_strides(layout, size, [alignment, FIRST_DECODED_ALIGNMENT[1]]);
    let is_asked =
        |strides: &Size| *strides == widened(asked.strides) && layout.bytes(*strides) <= asked.bytes as usize;
    alignments.iter().map(strides).find(is_asked).unwrap_or_else(|| strides(&alignments[0]))
}

/// A program that has made room for other strides will read the picture with them.
fn warn_of_strides(asked: &Description, alignments: &[usize]) {
    let (size, given) = (widened(asked.size), widened(asked.strides));
    let is_stated = size.iter().chain(&given).all(|&number| (1..=limits::MAX_STRIDE * 4).contains(&number));
    let Some(layout) = Layout::of(asked.format).filter(|_| is_stated) else { return };
    let real = decoded_strides(layout, size, alignments, asked);
    if real != given && layout.bytes(given) <= asked.bytes as usize {
        let message = format!(
            "{OUTPUT} has strides of {}x{}, and this product decodes such a picture at {}x{}",
            given[0], given[1], real[0], real[1]
        );
        let finding = Finding::new(FindingKind::CardRule, Severity::Warning, ffi::current_call().name, message);
        let fix = "read the strides back with acldvppGetPicDescWidthStride and acldvppGetPicDescHeightStride";
        ffi::process::report(&finding.whatever_the_numbers().here("queued").fixed_by(fix.to_owned()));
    }
}

/// Finds the place of a decoded picture. It is asked before decoding, so that the output's size bounds the work.
type Locate<'a> = &'a dyn Fn(&'static Layout, Size) -> Result<Area, ExecutionError>;

/// `decode` gets the file and the format that is asked for. The area that it gives has the size to report.
fn decoding(
    task: &mut Task,
    (data, size): (Addr, u32),
    output: &Described,
    alignments: &'static [usize],
    decode: impl Fn(&[u8], Format, Locate) -> Result<(Image, Area), ExecutionError> + Send + Sync + 'static,
) -> Reply<Step> {
    let (asked, description) = (task.take(output), output.description.clone());
    ensure!(size as usize <= MAX_FILE_BYTES, on_device, "size is {size}, and npushim reads files up to 512 MiB");
    let file = buffer(task.limits, "data", data, size as usize)?;
    let room = buffer(task.limits, OUTPUT, asked.data, asked.bytes as usize)?;
    warn_of_strides(&asked, alignments);
    let run = Box::new(move |memory: &Memory| {
        let locate = |layout, size| {
            Area::whole(OUTPUT, room, layout, size, decoded_strides(layout, size, alignments, &asked)).map_err(refused)
        };
        let (image, area) = decode(&memory.bytes(&file)?.to_vec(), asked.format, &locate)?;
        let size = image.size();
        area.write(memory, &image.scaled(size, area.layout.colours.subsampling, Filter::Bilinear))?;
        area.describe(&mut description.lock());
        Ok(())
    });
    Ok(Step { uses: vec![Access::Read(file).into(), Access::Write(room).into()], run })
}

pub fn decode_jpeg(task: &mut Task, file: (Addr, u32), output: &Described) -> Reply<Step> {
    let Limits { is_second_generation, jpeg_alignments, .. } = *task.limits;
    let rounds_up = task.channel.precision == acldvppJpegdPrecisionMode::ACL_YUVOUT_ALIGN_UP;
    decoding(task, file, output, jpeg_alignments, move |file, format, locate| {
        let jpeg = Jpeg::open(file).map_err(failed)?;
        check_size("the JPEG file", jpeg.size, limits::JPEG).map_err(failed)?;
        let layout = jpeg_layout(&jpeg, format).map_err(|refusal| failed(refusal.message().to_owned()))?;
        let mut area = locate(layout, jpeg.size)?;
        area.size = [0, 1].map(|axis| match (jpeg.size[axis], layout.colours.subsampling[axis]) {
            (side, _) if !is_second_generation => side,
            (side, share) if rounds_up => side.next_multiple_of(share),
            (side, share) => side - side % share,
        });
        Ok((jpeg.decode().map_err(failed)?, area))
    })
}

pub fn decode_png(task: &mut Task, file: (Addr, u32), output: &Described) -> Reply<Step> {
    let Limits { is_second_generation, title, .. } = *task.limits;
    decoding(task, file, output, &FIRST_DECODED_ALIGNMENT[..1], move |file, format, locate| {
        let png = Png::open(file).map_err(failed)?;
        check_size("the PNG file", png.size, limits::PNG).map_err(failed)?;
        ensure!(is_second_generation || !png.has_palette, failed, "{title} cannot decode a PNG file with a palette");
        ensure!(png.bits <= 8, |it| refused(not_supported(it)), "npushim does not simulate PNG files of 16 bits");
        let format = match format {
            Format::PIXEL_FORMAT_UNKNOWN if png.has_alpha() => Format::PIXEL_FORMAT_RGBA_8888,
            Format::PIXEL_FORMAT_UNKNOWN => Format::PIXEL_FORMAT_RGB_888,
            format => format,
        };
        let area = locate(layout_of(OUTPUT, format).map_err(refused)?, png.size)?;
        Ok((png.decode().map_err(failed)?, area))
    })
}

/// The reason why the encoder does not take such a picture, if it does not.
pub fn check_encodable(input: &Description, layout: &Layout) -> Result<(), String> {
    let (size, [stride, rows]) = (widened(input.size), widened(input.strides));
    check_size("inputDesc", size, limits::JPEG)?;
    let [least, height] = [layout.extent(0, size)[0].next_multiple_of(16), size[1]];
    let fits = if layout.part_count() == 1 { stride == least } else { stride >= least && stride % 16 == 0 };
    ensure!(fits, String::from, "the width stride of inputDesc is {stride}; align a row's bytes to 16, as {least}");
    let fits = rows == height || (rows > height && rows % 16 == 0);
    ensure!(fits, String::from, "the height stride of inputDesc is {rows}; give {height}, or a larger multiple of 16");
    Ok(())
}

/// `size` is where the program wants the file's length.
pub fn encode_jpeg(task: &mut Task, input: &Described, room: (Addr, u32), size: Region, level: u32) -> Reply<Step> {
    let input = task.take(input);
    let from = Area::described(task.limits, "inputDesc", input, limits::JPEG)?;
    check_encodable(&input, from.layout).or_else(|reason| limits::card_rule(false, || reason))?;
    ensure!(level <= 100, on_device, "the level is {level}, not 0 to 100");
    let quality = if level == 0 { 100 } else { level as u8 };
    let room = buffer(task.limits, "data", room.0, room.1 as usize)?;
    let run = Box::new(move |memory: &Memory| {
        let image = from.read(memory)?.scaled(from.size, Colours::YUV_420.subsampling, Filter::Bilinear);
        let file = jpeg::encode(&image, quality).map_err(failed)?;
        let (needed, given) = (file.len(), room.size());
        let used =
            room.part(0, needed).ok_or_else(|| failed(format!("*size is {given}, and the file takes {needed}")))?;
        memory.bytes(&used)?.write(0, &file);
        memory.bytes(&size)?.write(0, &(needed as u32).to_ne_bytes());
        Ok(())
    });
    Ok(Step { uses: from.rows(Access::Read).chain([room, size].map(|it| Access::Write(it).into())).collect(), run })
}

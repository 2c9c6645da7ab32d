//! Runs a compiled model as the ONNX file that it came from, by undoing what the compiler changed.

use std::iter::zip;
use std::path::PathBuf;

use dtype::DType;
use input::{ensure, quote, room};
use model::Tensor;
use model::onnx::Onnx;

use crate::model::image::{Image, Window};
use crate::model::{Format, Info, ModelError, Port, PortDirection, cast};

/// The operators of the quantizer's own ONNX files.
const QUANTIZED_DOMAIN: &str = "ai.houmo";

/// How a model's ports stand to its ONNX file.
#[derive(Clone, Debug, PartialEq)]
pub struct Link {
    pub(super) path: PathBuf,
    /// One for each input of the file, in its order.
    pub(super) feeds: Vec<Feed>,
    /// The file's tensor for each output.
    pub(super) outputs: Vec<String>,
    /// How many runs of the file make one of the model.
    pub(super) batch: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Feed {
    pub port: usize,
    /// What one run of the file takes.
    pub shape: Vec<usize>,
    /// The mean and the deviation of each channel, or of all. Empty if the values stay as they are.
    pub normalization: Vec<[f32; 2]>,
    pub picture: Option<Picture>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Picture {
    pub is_bgr: bool,
    pub pad_value: f32,
    pub crop: Crop,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Crop {
    Fixed(Window),
    /// The port that gives it for each run.
    Dynamic(usize),
}

impl Link {
    /// The file, with the model's input shapes and outputs.
    pub fn open(&self) -> Result<Onnx, ModelError> {
        Onnx::open(&self.path)?.with_outputs(&self.outputs)?.with_input_shapes(&self.input_shapes())
    }

    pub(super) fn input_shapes(&self) -> Vec<Vec<Option<usize>>> {
        self.feeds.iter().map(|feed| feed.shape.iter().copied().map(Some).collect()).collect()
    }

    /// From the dense bytes of each input to those of each output.
    pub fn run(&self, onnx: &Onnx, ports: &[Port], inputs: &[Vec<u8>]) -> Result<Vec<Vec<u8>>, ModelError> {
        if let Some(node) = onnx.nodes().iter().find(|node| node.domain.starts_with(QUANTIZED_DOMAIN)) {
            let cause = format!(
                "its operators of {} are the quantizer's, which no engine runs; name the ONNX file that it came from",
                quote(&node.domain)
            );
            return Err(ModelError::Unsupported(cause).about(&self.path));
        }
        let prepared = zip(&self.feeds, onnx.inputs())
            .map(|(feed, value)| rounded_for(value.element, feed.prepare(ports, inputs, self.batch)?));
        let prepared = prepared.collect::<Result<Vec<_>, _>>()?;
        let mut runs = Vec::new();
        for run in 0..self.batch {
            let share = zip(&self.feeds, &prepared).map(|(feed, all)| {
                let size = all.data.len() / self.batch;
                Tensor { element: all.element, shape: feed.shape.clone(), data: all.data[run * size..][..size].into() }
            });
            runs.push(onnx.run(share.collect()).map_err(|error| error.about(&self.path))?);
        }
        let outputs = ports.iter().filter(|port| port.direction == PortDirection::Output);
        outputs.enumerate().map(|(index, port)| store(port, runs.iter().map(|run| &run[index]).collect())).collect()
    }
}

/// A cast alone would cut the fractions off for a file that takes integers.
fn rounded_for(element: Option<DType>, tensor: Tensor<'_>) -> Result<Tensor<'_>, ModelError> {
    if !tensor.element.is_float() || element.is_none_or(DType::is_float) {
        return Ok(tensor);
    }
    let mut values = tensor.to_f32()?;
    values.iter_mut().for_each(|value| *value = value.round_ties_even());
    Ok(Tensor::from_f32(tensor.shape, &values))
}

/// The dense bytes of an output, from what each run of the file gave.
fn store(port: &Port, results: Vec<&Tensor>) -> Result<Vec<u8>, ModelError> {
    let info = &port.info;
    let shape = info.shape().to_vec();
    if let Some(result) = results.iter().find(|result| count(&result.shape) * results.len() != count(&shape)) {
        let cause = format!("the ONNX file gave {} for {port}, which is {}", result.brief(), info.brief());
        return Err(ModelError::Invalid(format!("{cause}; give it the right `shape` in the manifest")));
    }
    let data = results.iter().map(|result| &*result.data).collect::<Vec<_>>().concat();
    let whole = Tensor { element: results[0].element, shape, data: data.into() };
    if info.quant().is_none() {
        return Ok(whole.cast(info.element())?.data.into_owned());
    }
    let mut stored = Tensor::zeros(info.element(), whole.shape.clone())?.data.into_owned();
    cast::convert(&reals_like(info)?, &info.contiguous(), &whole.cast(DType::F32)?.data, &mut stored);
    Ok(stored)
}

pub(super) fn count(shape: &[usize]) -> usize {
    shape.iter().fold(1, |count, &extent| count.saturating_mul(extent))
}

fn reals_like(info: &Info) -> Result<Info, ModelError> {
    Info::new(Format::Nd, DType::F32, info.shape(), &[], 0)
}

impl Feed {
    /// The file's input for all `batch` runs, one after another.
    fn prepare<'a>(&self, ports: &[Port], inputs: &'a [Vec<u8>], batch: usize) -> Result<Tensor<'a>, ModelError> {
        let (info, data) = (&ports[self.port].info, &inputs[self.port]);
        let mut tensor = Tensor { element: info.element(), shape: info.shape().to_vec(), data: data.into() };
        if self.picture.is_none() && info.quant().is_some() {
            tensor = Tensor::zeros(DType::F32, tensor.shape)?;
            cast::convert(&info.contiguous(), &reals_like(info)?, data, tensor.data.to_mut());
        }
        if self.picture.is_none() && self.normalization.is_empty() {
            return Ok(tensor);
        }
        room::for_blocks(count(&[count(&self.shape), batch, 3 * size_of::<f32>()]))?;
        let mut values = match &self.picture {
            Some(picture) => self.pixels(picture, ports, inputs, self.shape[0] * batch)?,
            None => tensor.to_f32()?,
        };
        let channel_size = count(self.shape.get(2..).unwrap_or_default()).max(1);
        for (channel, [mean, deviation]) in zip(values.chunks_mut(channel_size), self.normalization.iter().cycle()) {
            channel.iter_mut().for_each(|value| *value = (*value - mean) / deviation);
        }
        Ok(Tensor::from_f32(vec![values.len()], &values))
    }

    /// `items` planar pictures of the file's size.
    fn pixels(
        &self,
        picture: &Picture,
        ports: &[Port],
        inputs: &[Vec<u8>],
        items: usize,
    ) -> Result<Vec<f32>, ModelError> {
        let info = &ports[self.port].info;
        let size = [self.shape[2], self.shape[3]];
        let plane = count(&size);
        let images: Vec<_> = Image::all_of(info, &inputs[self.port]).collect();
        let mut values = vec![picture.pad_value; items * 3 * plane];
        for (item, planes) in values.chunks_mut(3 * plane).enumerate() {
            let (crop, place) = match picture.crop {
                Crop::Fixed(crop) => (crop, Window::whole(size[0], size[1])),
                Crop::Dynamic(port) => {
                    let row_size = inputs[port].len() / items;
                    let row = inputs[port][item * row_size..][..row_size].as_chunks().0;
                    let row: Vec<_> = row.iter().map(|&bytes| i32::from_le_bytes(bytes)).collect();
                    let named = |error| ModelError::Invalid(format!("{} holds {row:?}: {error}", ports[port]));
                    read_row(&row, info, size).map_err(named)?
                }
            };
            images[item / (items / images.len())].to_rgb(
                crop,
                [place.height, place.width],
                |row, column, mut pixel| {
                    if picture.is_bgr {
                        pixel.reverse();
                    }
                    for (channel, value) in pixel.into_iter().enumerate() {
                        planes[channel * plane + (place.top + row) * size[1] + place.left + column] = value;
                    }
                },
            );
        }
        Ok(values)
    }
}

/// What to crop from `image`, and where it goes in a picture of `size`. The row has 4 numbers or 10.
fn read_row(row: &[i32], image: &Info, size: [usize; 2]) -> Result<(Window, Window), ModelError> {
    ensure!(row.iter().all(|&number| number >= 0), "a number is negative");
    let row: Vec<_> = row.iter().map(|&number| number as usize).collect();
    let crop = Window { top: row[0], left: row[1], height: row[2], width: row[3] };
    crop.check_inside("the crop", image.shape()[2], image.shape()[3])?;
    let [height, width, top, left, bottom, right] = row[4..] else {
        return Ok((crop, Window::whole(size[0], size[1])));
    };
    let padded = [top + height + bottom, left + width + right];
    ensure!(padded == size, "the size with its padding is {padded:?}, and the model takes {size:?}");
    let place = Window { top, left, height, width };
    place.check_inside("the size", size[0], size[1]).map(|()| (crop, place))
}

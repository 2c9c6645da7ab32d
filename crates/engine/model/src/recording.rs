//! What a model gave on a card, looked up by its inputs. A recording is a directory with an array for each port.

use std::fs;
use std::iter::zip;
use std::path::{Path, PathBuf};

use input::show;

use crate::error::ModelError;
use crate::npy::Array;
use crate::port::{Port, PortDirection};
use crate::tensor::Tensor;

/// How the files of a quantizer's golden data begin.
pub const GOLDEN_PREFIX: &str = "hmquant_";

/// The name of a tensor's file in a recording.
pub fn file_name(direction: PortDirection, name: &str) -> String {
    format!("{direction}_{}.npy", name.replace('/', "_"))
}

/// A tensor's name as it is inside the name of a golden file.
pub fn golden_name(name: &str) -> String {
    name.replace(['/', ':'], "_")
}

/// The quantizer's file for `port`: `hmquant_MODEL_NAME_input.npy`.
fn golden_file(directory: &Path, port: &Port) -> Option<PathBuf> {
    let ending = format!("_{}_{}.npy", golden_name(&port.name), port.direction);
    let names = fs::read_dir(directory).ok()?.flatten().filter_map(|entry| entry.file_name().into_string().ok());
    let golden = names.filter(|name| name.starts_with(GOLDEN_PREFIX) && name.ends_with(&ending));
    // A longer one is that of a tensor whose name ends in this one's.
    golden.min_by_key(|name| (name.len(), name.clone())).map(|name| directory.join(name))
}

/// The data of `port` in a recording.
pub fn read(directory: &Path, port: &Port) -> Result<Tensor<'static>, ModelError> {
    let own = directory.join(file_name(port.direction, &port.name));
    let golden = if own.exists() { None } else { golden_file(directory, port) };
    let path = golden.as_ref().unwrap_or(&own);
    let array = Array::open(path)?;
    let (element, found) = (array.element, array.shape.clone());
    let count = |shape: &[usize]| shape.iter().product::<usize>();
    // The quantizer keeps the source's types, and pads an image to three bytes a pixel. Programs cast and cut its data.
    let holds = |image: &Vec<usize>| {
        count(image) == count(&found) || (golden.is_some() && image.first() == Some(&1) && count(image) < count(&found))
    };
    let shape = port.fixed_shape().filter(|shape| port.is_image && holds(shape)).unwrap_or(found.clone());
    if (element != port.element && golden.is_none()) || !port.allows(&shape) {
        return Err(ModelError::in_file(path, format!("it holds {element} {found:?}, and {port} is {}", port.brief())));
    }
    let mut data = array.into_data()?;
    data.truncate(count(&shape) * element.size());
    Tensor { element, shape, data: data.into() }.cast(port.element)
}

/// A model's recordings, in the order of their inputs' bytes. State is no part of them: a dump holds it as the run
/// left it.
#[derive(Default)]
pub struct Recordings(Vec<Recording>);

struct Recording {
    directory: PathBuf,
    inputs: Vec<Tensor<'static>>,
    outputs: Vec<Tensor<'static>>,
}

impl Recordings {
    pub fn load(directories: &[PathBuf], ports: &[Port]) -> Result<Self, ModelError> {
        let load = |directory: &PathBuf| {
            let side = |direction| recorded(ports, direction).map(|port| read(directory, port)).collect();
            let [inputs, outputs]: [Result<_, ModelError>; 2] = PortDirection::BOTH.map(side);
            Ok(Recording { directory: directory.clone(), inputs: inputs?, outputs: outputs? })
        };
        let mut recordings = directories.iter().map(load).collect::<Result<Vec<_>, ModelError>>()?;
        recordings.sort_by(|left, right| bytes(&left.inputs).cmp(bytes(&right.inputs)));
        Ok(Self(recordings))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The outputs that were recorded for `inputs`, which leave out state. It fails if recordings disagree on them.
    pub fn find(&self, inputs: &[Tensor], ports: &[Port]) -> Result<Option<&[Tensor<'static>]>, ModelError> {
        let start = self.0.partition_point(|recording| bytes(&recording.inputs).lt(bytes(inputs)));
        let same_bytes = self.0[start..].iter().take_while(|recording| bytes(&recording.inputs).eq(bytes(inputs)));
        let mut found = same_bytes.filter(|recording| {
            let mut tensors = zip(recorded(ports, PortDirection::Input), zip(inputs, &recording.inputs));
            tensors.all(|(port, (ours, theirs))| port.is_image || ours.shape == theirs.shape)
        });
        let Some(first) = found.next() else { return Ok(None) };
        let Some(rival) = found.find(|other| other.outputs != first.outputs) else { return Ok(Some(&first.outputs)) };
        Err(ModelError::Unsupported(format!(
            "the recordings {} and {} cannot be told apart: their outputs differ, and their inputs are the same but \
             for any `state`. Keep one of them, or use a `function` in place of both",
            show::path(&first.directory),
            show::path(&rival.directory),
        )))
    }

    /// Fails if any recordings disagree.
    pub fn check_agreement(&self, ports: &[Port]) -> Result<(), ModelError> {
        self.0.iter().try_for_each(|recording| self.find(&recording.inputs, ports).map(drop))
    }

    /// Says how `inputs`, which no recording has, differ from the nearest one's.
    pub fn nearest(&self, inputs: &[Tensor], ports: &[Port]) -> String {
        let mut differences = Vec::new();
        for recording in &self.0 {
            let tensors = zip(recorded(ports, PortDirection::Input), zip(inputs, &recording.inputs));
            let mut elements = tensors.flat_map(|(port, (ours, theirs))| {
                let size = port.element.size();
                let pairs = zip(ours.data.chunks(size), theirs.data.chunks(size));
                pairs.enumerate().filter(|(_, (ours, theirs))| ours != theirs).map(move |(element, _)| (port, element))
            });
            if let Some(first) = elements.next() {
                differences.push((1 + elements.count(), &recording.directory, first));
            }
        }
        let nearest = differences.into_iter().min_by_key(|&(count, directory, _)| (count, directory));
        nearest.map_or("their shapes differ".into(), |(count, directory, (port, element))| {
            let directory = show::path(directory);
            format!("the nearest, {directory}, differs first at element {element} of {port} ({count} in all)")
        })
    }
}

fn bytes<'a>(tensors: &'a [Tensor]) -> impl Iterator<Item = &'a [u8]> {
    tensors.iter().map(|tensor| &*tensor.data)
}

fn recorded(ports: &[Port], direction: PortDirection) -> impl Iterator<Item = &Port> {
    ports.iter().filter(move |port| port.direction == direction && !port.state)
}

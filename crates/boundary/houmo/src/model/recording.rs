//! What a model gave on a card, looked up by its inputs.

use std::collections::BTreeMap;
use std::iter::zip;
use std::path::{Path, PathBuf};

use input::show;

use crate::model::{ModelError, Port, PortDirection, dump};

/// The dense data of some ports, in the manifest's order.
type Tensors = Vec<Vec<u8>>;

/// A model's recordings, by their inputs. State is no part of them: a dump holds it as the run left it.
#[derive(Default)]
pub struct Recordings(BTreeMap<Tensors, Recording>);

struct Recording {
    directory: PathBuf,
    outputs: Tensors,
    /// Another recording with the same inputs, and other outputs.
    rival: Option<PathBuf>,
}

impl Recordings {
    pub fn load(directories: &[PathBuf], ports: &[Port]) -> Result<Self, ModelError> {
        let mut recordings = BTreeMap::<Tensors, Recording>::new();
        for directory in directories {
            let inputs = read(directory, ports, PortDirection::Input)?;
            let outputs = read(directory, ports, PortDirection::Output)?;
            match recordings.get_mut(&inputs) {
                Some(first) if first.outputs != outputs => _ = first.rival.get_or_insert_with(|| directory.clone()),
                Some(_) => {}
                None => _ = recordings.insert(inputs, Recording { directory: directory.clone(), outputs, rival: None }),
            }
        }
        Ok(Self(recordings))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The outputs that were recorded for `inputs`, which leave out state. It fails if recordings disagree on them.
    pub fn find(&self, inputs: &[Vec<u8>]) -> Result<Option<&[Vec<u8>]>, ModelError> {
        self.0.get(inputs).map(Recording::outputs).transpose()
    }

    /// Fails if any recordings disagree.
    pub fn check_agreement(&self) -> Result<(), ModelError> {
        self.0.values().try_for_each(|recording| recording.outputs().map(drop))
    }

    /// Says how `inputs`, which no recording has, differ from the nearest one's.
    pub fn nearest(&self, inputs: &[Vec<u8>], ports: &[Port]) -> String {
        let mut differences = Vec::new();
        for (recorded, recording) in &self.0 {
            let tensors = zip(recorded_ports(ports, PortDirection::Input), zip(inputs, recorded));
            let mut elements = tensors.flat_map(|(port, (ours, theirs))| {
                let size = port.info.element().size();
                let pairs = zip(ours.chunks(size), theirs.chunks(size));
                pairs.enumerate().filter(|(_, (ours, theirs))| ours != theirs).map(move |(element, _)| (port, element))
            });
            if let Some(first) = elements.next() {
                differences.push((1 + elements.count(), &recording.directory, first));
            }
        }
        let nearest = differences.into_iter().min_by_key(|&(count, directory, _)| (count, directory));
        nearest.map_or(String::new(), |(count, directory, (port, element))| {
            let directory = show::path(directory);
            format!("the nearest, {directory}, differs first at element {element} of {port} ({count} in all)")
        })
    }
}

impl Recording {
    fn outputs(&self) -> Result<&[Vec<u8>], ModelError> {
        let Some(rival) = &self.rival else { return Ok(&self.outputs) };
        Err(ModelError::Unsupported(format!(
            "the recordings {} and {} cannot be told apart: their outputs differ, and their inputs are the same but \
             for any `state`. Keep one of them, or use a `function` in place of both",
            show::path(&self.directory),
            show::path(rival),
        )))
    }
}

fn recorded_ports(ports: &[Port], direction: PortDirection) -> impl Iterator<Item = &Port> {
    ports.iter().filter(move |port| port.direction == direction && !port.state)
}

fn read(directory: &Path, ports: &[Port], direction: PortDirection) -> Result<Tensors, ModelError> {
    recorded_ports(ports, direction).map(|port| dump::read(directory, port)).collect()
}

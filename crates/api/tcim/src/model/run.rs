//! The work that a module queues.

use std::ffi::CString;
use std::iter::zip;
use std::sync::Arc;

use ffi::Reply;
use ffi::stand_in::StandIn;
use houmo::model::dump::Recording;
use houmo::model::{Manifest, Port, PortDirection};
use houmo::{Busy, HoumoDevice};
use input::show;
use parking_lot::Mutex;
use sim::memory::Memory;
use sim::stream::{Access, Blocking, ExecutionError, Work};

use super::stand_in::{self, Function};
use crate::abi::tcim_status;
use crate::run_error::RunError;
use crate::status::{refusal, unsupported};
use crate::tensor::TcimTensor;
use crate::text;
use crate::view::{self, View};

/// What stands in for a model's code.
pub struct Program {
    pub manifest: Manifest,
    /// By port.
    pub names: Vec<CString>,
    recordings: Vec<Recording>,
    last_error: Mutex<Option<RunError>>,
}

impl Program {
    pub fn load(manifest: Manifest) -> Reply<Self> {
        let recordings = manifest.recordings.iter().map(|directory| Recording::load(directory, &manifest.ports));
        let recordings = recordings.collect::<Result<_, _>>().map_err(refusal)?;
        let names = manifest.ports.iter().map(|port| text::terminated(&port.name)).collect();
        Ok(Self { manifest, names, recordings, last_error: Mutex::default() })
    }

    /// Of the latest run that has finished.
    pub fn last_error(&self) -> Option<RunError> {
        self.last_error.lock().clone()
    }
}

pub struct Run {
    program: Arc<Program>,
    stand_in: Option<StandIn<Function>>,
    /// By port.
    views: Vec<View>,
    rounds: i64,
    busy: Mutex<Vec<Busy>>,
}

impl Run {
    pub fn new(program: &Arc<Program>, tensors: &[TcimTensor], devices: &[HoumoDevice], rounds: i64) -> Reply<Self> {
        let stand_in = stand_in::find(&program.manifest)?;
        if stand_in.is_none() && program.recordings.is_empty() {
            let path = show::path(&program.manifest.path);
            let advice = "add `recordings`, the directories of DumpInOut, or a `function` that stands in for it";
            return Err(unsupported(format!("npushim cannot execute a compiled model; in {path}, {advice}")));
        }
        let busy = Mutex::new(devices.iter().copied().map(Busy::new).collect());
        Ok(Self {
            program: program.clone(),
            stand_in,
            views: tensors.iter().map(TcimTensor::view).collect(),
            rounds,
            busy,
        })
    }

    fn ports(&self) -> impl Iterator<Item = (&Port, &View)> {
        zip(&self.program.manifest.ports, &self.views)
    }

    fn round(&self, memory: &Memory) -> Result<(), ExecutionError> {
        let Program { manifest, names, recordings, .. } = &*self.program;
        let mut inputs = Vec::new();
        for (index, (port, view)) in self.ports().enumerate() {
            if port.direction == PortDirection::Input && !port.state && !recordings.is_empty() {
                let mut data = view::scratch(&port.info)?;
                view.read_dense(&port.info, &mut data, memory)?;
                inputs.push((index, data));
            }
        }
        let matches =
            |recording: &&Recording| inputs.iter().all(|(index, data)| recording.data[*index].as_ref() == Some(data));
        match (recordings.iter().find(matches), self.stand_in) {
            (Some(recording), _) => self.replay(recording, memory),
            (None, Some(stand_in)) => stand_in::call(stand_in, &manifest.ports, names, &self.views, memory),
            (None, None) => Err(self.no_recording(&inputs).into()),
        }
    }

    fn replay(&self, recording: &Recording, memory: &Memory) -> Result<(), ExecutionError> {
        for ((port, view), data) in zip(self.ports(), &recording.data) {
            if let (PortDirection::Output, Some(data)) = (port.direction, data) {
                view.write_dense(&port.info, data, memory)?;
            }
        }
        Ok(())
    }

    /// Says how the inputs differ from the nearest recording's.
    fn no_recording(&self, inputs: &[(usize, Vec<u8>)]) -> RunError {
        let Program { manifest, recordings, .. } = &*self.program;
        let compare = |recording: &Recording| {
            let mut differences = inputs.iter().flat_map(|(index, data)| {
                let port = &manifest.ports[*index];
                let size = port.info.element().size();
                let pairs = zip(data.chunks(size), recording.data[*index].as_deref().unwrap_or_default().chunks(size));
                pairs.enumerate().filter(|(_, (ours, theirs))| ours != theirs).map(move |(element, _)| (port, element))
            });
            let (port, element) = differences.next()?;
            let count = 1 + differences.count();
            let directory = show::path(&recording.directory);
            Some((
                count,
                format!("the nearest, {directory}, differs first at element {element} of {port} ({count} in all)"),
            ))
        };
        let (_, nearest) = recordings.iter().filter_map(compare).min().unwrap_or_default();
        let advice =
            "Record these inputs with DumpInOut on a card and add the directory to `recordings`, or name a `function`";
        let reason = format!("no recording in {} has these inputs; {nearest}. {advice}", show::path(&manifest.path));
        RunError { status: tcim_status::TCIM_UNSUPPORTED, reason }
    }
}

impl Work for Run {
    fn run(&self, memory: &Memory) -> Result<(), ExecutionError> {
        let outcome = (0..self.rounds).try_for_each(|_| self.round(memory));
        *self.program.last_error.lock() = outcome.as_ref().err().map(RunError::of);
        self.busy.lock().clear();
        outcome
    }

    fn accesses(&self) -> Vec<Access> {
        let mut accesses = Vec::new();
        for (port, view) in self.ports() {
            accesses.extend(view.regions().filter(|_| port.direction == PortDirection::Input).map(Access::Read));
            accesses.extend(view.regions().filter(|_| port.is_written()).map(Access::Write));
        }
        accesses
    }

    fn blocking(&self) -> Blocking {
        if self.stand_in.is_some() { Blocking::Program } else { Blocking::Never }
    }
}

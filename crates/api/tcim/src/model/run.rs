//! The work that a module queues.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ffi::CString;
use std::iter::zip;
use std::sync::Arc;

use check::stderr;
use ffi::Reply;
use ffi::stand_in::StandIn;
use houmo::model::{Link, Manifest, Port, PortDirection};
use houmo::{Busy, HoumoDevice};
use model::{Answer, Model, Tensor};
use parking_lot::Mutex;
use sim::DeviceId;
use sim::inject::{self, Injected};
use sim::memory::Memory;
use sim::stream::{Access, Blocking, ExecutionError, Work};

use super::stand_in::{self, Function};
use crate::abi::tcim_status;
use crate::run_error::RunError;
use crate::status::refusal;
use crate::view::{Footprint, View};
use crate::{spoilt, text};

/// What stands in for a model's code.
pub struct Program {
    pub manifest: Manifest,
    /// By port.
    pub names: Vec<CString>,
    /// The inputs come first.
    pub input_count: usize,
    /// The index of each input, and of each output.
    indices: [HashMap<Vec<u8>, usize>; 2],
    pub model: Model,
}

impl Program {
    pub fn load(manifest: Manifest) -> Reply<Self> {
        let ports = &manifest.ports;
        let names = ports.iter().map(|port| text::terminated(&port.name)).collect();
        let input_count = ports.partition_point(|port| port.direction == PortDirection::Input);
        let mut indices = [HashMap::new(), HashMap::new()];
        for (index, port) in ports.iter().enumerate() {
            indices[port.direction as usize].insert(port.name.clone().into_bytes(), index);
        }
        let onnx = manifest.link.as_ref().map(Link::open).transpose().map_err(refusal)?;
        let model =
            Model::with_onnx(ports.iter().map(Port::dense).collect(), &manifest.common, onnx).map_err(refusal)?;
        Ok(Self { manifest, names, input_count, indices, model })
    }

    pub fn index_of(&self, direction: PortDirection, name: &[u8]) -> Option<usize> {
        self.indices[direction as usize].get(name).copied()
    }
}

pub struct Run {
    program: Arc<Program>,
    stand_in: Option<StandIn<Function>>,
    /// By port.
    views: Vec<View>,
    rounds: i64,
    devices: Vec<DeviceId>,
    busy: Mutex<Vec<Busy>>,
}

impl Run {
    pub fn new(program: &Arc<Program>, views: Vec<View>, devices: &[HoumoDevice], rounds: i64) -> Reply<Self> {
        let stand_in = stand_in::find(&program.manifest.common)?;
        program.model.check_can_run().map_err(refusal)?;
        if let Some(notice) = program.model.notice() {
            stderr::say_once("made up", &notice);
        }
        let busy = Mutex::new(devices.iter().copied().map(Busy::new).collect());
        let devices = devices.iter().map(|device| device.sim_id()).collect::<Reply<_>>()?;
        Ok(Self { program: program.clone(), stand_in, views, rounds, devices, busy })
    }

    fn ports(&self) -> impl Iterator<Item = (&Port, &View)> {
        zip(&self.program.manifest.ports, &self.views)
    }

    fn inputs(&self) -> impl Iterator<Item = (&Port, &View)> {
        self.ports().take(self.program.input_count)
    }

    fn check_can_start(&self) -> Result<(), ExecutionError> {
        // A stream hears only of the loss of its own device, and a run may be on others.
        if self.devices.iter().copied().any(inject::is_lost) {
            return Err(ExecutionError::Work(Box::new(Injected::DeviceLost)));
        }
        match self.inputs().find(|(_, view)| spoilt::cause(*view).is_some()) {
            // Not the cause's own status, which clients may retry without limit.
            Some((port, _)) => Err(RunError {
                status: tcim_status::TCIM_INVALID_ARGUMENT,
                reason: format!("{port} was to be written by a run or a SetInput that failed"),
            }
            .into()),
            None => Ok(()),
        }
    }

    fn round(&self, memory: &Memory) -> Result<(), ExecutionError> {
        let Program { manifest, names, input_count, model, .. } = &*self.program;
        let read = |(port, view): (&Port, &View)| {
            let data = view.read_dense(&port.info, memory)?.into();
            Ok(Tensor { element: port.info.element(), shape: port.array_shape(), data })
        };
        let compared = self.inputs().filter(|(port, _)| !port.state && model.has_recordings());
        let compared = compared.map(read).collect::<Result<_, ExecutionError>>()?;
        let call =
            || self.stand_in.map_or(Ok(()), |found| stand_in::call(found, &manifest.ports, names, &self.views, memory));
        let outputs: Vec<Cow<[u8]>> = match model.answer(|| Ok::<_, RunError>(compared))? {
            Answer::Function => return call(),
            Answer::Outputs(outputs) => {
                // A later run that is not recorded computes from the state, which only the function can advance.
                if self.inputs().any(|(port, _)| port.state) {
                    call()?;
                }
                outputs.into_iter().map(|output| output.data).collect()
            }
            Answer::Onnx(onnx) => {
                let inputs = self.inputs().map(|(port, view)| view.read_dense(&port.info, memory));
                let inputs = inputs.collect::<Result<Vec<_>, _>>()?;
                let link = manifest.link.as_ref().expect("the ONNX file was opened through it");
                link.run(onnx, &manifest.ports, &inputs).map_err(RunError::from)?.into_iter().map(Cow::Owned).collect()
            }
        };
        for ((port, view), output) in zip(self.ports().skip(*input_count), outputs) {
            view.write_dense(&port.info, &output, memory)?;
        }
        Ok(())
    }
}

impl Work for Run {
    fn run(&self, memory: &Memory) -> Result<(), ExecutionError> {
        let outcome = self.check_can_start().and_then(|()| (0..self.rounds).try_for_each(|_| self.round(memory)));
        self.busy.lock().clear();
        outcome
    }

    fn accesses(&self) -> Vec<Access> {
        let mut accesses = Vec::new();
        for (port, view) in self.ports() {
            let regions = || view.regions().iter().copied();
            accesses.extend(regions().filter(|_| port.direction == PortDirection::Input).map(Access::Read));
            accesses.extend(regions().filter(|_| port.is_written()).map(Access::Write));
        }
        accesses
    }

    fn blocking(&self) -> Blocking {
        if self.stand_in.is_some() || self.program.model.onnx().is_some() { Blocking::Program } else { Blocking::Never }
    }

    /// On a card, a model shows only in its outputs.
    fn is_noticed(&self) -> bool {
        false
    }

    fn tensors(&self) -> Vec<(String, String)> {
        let describe = |port: &Port| (port.name.clone(), format!("{} {:?}", port.info.element(), port.info.shape()));
        self.program.manifest.ports.iter().map(describe).collect()
    }
}

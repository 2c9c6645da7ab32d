//! A loaded model, with the tensors that are bound to it.

use std::collections::HashMap;
use std::ffi::CString;
use std::mem;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use ffi::lockstep::Arrival;
use ffi::{Rejection, Reply, current_call, process};
use houmo::HoumoDevice;
use houmo::model::{Manifest, Port, PortDirection, dump, dump_writer};
use input::show;
use model::recording;
use parking_lot::Mutex;

use super::ports;
use super::run::{Program, Run};
use super::turns::Turns;
use crate::buffer::Buffer;
use crate::log::{self, Level};
use crate::run_error::RunError;
use crate::status::{self, invalid, out_of_range, refusal, unsupported};
use crate::stream::TcimStream;
use crate::tensor::{TcimTensor, TensorStorage};
use crate::transfer::{Source, Transfer};
use crate::view::View;

const MAX_ROUNDS: i64 = 32767;

pub struct Module {
    pub(super) program: Arc<Program>,
    pub(super) devices: Vec<HoumoDevice>,
    pub texts: Texts,
    pub(super) bindings: Mutex<Bindings>,
    pub(super) turns: Mutex<Turns>,
    /// Only counted, never touched.
    pub(super) _weights: Arc<Vec<Buffer>>,
    pub(super) _workspace: Vec<Buffer>,
}

/// What C reads through pointers.
pub struct Texts {
    pub version: CString,
    pub backend: CString,
    pub custom_message: CString,
}

pub(super) struct Bindings {
    pub(super) ports: Vec<Binding>,
    pub(super) stream: Arc<TcimStream>,
}

pub(super) enum Binding {
    /// The program must bind memory.
    Dummy,
    /// Memory comes at first use.
    Lazy,
    Bound(TcimTensor),
}

impl Module {
    pub fn manifest(&self) -> &Manifest {
        &self.program.manifest
    }

    pub fn port(&self, index: usize) -> &Port {
        &self.manifest().ports[index]
    }

    pub fn indices(&self, direction: PortDirection) -> Range<usize> {
        match direction {
            PortDirection::Input => 0..self.program.input_count,
            PortDirection::Output => self.program.input_count..self.manifest().ports.len(),
        }
    }

    pub fn name(&self, direction: PortDirection, position: i32) -> Reply<&CString> {
        let index = usize::try_from(position).ok().and_then(|position| self.indices(direction).nth(position));
        let beyond = || {
            out_of_range(format!("there is no {direction} {position}; the count is {}", self.indices(direction).len()))
        };
        index.map(|index| &self.program.names[index]).ok_or_else(beyond)
    }

    pub fn find(&self, direction: PortDirection, name: &[u8]) -> Reply<usize> {
        self.program.index_of(direction, name).ok_or_else(|| {
            let names: Vec<_> = self.indices(direction).map(|index| &self.port(index).name).collect();
            invalid(format!("there is no {direction} {:?}; the model has {names:?}", String::from_utf8_lossy(name)))
        })
    }

    /// The port's device tensor, or `None` for a dummy.
    pub fn tensor(&self, index: usize) -> Reply<Option<TcimTensor>> {
        let binding = &mut self.bindings.lock().ports[index];
        if matches!(binding, Binding::Lazy) {
            *binding = Binding::Bound(ports::allocate(self.port(index), &self.devices)?);
        }
        Ok(if let Binding::Bound(tensor) = binding { Some(tensor.clone()) } else { None })
    }

    pub fn bound(&self, index: usize) -> Reply<TcimTensor> {
        let dummy =
            || invalid(format!("{} is a dummy with no memory; bind a device tensor to it first", self.port(index)));
        self.tensor(index)?.ok_or_else(dummy)
    }

    fn stream(&self) -> Arc<TcimStream> {
        self.bindings.lock().stream.clone()
    }

    fn check_kind(&self, index: usize, tensor: &TcimTensor) -> Reply {
        let port = self.port(index);
        if tensor.info.matches(&port.info) {
            return Ok(());
        }
        Err(invalid(format!("{port} is {}, and the tensor is {}", port.info.brief(), tensor.info.brief())))
    }

    /// Makes the port use the tensor's own memory.
    pub fn bind(&self, index: usize, tensor: &TcimTensor) -> Reply {
        self.check_kind(index, tensor)?;
        let port = self.port(index);
        let parts = tensor.parts();
        let places: Vec<_> = parts.iter().map(|part| part.buffer.device).collect();
        let is_spread = matches!(tensor.storage, TensorStorage::Spread(_));
        if !places.iter().copied().eq(self.devices.iter().copied().map(Some)) || is_spread != (self.devices.len() > 1) {
            let name =
                |place: &Option<HoumoDevice>| place.map_or("the host".into(), |device| format!("device {}", device.id));
            let list = |places: &[Option<HoumoDevice>]| places.iter().map(name).collect::<Vec<_>>().join(" and ");
            let needed = list(&self.devices.iter().copied().map(Some).collect::<Vec<_>>());
            let kind = if self.devices.len() > 1 { "a COMPND" } else { "an HDPL" };
            return Err(invalid(format!(
                "{port} needs {kind} tensor on {needed}, and this one is on {}",
                list(&places)
            )));
        }
        for (position, part) in parts.iter().enumerate() {
            let (start, info) = ports::share(port, position, self.devices.len())?;
            if part.start != start || !part.info.lies_like(&info) || part.buffer.size() < info.mem_size() {
                let [needed, given] = [&info, &part.info].map(|info| info.explicit());
                return Err(invalid(format!(
                    "{port} needs the model's layout, {needed} at {start:?}, not {given} at {:?}",
                    part.start
                )));
            }
        }
        // With the model's scales, which describe what it writes.
        let tensor = TcimTensor { info: port.info.clone(), storage: tensor.storage.clone() };
        if port.direction == PortDirection::Input {
            self.turns.lock().set_input(index, current_call());
        }
        let bindings = &mut *self.bindings.lock();
        if let Binding::Bound(old) = mem::replace(&mut bindings.ports[index], Binding::Bound(tensor)) {
            bindings.stream.retire(old);
        }
        Ok(())
    }

    /// Copies a host tensor, or binds a device tensor.
    pub fn set_input(&self, index: usize, tensor: &TcimTensor) -> Reply {
        if !tensor.is_on_host() {
            return self.bind(index, tensor);
        }
        self.check_kind(index, tensor)?;
        let target = self.bound(index)?;
        self.turns.lock().set_input(index, current_call());
        if self.stream().uses(&target.view()) {
            self.upload(&target, tensor.dense_data()?)
        } else {
            tensor.copy_to(&target)
        }
    }

    /// Runs that are already queued keep the input that they were given.
    fn upload(&self, target: &TcimTensor, data: Vec<u8>) -> Reply {
        let upload = Transfer { target: target.view(), source: Source::Dense(target.info.clone(), data) };
        self.stream().upload(upload, self.devices[0])
    }

    pub fn run(&self, rounds: i64, core_mask: i64) -> Reply {
        // A thread that no lock keeps out now gets to replace this one's inputs.
        if let Some(arrival) = Arrival::new().filter(|_| self.turns.lock().is_first_run(current_call())) {
            arrival.wait_for_others(|| false);
        }
        let (run, outputs) = self.prepare_run(rounds, core_mask).inspect_err(|refusal| self.refuse_run(refusal))?;
        let stream = self.stream();
        let is_busy = || outputs.iter().any(|output| stream.uses(output));
        let finding = self.turns.lock().run(current_call(), &self.manifest().ports, is_busy);
        finding.iter().for_each(process::report);
        stream.submit(run, outputs, self.devices[0])
    }

    /// The tensor of a port that the program is about to copy out.
    pub fn to_read(&self, index: usize) -> Reply<TcimTensor> {
        let port = self.port(index);
        if port.direction == PortDirection::Output {
            let finding = self.turns.lock().read_output(port, current_call());
            finding.iter().for_each(process::report);
        }
        self.bound(index)
    }

    /// The run, and the views of its outputs.
    fn prepare_run(&self, rounds: i64, core_mask: i64) -> Reply<(Run, Vec<View>)> {
        if !(1..=MAX_ROUNDS).contains(&rounds) {
            return Err(invalid(format!("rounds is {rounds}, not 1 to {MAX_ROUNDS}")));
        }
        let product = self.devices[0].hardware.product;
        if core_mask != 0 && houmo::BoardSpec::of(product).is_none() {
            return Err(unsupported(format!("{} takes no core mask", product.title)));
        }
        if core_mask >> product.cores != 0 {
            return Err(invalid(format!(
                "core mask {core_mask:#x} names a core beyond the {} of {}",
                product.cores, product.title
            )));
        }
        let tensors = (0..self.manifest().ports.len()).map(|index| self.bound(index)).collect::<Reply<Vec<_>>>()?;
        let views: Vec<_> = tensors.iter().map(TcimTensor::view).collect();
        let outputs = views[self.indices(PortDirection::Output)].to_vec();
        Ok((Run::new(&self.program, views, &self.devices, rounds)?, outputs))
    }

    /// Many programs ignore the status of `Run`, and must not take the outputs of the run before for this one's.
    pub fn refuse_run(&self, refusal: &Rejection) {
        let outputs = self.indices(PortDirection::Output).filter_map(|index| self.tensor(index).ok().flatten());
        let cause = RunError { status: status::of(refusal.code()), reason: refusal.message().to_owned() };
        self.stream().refuse(outputs.map(|tensor| tensor.view()).collect(), cause);
    }

    pub fn synchronize(&self) -> Reply {
        self.stream().synchronize()
    }

    /// Waits for the runs on the stream before, so that the module's runs stay in order.
    pub fn set_stream(&self, stream: Arc<TcimStream>) -> Reply {
        let before = mem::replace(&mut self.bindings.lock().stream, stream.clone());
        if Arc::ptr_eq(&before, &stream) { Ok(()) } else { before.synchronize() }
    }

    pub fn dump(&self, directory: &Path) -> Reply {
        let mut tensors = Vec::new();
        for (index, port) in self.manifest().ports.iter().enumerate() {
            if let Some(tensor) = self.tensor(index)? {
                tensors.push((port, tensor.dense_data()?));
            }
        }
        dump_writer::write(directory, self.manifest(), &tensors).map_err(refusal)
    }

    /// Sets every input that a dump has, or none.
    pub fn load_dump(&self, directory: &Path) -> Reply {
        let names = dump::names(directory, PortDirection::Input).map_err(refusal)?;
        if names.is_empty() {
            return Err(invalid(format!(
                "{} has no inputs; give a directory that DumpInOut wrote",
                show::path(directory)
            )));
        }
        let by_file: HashMap<_, _> =
            self.indices(PortDirection::Input).map(|index| (self.port(index).file_name(), index)).collect();
        let mut inputs = Vec::new();
        for name in names {
            match by_file.get(&recording::file_name(PortDirection::Input, &name)) {
                Some(&index) => {
                    inputs.push((self.bound(index)?, dump::read(directory, self.port(index)).map_err(refusal)?))
                }
                None => log::write(Level::Warning, &format!("the model has no input {name:?}, which the dump has")),
            }
        }
        inputs.into_iter().try_for_each(|(target, data)| self.upload(&target, data))
    }
}

impl Drop for Module {
    /// Queued runs still use its tensors. A stream that no one else has waits for them as it goes.
    fn drop(&mut self) {
        let Bindings { ports, stream } = self.bindings.get_mut();
        for binding in ports.drain(..) {
            if let Binding::Bound(tensor) = binding {
                stream.retire(tensor);
            }
        }
    }
}

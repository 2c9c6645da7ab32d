//! Gives a model its devices and its memory.

use std::collections::{BTreeSet, HashMap};
use std::ffi::c_int;
use std::path::PathBuf;
use std::sync::{Arc, Weak};

use ffi::{Reply, process};
use houmo::HoumoDevice;
use houmo::model::{Manifest, Port, PortDirection};
use input::show;
use model::CompiledModel;
use parking_lot::Mutex;

use super::module::{Binding, Bindings, Module, Texts};
use super::ports::allocate;
use super::run::Program;
use crate::backend::BackendName;
use crate::buffer::Buffer;
use crate::log::{self, Level};
use crate::status::{invalid, refusal};
use crate::{ctc, text};

/// Where and how to load.
pub struct Placement<'a> {
    pub backend: BackendName<'a>,
    pub device_ids: Vec<c_int>,
    pub weights: Option<Arc<Weights>>,
    pub dummies: BTreeSet<Vec<u8>>,
    pub lazy: bool,
}

/// The weights of the modules that were loaded through one manager, while any of them lives.
#[derive(Default)]
pub struct Weights {
    memory: Mutex<HashMap<WeightsKey, Weak<Vec<Buffer>>>>,
    /// Those that run an ONNX file, whose weights are in the host's memory too.
    programs: Mutex<Vec<Weak<Program>>>,
}

#[derive(PartialEq, Eq, Hash)]
struct WeightsKey {
    /// The manifest's id for them, or else the manifest itself.
    identity: Result<String, PathBuf>,
    bytes: u64,
    device_ids: Vec<u32>,
}

impl Weights {
    fn program(&self, manifest: Manifest) -> Reply<Arc<Program>> {
        let mut programs = self.programs.lock();
        programs.retain(|program| program.strong_count() > 0);
        if let Some(loaded) = programs.iter().filter_map(Weak::upgrade).find(|program| program.manifest == manifest) {
            return Ok(loaded);
        }
        let program = Arc::new(Program::load(manifest)?);
        programs.extend(program.model.onnx().map(|_| Arc::downgrade(&program)));
        Ok(program)
    }

    fn load(&self, manifest: &Manifest, bytes: u64, devices: &[HoumoDevice]) -> Reply<Arc<Vec<Buffer>>> {
        let file = || manifest.common.path.canonicalize().unwrap_or_else(|_| manifest.common.path.clone());
        let device_ids = devices.iter().map(|device| device.id).collect();
        let mut loaded = self.memory.lock();
        let slot = loaded
            .entry(WeightsKey { identity: manifest.weights_id.clone().ok_or_else(file), bytes, device_ids })
            .or_default();
        let weights =
            slot.upgrade().map_or_else(|| on_each(devices, bytes.div_ceil(devices.len() as u64)).map(Arc::new), Ok)?;
        *slot = Arc::downgrade(&weights);
        Ok(weights)
    }
}

fn on_each(devices: &[HoumoDevice], bytes: u64) -> Reply<Vec<Buffer>> {
    devices.iter().map(|&device| Buffer::allocate(Some(device), bytes as usize)).collect()
}

impl Module {
    pub fn manifest_of(model: &CompiledModel) -> Reply<Manifest> {
        model.manifest(&process::options()?.models, Manifest::parse).map_err(refusal)
    }

    pub fn load(model: &CompiledModel, placement: Placement) -> Reply<Self> {
        let devices = placement.backend.devices(&placement.device_ids)?;
        let manifest = Self::manifest_of(model)?;
        check_devices(&manifest, &devices)?;
        if devices.len() > 1 {
            ctc::check(placement.backend, &placement.device_ids)?;
        }
        let manager = placement.weights.clone().unwrap_or_default();
        let program = manager.program(manifest)?;
        let is_dummy = |port: &Port| placement.dummies.contains(port.name.as_bytes());
        let is_known = |name: &[u8]| PortDirection::BOTH.iter().any(|&side| program.index_of(side, name).is_some());
        for name in placement.dummies.iter().filter(|name| !is_known(name)) {
            log::write(
                Level::Warning,
                &format!("the model has no tensor {:?} to make a dummy", String::from_utf8_lossy(name)),
            );
        }

        let manifest = &program.manifest;
        let weights = manager.load(manifest, manifest.weights.unwrap_or(model.size()), &devices)?;
        let bind = |port| match (is_dummy(port), placement.lazy) {
            (true, _) => Ok(Binding::Dummy),
            (false, true) => Ok(Binding::Lazy),
            (false, false) => allocate(port, &devices).map(Binding::Bound),
        };
        let module = Self {
            texts: Texts {
                version: text::terminated(&manifest.version),
                backend: text::terminated(devices[0].hardware.product.backend),
                custom_message: text::terminated(&manifest.custom_message),
            },
            bindings: Mutex::new(Bindings {
                ports: manifest.ports.iter().map(bind).collect::<Reply<_>>()?,
                stream: Arc::default(),
            }),
            turns: Mutex::default(),
            _weights: weights,
            _workspace: on_each(&devices, manifest.workspace)?,
            program: program.clone(),
            devices,
        };
        log::routine(Level::Info, || {
            let [inputs, outputs] = PortDirection::BOTH.map(|direction| module.indices(direction).len());
            let path = show::path(&manifest.common.path);
            let ids = &placement.device_ids;
            format!("loaded the model that {path} describes on devices {ids:?}; inputs: {inputs}, outputs: {outputs}")
        });
        Ok(module)
    }
}

fn check_devices(manifest: &Manifest, devices: &[HoumoDevice]) -> Reply {
    let product = devices[0].hardware.product;
    let flaw = match manifest.product {
        Some(wanted) if wanted != product => format!("is for {}, and the device is an {}", wanted.title, product.title),
        _ if manifest.cores > product.cores => {
            format!("needs {} cores, and {} has {}", manifest.cores, product.title, product.cores)
        }
        _ if manifest.devices != devices.len() => {
            let needed = manifest.devices;
            let given = devices.len();
            format!("has devices = {needed}, and the load has {given}; list them in a DevManager")
        }
        _ => return Ok(()),
    };
    Err(invalid(format!("the model that {} describes {flaw}", show::path(&manifest.common.path))))
}

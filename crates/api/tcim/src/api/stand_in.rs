//! Registers the host functions that stand in for models.

use std::ffi::c_void;

use ffi::pointer::Text;
use ffi::stand_in::StandIn;
use ffi::{Key, Reply, entry};

use crate::Api;
use crate::abi::{npushim_model_run, tcim_status};
use crate::backend::require_simulator;
use crate::model::stand_in::STAND_INS;

/// Computes a model's outputs. It runs on any thread, and must neither throw nor wait for a stream.
/// A status other than TCIM_OK is returned by the next sync.
pub type npushim_model_function = Option<unsafe extern "C" fn(run: *const npushim_model_run) -> tcim_status>;

/// Supplies the `function` that manifests call `name`, for the runs queued from now on. NULL withdraws it.
#[entry]
pub fn npushim_register_model(name: Text, function: npushim_model_function, user: *mut c_void) -> Reply {
    require_simulator()?;
    STAND_INS.register(name.lossy()?, function.map(|function| StandIn { function, user: Key::of(user) }));
    Ok(())
}

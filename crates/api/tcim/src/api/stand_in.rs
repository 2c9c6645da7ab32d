use std::ffi::{c_char, c_void};

use ffi::{Key, Reply, Text, entry};

use super::info::{tcim_data_type, tcim_format};
use super::tcim_status;
use crate::Api;
use crate::backend::require_simulator;
use crate::model::stand_in::{self, StandIn};

/// One of a model's tensors, whole and with no padding, in memory that the host can use during the call.
#[repr(C)]
pub struct npushim_model_tensor {
    pub name: *const c_char,
    pub data_type: tcim_data_type,
    pub format: tcim_format,
    pub rank: usize,
    pub shape: *const i64,
    /// Only outputs and inputs that hold state may be written.
    pub data: *mut c_void,
    pub size: usize,
}

/// The tensors of one run, in the manifest's order.
#[repr(C)]
pub struct npushim_model_run {
    pub inputs: *const npushim_model_tensor,
    pub input_count: usize,
    pub outputs: *const npushim_model_tensor,
    pub output_count: usize,
    /// As registered; NULL for a function from a library.
    pub user: *mut c_void,
}

/// Computes a model's outputs. It runs on any thread, and must neither throw nor wait for a stream.
/// A status other than TCIM_OK is returned by the next sync.
pub type npushim_model_function = Option<unsafe extern "C" fn(run: *const npushim_model_run) -> tcim_status>;

/// Supplies the `function` that manifests call `name`, for the runs queued from now on. NULL withdraws it.
#[entry]
pub fn npushim_register_model(name: Text, function: npushim_model_function, user: *mut c_void) -> Reply {
    require_simulator()?;
    stand_in::register(name.lossy()?, function.map(|function| StandIn { function, user: Key::of(user) }));
    Ok(())
}

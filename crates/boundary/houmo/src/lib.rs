//! What the Houmo APIs and `hm_smi` share.
//!
//! The top level has the simulated devices, their sensors and the versions that they report. [`model`] describes
//! compiled models: tensor layouts, manifests and recordings.

mod advice;
pub mod clock;
mod hardware;
pub mod model;
mod telemetry;
pub mod version;

pub use advice::ADVICE;
use ffi::vendor::Sdk;
pub use hardware::{HoumoDevice, Megabytes, NoSuchDevice, hardware};
pub use telemetry::{BoardSpec, Busy, Dvfs};

/// The vendor's driver library.
pub static DRIVER: Sdk = Sdk::new(&["libhal_xh2a.so"], &ffi::vendor::SdkPlaces::HOUMO_DRIVER);

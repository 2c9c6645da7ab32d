//! The configuration, as C holds it.

/// The state of an `AscendC::Mc2CcTilingConfig`. It owns nothing: assign it to copy it, and never free it.
/// A setter that fails changes nothing.
#[repr(C)]
pub struct hccl_tiling_config {
    pub opaque: [u64; 64],
}

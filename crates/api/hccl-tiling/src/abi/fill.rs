//! Writes the blobs, as `GetTiling` does.

use ascend::mc2::{CcBlob, InitBlob};
use ffi::pointer::{In, Out, OutArray, Void};
use ffi::{Reply, entry};

use super::hccl_tiling_config;
use crate::Api;
use crate::api::failure;
use crate::config::{TilingConfig, too_long};
use crate::{findings, soc};

/// Fills a 64-byte `Mc2InitTiling`, and remembers where it is. It must stay there until the last cc blob is filled.
#[entry]
pub fn hccl_tiling_get_init(
    config: Out<hccl_tiling_config>,
    #[count(InitBlob::WRITTEN)] init_blob: OutArray<Void<u8>>,
) -> Reply {
    let bytes = init_blob.required()?;
    let mut settings = TilingConfig::load(config.input())?;
    settings.check_for_init_blob()?;
    bytes.set(&settings.blobs(&soc::current()?).init.encode());
    settings.init_blob = init_blob.as_ptr();
    settings.store(config)
}

/// Fills the first 280 bytes of an `Mc2CcTiling`, and adds it to the init blob, which takes 8.
/// A breach of the manual's rules is a finding, and does not change the result.
#[entry]
pub fn hccl_tiling_get_cc(
    config: In<hccl_tiling_config>,
    #[count(CcBlob::WRITTEN)] cc_blob: OutArray<Void<u8>>,
) -> Reply {
    let bytes = cc_blob.required()?;
    let settings = TilingConfig::load(config)?;
    let soc_name = soc::current()?;
    let blobs = settings.blobs(&soc_name);
    let documented = findings::check_manual(&soc_name, &blobs);
    settings.check_for_cc_blob()?;
    let written = blobs.task.encode(|at, piece| bytes.set_at(at, piece));
    written.map_err(|name| failure(too_long(name, CcBlob::TEXT_SIZE)))?;

    // SAFETY: the caller keeps the init blob in place, as `hccl_tiling_get_init` asks.
    let init_blob = unsafe { Out::<[u8; InitBlob::WRITTEN]>::new(settings.init_blob.cast(), "the init blob") };
    let init_address = init_blob.as_ptr().addr();
    let cc_address = cc_blob.as_ptr().addr();
    let mut head = init_blob.input().read()?;
    let index = InitBlob::append(&mut head, cc_address.wrapping_sub(init_address) as u32)
        .ok_or_else(|| failure(format!("the Mc2InitTiling already has its {} cc blobs", InitBlob::MAX_TASKS)))?;
    init_blob.required()?.set(head);

    findings::check_placement(init_address, cc_address);
    if documented {
        findings::check_launch(&soc_name, blobs.task, index + 1);
    }
    Ok(())
}

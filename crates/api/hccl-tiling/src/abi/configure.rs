//! The constructor and the setters.

use std::ffi::c_char;

use ascend::mc2::manual;
use ffi::pointer::{InArray, Out, Text};
use ffi::{Reply, entry};
use machine::Soc;

use super::hccl_tiling_config;
use crate::Api;
use crate::config::{BlobText, ReduceSettings, TilingConfig, checked_op_type, require};
use crate::soc;

/// Sets `config` up, and checks no value. The strings need no terminator. The destination type comes first.
#[entry]
pub fn hccl_tiling_init(
    config: Out<hccl_tiling_config>,
    #[count(group_name_length)] group_name: InArray<c_char>,
    group_name_length: usize,
    op_type: u32,
    #[count(alg_config_length)] alg_config: InArray<c_char>,
    alg_config_length: usize,
    reduce_type: u32,
    dst_data_type: u8,
    src_data_type: u8,
    comm_engine: u8,
) -> Reply {
    let group = BlobText::read(group_name, group_name_length)?;
    let alg_config = BlobText::read(alg_config, alg_config_length)?;
    let reduction = ReduceSettings { reduce_type, dst_type: dst_data_type, src_type: src_data_type };
    TilingConfig::new(group, op_type, alg_config, reduction, comm_engine).store(config)
}

/// An `HcclCMDType` from 1 to 20.
#[entry]
pub fn hccl_tiling_set_op_type(config: Out<hccl_tiling_config>, op_type: u32) -> Reply {
    let op_type = checked_op_type(op_type)?;
    TilingConfig::update(config, |config| config.op_type = op_type)
}

/// The communicator's name. It may have 128 bytes here, yet only 127 fit in a blob.
#[entry]
pub fn hccl_tiling_set_group_name(
    config: Out<hccl_tiling_config>,
    #[count(length)] group_name: InArray<c_char>,
    length: usize,
) -> Reply {
    let group = BlobText::read(group_name, length)?.checked("groupName")?;
    TilingConfig::update(config, |config| config.group = group)
}

/// The algorithm, with the same limit as the group's name.
#[entry]
pub fn hccl_tiling_set_alg_config(
    config: Out<hccl_tiling_config>,
    #[count(length)] alg_config: InArray<c_char>,
    length: usize,
) -> Reply {
    let alg_config = BlobText::read(alg_config, length)?.checked("algConfig")?;
    TilingConfig::update(config, |config| config.alg_config = alg_config)
}

/// An `HcclReduceOp` from 0 to 3, and two `HcclDataType`s other than 255.
#[entry]
pub fn hccl_tiling_set_reduce_type(
    config: Out<hccl_tiling_config>,
    reduce_type: u32,
    dst_data_type: u8,
    src_data_type: u8,
) -> Reply {
    let reduction = ReduceSettings { reduce_type, dst_type: dst_data_type, src_type: src_data_type }.checked()?;
    TilingConfig::update(config, |config| config.reduction = reduction)
}

/// Fails unless the SoC is an Atlas A2 or A3.
#[entry]
pub fn hccl_tiling_set_step_size(config: Out<hccl_tiling_config>, step_size: u8) -> Reply {
    let soc_name = soc::current()?;
    let takes_it = Soc::find(&soc_name).is_some_and(|soc| manual::takes_step_size(soc.product));
    require(takes_it, || format!("{soc_name} has no stepSize"))?;
    TilingConfig::update(config, |config| config.options.step_size = step_size)
}

/// 0 or 1.
#[entry]
pub fn hccl_tiling_set_skip_local_rank_copy(config: Out<hccl_tiling_config>, skip: u8) -> Reply {
    require(skip <= 1, || format!("skipLocalRankCopy is {skip}, not 0 or 1"))?;
    TilingConfig::update(config, |config| config.options.skip_local_rank_copy = skip)
}

/// 0, 1 or 2.
#[entry]
pub fn hccl_tiling_set_skip_buffer_window_copy(config: Out<hccl_tiling_config>, skip: u8) -> Reply {
    require(skip <= 2, || format!("skipBufferWindowCopy is {skip}, not 0, 1 or 2"))?;
    TilingConfig::update(config, |config| config.options.skip_buffer_window_copy = skip)
}

/// Takes any value.
#[entry]
pub fn hccl_tiling_set_comm_engine(config: Out<hccl_tiling_config>, comm_engine: u8) -> Reply {
    TilingConfig::update(config, |config| config.comm_engine = comm_engine)
}

/// 1 to 4, or 250 to 255. It goes in the init blob, so set it before that is filled.
#[entry]
pub fn hccl_tiling_set_debug_mode(config: Out<hccl_tiling_config>, debug_mode: u8) -> Reply {
    require(matches!(debug_mode, 1..=4 | 250..), || format!("debugMode is {debug_mode}, not 1 to 4 or 250 to 255"))?;
    TilingConfig::update(config, |config| config.options.debug_mode = debug_mode)
}

/// Takes any value. It goes in the init blob.
#[entry]
pub fn hccl_tiling_set_queue_num(config: Out<hccl_tiling_config>, queue_num: u16) -> Reply {
    TilingConfig::update(config, |config| config.options.queue_num = queue_num)
}

/// Takes any value. It goes in the init blob.
#[entry]
pub fn hccl_tiling_set_comm_block_num(config: Out<hccl_tiling_config>, comm_block_num: u16) -> Reply {
    TilingConfig::update(config, |config| config.options.comm_block_num = comm_block_num)
}

/// Makes this thread tile for a product ("atlas-a3") or a SoC ("Ascend910B4"). NULL goes back to the machine's SoC.
#[entry]
pub fn hccl_tiling_use_product(product: Text) -> Reply {
    soc::choose(if product.is_null() { None } else { Some(soc::named(product)?) });
    Ok(())
}

//! Checks a configuration, and decodes blobs, for tests.

use std::ffi::c_char;

use ascend::mc2::manual::{self, Rule};
use ascend::mc2::{CcBlob, Tiling};
use ffi::pointer::{In, InArray, Out, OutArray, Text, Void};
use ffi::{Reply, entry};

use super::hccl_tiling_config;
use crate::Api;
use crate::api::failure;
use crate::config::TilingConfig;
use crate::soc;

/// The product has no MC2.
pub const HCCL_TILING_RULE_PRODUCT: u32 = 1;
pub const HCCL_TILING_RULE_OP_TYPE: u32 = 2;
pub const HCCL_TILING_RULE_STRING_LENGTH: u32 = 4;
pub const HCCL_TILING_RULE_ALG_CONFIG: u32 = 8;
pub const HCCL_TILING_RULE_REDUCE_TYPE: u32 = 16;
pub const HCCL_TILING_RULE_DATA_TYPES: u32 = 32;
pub const HCCL_TILING_RULE_COMM_ENGINE: u32 = 64;
/// The product has the engine, and this SoC does not.
pub const HCCL_TILING_RULE_SOC_ENGINE: u32 = 128;
pub const HCCL_TILING_RULE_STEP_SIZE: u32 = 256;
pub const HCCL_TILING_RULE_SKIP_LOCAL_RANK_COPY: u32 = 512;
pub const HCCL_TILING_RULE_SKIP_BUFFER_WINDOW_COPY: u32 = 1024;
/// `queueNum` and `commBlockNum`.
pub const HCCL_TILING_RULE_QUEUES: u32 = 2048;

fn bit(rule: Rule) -> u32 {
    match rule {
        Rule::Product => HCCL_TILING_RULE_PRODUCT,
        Rule::OpType => HCCL_TILING_RULE_OP_TYPE,
        Rule::StringLength => HCCL_TILING_RULE_STRING_LENGTH,
        Rule::AlgConfig => HCCL_TILING_RULE_ALG_CONFIG,
        Rule::ReduceType => HCCL_TILING_RULE_REDUCE_TYPE,
        Rule::DataTypes => HCCL_TILING_RULE_DATA_TYPES,
        Rule::CommEngine => HCCL_TILING_RULE_COMM_ENGINE,
        Rule::SocEngine => HCCL_TILING_RULE_SOC_ENGINE,
        Rule::StepSize => HCCL_TILING_RULE_STEP_SIZE,
        Rule::SkipLocalRankCopy => HCCL_TILING_RULE_SKIP_LOCAL_RANK_COPY,
        Rule::SkipBufferWindowCopy => HCCL_TILING_RULE_SKIP_BUFFER_WINDOW_COPY,
        Rule::Queues => HCCL_TILING_RULE_QUEUES,
    }
}

/// Checks `config` against the manual's rules for a product or SoC, or for the one in use if `product` is NULL.
/// `breaches` gets an HCCL_TILING_RULE_ bit for each rule that is broken. `reasons`, which may be NULL, gets a line
/// for each, cut to `capacity` bytes with the terminator. A breach is neither a failure nor a finding.
#[entry]
pub fn hccl_tiling_validate(
    config: In<hccl_tiling_config>,
    product: Text,
    breaches: Out<u32>,
    #[count(capacity)] reasons: OutArray<c_char>,
    capacity: usize,
) -> Reply {
    let bits = breaches.required()?;
    let soc_name = soc::named_or_current(product)?;
    let found = manual::breaches(&soc_name, &TilingConfig::load(config)?.blobs(&soc_name));
    bits.set(found.iter().fold(0, |bits, breach| bits | bit(breach.rule)));
    if let Ok(reasons) = reasons.required() {
        let lines: String = found.into_iter().map(|breach| breach.message + "\n").collect();
        reasons.set_text(lines.as_bytes());
    }
    Ok(())
}

/// A decoded `Mc2CcTiling`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct hccl_tiling_task {
    /// From the start of the tiling data.
    pub offset: u32,
    pub op_type: u32,
    pub reduce_type: u32,
    pub dst_data_type: u8,
    pub src_data_type: u8,
    pub comm_engine: u8,
    pub step_size: u8,
    pub skip_local_rank_copy: u8,
    pub skip_buffer_window_copy: u8,
    pub group_name: [c_char; 128],
    pub alg_config: [c_char; 128],
}

/// A decoded `Mc2InitTiling`, with its tasks.
#[repr(C)]
pub struct hccl_tiling_blobs {
    pub queue_num: u16,
    pub comm_block_num: u16,
    pub debug_mode: u8,
    /// 1 on Atlas A2, else 255.
    pub dev_type: u8,
    pub task_count: u32,
    pub tasks: [hccl_tiling_task; 8],
}

impl hccl_tiling_task {
    const UNUSED: Self = Self {
        offset: 0,
        op_type: 0,
        reduce_type: 0,
        dst_data_type: 0,
        src_data_type: 0,
        comm_engine: 0,
        step_size: 0,
        skip_local_rank_copy: 0,
        skip_buffer_window_copy: 0,
        group_name: [0; CcBlob::TEXT_SIZE],
        alg_config: [0; CcBlob::TEXT_SIZE],
    };

    fn new(offset: u32, task: &CcBlob) -> Self {
        let terminated = |text: &[u8]| std::array::from_fn(|index| text.get(index).map_or(0, |&byte| byte as c_char));
        Self {
            offset,
            op_type: task.op.0 as u32,
            reduce_type: task.reduce_type,
            dst_data_type: task.dst_type.0 as u8,
            src_data_type: task.src_type.0 as u8,
            comm_engine: task.comm_engine,
            step_size: task.step_size,
            skip_local_rank_copy: task.skip_local_rank_copy,
            skip_buffer_window_copy: task.skip_buffer_window_copy,
            group_name: terminated(&task.group),
            alg_config: terminated(&task.alg_config),
        }
    }
}

/// Decodes the blobs in the `size` bytes of a tiling struct, as the launch would read them.
/// Fails if the init blob is not first, or if an offset leads out of the struct or to something else.
#[entry]
pub fn hccl_tiling_decode(
    #[count(size)] tiling_data: InArray<Void<u8>>,
    size: usize,
    blobs: Out<hccl_tiling_blobs>,
) -> Reply {
    let blobs = blobs.required()?;
    let data = tiling_data.to_vec()?;
    let Tiling { init, tasks } = Tiling::decode(&data).map_err(|error| failure(error.to_string()))?;
    let task = |index: usize| tasks.get(index).map(|task| hccl_tiling_task::new(init.offsets[index], task));
    blobs.set(hccl_tiling_blobs {
        queue_num: init.queue_num,
        comm_block_num: init.comm_block_num,
        debug_mode: init.debug_mode,
        dev_type: init.dev_type,
        task_count: tasks.len() as u32,
        tasks: std::array::from_fn(|index| task(index).unwrap_or(hccl_tiling_task::UNUSED)),
    });
    Ok(())
}

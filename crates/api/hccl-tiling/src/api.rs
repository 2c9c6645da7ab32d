//! How the tiling API answers a refused call.

use check::stderr::say_once;
use ffi::vendor::Sdk;
use ffi::{Code, Rejection};

/// The vendor's class has one code for every failure.
const FAILED: i32 = 1;

pub struct Api;

pub fn failure(message: impl Into<String>) -> Rejection {
    Rejection::new(FAILED, message)
}

/// The vendor's method that an entry point serves, which is the name that most callers know.
pub fn method(call: &'static str) -> &'static str {
    match call {
        "hccl_tiling_get_init" | "hccl_tiling_get_cc" => "Mc2CcTilingConfig::GetTiling",
        "hccl_tiling_set_op_type" => "Mc2CcTilingConfig::SetOpType",
        "hccl_tiling_set_group_name" => "Mc2CcTilingConfig::SetGroupName",
        "hccl_tiling_set_alg_config" => "Mc2CcTilingConfig::SetAlgConfig",
        "hccl_tiling_set_reduce_type" => "Mc2CcTilingConfig::SetReduceType",
        "hccl_tiling_set_step_size" => "Mc2CcTilingConfig::SetStepSize",
        "hccl_tiling_set_skip_local_rank_copy" => "Mc2CcTilingConfig::SetSkipLocalRankCopy",
        "hccl_tiling_set_skip_buffer_window_copy" => "Mc2CcTilingConfig::SetSkipBufferWindowCopy",
        "hccl_tiling_set_debug_mode" => "Mc2CcTilingConfig::SetDebugMode",
        "npushim_kit_find_operator" => "OpImplSpaceRegistryV2::GetOpImpl",
        "npushim_kit_add_operator" => "OpImplRegisterV2",
        "npushim_kit_group_ranks" => "HcomTopoInfo::GetGroupRankSize",
        "npushim_kit_set_group" => "HcomTopoInfo::SetGroupTopoInfo",
        "npushim_kit_check_block_dim" => "TilingContext::SetBlockDim",
        "npushim_kit_report_overrun" => "TilingData::SetDataSize",
        "npushim_kit_check_blobs" => "HcclAllocComResourceByTiling",
        "npushim_kit_tile_matmul" => "MatmulApiTilingBase::GetTiling",
        "npushim_kit_enter_scope" => "ProductScope",
        other => other,
    }
}

impl ffi::Api for Api {
    type Status = u32;

    const ADVICE: &'static ffi::Advice = &ascend::ADVICE;

    fn sdk() -> &'static Sdk {
        ascend::Api::sdk()
    }

    fn number(_: Code) -> i32 {
        FAILED
    }

    fn remember(call: &'static str, number: i32, rejection: &Rejection) {
        ascend::Api::remember(method(call), number, rejection);
    }

    fn announce(call: &'static str, number: i32, rejection: &Rejection) {
        say_once(call, &format!("{} returned {number}: {}", method(call), rejection.message()));
    }
}

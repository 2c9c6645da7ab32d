//! What HCCL does differently on each product: one table, and the checks of types and operations that read it.

use dtype::DType::{self, *};
use dtype::ReduceOp::{self, *};
use machine::Product;

use crate::prelude::*;

pub struct HcclRules {
    pub product: &'static Product,
    /// Types that no call takes, not even one that only moves data.
    pub unmoved: &'static [DType],
    pub reduced: Reducible,
    /// For `HcclReduceScatterV`.
    pub reduced_unevenly: Reducible,
    /// `HcclAllGatherV` and `HcclReduceScatterV` work between servers.
    pub uneven_across_servers: bool,
    pub limits_all_to_all_count: bool,
    pub send_to_self: HcclResult,
    /// A batch's items are checked even if `buf` is null, and its length is looked at before its pointers.
    pub checks_whole_batch: bool,
    pub groups_collectives: bool,
    pub reports_async_errors: bool,
    pub has_fixed_order: bool,
    pub has_symmetric_windows: bool,
    pub config_capability: u32,
    pub expansion: HcclOpExpansionMode,
    pub kernels: KernelRules,
}

pub struct Reducible {
    pub types: &'static [DType],
    pub ops: &'static [ReduceOp],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BatchLayout {
    /// From this rank's window into that of a rank on another server.
    BetweenWindows,
    /// Between any two addresses, on one of several queues.
    Copies,
}

/// For the tasks of MC2 kernels.
pub struct KernelRules {
    pub batch_layout: Option<BatchLayout>,
    pub has_skip_options: bool,
    pub has_steps: bool,
    pub checks_group_name: bool,
    /// Its tasks can go to the CCU, which takes their types from the blob.
    pub has_ccu: bool,
    pub max_all_to_all_ranks: u32,
}

const A2: HcclRules = HcclRules {
    product: &Product::ATLAS_A2,
    unmoved: &[HiF8, F8E4M3, F8E5M2, F8E8M0],
    reduced: Reducible { types: &[I8, I16, I32, I64, F16, Bf16, F32], ops: &ReduceOp::ALL },
    reduced_unevenly: Reducible { types: &[I8, I16, I32, F16, Bf16, F32], ops: &[Sum, Max, Min] },
    uneven_across_servers: true,
    limits_all_to_all_count: false,
    send_to_self: HcclResult::HCCL_E_PARA,
    checks_whole_batch: false,
    groups_collectives: true,
    reports_async_errors: true,
    has_fixed_order: true,
    has_symmetric_windows: false,
    config_capability: 12,
    expansion: HcclOpExpansionMode::HCCL_OP_EXPANSION_MODE_HOST,
    kernels: KernelRules {
        batch_layout: Some(BatchLayout::BetweenWindows),
        has_skip_options: true,
        has_steps: false,
        checks_group_name: false,
        has_ccu: false,
        max_all_to_all_ranks: u32::MAX,
    },
};

const A3: HcclRules = HcclRules {
    product: &Product::ATLAS_A3,
    reduced_unevenly: Reducible { types: A2.reduced.types, ..A2.reduced_unevenly },
    uneven_across_servers: false,
    has_fixed_order: false,
    has_symmetric_windows: true,
    expansion: HcclOpExpansionMode::HCCL_OP_EXPANSION_MODE_AI_CPU,
    kernels: KernelRules {
        batch_layout: Some(BatchLayout::Copies),
        has_skip_options: false,
        has_steps: true,
        checks_group_name: true,
        has_ccu: false,
        max_all_to_all_ranks: 128,
    },
    ..A2
};

const ATLAS_350: HcclRules = HcclRules {
    product: &Product::ATLAS_350,
    unmoved: &[I128],
    reduced: Reducible { types: &[I8, I16, I32, I64, U64, F16, Bf16, F32, F64], ops: &ReduceOp::ALL },
    reduced_unevenly: A2.reduced,
    uneven_across_servers: true,
    limits_all_to_all_count: true,
    send_to_self: HcclResult::HCCL_E_NOT_SUPPORT,
    checks_whole_batch: true,
    groups_collectives: false,
    reports_async_errors: false,
    has_fixed_order: true,
    has_symmetric_windows: true,
    config_capability: 10,
    expansion: HcclOpExpansionMode::HCCL_OP_EXPANSION_MODE_AI_CPU,
    kernels: KernelRules { batch_layout: None, has_skip_options: false, has_ccu: true, ..A2.kernels },
};

/// Older products get the Atlas A2's rules.
pub fn rules() -> Reply<&'static HcclRules> {
    let product = from_runtime(ascend::hardware())?.soc.product;
    Ok([&A3, &ATLAS_350].into_iter().find(|rules| rules.product.name == product.name).unwrap_or(&A2))
}

fn list(items: &[impl ToString]) -> String {
    items.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
}

/// Any of HCCL's types, whatever the product.
#[inline]
pub fn data_type(number: HcclDataType) -> Reply<DType> {
    const FROM_0: [DType; 13] = [I8, I16, I32, F16, F32, I64, U64, U8, U16, U32, F64, Bf16, I128];
    const FROM_14: [DType; 4] = [HiF8, F8E4M3, F8E5M2, F8E8M0];
    let index = number.0 as usize;
    let known = FROM_0.get(index).or_else(|| FROM_14.get(index.checked_sub(14)?)).copied();
    known.ok_or_else(|| refuse(HcclResult::HCCL_E_NOT_SUPPORT, format!("{} is not a data type", number.0)))
}

impl HcclRules {
    /// A type whose elements the product can move.
    #[inline]
    pub fn element(&self, number: HcclDataType) -> Reply<DType> {
        let element = data_type(number)?;
        ensure!(!self.unmoved.contains(&element), not_supported, "HCCL on {} has no {element}", self.product.title);
        Ok(element)
    }

    #[inline]
    pub fn reduce_op(&self, allowed: &Reducible, element: DType, number: HcclReduceOp) -> Reply<ReduceOp> {
        let Reducible { types, ops } = allowed;
        let title = self.product.title;
        ensure!(types.contains(&element), not_supported, "on {title} this call reduces {}; not {element}", list(types));
        let op = ReduceOp::ALL.get(number.0 as usize).filter(|op| ops.contains(op)).ok_or_else(|| {
            refuse(HcclResult::HCCL_E_NOT_SUPPORT, format!("on {title} this call takes {}; not {number:?}", list(ops)))
        })?;
        ensure!(*op != Prod || !matches!(element, I16 | Bf16), not_supported, "there is no prod of {element}");
        Ok(*op)
    }
}

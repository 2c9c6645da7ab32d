//! What HCCL does differently on each product: one table, and the checks of types and operations that read it.

use std::ops::RangeInclusive;

use dtype::DType::{self, *};
use dtype::ReduceOp::{self, *};
use dtype::Reduction;
use machine::Product;

use crate::prelude::*;

pub struct HcclRules {
    pub product: &'static Product,
    /// Types that no call takes, not even one that only moves data.
    pub unmoved: &'static [DType],
    pub reduced: Reducible,
    /// For `HcclReduceScatterV`.
    pub reduced_unevenly: Reducible,
    /// Types that only these ops reduce.
    pub fewer_ops: &'static [(DType, &'static [ReduceOp])],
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
    pub variables: VariableRules,
    pub tables: TableRules,
    pub kernels: KernelRules,
}

/// For the `HCCL_*` variables that the products read differently.
pub struct VariableRules {
    pub reads_port_ranges: bool,
    /// `HCCL_INTRA_PCIE_ENABLE` and `HCCL_INTRA_ROCE_ENABLE`.
    pub reads_intra_links: bool,
    pub rdma_timeouts: RangeInclusive<u32>,
    pub takes_strict: bool,
}

/// For rank tables.
pub struct TableRules {
    pub reads_version_2: bool,
    /// Devices of one super pod reach each other without the network.
    pub has_super_pods: bool,
    /// A server with a `host_ip` needs no `device_ip`.
    pub takes_host_network: bool,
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

/// Where a kernel finds the windows in its context.
#[derive(Clone, Copy)]
pub enum ContextLayout {
    /// In one array for the input windows, and one for the output windows.
    Arrays,
    /// Its own in fields, and each peer's in a record that a table points to.
    Records,
    /// No kernel is compiled for the product, and projects disagree on its layout.
    Unknown,
}

/// For the tasks of MC2 kernels.
pub struct KernelRules {
    pub context: ContextLayout,
    pub batch_layout: Option<BatchLayout>,
    pub has_skip_options: bool,
    pub has_steps: bool,
    pub checks_group_name: bool,
    /// A task can be made to follow one of another communicator.
    pub has_group_sync: bool,
    /// Its tasks can go to the CCU, which takes their types from the blob.
    pub has_ccu: bool,
    pub max_all_to_all_ranks: u32,
}

const A2: HcclRules = HcclRules {
    product: &Product::ATLAS_A2,
    unmoved: &[HiF8, F8E4M3, F8E5M2, F8E8M0],
    reduced: Reducible { types: &[I8, I16, I32, I64, F16, Bf16, F32], ops: &ReduceOp::ALL },
    reduced_unevenly: Reducible { types: &[I8, I16, I32, F16, Bf16, F32], ops: &[Sum, Max, Min] },
    fewer_ops: &[(I16, &[Sum, Max, Min]), (Bf16, &[Sum, Max, Min])],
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
    variables: VariableRules {
        reads_port_ranges: true,
        reads_intra_links: true,
        rdma_timeouts: 5..=20,
        takes_strict: true,
    },
    tables: TableRules { reads_version_2: false, has_super_pods: false, takes_host_network: false },
    kernels: KernelRules {
        context: ContextLayout::Arrays,
        batch_layout: Some(BatchLayout::BetweenWindows),
        has_skip_options: true,
        has_steps: false,
        checks_group_name: false,
        has_group_sync: false,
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
    tables: TableRules { has_super_pods: true, takes_host_network: true, ..A2.tables },
    kernels: KernelRules {
        context: ContextLayout::Records,
        batch_layout: Some(BatchLayout::Copies),
        has_skip_options: false,
        has_steps: true,
        checks_group_name: true,
        has_group_sync: true,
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
    fewer_ops: A2.fewer_ops,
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
    variables: VariableRules { reads_intra_links: false, rdma_timeouts: 0..=u32::MAX, ..A2.variables },
    tables: TableRules { reads_version_2: true, ..A3.tables },
    kernels: KernelRules {
        context: ContextLayout::Unknown,
        batch_layout: None,
        has_skip_options: false,
        has_ccu: true,
        ..A2.kernels
    },
};

const ASCEND_310B: HcclRules = HcclRules {
    product: &Product::ASCEND_310B,
    variables: VariableRules { reads_port_ranges: false, rdma_timeouts: 5..=24, takes_strict: false, ..A2.variables },
    tables: TableRules { takes_host_network: true, ..A2.tables },
    ..A2
};

const ASCEND_310P: HcclRules = HcclRules {
    product: &Product::ASCEND_310P,
    unmoved: &[Bf16, HiF8, F8E4M3, F8E5M2, F8E8M0],
    reduced: Reducible { types: &[I8, I16, I32, F16, F32], ..A2.reduced },
    reduced_unevenly: Reducible { types: &[I8, I16, I32, F16, F32], ..A2.reduced_unevenly },
    fewer_ops: &[(I16, &[Sum])],
    ..ASCEND_310B
};

const ASCEND_910: HcclRules = HcclRules {
    product: &Product::ASCEND_910,
    reduced: Reducible { types: &[I8, I32, I64, F16, Bf16, F32], ..A2.reduced },
    reduced_unevenly: Reducible { types: &[I8, I32, F16, Bf16, F32], ..A2.reduced_unevenly },
    variables: VariableRules { reads_port_ranges: true, ..ASCEND_310B.variables },
    ..ASCEND_310B
};

const ALL: [&HcclRules; Product::ALL.len()] = [&A2, &A3, &ATLAS_350, &ASCEND_310P, &ASCEND_310B, &ASCEND_910];

pub fn rules() -> Reply<&'static HcclRules> {
    Ok(rules_of(from_runtime(ascend::hardware())?.soc.product))
}

pub fn rules_of(product: &Product) -> &'static HcclRules {
    ALL.into_iter().find(|rules| rules.product.name == product.name).expect("each product has its rules")
}

fn list(items: &[impl ToString]) -> String {
    items.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
}

/// By number. 13 is not used.
const TYPES: [Option<DType>; 18] = [
    Some(I8),
    Some(I16),
    Some(I32),
    Some(F16),
    Some(F32),
    Some(I64),
    Some(U64),
    Some(U8),
    Some(U16),
    Some(U32),
    Some(F64),
    Some(Bf16),
    Some(I128),
    None,
    Some(HiF8),
    Some(F8E4M3),
    Some(F8E5M2),
    Some(F8E8M0),
];

/// Any of HCCL's types, whatever the product.
#[inline]
pub fn data_type(number: HcclDataType) -> Reply<DType> {
    let known = TYPES.get(number.0 as usize).copied().flatten();
    known.ok_or_else(|| not_supported(format!("{} is not a data type", number.0)))
}

impl HcclRules {
    /// The type in the parameter `name`, if the product can move its elements.
    #[inline]
    pub fn element(&self, name: &str, number: HcclDataType) -> Reply<DType> {
        let element = data_type(number)?;
        if self.unmoved.contains(&element) {
            let moved: Vec<_> = TYPES.into_iter().flatten().filter(|moved| !self.unmoved.contains(moved)).collect();
            card_rule::broken(self.refusal(name, &list(&moved), &element))?;
        }
        Ok(element)
    }

    #[inline]
    pub fn reduce_op(&self, allowed: &Reducible, element: DType, number: HcclReduceOp) -> Reply<ReduceOp> {
        let Reducible { types, ops } = allowed;
        let op = ReduceOp::ALL.get(number.0 as usize).copied();
        let op = op.ok_or_else(|| self.refusal("op", &list(ops), &number.0))?;
        let fewer = self.fewer_ops.iter().find(|(limited, _)| *limited == element);
        let refusal = match fewer {
            _ if !types.contains(&element) => self.refusal("dataType of this reduction", &list(types), &element),
            _ if !ops.contains(&op) => self.refusal("op of this call", &list(ops), &op),
            Some((_, ops)) if !ops.contains(&op) => self.refusal(&format!("op for {element}"), &list(ops), &op),
            _ => return Ok(op),
        };
        if Reduction::converting(element, element, op).is_err() {
            return Err(refusal);
        }
        card_rule::broken(refusal).map(|()| op)
    }

    #[cold]
    fn refusal(&self, name: &str, taken: &str, given: &dyn std::fmt::Display) -> Rejection {
        not_supported(format!("on {}, {name} takes {taken}; not {given}", self.product.title))
    }
}

//! What each product's manual allows, and what its allocator accepts. A product without a row has no MC2.

use input::name::list;
use machine::Product;

use crate::abi::hccl::{HcclCMDType as Op, HcclDataType as Type};
use crate::mc2::names::data_type;

pub struct Mc2Rules {
    pub product: &'static Product,
    pub ops: &'static [OpRule],
    pub engines: &'static [u8],
    /// Engines that SoCs lack, by the start of the SoC's name.
    pub missing_engines: &'static [(&'static str, u8)],
    pub step_size: StepSize,
    /// The ops that take `skipLocalRankCopy` 1; `None` if the setting is ignored.
    pub skip_local_rank_copy: Option<&'static [Op]>,
    /// The ops that take `skipBufferWindowCopy` 2; `None` if the setting is ignored.
    pub skip_buffer_window_copy: Option<&'static [Op]>,
    /// The most that `queueNum` times `commBlockNum` may be; `None` if both are ignored.
    pub max_queues: Option<u32>,
    /// The first cc blob's `commEngine` picks the first of these that takes it.
    pub allocators: &'static [Allocator],
}

pub struct OpRule {
    pub op: Op,
    /// `None` if the string is ignored.
    pub alg_config: Option<&'static str>,
    /// Empty if the types are ignored.
    pub types: &'static [TypePairs],
}

pub struct TypePairs {
    pub sources: &'static [Type],
    /// `None` for the source's own type.
    pub destinations: Option<&'static [Type]>,
}

#[derive(PartialEq, Eq)]
pub enum StepSize {
    Supported,
    /// The setter takes it, though the manual does not.
    Undocumented,
    Refused,
}

pub struct Allocator {
    /// `None` for any.
    pub engines: Option<&'static [u8]>,
    /// Applies only to communicators that span servers.
    pub across_servers: bool,
    pub min_tasks: usize,
    pub max_tasks: usize,
    /// `None` for any.
    pub ops: Option<&'static [Op]>,
    pub algorithms: Algorithms,
    /// For ops that reduce; the others then need equal types. Empty if the types are ignored.
    pub reduced_types: &'static [TypePairs],
    /// Skips the blobs that name another communicator.
    pub own_group_only: bool,
}

pub enum Algorithms {
    Ignored,
    FirstIsEmptyOrKnown,
    EachNamesItsOp,
}

pub const ALL_REDUCE: Op = Op::HCCL_CMD_ALLREDUCE;
const ALL_GATHER: Op = Op::HCCL_CMD_ALLGATHER;
pub const REDUCE_SCATTER: Op = Op::HCCL_CMD_REDUCE_SCATTER;
const ALL_TO_ALL_V: Op = Op::HCCL_CMD_ALLTOALLV;
const ALL_TO_ALL_VC: Op = Op::HCCL_CMD_ALLTOALLVC;
const ALL_TO_ALL: Op = Op::HCCL_CMD_ALLTOALL;
pub const BATCH_WRITE: Op = Op::HCCL_CMD_BATCH_WRITE;
const ALL_TO_ALL_V_WRITE: Op = Op::HCCL_CMD_HALF_ALLTOALLV;

const INT8: Type = Type::HCCL_DATA_TYPE_INT8;
const INT16: Type = Type::HCCL_DATA_TYPE_INT16;
const INT32: Type = Type::HCCL_DATA_TYPE_INT32;
const INT64: Type = Type::HCCL_DATA_TYPE_INT64;
const UINT8: Type = Type::HCCL_DATA_TYPE_UINT8;
const UINT16: Type = Type::HCCL_DATA_TYPE_UINT16;
const UINT32: Type = Type::HCCL_DATA_TYPE_UINT32;
const FP16: Type = Type::HCCL_DATA_TYPE_FP16;
const FP32: Type = Type::HCCL_DATA_TYPE_FP32;
const FP64: Type = Type::HCCL_DATA_TYPE_FP64;
const BFP16: Type = Type::HCCL_DATA_TYPE_BFP16;
const HIF8: Type = Type::HCCL_DATA_TYPE_HIF8;
const FP8E4M3: Type = Type::HCCL_DATA_TYPE_FP8E4M3;
const FP8E5M2: Type = Type::HCCL_DATA_TYPE_FP8E5M2;

const fn unchanged(sources: &'static [Type]) -> TypePairs {
    TypePairs { sources, destinations: None }
}

const REDUCED: TypePairs = unchanged(&[INT16, INT32, FP16, FP32, BFP16]);
const QUANTISED: TypePairs =
    TypePairs { sources: &[INT8, HIF8, FP8E4M3, FP8E5M2], destinations: Some(&[FP16, FP32, BFP16]) };
const MOVED: TypePairs =
    unchanged(&[INT8, INT16, INT32, FP16, FP32, INT64, UINT8, UINT16, UINT32, FP64, BFP16, HIF8, FP8E4M3, FP8E5M2]);

const PAIRWISE: &str = "AlltoAll=level0:fullmesh;level1:pairwise";

/// The strings that HCCL knows, with the ops that they serve.
pub const ALGORITHMS: &[(&[Op], &[&str])] = &[
    (&[ALL_REDUCE], &["AllReduce=level0:ring", "AllReduce=level0:doublering", "AllReduce=level0:fullmesh"]),
    (&[ALL_GATHER], &["AllGather=level0:ring", "AllGather=level0:doublering", "AllGather=level0:fullmesh"]),
    (
        &[REDUCE_SCATTER],
        &["ReduceScatter=level0:ring", "ReduceScatter=level0:doublering", "ReduceScatter=level0:fullmesh"],
    ),
    (&[ALL_TO_ALL_V, ALL_TO_ALL_VC, ALL_TO_ALL], &[PAIRWISE, "AlltoAll=level1:hierarchy"]),
    (&[BATCH_WRITE], &["BatchWrite=level0:fullmesh", "BatchWrite=level1:fullmesh", "BatchWrite=level1:hierarchy"]),
];

const fn plain(op: Op) -> OpRule {
    OpRule { op, alg_config: None, types: &[] }
}

const fn with_algorithm(op: Op, alg_config: &'static str) -> OpRule {
    OpRule { alg_config: Some(alg_config), ..plain(op) }
}

const fn with_types(op: Op, types: &'static [TypePairs]) -> OpRule {
    OpRule { types, ..plain(op) }
}

const LENIENT: Allocator = Allocator {
    engines: None,
    across_servers: false,
    min_tasks: 0,
    max_tasks: 8,
    ops: None,
    algorithms: Algorithms::Ignored,
    reduced_types: &[],
    own_group_only: false,
};

pub const RULES: &[Mc2Rules] = &[
    Mc2Rules {
        product: &Product::ATLAS_A2,
        ops: &[plain(ALL_REDUCE), plain(ALL_GATHER), plain(REDUCE_SCATTER), plain(ALL_TO_ALL), plain(BATCH_WRITE)],
        engines: &[0, 1, 2, 3, 4],
        missing_engines: &[],
        step_size: StepSize::Undocumented,
        skip_local_rank_copy: Some(&[ALL_GATHER, ALL_TO_ALL]),
        skip_buffer_window_copy: Some(&[ALL_REDUCE, ALL_TO_ALL]),
        max_queues: None,
        allocators: &[
            Allocator { across_servers: true, max_tasks: 3, algorithms: Algorithms::FirstIsEmptyOrKnown, ..LENIENT },
            LENIENT,
        ],
    },
    Mc2Rules {
        product: &Product::ATLAS_A3,
        ops: &[
            with_algorithm(ALL_REDUCE, "AllReduce=level0:doublering"),
            with_algorithm(ALL_GATHER, "AllGather=level0:doublering"),
            with_algorithm(REDUCE_SCATTER, "ReduceScatter=level0:doublering"),
            with_algorithm(ALL_TO_ALL_V, PAIRWISE),
            with_algorithm(ALL_TO_ALL, PAIRWISE),
            with_algorithm(BATCH_WRITE, "BatchWrite=level0:fullmesh"),
        ],
        engines: &[0, 2, 3, 4],
        missing_engines: &[],
        step_size: StepSize::Supported,
        skip_local_rank_copy: None,
        skip_buffer_window_copy: None,
        max_queues: Some(40),
        allocators: &[Allocator {
            min_tasks: 1,
            max_tasks: 3,
            ops: Some(&[ALL_REDUCE, ALL_GATHER, REDUCE_SCATTER, ALL_TO_ALL_V, ALL_TO_ALL_VC, ALL_TO_ALL, BATCH_WRITE]),
            algorithms: Algorithms::EachNamesItsOp,
            own_group_only: true,
            ..LENIENT
        }],
    },
    Mc2Rules {
        product: &Product::ATLAS_350,
        ops: &[
            with_types(ALL_REDUCE, &[REDUCED]),
            with_types(ALL_GATHER, &[MOVED]),
            with_types(REDUCE_SCATTER, &[REDUCED, QUANTISED]),
            with_types(ALL_TO_ALL_V, &[MOVED]),
            with_types(ALL_TO_ALL, &[MOVED]),
            with_types(ALL_TO_ALL_V_WRITE, &[MOVED]),
        ],
        engines: &[0, 2, 3, 4, 5, 6],
        missing_engines: &[("Ascend950PR", 5)],
        step_size: StepSize::Refused,
        skip_local_rank_copy: None,
        skip_buffer_window_copy: None,
        max_queues: None,
        allocators: &[
            Allocator { engines: Some(&[0, 2]), min_tasks: 1, max_tasks: 3, ..LENIENT },
            Allocator { engines: Some(&[3, 4]), min_tasks: 1, ..LENIENT },
            Allocator {
                engines: Some(&[6]),
                min_tasks: 1,
                ops: Some(&[ALL_REDUCE, ALL_GATHER, REDUCE_SCATTER, ALL_TO_ALL_V, ALL_TO_ALL, ALL_TO_ALL_V_WRITE]),
                reduced_types: &[REDUCED, unchanged(&[INT8]), QUANTISED],
                ..LENIENT
            },
        ],
    },
];

impl Mc2Rules {
    pub fn of(product: &Product) -> Option<&'static Self> {
        RULES.iter().find(|rules| rules.product.name == product.name)
    }

    /// The products that have MC2.
    pub fn titles() -> String {
        list(RULES.iter().map(|rules| rules.product.title))
    }
}

impl TypePairs {
    /// Says what `allowed` holds, unless it is empty or holds this pair.
    pub fn refuse(allowed: &[Self], src: Type, dst: Type) -> Option<String> {
        let holds = |pairs: &Self| pairs.sources.contains(&src) && pairs.destinations.unwrap_or(&[src]).contains(&dst);
        if allowed.is_empty() || allowed.iter().any(holds) {
            return None;
        }
        let names = |types: &[Type]| list(types.iter().copied().map(data_type));
        let describe = |pairs: &Self| {
            let destinations = pairs.destinations.map_or_else(|| "the same".to_owned(), names);
            format!("srcDataType {} with dstDataType {destinations}", names(pairs.sources))
        };
        let allowed = allowed.iter().map(describe).collect::<Vec<_>>().join(", or ");
        Some(format!("srcDataType {} with dstDataType {}; allowed: {allowed}", data_type(src), data_type(dst)))
    }
}

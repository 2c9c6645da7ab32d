//! What a core remembers from one instruction to the next.

use std::collections::{BTreeMap, VecDeque};
use std::num::NonZero;
use std::ops::Range;

use dtype::{DType, Overflow, ReduceOp};
use kernel::{Buffer, Mark, Pipe, Space, Token};

/// Which elements of a repeat a vector instruction works on.
#[derive(Clone, Copy)]
pub struct VectorMask {
    pub bits: u128,
    /// `bits` is then the number of elements in all.
    pub is_counter: bool,
}

impl Default for VectorMask {
    fn default() -> Self {
        Self { bits: u128::MAX, is_counter: false }
    }
}

/// Memory that buffers are cut from: a whole local memory, or a `TBufPool`.
pub struct Pool {
    pub space: Space,
    pub range: Range<usize>,
    pub next: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SlotState {
    Free,
    Held,
    Queued,
}

/// One buffer of a queue.
pub struct Slot {
    pub range: Range<usize>,
    pub state: SlotState,
    /// From its last `EnQue` or `FreeTensor`.
    pub token: Token,
}

#[derive(Default)]
pub struct Queue {
    pub slots: Vec<usize>,
    /// Where the search for a free slot starts.
    pub cursor: usize,
    pub queued: VecDeque<usize>,
    /// A queue of depth 1 has one register, which keeps its slot after `DeQue`.
    pub kept: Option<usize>,
}

/// What a `Matmul` object has summed so far, by rows.
#[derive(Default)]
pub struct Product {
    pub rows: usize,
    pub columns: usize,
    /// One of these is in use.
    pub floats: Vec<f32>,
    pub integers: Vec<i64>,
    /// One for each element, or none.
    pub marks: Vec<Mark>,
}

#[derive(Default)]
pub struct Registers {
    pub mask: VectorMask,
    pub compare_mask: [u8; 32],
    /// The bits of the last reduction's value, and of its index.
    pub reduced: [i64; 2],
    /// How many of each list the last merge took.
    pub merged: [i64; 4],
    pub dequant_scale: u64,
    pub atomic: Option<(ReduceOp, DType)>,
    pub pad_value: Option<u64>,
    /// What `DataCacheCleanAndInvalid` has dropped since it was last read.
    pub invalidated: Range<usize>,
    /// The height, width and four paddings of the image that `LoadData` unfolds, for L0A and for L0B.
    pub feature_maps: [[usize; 6]; 2],
    pub load_padding: u64,
    /// The address at which that image wraps around to the start of L1.
    pub load_boundary: Option<NonZero<usize>>,
    /// The count and the two strides of `SetFixpipeNz2ndFlag`.
    pub nz_to_nd: [usize; 3],
    pub quant_scalar: u64,
    pub quant_vector: Option<Buffer>,
    /// Flags that are set, by pipes and id, each with its site.
    pub flags: BTreeMap<(Pipe, Pipe, i64), VecDeque<(Token, u32)>>,
    /// A bit for each id that `AllocEventID` has given.
    pub event_ids: BTreeMap<(Pipe, Pipe), u8>,
    pub pools: Vec<Pool>,
    pub queues: Vec<Queue>,
    /// By the address of the kernel's object.
    pub queue_indices: BTreeMap<i64, usize>,
    pub slots: Vec<Slot>,
    /// Those of queues that were set up again.
    pub spare_slots: Vec<usize>,
    /// By the object's address.
    pub products: BTreeMap<i64, Product>,
    pub system_workspace: Option<u64>,
    pub overflow: Option<Overflow>,
    /// Those that `SetHcclContext` has replaced.
    pub contexts: [Option<usize>; 2],
    /// The address of the kernel's `TPipe`.
    pub pipe: i64,
}

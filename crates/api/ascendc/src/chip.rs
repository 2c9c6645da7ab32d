//! The pipes and the local memories of a core of Atlas A2 and A3.

use kernel::{Architecture, LocalMemory, Pipe, Space};

pub const S: Pipe = Pipe::SCALAR;
pub const V: Pipe = Pipe(1);
pub const M: Pipe = Pipe(2);
pub const MTE1: Pipe = Pipe(3);
pub const MTE2: Pipe = Pipe(4);
pub const MTE3: Pipe = Pipe(5);
pub const FIX: Pipe = Pipe(6);
pub const PIPE_NAMES: [&str; 7] = ["S", "V", "M", "MTE1", "MTE2", "MTE3", "FIX"];

pub const GM: Space = Space::Global;
pub const UB: Space = Space::Local(0);
pub const L1: Space = Space::Local(1);
pub const L0A: Space = Space::Local(2);
pub const L0B: Space = Space::Local(3);
pub const L0C: Space = Space::Local(4);
pub const BIAS_TABLE: Space = Space::Local(5);
pub const FIXPIPE_BUFFER: Space = Space::Local(6);
pub const SPARSE_INDEX: Space = Space::Local(7);
pub const NOWHERE: Space = Space::Local(8);

/// The unit of copies and of vector instructions, in bytes.
pub const BLOCK: usize = 32;
/// The cube's unit: 16 rows of one block.
pub const FRACTAL: usize = 512;
pub const SYSTEM_WORKSPACE: u64 = 16 << 20;

const MEMORIES: [LocalMemory; 9] = [
    LocalMemory { name: "UB", size: 192 << 10 },
    LocalMemory { name: "L1", size: 512 << 10 },
    LocalMemory { name: "L0A", size: 64 << 10 },
    LocalMemory { name: "L0B", size: 64 << 10 },
    LocalMemory { name: "L0C", size: 128 << 10 },
    LocalMemory { name: "the bias table", size: 1 << 10 },
    LocalMemory { name: "the fixpipe buffer", size: 4 << 10 },
    LocalMemory { name: "the sparse index", size: 16 << 10 },
    LocalMemory { name: "a tensor that was never given a buffer", size: 0 },
];

pub const ARCHITECTURE: Architecture = Architecture {
    pipes: &PIPE_NAMES,
    memories: &MEMORIES,
    order_pipes: |earlier, later| {
        let event = event_name(earlier, later);
        format!("between them, call SetFlag and WaitFlag with HardEvent::{event}, or pass the tensor through a queue")
    },
    order_cores: "give each block its own part; or put SyncAll, or a cross-core flag, between them; or add atomically",
    order_server: "use a round's output only after its Wait; finish its input, on every core and pipe, before its Commit",
    headers: "tikcfw/",
};

pub fn event_name(from: Pipe, to: Pipe) -> String {
    format!("{}_{}", PIPE_NAMES[usize::from(from.0)], PIPE_NAMES[usize::from(to.0)])
}

pub fn memory(space: Space) -> &'static LocalMemory {
    match space {
        Space::Global => &LocalMemory { name: "global memory", size: usize::MAX },
        Space::Local(index) => &ARCHITECTURE.memories[usize::from(index)],
    }
}

/// The position through which a vector core reaches L1.
pub const TSCM: u8 = 13;

/// The memory of a `TPosition`.
pub fn space(position: u8) -> Space {
    let spaces = [GM, L1, L0A, L1, L0B, L1, BIAS_TABLE, L0C, GM, UB, UB, UB, L1, L1, FIXPIPE_BUFFER];
    spaces.get(usize::from(position)).copied().unwrap_or(NOWHERE)
}

/// The pipe that copies between two memories.
pub fn mover(to: Space, from: Space) -> Option<Pipe> {
    match (from, to) {
        (GM, UB | L1 | L0A | L0B) => Some(MTE2),
        (UB, GM | L1) | (L1, GM) => Some(MTE3),
        (UB, UB) => Some(V),
        (L1, L0A | L0B | BIAS_TABLE) => Some(MTE1),
        (L1, FIXPIPE_BUFFER) | (L0C, GM | L1) => Some(FIX),
        _ => None,
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CoreKind {
    Cube,
    Vector,
}

impl CoreKind {
    pub fn has_position(self, position: u8) -> bool {
        match space(position) {
            GM | NOWHERE => true,
            UB => self == Self::Vector,
            _ => self == Self::Cube || position == TSCM,
        }
    }

    pub fn has_pipe(self, pipe: Pipe) -> bool {
        match pipe {
            V => self == Self::Vector,
            M | MTE1 | FIX => self == Self::Cube,
            _ => true,
        }
    }
}

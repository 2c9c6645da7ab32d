//! The Ascend product families.

use std::fmt;

use crate::{GIB, KIB, MIB};

/// The memory that a device is built with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemoryKind {
    Hbm,
    Ddr,
}

/// The generation of the driver's virtual-memory code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Driver {
    /// Rounds a physical allocation up to its granularity.
    V2,
    /// Refuses a physical allocation that is not a multiple of its granularity.
    V3,
}

/// Something that only some products can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feature {
    /// 1 GiB pages.
    GiganticPages,
    /// Infinity and NaN as the result of a floating-point overflow.
    InfNanOverflow,
    /// Saturation as the result of a floating-point overflow.
    SaturatingOverflow,
    /// Calls that came with the Atlas A2: batch copies, value waits, registered memory, aborts and more.
    SecondGeneration,
    /// Recording a stream's tasks into a graph.
    GraphCapture,
    /// Access to another device's or another process's memory.
    PeerAccess,
    /// Streams with a longer task queue.
    HugeStreams,
    ManagedMemory,
    MemoryPools,
    CountingNotifies,
    /// Handles that cross the servers of a super pod.
    FabricHandles,
    /// Opening a device without its task service daemon.
    OpenWithoutTsd,
    /// A unit that draws random numbers without a kernel.
    RandomTasks,
}

impl fmt::Display for Feature {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            GiganticPages => "1 GiB pages",
            InfNanOverflow => "the infinity and NaN overflow mode",
            SaturatingOverflow => "the saturating overflow mode",
            SecondGeneration | OpenWithoutTsd => "this call",
            GraphCapture => "graph capture",
            PeerAccess => "peer access",
            HugeStreams => "huge streams",
            ManagedMemory => "managed memory",
            MemoryPools => "memory pools",
            CountingNotifies => "counting notifies",
            FabricHandles => "sharing across servers",
            RandomTasks => "random number tasks",
        })
    }
}

/// Limits of the single-instruction, multiple-thread mode.
#[derive(Debug, PartialEq, Eq)]
pub struct Simt {
    pub warp_size: u32,
    /// Per core, per block, and per dimension of a block.
    pub max_threads: u32,
    /// Per grid, and per dimension of a grid.
    pub max_blocks: u32,
    pub buffer_bytes: u64,
}

/// The memory that a card keeps for itself, as users' logs show it.
#[derive(Debug, PartialEq, Eq)]
pub struct Reserve {
    /// It holds for SoCs with up to this much memory.
    pub up_to: u64,
    pub bytes: u64,
    /// The part that `npu-smi` leaves out of the total. It shows the rest as used.
    pub unlisted: u64,
}

impl Reserve {
    const fn new(up_to: u64, unlisted: u64, listed: u64) -> Self {
        Self { up_to, bytes: unlisted + listed, unlisted }
    }
}

/// A family of SoCs that behave alike.
#[derive(Debug, PartialEq, Eq)]
pub struct Product {
    /// The name in machine files and presets.
    pub name: &'static str,
    /// The name in messages.
    pub title: &'static str,
    pub chips_per_card: u32,
    pub memory_kind: MemoryKind,
    /// By rising size of memory. The last holds for any.
    pub reserves: &'static [Reserve],
    pub driver: Driver,
    /// Bytes that `aclrtMalloc` adds to each request.
    pub malloc_padding: usize,
    pub npu_arch: u32,
    pub unified_buffer_bytes: u64,
    pub simt: Option<Simt>,
    /// Per device, default streams included.
    pub max_streams: u32,
    pub max_events: u32,
    pub max_notifies: u32,
    pub kernel_timeout_seconds: u32,
    pub features: &'static [Feature],
}

use Feature::*;

impl Product {
    pub const ATLAS_A2: Self = Self {
        name: "atlas-a2",
        title: "Atlas A2",
        chips_per_card: 1,
        memory_kind: MemoryKind::Hbm,
        reserves: &[Reserve::new(32 * GIB, 0, 2560 * MIB), Reserve::new(u64::MAX, 0, 3102 * MIB)],
        driver: Driver::V2,
        malloc_padding: 32,
        npu_arch: 2201,
        unified_buffer_bytes: 192 * KIB,
        simt: None,
        max_streams: 1984,
        max_events: 65536,
        max_notifies: 8192,
        kernel_timeout_seconds: 1091,
        features: &[
            GiganticPages,
            InfNanOverflow,
            SaturatingOverflow,
            SecondGeneration,
            GraphCapture,
            PeerAccess,
            HugeStreams,
            ManagedMemory,
            MemoryPools,
            OpenWithoutTsd,
            RandomTasks,
        ],
    };

    pub const ATLAS_A3: Self = Self {
        name: "atlas-a3",
        title: "Atlas A3",
        chips_per_card: 2,
        reserves: &[Reserve::new(32 * GIB, 0, 2560 * MIB), Reserve::new(u64::MAX, 0, 2796 * MIB)],
        features: &[
            GiganticPages,
            InfNanOverflow,
            SaturatingOverflow,
            SecondGeneration,
            GraphCapture,
            PeerAccess,
            HugeStreams,
            ManagedMemory,
            FabricHandles,
            OpenWithoutTsd,
            RandomTasks,
        ],
        ..Self::ATLAS_A2
    };

    pub const ATLAS_350: Self = Self {
        name: "atlas-350",
        title: "Atlas 350",
        reserves: &[Reserve::new(u64::MAX, 0, 5242 * MIB)],
        driver: Driver::V3,
        malloc_padding: 0,
        npu_arch: 3510,
        unified_buffer_bytes: 248 * KIB,
        simt: Some(Simt { warp_size: 32, max_threads: 2048, max_blocks: 65535, buffer_bytes: 221_184 }),
        max_notifies: 65535,
        features: &[
            GiganticPages,
            InfNanOverflow,
            SecondGeneration,
            GraphCapture,
            PeerAccess,
            HugeStreams,
            CountingNotifies,
        ],
        ..Self::ATLAS_A2
    };

    pub const ASCEND_310P: Self = Self {
        name: "ascend-310p",
        title: "Ascend 310P",
        memory_kind: MemoryKind::Ddr,
        reserves: &[Reserve::new(u64::MAX, 24_000_000_000 - 21527 * MIB, 1610 * MIB)],
        npu_arch: 2002,
        unified_buffer_bytes: 256 * KIB,
        max_streams: 1024,
        max_events: 1023,
        max_notifies: 1024,
        kernel_timeout_seconds: 547,
        features: &[SaturatingOverflow, GraphCapture, PeerAccess],
        ..Self::ATLAS_A2
    };

    pub const ASCEND_310B: Self = Self {
        name: "ascend-310b",
        title: "Ascend 310B",
        memory_kind: MemoryKind::Ddr,
        reserves: &[Reserve::new(u64::MAX, 711 * MIB, 957 * MIB)],
        npu_arch: 3002,
        unified_buffer_bytes: 248 * KIB,
        max_streams: 512,
        max_notifies: 2048,
        features: &[SaturatingOverflow, HugeStreams],
        ..Self::ATLAS_A2
    };

    pub const ASCEND_910: Self = Self {
        name: "ascend-910",
        title: "Ascend 910",
        reserves: &[Reserve::new(u64::MAX, 0, 0)],
        npu_arch: 1001,
        unified_buffer_bytes: 256 * KIB,
        max_streams: 2048,
        max_events: 65535,
        max_notifies: 1024,
        kernel_timeout_seconds: 68,
        features: &[SaturatingOverflow, PeerAccess, HugeStreams, OpenWithoutTsd],
        ..Self::ATLAS_A2
    };

    pub const ALL: [&'static Self; 6] =
        [&Self::ATLAS_A2, &Self::ATLAS_A3, &Self::ATLAS_350, &Self::ASCEND_310P, &Self::ASCEND_310B, &Self::ASCEND_910];

    pub fn has(&self, feature: Feature) -> bool {
        self.features.contains(&feature)
    }
}

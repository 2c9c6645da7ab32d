//! The Ascend SoCs.

use input::name;

use crate::{GIB, MIB, Product, Reserve};

/// One Ascend chip.
#[derive(Debug, PartialEq, Eq)]
pub struct Soc {
    /// What `aclrtGetSocName` returns.
    pub name: &'static str,
    pub product: &'static Product,
    pub cube_cores: u32,
    pub vector_cores: u32,
    pub ai_cpu_cores: u32,
    /// Nominal bytes of device memory.
    pub memory: u64,
    pub l2_bytes: u64,
}

const fn soc(name: &'static str, product: &'static Product, cores: [u32; 3], memory: u64, l2_mib: u64) -> Soc {
    let [cube_cores, vector_cores, ai_cpu_cores] = cores;
    Soc { name, product, cube_cores, vector_cores, ai_cpu_cores, memory, l2_bytes: l2_mib * MIB }
}

const A2: &Product = &Product::ATLAS_A2;
const A3: &Product = &Product::ATLAS_A3;
const A350: &Product = &Product::ATLAS_350;
const A310P: &Product = &Product::ASCEND_310P;
const A310B: &Product = &Product::ASCEND_310B;
const A910: &Product = &Product::ASCEND_910;

static SOCS: &[Soc] = &[
    soc("Ascend910B1", A2, [24, 48, 6], 64 * GIB, 192),
    soc("Ascend910B2", A2, [24, 48, 6], 64 * GIB, 192),
    soc("Ascend910B2C", A2, [24, 48, 6], 64 * GIB, 192),
    soc("Ascend910B3", A2, [20, 40, 6], 64 * GIB, 192),
    soc("Ascend910B4", A2, [20, 40, 6], 32 * GIB, 96),
    soc("Ascend910B4-1", A2, [20, 40, 6], 32 * GIB, 168),
    soc("Ascend910_9362", A3, [20, 40, 6], 64 * GIB, 168),
    soc("Ascend910_9363", A3, [20, 40, 6], 32 * GIB, 168),
    soc("Ascend910_9372", A3, [20, 40, 6], 64 * GIB, 192),
    soc("Ascend910_9381", A3, [24, 48, 6], 64 * GIB, 192),
    soc("Ascend910_9382", A3, [24, 48, 6], 64 * GIB, 192),
    soc("Ascend910_9391", A3, [24, 48, 6], 64 * GIB, 192),
    soc("Ascend910_9392", A3, [24, 48, 6], 64 * GIB, 192),
    soc("Ascend950PR_9579", A350, [28, 56, 7], 128 * GIB, 128),
    soc("Ascend950PR_957b", A350, [28, 56, 5], 112 * GIB, 112),
    soc("Ascend950PR_957c", A350, [28, 56, 5], 84 * GIB, 112),
    soc("Ascend950PR_957d", A350, [28, 56, 5], 96 * GIB, 96),
    soc("Ascend950PR_9589", A350, [32, 64, 6], 128 * GIB, 128),
    soc("Ascend950PR_958b", A350, [32, 64, 7], 112 * GIB, 112),
    soc("Ascend950PR_9599", A350, [36, 72, 6], 128 * GIB, 128),
    soc("Ascend950DT_9571", A350, [28, 56, 7], 144 * GIB, 128),
    soc("Ascend950DT_9572", A350, [28, 56, 6], 96 * GIB, 128),
    soc("Ascend950DT_9581", A350, [32, 64, 6], 144 * GIB, 128),
    soc("Ascend950DT_9582", A350, [32, 64, 6], 96 * GIB, 128),
    soc("Ascend950DT_9591", A350, [36, 72, 6], 144 * GIB, 128),
    soc("Ascend950DT_9592", A350, [36, 72, 6], 96 * GIB, 128),
    soc("Ascend350_354f", A350, [14, 28, 2], 56 * GIB, 56),
    soc("Ascend350_355e", A350, [16, 32, 4], 64 * GIB, 64),
    soc("Ascend310P1", A310P, [10, 8, 8], 24_000_000_000, 16),
    soc("Ascend310P3", A310P, [8, 7, 7], 24_000_000_000, 16),
    soc("Ascend310P5", A310P, [8, 7, 8], 24_000_000_000, 16),
    soc("Ascend310P7", A310P, [8, 7, 8], 24_000_000_000, 16),
    soc("Ascend310B1", A310B, [1, 1, 4], 32 * GIB, 4),
    soc("Ascend310B2", A310B, [1, 1, 4], 32 * GIB, 4),
    soc("Ascend310B3", A310B, [1, 1, 4], 32 * GIB, 4),
    soc("Ascend310B4", A310B, [1, 1, 4], 32 * GIB, 4),
    soc("Ascend910A", A910, [32, 0, 4], 32 * GIB, 32),
    soc("Ascend910ProA", A910, [32, 0, 4], 32 * GIB, 32),
    soc("Ascend910PremiumA", A910, [32, 0, 4], 32 * GIB, 32),
    // With no digit after the B, this is a first-generation chip and not an A2.
    soc("Ascend910B", A910, [30, 0, 6], 32 * GIB, 32),
    soc("Ascend910ProB", A910, [30, 0, 4], 32 * GIB, 32),
];

impl Soc {
    pub const ALL: &'static [Self] = SOCS;

    /// The SoC of that name, in any letter case and with or without its separators.
    pub fn find(name: &str) -> Option<&'static Self> {
        Self::ALL.iter().find(|soc| name::same(soc.name, name))
    }

    pub fn reserve(&self) -> &'static Reserve {
        self.product.reserves.iter().find(|reserve| self.memory <= reserve.up_to).expect("the last holds for any")
    }

    pub(crate) fn names(wanted: impl Fn(&Self) -> bool) -> String {
        name::list(Self::ALL.iter().filter(|soc| wanted(soc)).map(|soc| soc.name))
    }
}

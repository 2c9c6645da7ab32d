//! The usual server of each Ascend product, and the names that users call it by.

use input::{name, quote};

use crate::{Product, Soc};

/// What a product's name stands for.
pub(crate) struct Preset {
    pub product: &'static Product,
    aliases: &'static [&'static str],
    soc: &'static str,
    pub devices: u32,
}

impl Preset {
    pub const ALL: &'static [Self] = &[
        Self { product: &Product::ATLAS_A2, aliases: &["a2", "ascend-a2"], soc: "Ascend910B3", devices: 8 },
        Self { product: &Product::ATLAS_A3, aliases: &["a3", "ascend-a3"], soc: "Ascend910_9391", devices: 16 },
        Self {
            product: &Product::ATLAS_350,
            aliases: &["350", "ascend-350", "950", "ascend-950", "950pr", "ascend-950pr"],
            soc: "Ascend950PR_957b",
            devices: 8,
        },
        Self { product: &Product::ASCEND_310P, aliases: &["310p", "atlas-310p"], soc: "Ascend310P3", devices: 8 },
        Self { product: &Product::ASCEND_310B, aliases: &["310b", "atlas-310b"], soc: "Ascend310B1", devices: 1 },
        Self { product: &Product::ASCEND_910, aliases: &["910", "atlas-910"], soc: "Ascend910A", devices: 8 },
    ];

    pub fn find(text: &str) -> Option<&'static Self> {
        let named = |name: &&str| name::same(name, text);
        Self::ALL.iter().find(|preset| named(&preset.product.name) || preset.aliases.iter().any(named))
    }

    pub fn soc(&self) -> &'static Soc {
        Soc::find(self.soc).expect("every preset names a known SoC")
    }

    pub fn names() -> String {
        name::list(Self::ALL.iter().map(|preset| preset.product.name))
    }
}

/// A name that is neither an Ascend SoC nor an Ascend product.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{} is not an Ascend product ({}) or SoC ({})", quote(.0), Preset::names(), Soc::names(|_| true))]
pub struct UnknownSoc(String);

impl Soc {
    /// The SoC of that name, or the usual SoC of the product of that name.
    pub fn resolve(name: &str) -> Result<&'static Self, UnknownSoc> {
        Preset::find(name).map(Preset::soc).or_else(|| Self::find(name)).ok_or_else(|| UnknownSoc(name.to_owned()))
    }
}

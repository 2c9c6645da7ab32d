//! The entry points for settings, and the process's one `HCCL_DETERMINISTIC`. Simulated results are always
//! repeatable, whatever these say.

use std::sync::atomic::{AtomicI32, Ordering::Relaxed};

use crate::communicator::Communicator;
use crate::prelude::*;
use crate::products::rules;
use crate::variables;

static DETERMINISTIC: AtomicI32 = AtomicI32::new(0);

fn check_known(config: HcclConfig) -> Reply {
    ensure!(config == HcclConfig::HCCL_DETERMINISTIC, invalid, "config is {}, not HCCL_DETERMINISTIC", config.0);
    Ok(())
}

/// Sets `HCCL_DETERMINISTIC` to 0, 1 or 2, unless the environment variable of that name is set.
#[entry(hcomm)]
pub fn HcclSetConfig(config: HcclConfig, configValue: HcclConfigValue) -> Reply {
    check_known(config)?;
    if variables::deterministic()?.is_some() {
        return Ok(());
    }
    // SAFETY: the union has this one member.
    let value = unsafe { configValue.value };
    let rules = rules()?;
    ensure!((0..=2).contains(&value), invalid, "the value is {value}; give 0, 1 or 2");
    ensure!(value < 2 || rules.has_fixed_order, not_supported, "{} takes only 0 and 1", rules.product.title);
    DETERMINISTIC.store(value, Relaxed);
    Ok(())
}

/// The value of `HCCL_DETERMINISTIC` that is in force.
#[entry(hcomm)]
pub fn HcclGetConfig(config: HcclConfig, configValue: Out<HcclConfigValue>) -> Reply {
    let out = configValue.required()?;
    check_known(config)?;
    out.set(HcclConfigValue { value: variables::deterministic()?.unwrap_or(DETERMINISTIC.load(Relaxed)) });
    Ok(())
}

/// One more than the last `HcclCommConfigCapability` that this product has.
#[entry(hcomm)]
pub fn HcclGetCommConfigCapability() -> Reply<u32> {
    // A failure's code would read as a capability.
    Ok(rules().map_or(0, |rules| rules.config_capability))
}

/// Writes the communicator's `HcclOpExpansionMode` to the `infoLen` bytes at `info`.
#[entry(hcomm)]
pub fn HcclConfigGetInfo(
    comm: HcclComm,
    cfgType: HcclConfigType,
    infoLen: u32,
    #[count(infoLen)] info: OutArray<Void<u8>>,
) -> Reply {
    let out = info.required()?;
    let communicator = Communicator::get(comm)?;
    let is_known = cfgType == HcclConfigType::HCCL_CONFIG_TYPE_OP_EXPANSION_MODE;
    ensure!(is_known, invalid, "cfgType is {}, not HCCL_CONFIG_TYPE_OP_EXPANSION_MODE", cfgType.0);
    let size = size_of::<HcclOpExpansionMode>();
    ensure!(infoLen as usize == size, invalid, "infoLen is {infoLen}, and an HcclOpExpansionMode has {size} bytes");
    out.set(&communicator.expansion.0.to_ne_bytes());
    Ok(())
}

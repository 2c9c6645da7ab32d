//! A communicator's settings. A field of its configuration beats the environment, which beats the default.

use std::mem::offset_of;
use std::time::Duration;

use HcclOpExpansionMode as Mode;

use crate::prelude::*;
use crate::products::rules;
use crate::variables::EnvSettings;

pub struct CommConfig {
    pub variables: EnvSettings,
    pub expansion: Mode,
    pub name: Option<Vec<u8>>,
    pub buffer_name: Option<Vec<u8>>,
}

/// As much of an `HcclCommConfig` as the program's header had.
struct ConfigFields {
    bytes: Vec<u8>,
    version: u32,
}

impl ConfigFields {
    fn read(config: In<HcclCommConfig>) -> Reply<Self> {
        // SAFETY: every version of the structure starts with the stamp, which says how long the program's is.
        let first_bytes =
            |len: usize| unsafe { InArray::<u8>::new(config.as_ptr().cast(), len as i128, config.name()) };
        let stamp = Self { bytes: first_bytes(HCCL_COMM_CONFIG_INFO_BYTES as usize).to_vec()?, version: 0 };
        let is_stamped = stamp.get(0, 8) == Some(HCCL_COMM_CONFIG_MAGIC_WORD.to_ne_bytes());
        ensure!(is_stamped, invalid, "config lacks its magic word; call HcclCommConfigInit on it first");
        let size = stamp.get(0, 0).map_or(0, usize::from_ne_bytes).min(size_of::<HcclCommConfig>());
        Ok(Self { bytes: first_bytes(size).to_vec()?, version: stamp.get(0, 12).map_or(0, u32::from_ne_bytes) })
    }

    /// A field that came with version `since`.
    fn get<const N: usize>(&self, since: u32, offset: usize) -> Option<[u8; N]> {
        self.bytes.get(offset..)?.first_chunk().copied().filter(|_| self.version >= since)
    }

    /// All ones means "unset".
    fn number(&self, since: u32, offset: usize) -> Option<u32> {
        self.get(since, offset).map(u32::from_ne_bytes).filter(|&number| number != u32::MAX)
    }

    fn name(&self, since: u32, offset: usize) -> Option<Vec<u8>> {
        const ROOM: usize = COMM_NAME_MAX_LENGTH as usize - 1;
        let name: Vec<_> = self.get::<ROOM>(since, offset)?.into_iter().take_while(|&byte| byte != 0).collect();
        (!name.is_empty()).then_some(name)
    }
}

impl CommConfig {
    /// `None` is for a call that takes no configuration.
    pub fn read(config: Option<In<HcclCommConfig>>) -> Reply<Self> {
        let fields = config.map_or(Ok(ConfigFields { bytes: Vec::new(), version: 0 }), ConfigFields::read)?;
        let rules = rules()?;
        let mut variables = EnvSettings::read(rules)?;

        if let Some(megabytes) = fields.number(1, offset_of!(HcclCommConfig, hcclBufferSize)) {
            ensure!(megabytes > 0, invalid, "hcclBufferSize is 0; give at least 1 MB");
            variables.buffer_megabytes = megabytes;
        }
        let most = if rules.has_fixed_order { 2 } else { 1 };
        let title = rules.product.title;
        let deterministic = fields.number(1, offset_of!(HcclCommConfig, hcclDeterministic)).unwrap_or(0);
        ensure!(deterministic <= most, invalid, "hcclDeterministic is {deterministic}; {title} takes 0 to {most}");
        let [zero_copy] = fields.get(7, offset_of!(HcclCommConfig, aclGraphZeroCopyEnable)).unwrap_or([0]);
        ensure!(zero_copy <= 1, invalid, "aclGraphZeroCopyEnable is {zero_copy}; give 0 or 1");
        if let Some(seconds @ ..=0x7fff_ffff) = fields.number(8, offset_of!(HcclCommConfig, hcclExecTimeOut)) {
            variables.exec_timeout = Duration::from_secs(seconds.into());
        }

        const FROM_1: [Mode; 6] = [
            Mode::HCCL_OP_EXPANSION_MODE_HOST,
            Mode::HCCL_OP_EXPANSION_MODE_AI_CPU,
            Mode::HCCL_OP_EXPANSION_MODE_AIV,
            Mode::HCCL_OP_EXPANSION_AIV_ONLY,
            Mode::HCCL_OP_EXPANSION_CCU_MS,
            Mode::HCCL_OP_EXPANSION_CCU_SCHED,
        ];
        let chosen = fields.number(4, offset_of!(HcclCommConfig, hcclOpExpansionMode));
        let expansion = chosen.and_then(|number| FROM_1.get(number.checked_sub(1)? as usize).copied());
        Ok(Self {
            expansion: expansion.or(variables.expansion).unwrap_or(rules.expansion),
            variables,
            name: fields.name(2, offset_of!(HcclCommConfig, hcclCommName)),
            buffer_name: fields.name(9, offset_of!(HcclCommConfig, hcclBufferName)),
        })
    }

    pub fn settings(&self, name: &[u8]) -> collective::GroupSettings {
        collective::GroupSettings {
            name: String::from_utf8_lossy(name).into_owned(),
            call_prefix: "Hccl",
            link_timeout: self.variables.connect_timeout,
            run_timeout: self.variables.run_timeout(self.expansion),
            finds_deadlocks: crate::failure::makes_findings(),
            compares_at_link: self.variables.compares_first_calls,
            buffer_megabytes: self.variables.buffer_megabytes,
        }
    }
}

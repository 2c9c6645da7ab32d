//! The table behind `fe::PlatFormInfos`. What `aclrtGetDeviceInfo` also reports comes from `machine`.

use machine::{KIB, Soc};

/// What an AI core of one architecture has beside its unified buffer.
struct Core {
    npu_arch: u32,
    core_type_list: &'static str,
    l0_c: u64,
    l1: u64,
    /// The fixpipe buffer and the bias table.
    fixpipe: Option<[u64; 2]>,
}

const SPLIT: &str = "CubeCore,VectorCore";
const L0_A_AND_B: u64 = 64 * KIB;

const fn core(npu_arch: u32, core_type_list: &'static str, [l0_c, l1]: [u64; 2], fixpipe: Option<[u64; 2]>) -> Core {
    Core { npu_arch, core_type_list, l0_c: l0_c * KIB, l1: l1 * KIB, fixpipe }
}

const CORES: &[Core] = &[
    core(1001, "AICore", [256, 1024], None),
    core(2002, "AICore,VectorCore", [256, 1024], None),
    core(2201, SPLIT, [128, 512], Some([2048, 1024])),
    core(3002, "AICore,VectorCore,CubeCore", [128, 1024], Some([2048, 1024])),
    core(3510, SPLIT, [256, 512], Some([4096, 4096])),
];

/// By product. A SoC takes the first that its name starts with.
const SHORT_NAMES: &[(&str, &[&str])] = &[
    ("atlas-a2", &["Ascend910B"]),
    ("atlas-a3", &["Ascend910_93"]),
    ("atlas-350", &["Ascend950", "Ascend350"]),
    ("ascend-310p", &["Ascend310P"]),
    ("ascend-310b", &["Ascend310B"]),
    ("ascend-910", &["Ascend910"]),
];

/// Lines of section, key and value. `memory` is the device's size, which a machine file may have changed.
pub fn table(soc: &Soc, memory: u64) -> Option<Vec<String>> {
    let product = soc.product;
    let core = CORES.iter().find(|core| core.npu_arch == product.npu_arch)?;
    let (_, short_names) = SHORT_NAMES.iter().find(|(name, _)| *name == product.name)?;
    let short_name = short_names.iter().find(|&name| soc.name.starts_with(name))?;
    let mut lines = vec![
        format!("version SoC_version {}", soc.name),
        format!("version Short_SoC_version {short_name}"),
        format!("version NpuArch {}", product.npu_arch),
        format!("SoCInfo core_type_list {}", core.core_type_list),
        format!("SoCInfo ai_core_cnt {}", soc.cube_cores),
        format!("SoCInfo cube_core_cnt {}", soc.cube_cores),
        format!("SoCInfo vector_core_cnt {}", soc.vector_cores),
        format!("SoCInfo ai_cpu_cnt {}", soc.ai_cpu_cores),
        format!("SoCInfo memory_size {memory}"),
        format!("SoCInfo l2_size {}", soc.l2_bytes),
        format!("AICoreSpec ub_size {}", product.unified_buffer_bytes),
        format!("AICoreSpec l0_a_size {L0_A_AND_B}"),
        format!("AICoreSpec l0_b_size {L0_A_AND_B}"),
        format!("AICoreSpec l0_c_size {}", core.l0_c),
        format!("AICoreSpec l1_size {}", core.l1),
    ];
    if let Some([buffer, bias_table]) = core.fixpipe {
        lines.extend([format!("AICoreSpec fb0_size {buffer}"), format!("AICoreSpec bt_size {bias_table}")]);
    }
    Some(lines)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_soc_has_a_table() {
        for soc in Soc::ALL {
            assert!(table(soc, soc.memory).is_some(), "{}", soc.name);
        }
    }
}

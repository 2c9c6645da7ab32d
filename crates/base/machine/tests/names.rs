//! Presets and SoC names.

use machine::{GIB, HoumoProduct, MIB, Machine, Product, Soc};

fn describe(name: &str) -> String {
    Machine::load(name.as_ref()).unwrap().to_string()
}

#[test]
fn presets_have_their_documented_devices() {
    for (names, expected) in [
        (["atlas-a2", "a2", " Atlas A2 "], "8 x Atlas A2 (Ascend910B3, 64 GiB, 60.97 GiB free)"),
        (["atlas-a3", "A3", "atlas_a3"], "16 x Atlas A3 (Ascend910_9391, 64 GiB, 61.27 GiB free)"),
        (["atlas-350", "350", "Ascend950"], "8 x Atlas 350 (Ascend950PR_957b, 112 GiB, 106.88 GiB free)"),
        (["ascend-310p", "310p", "atlas-310p"], "8 x Ascend 310P (Ascend310P3, 22.35 GiB, 19.45 GiB free)"),
        (["ascend-310b", "310B", "atlas-310b"], "1 x Ascend 310B (Ascend310B1, 32 GiB, 30.37 GiB free)"),
        (["ascend-910", "910", "Ascend910"], "8 x Ascend 910 (Ascend910A, 32 GiB)"),
        (["m50", "xh2", "Houmo M50"], "4 x M50 (23.88 GiB, 2 CTC groups)"),
        (["m30", "xh1", "M30"], "4 x M30 (16 GiB)"),
        (["Ascend910B4-1", "ascend910b4-1", "Ascend 910B4-1"], "8 x Atlas A2 (Ascend910B4-1, 32 GiB, 29.50 GiB free)"),
    ] {
        for name in names {
            assert_eq!(describe(name), expected, "{name}");
        }
    }
}

#[test]
fn the_default_machine_has_both_vendors() {
    assert_eq!(Machine::default().to_string(), format!("{} and {}", describe("atlas-a2"), describe("m50")));
}

#[test]
fn no_name_hides_another() {
    for soc in Soc::ALL {
        assert_eq!(Machine::load(soc.name.as_ref()).unwrap().ascend.unwrap().soc, soc);
    }
    for product in Product::ALL {
        assert_eq!(Soc::resolve(product.name).unwrap().product, product);
    }
}

#[test]
fn socs_have_the_vendors_figures() {
    for (name, product, cores, memory, l2_mib) in [
        ("Ascend910B", "ascend-910", [30, 0, 6], 32 * GIB, 32),
        ("Ascend910B2C", "atlas-a2", [24, 48, 6], 64 * GIB, 192),
        ("Ascend910B4", "atlas-a2", [20, 40, 6], 32 * GIB, 96),
        ("Ascend910_9363", "atlas-a3", [20, 40, 6], 32 * GIB, 168),
        ("Ascend950PR_9599", "atlas-350", [36, 72, 6], 128 * GIB, 128),
        ("Ascend350_354f", "atlas-350", [14, 28, 2], 56 * GIB, 56),
        ("Ascend310P1", "ascend-310p", [10, 8, 8], 24_000_000_000, 16),
    ] {
        let soc = Soc::find(name).unwrap();
        assert_eq!((soc.product.name, [soc.cube_cores, soc.vector_cores, soc.ai_cpu_cores]), (product, cores));
        assert_eq!((soc.memory, soc.l2_bytes), (memory, l2_mib * MIB));
    }
}

#[test]
fn an_unknown_name_is_escaped_and_lists_the_choices() {
    let message = Machine::load("a9\x1b[2J\n".as_ref()).unwrap_err().to_string();
    assert!(message.starts_with(r#"machine "a9\u{1b}[2J\n" is not a file, a preset (atlas-a2, "#), "{message}");
    assert!(message.contains("m50, m30"), "{message}");
    let message = Soc::resolve("m50").unwrap_err().to_string();
    assert!(message.contains("atlas-350") && message.contains("Ascend310P3"), "{message}");
    assert_eq!(Soc::find("atlas-a2"), None);
}

#[test]
fn backends_answer_to_their_aliases_only() {
    assert!(["Xh2HalBackend", "xh2", "Xh2aHalBackend"].iter().all(|name| HoumoProduct::M50.has_backend(name)));
    assert!(HoumoProduct::M30.has_backend("Xh1HdiBackend") && !HoumoProduct::M50.has_backend("Xh1HdiBackend"));
}

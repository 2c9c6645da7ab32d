//! Machine files.

use std::path::Path;

use machine::{GIB, MIB, Machine};

const SAMPLE: &str = include_str!("sample.toml");

fn open(path: &Path) -> Result<Machine, String> {
    Machine::load(path.as_ref()).map_err(|error| error.to_string())
}

fn load(content: impl AsRef<[u8]>) -> Result<Machine, String> {
    input::testing::read(content, open)
}

/// Each device's group id and chip id.
fn topology(keys: &str) -> Vec<(u32, u32)> {
    let houmo = load(format!("[houmo]\n{keys}")).unwrap().houmo.unwrap();
    houmo.chips.iter().map(|chip| (chip.group_id, chip.chip_id)).collect()
}

#[test]
fn every_key_is_read() {
    let machine = load(SAMPLE).unwrap();
    assert_eq!(machine.to_string(), "12 x Atlas A3 (Ascend910_9372, 48 GiB) and 8 x M50 (23.88 GiB, 2 CTC groups)");
    let chips: Vec<_> = machine.houmo.unwrap().chips.iter().map(|c| (c.group_id, c.chip_id, c.ctc_set)).collect();
    assert_eq!(chips[..5], [(0, 0, Some(0)), (0, 1, Some(0)), (1, 0, Some(1)), (1, 1, Some(1)), (1, 2, Some(1))]);
    assert_eq!(chips[5..], [(2, 0, None), (3, 1, None), (4, 0, None)]);
}

#[test]
fn product_and_soc_imply_each_other() {
    assert_eq!(
        load("[ascend]\nproduct = 'atlas-a3'").unwrap().to_string(),
        "16 x Atlas A3 (Ascend910_9391, 64 GiB, 61.27 GiB free)"
    );
    assert_eq!(
        load("[ascend]\nsoc = 'Ascend910B4'").unwrap().to_string(),
        "8 x Atlas A2 (Ascend910B4, 32 GiB, 29.50 GiB free)"
    );
    assert_eq!(load("[ascend]\nproduct = 910").unwrap().to_string(), "8 x Ascend 910 (Ascend910A, 32 GiB)");
}

#[test]
fn a_stated_size_is_what_is_free_and_a_reserve_comes_off_the_socs() {
    let sizes = |keys: &str| {
        let ascend = load(format!("[ascend]\nproduct = 'a2'\n{keys}"))?.ascend.unwrap();
        Ok::<_, String>((ascend.memory, ascend.installed()))
    };
    assert_eq!(sizes("memory = '64GiB'"), Ok((64 * GIB, 64 * GIB)));
    assert_eq!(sizes("memory = '8GiB'\nreserved = '1GiB'"), Ok((8 * GIB, 9 * GIB)));
    assert_eq!(sizes("reserved = '4GiB'"), Ok((60 * GIB, 64 * GIB)));
    assert_eq!(sizes("reserved = 0"), Ok((64 * GIB, 64 * GIB)));
    assert!(sizes("reserved = '64GiB'").unwrap_err().starts_with("FILE:3: ascend.reserved: "));
}

#[test]
fn unlinked_chips_stand_alone() {
    assert_eq!(topology("product = 'm50'\ndevices = 3"), [(0, 0), (1, 0), (2, 0)]);
    assert_eq!(topology("product = 'm30'\ndevices = 3"), [(0, 0), (1, 1), (2, 2)]);
}

#[test]
fn files_read_the_same_however_they_were_saved() {
    let retyped = [
        SAMPLE.to_uppercase(),
        SAMPLE.replace(' ', "\u{a0}"),
        SAMPLE.replace("= \"", "=\t\" ").replace("\"\n", " \" \n"),
        SAMPLE.replace("12", "\"12\"").replace("[5, 6]", "['5', ' 6']"),
        SAMPLE.replace("12", "12.0").replace("= 8", "= 0x8"),
        SAMPLE.replace("ctc_groups", "ctc-groups"),
    ];
    input::testing::assert_reads_alike(SAMPLE, &retyped, open);
}

#[test]
fn every_unit_is_binary() {
    let memory =
        |value: &str| load(format!("[ascend]\nproduct = 'a2'\nmemory = {value}")).map(|m| m.ascend.unwrap().memory);
    for value in
        ["'64GiB'", "'64 GB'", "'64G'", "' 64gi '", "'65536 MB'", "'0.0625T'", "68_719_476_736", "'68719476736'"]
    {
        assert_eq!(memory(value), Ok(64 * GIB), "{value}");
    }
    assert_eq!(memory("'1.5 GiB'"), Ok(1536 * MIB));
    for value in
        ["64", "'1,5 GB'", "'1.2.3G'", "'-1G'", "'G'", "''", "'2TiB'", "'99999999999999999999T'", "true", "nan"]
    {
        assert!(memory(value).unwrap_err().starts_with("FILE:3: ascend.memory: "), "{value}");
    }
}

#[test]
fn a_mistake_is_reported_with_its_line_key_and_choices() {
    for (from, to, expected) in [
        ("[ascend]", "[acsend]", r#"2: unknown key "acsend"; the file takes the tables [ascend] and [houmo]"#),
        ("[ascend]", "[[ascend]]", "2: ascend: must be one table, headed [ascend]"),
        ("[ascend]", "", r#"3: unknown key "product"; the file takes the tables"#),
        ("\"atlas-a3\"", "atlas-a3", r#"3: "product = atlas-a3" is not valid TOML: string values must be quoted"#),
        ("\"m50\"", "“m50”", "9: \"product = “m50”\" is not valid TOML: string values must be quoted"),
        ("atlas-a3", "a4\\u001b", r#"3: ascend.product: "a4\u{1b}" is not one of: atlas-a2, atlas-a3, atlas-350, "#),
        ("_9372", "B3", r#"4: ascend.soc: "Ascend910B3" is not one of the SoCs of atlas-a3: Ascend910_9362, "#),
        ("= 12", "= 0", r#"5: ascend.devices: "0" is not a count from 1 to 64"#),
        ("= 12", "= 65", r#"5: ascend.devices: "65" is not a count from 1 to 64"#),
        ("= 12", "= 1.5", r#"5: ascend.devices: "1.5" is not a count"#),
        ("= 12", "= 4294967297", r#"5: ascend.devices: "4294967297" is not a count"#),
        ("= 12", "= 12\nDevices = 2", "6: ascend.devices is given twice"),
        ("\"48GiB\"", "48", r#"6: ascend.memory: "48" is not a size from 2 MiB to 1 TiB; write a number and a unit"#),
        ("memory", "memroy", r#"6: unknown key "memroy"; [ascend] takes product, soc, devices, memory"#),
        ("product = \"m50\"", "", "8: houmo: give a product: m50, m30"),
        ("m50", "m60", r#"9: houmo.product: "m60" is not one of: m50, m30"#),
        ("= 8", "= 33", r#"10: houmo.devices: "33" is not a count from 1 to 32"#),
        ("m50", "m30", "11: houmo.ctc_groups: m30 has no cards or CTC links"),
        ("[0, 1]", "[0]", r#"11: houmo.ctc_groups: "[0]" is not a list of 2 or more devices"#),
        ("3, 4", "3,\n8", r#"12: houmo.ctc_groups: "8" is not a device id from 0 to 7"#),
        ("[[5, 6]]", "[5, 6]", r#"12: houmo.cards: "5" is not a list of device ids"#),
        ("5, 6", "4, 5", "12: houmo.cards: device 4 is listed twice"),
        (SAMPLE, "", "1: the file has no devices"),
        (SAMPLE, "[ascend]", "1: ascend: give a soc, or a product: atlas-a2, "),
    ] {
        let message = load(SAMPLE.replace(from, to)).unwrap_err();
        assert!(message.starts_with(&format!("FILE:{expected}")), "{message}");
    }
}

#[test]
fn size_and_nesting_are_limited() {
    let padded = |length: usize| SAMPLE.to_owned() + &"#".repeat(length - SAMPLE.len());
    assert_eq!(load(padded(65536)), load(SAMPLE));
    input::testing::assert_bounded(65536, "64 KiB", open);
    let both = format!("{{{}a=", "a.".repeat(70)).repeat(70);
    for deep in ["[".repeat(60_000), "{a=".repeat(20_000), "1\n".to_owned() + &"a.".repeat(30_000), both] {
        assert!(load(format!("a = {deep}")).unwrap_err().ends_with("nest deeper than 16"));
    }
}

#[test]
fn any_topology_keeps_the_runtimes_rules() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..200 {
        let mut devices: Vec<usize> = (0..random.usize(1..=32)).collect();
        random.shuffle(&mut devices);
        let (links, cards): (Vec<_>, Vec<_>) =
            devices.chunks(random.usize(2..6)).partition(|set| set.len() > 1 && random.bool());
        let text = format!("[houmo]\nproduct='m50'\ndevices={}\nctc_groups={links:?}\ncards={cards:?}", devices.len());
        let chips = load(&text).unwrap().houmo.unwrap().chips;
        for set in links.iter().chain(&cards) {
            assert!(set.iter().map(|&device| chips[device].chip_id).eq(0..set.len() as u32), "{text}");
        }
        for (a, b) in devices.iter().flat_map(|&a| devices.iter().map(move |&b| (a, b))) {
            let together = a == b || links.iter().any(|set| set.contains(&a) && set.contains(&b));
            assert_eq!(chips[a].group_id == chips[b].group_id, together, "{text}");
            assert_eq!(chips[a].smi_group_id == chips[b].smi_group_id, together, "{text}");
        }
        assert!(chips.iter().all(|chip| chip.smi_group_id != chip.group_id));
    }
}

#[test]
fn a_damaged_file_gives_a_valid_machine_or_one_clean_line() {
    let words = "[ascend] [houmo] [[houmo]] product soc devices memory ctc_groups cards m30 350 Ascend910B GB T 0x8";
    input::testing::fuzz(
        &[SAMPLE.as_bytes(), b"houmo = {product = 'xh1', memory = '1.5 G'}\nascend.product = 910"],
        words,
        |path| {
            let Machine { ascend, houmo } = open(path)?;
            let ascend = ascend.map(|ascend| (ascend.devices as usize, 64, ascend.memory));
            for (devices, most, memory) in ascend.into_iter().chain(houmo.map(|it| (it.chips.len(), 32, it.memory))) {
                assert!((1..=most).contains(&devices) && (2 * MIB..=1024 * GIB).contains(&memory));
            }
            Ok(())
        },
    );
}

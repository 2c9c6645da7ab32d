//! Machine files.

use std::process::Command;

use machine::{GIB, MIB, Machine};

const SAMPLE: &str = include_str!("sample.toml");

/// The machine, or the error with the file's directory left out.
fn load(content: impl AsRef<[u8]>) -> Result<Machine, String> {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("m.toml");
    std::fs::write(&path, content).unwrap();
    Machine::load(path.as_ref()).map_err(|error| error.to_string().replace(path.to_str().unwrap(), "m.toml"))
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
    assert_eq!(load("[ascend]\nproduct = 'atlas-a3'").unwrap().to_string(), "16 x Atlas A3 (Ascend910_9391, 64 GiB)");
    assert_eq!(load("[ascend]\nsoc = 'Ascend910B4'").unwrap().to_string(), "8 x Atlas A2 (Ascend910B4, 32 GiB)");
    assert_eq!(load("[ascend]\nproduct = 910").unwrap().to_string(), "8 x Ascend 910 (Ascend910A, 32 GiB)");
}

#[test]
fn unlinked_chips_stand_alone() {
    assert_eq!(topology("product = 'm50'\ndevices = 3"), [(0, 0), (1, 0), (2, 0)]);
    assert_eq!(topology("product = 'm30'\ndevices = 3"), [(0, 0), (1, 1), (2, 2)]);
}

#[test]
fn files_read_the_same_however_they_were_saved() {
    let with_bom = format!("\u{feff}{SAMPLE}");
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
    let texts = [
        with_bom.clone(),
        SAMPLE.replace('\n', "\r\n"),
        SAMPLE.replace('\n', "\r"),
        SAMPLE.to_uppercase(),
        SAMPLE.replace(' ', "\u{a0}"),
        SAMPLE.replace("= \"", "=\t\" ").replace("\"\n", " \" \n"),
        SAMPLE.replace("12", "\"12\"").replace("[5, 6]", "['5', ' 6']"),
        SAMPLE.replace("12", "12.0").replace("= 8", "= 0x8"),
        SAMPLE.replace("ctc_groups", "ctc-groups"),
    ];
    let encoded = [
        utf16(&with_bom, u16::to_le_bytes),
        utf16(&with_bom, u16::to_be_bytes),
        utf16(SAMPLE, u16::to_le_bytes),
        [b"# GBK: \xbb\xfa\xc6\xf7\n", SAMPLE.as_bytes()].concat(),
    ];
    let clean = load(SAMPLE).unwrap();
    for content in texts.map(String::into_bytes).iter().chain(&encoded) {
        assert_eq!(load(content).as_ref(), Ok(&clean), "{}", content.escape_ascii());
    }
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
        assert!(memory(value).unwrap_err().starts_with("m.toml:3: ascend.memory: "), "{value}");
    }
}

#[test]
fn a_mistake_is_reported_with_its_line_key_and_choices() {
    for (from, to, expected) in [
        ("[ascend]", "[acsend]", r#"2: unknown key "acsend"; the file takes the tables [ascend] and [houmo]"#),
        ("[ascend]", "[[ascend]]", "2: ascend: must be one table, headed [ascend]"),
        ("[ascend]", "", r#"3: unknown key "product"; the file takes the tables"#),
        ("\"atlas-a3\"", "atlas-a3", r#"3: "product = atlas-a3" is not valid TOML: string values must be quoted"#),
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
        assert!(message.starts_with(&format!("m.toml:{expected}")), "{message}");
    }
}

#[test]
fn size_and_nesting_are_limited() {
    let padded = |length: usize| SAMPLE.to_owned() + &"#".repeat(length - SAMPLE.len());
    assert_eq!(load(padded(65536)), load(SAMPLE));
    assert_eq!(load(padded(65537)).unwrap_err(), "m.toml: a machine file holds at most 64 KiB");
    for deep in
        [format!("a = {}", "[".repeat(60_000)), format!("a = {}", "{a=".repeat(20_000)), "a.".repeat(30_000) + "a = 1"]
    {
        let message = load(deep).unwrap_err();
        assert!(message.contains("recurs") && message.len() < 400, "{message}");
    }
}

#[test]
fn only_regular_files_are_opened() {
    let directory = tempfile::tempdir().unwrap();
    let fifo = directory.path().join("fifo");
    assert!(Command::new("mkfifo").arg(&fifo).status().unwrap().success());
    for path in [&fifo, directory.path(), "/dev/zero".as_ref()] {
        assert!(Machine::load(path.as_ref()).unwrap_err().to_string().contains("must be a regular file"));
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
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..2000 {
        let mut bytes = SAMPLE.as_bytes().to_vec();
        for _ in 0..random.usize(1..4) {
            let at = random.usize(..bytes.len());
            match random.u8(..3) {
                0 => _ = bytes.remove(at),
                1 => bytes[at] = random.u8(..),
                _ => bytes.insert(at, bytes[random.usize(..bytes.len())]),
            }
        }
        match load(&bytes) {
            Ok(machine) => assert!(machine.ascend.is_none_or(|ascend| (1..=64).contains(&ascend.devices))),
            Err(message) => assert!(message.starts_with("m.toml:") && !message.contains(char::is_control), "{message}"),
        }
    }
}

//! `.om` files of both kinds, whole and damaged.

use std::io::Cursor;
use std::path::Path;

use ascend::om::{self, Description, GearKind, Gears, Om, Role, Source, Tensor};
use ffi::Code;
use input::testing;
use model::onnx::Onnx;
use model::wire::{bytes_field as bytes, integer_field as integer};

fn entry(field: u32, key: impl AsRef<[u8]>, value: Vec<u8>) -> Vec<u8> {
    bytes(field, [bytes(1, key), bytes(2, value)].concat())
}

/// With the older table of partitions, and with compressed attributes: `index`, `aipp` and `soc_version`.
fn vendors() -> Vec<u8> {
    let tensor = |kind, dims: &[u8]| bytes(33, [integer(2, kind), bytes(3, bytes(1, dims)), bytes(4, "NHWC")].concat());
    let operator = |name, kind, rest: &[Vec<u8>]| bytes(6, [bytes(1, name), bytes(2, kind), rest.concat()].concat());
    let keys = [("aipp_mode", 1), ("input_format", 1), ("src_image_size_w", 4), ("src_image_size_h", 2)];
    let aipp = bytes(10, keys.map(|(key, value)| entry(2, key, integer(3, value))).concat());
    let graph = [
        operator("second", "Data", &[entry(10, [0, 1], integer(3, 1)), tensor(8, &[3])]),
        operator(
            "first",
            "Data",
            &[entry(10, [0, 1], integer(3, 0)), entry(10, [0, 2], aipp), tensor(4, &[1, 2, 4, 3])],
        ),
        operator("out", "NetOutput", &[bytes(24, "top"), integer(25, 1), tensor(2, &[5])]),
    ];
    let texts = |texts: &[&str]| bytes(1, texts.iter().flat_map(|text| bytes(2, text)).collect::<Vec<_>>());
    let model = [
        bytes(7, graph.concat()),
        entry(11, "attr_name_enum", texts(&["index", "aipp", "soc_version"])),
        entry(11, "attrs_use_string_value", bytes(1, bytes(5, [0, 0, 1]))),
        entry(11, "attr_value_enum", texts(&["other", "Ascend310P3"])),
        entry(11, [0, 3], integer(3, 1)),
    ];
    around(&model.concat())
}

fn around(graph: &[u8]) -> Vec<u8> {
    let mut file = [&b"IMOD"[..], &[0; 252]].concat();
    file[76..80].copy_from_slice(&(16 + graph.len() as u32).to_le_bytes());
    file.extend([1, 0, 0, graph.len() as u32].into_iter().flat_map(u32::to_le_bytes));
    [&file, graph].concat()
}

fn description() -> Description {
    let tensor =
        |name: &str, dims: &[i64], role| Tensor { name: name.into(), dims: dims.into(), role, ..Tensor::default() };
    let outputs = vec![vec![vec![1]], vec![vec![2]]];
    Description {
        inputs: vec![tensor("x", &[-1], Role::Plain), tensor(om::GEAR_INPUT, &[1], Role::Gear)],
        outputs: vec![tensor("x:0:x", &[2], Role::Plain)],
        gears: Some(Gears { kind: GearKind::Batch, values: vec![vec![1], vec![2]], order: vec![0], outputs }),
        ..Description::default()
    }
}

fn ours() -> Vec<u8> {
    let value = [bytes(1, "x"), bytes(2, bytes(1, integer(1, 1)))].concat();
    let model = [integer(1, 8), bytes(7, [bytes(11, &value), bytes(12, &value)].concat()), bytes(8, integer(2, 13))];
    let mut file = Cursor::new(Vec::new());
    om::write(&description(), &Onnx::unpack(model.concat()).unwrap(), &mut file).unwrap();
    file.into_inner()
}

fn read(source: &Source) -> ffi::Reply<Description> {
    let om = Om::read(source)?;
    om.onnx(source).map(|_| use_all(om.description))
}

/// Does what the runtime does with a description.
fn use_all(description: Description) -> Description {
    for gear in description.gear_choices() {
        assert_eq!(description.model_dims(gear).len(), description.inputs.len());
        (0..description.outputs.len()).for_each(|output| _ = description.output_dims(gear, output));
    }
    description
}

fn read_file(path: &Path) -> Result<Description, String> {
    Source::open(path).and_then(|source| read(&source)).map_err(|refusal| refusal.message().to_owned())
}

#[test]
fn the_vendors_file_is_described_through_its_compressed_attributes() {
    let Description { soc, inputs, outputs, .. } = read(&Source::Memory(&vendors())).unwrap();
    let brief = |it: &Tensor| format!("{} {} {:?} {}", it.name, it.element().unwrap(), it.dims, it.size);
    let all: Vec<_> = inputs.iter().chain(&outputs).map(brief).collect();
    assert_eq!(all, ["first uint8 [1, 2, 4, 3] 12", "second int64 [3] 24", "output_0_top_1 fp16 [5] 10"]);
    assert_eq!((&*soc, inputs[0].image().unwrap().settings.source), ("Ascend310P3", [4, 2]));
}

#[test]
fn our_file_reads_back_from_memory_and_from_disk() {
    assert_eq!(read(&Source::Memory(&ours())).unwrap(), description());
    assert_eq!(testing::read(ours(), read_file), Ok(description()));
}

#[test]
fn a_file_that_is_cut_anywhere_or_changed_in_its_description_is_refused() {
    for file in [ours(), vendors()] {
        for len in 0..file.len() {
            assert_eq!(read(&Source::Memory(&file[..len])).unwrap_err().code(), Code::Vendor(145006));
        }
    }
    let changed = |at: usize, byte| {
        let mut file = ours();
        file[at] = byte;
        testing::read(file, read_file).unwrap_err()
    };
    assert_eq!(changed(330, b'7'), "FILE: its description is damaged; convert it again");
    assert_eq!(changed(148, 2), "FILE: it has format 2, and this npushim reads 1; convert it again");
}

#[test]
fn a_huge_graph_is_refused_unread() {
    let mut file = around(&[]);
    file[76..80].copy_from_slice(&(16 + (3u32 << 30)).to_le_bytes());
    file[268..272].copy_from_slice(&(3u32 << 30).to_le_bytes());
    let grown = |path: &Path| {
        std::fs::File::options().write(true).open(path).unwrap().set_len(272 + (3 << 30)).unwrap();
        read_file(path)
    };
    assert!(testing::read(file, grown).unwrap_err().ends_with("npushim reads at most 512 MiB"));
}

#[test]
fn damaged_files_are_refused_or_can_be_used() {
    testing::fuzz(&[&ours(), &vendors()], "IMOD \x01 \x7f", |path| read_file(path).map(drop));
    // A change of length seldom gets past the header, or any change past the checksum.
    testing::fuzz(&[&vendors()[272..]], "Case AippData _batch_num \x01 \x7f", |path| {
        let file = around(&std::fs::read(path).unwrap());
        read(&Source::Memory(&file)).map(drop).map_err(|refusal| refusal.message().to_owned())
    });
    let long = format!("{{\"precision\": \"{}\"}}", "x".repeat(9000));
    testing::assert_plain(&Description::from_json(long.as_bytes()).unwrap_err());
    let json = serde_json::to_vec(&description()).unwrap();
    testing::fuzz(&[&json], "null dims image_size aipp_settings", |path| {
        Description::from_json(&std::fs::read(path).unwrap()).map(use_all).map(drop)
    });
}

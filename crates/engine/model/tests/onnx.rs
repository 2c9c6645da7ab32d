//! Reading ONNX files, which needs no engine. The field numbers here are those of ONNX's own `onnx.proto`.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use dtype::DType;
use model::onnx::{Extent, Onnx};
use model::wire::{bytes_field as bytes, bytes_head, integer_field as integer};

fn value(name: &str, element: i64, shape: &[&str]) -> Vec<u8> {
    let extent = |text: &&str| bytes(1, text.parse().map_or(bytes(2, text), |number| integer(1, number)));
    let tensor = [integer(1, element), bytes(2, shape.iter().flat_map(extent).collect::<Vec<_>>())].concat();
    [bytes(1, name), bytes(2, bytes(1, tensor))].concat()
}

fn node(op_type: &str, inputs: &[&str], output: &str, rest: &[u8]) -> Vec<u8> {
    let inputs: Vec<_> = inputs.iter().flat_map(|name| bytes(1, name)).collect();
    bytes(1, [&inputs, &bytes(2, output), &bytes(4, op_type), rest].concat())
}

/// `count` bytes, as UINT8.
fn tensor(count: i64, data: &[u8]) -> Vec<u8> {
    [&integer(1, count), &integer(2, 2), &bytes(8, "w"), data].concat()
}

fn external(location: &str, offset: &str) -> Vec<u8> {
    let entry = |key: &str, value: &str| bytes(13, [bytes(1, key), bytes(2, value)].concat());
    [entry("location", location), entry("offset", offset), integer(14, 1)].concat()
}

/// y = Relu(x + w), with more fields in its graph.
fn sample(more: &[u8]) -> Vec<u8> {
    let graph = [
        node("Add", &["x", "w"], "sum", &bytes(3, "add")),
        node("Relu", &["sum"], "y", &[]),
        bytes(11, value("x", 1, &["batch", "3"])),
        bytes(12, value("y", 10, &["batch", "3"])),
        bytes(13, value("sum", 1, &["batch", "3"])),
        more.to_vec(),
    ];
    [integer(1, 8), bytes(7, graph.concat()), bytes(8, integer(2, 13))].concat()
}

fn open(path: &Path) -> Result<Onnx, String> {
    Onnx::open(path).map_err(|error| error.to_string())
}

fn refusal(content: impl AsRef<[u8]>) -> String {
    input::testing::read(content, |path| open(path).map(drop)).unwrap_err()
}

fn packed(onnx: &Onnx) -> Vec<u8> {
    let mut out = Vec::new();
    assert_eq!(onnx.pack(&mut out).unwrap(), out.len() as u64);
    out
}

fn holds(whole: &[u8], part: &[u8]) -> bool {
    whole.windows(part.len()).any(|window| window == part)
}

#[test]
fn a_model_is_described_without_its_initializers() {
    let weights = [bytes(5, tensor(3, &bytes(9, "abc"))), bytes(11, value("w", 2, &["3"]))].concat();
    let onnx = Onnx::unpack(sample(&weights)).unwrap();
    let [x] = onnx.inputs() else { panic!("{:?}", onnx.inputs()) };
    assert_eq!((&*x.name, x.element), ("x", Some(DType::F32)));
    assert_eq!(x.shape, Some(vec![Extent::Named("batch".into()), Extent::Fixed(3)]));
    let nodes: Vec<_> = onnx.nodes().iter().map(|node| [&*node.name, &node.op_type, &node.outputs[0]]).collect();
    assert_eq!((nodes, onnx.graph().opset), (vec![["add", "Add", "sum"], ["", "Relu", "y"]], 13));
}

#[test]
fn named_extents_carry_over_to_the_outputs() {
    let onnx = Onnx::unpack(sample(&[])).unwrap();
    assert_eq!(onnx.output_ports(&[vec![Some(5), Some(3)]]).unwrap()[0].brief(), "fp16 [5, 3]");
    assert_eq!(onnx.output_ports(&[vec![None, Some(3)]]).unwrap()[0].brief(), "fp16 [?, 3]");
    assert!(onnx.output_ports(&[vec![Some(3)]]).unwrap_err().to_string().ends_with("has 2 dimensions, not 1"));

    let cut = onnx.with_outputs(&["sum".into()]).unwrap().with_input_shapes(&[vec![Some(2), Some(3)]]).unwrap();
    let cut = Onnx::unpack(packed(&cut)).unwrap();
    assert_eq!(cut.outputs()[0].shape, Some(vec![Extent::Fixed(2), Extent::Fixed(3)]));
    assert_eq!(cut.with_outputs(&["z".into()]).err().unwrap().to_string(), "no node gives \"z\"");
}

#[test]
fn a_packed_model_holds_its_external_weights_wherever_they_are_used() {
    let home = tempfile::tempdir().unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    let data: Vec<_> = (0..20_000).map(|_| random.u8(..)).collect();
    fs::write(home.path().join("weights.bin"), &data).unwrap();
    let at = |count, offset| tensor(count, &external("weights.bin", offset));
    let branch = bytes(5, bytes(6, bytes(5, at(5000, "15000"))));
    let more = [
        bytes(5, at(9000, "0")),
        node("Constant", &[], "c", &bytes(5, bytes(5, at(40, "10000")))),
        node("If", &["c"], "d", &branch),
    ];
    fs::write(home.path().join("m.onnx"), sample(&more.concat())).unwrap();

    let whole = packed(&open(&home.path().join("m.onnx")).unwrap());
    assert!([0..9000, 10_000..10_040, 15_000..20_000].into_iter().all(|range| holds(&whole, &data[range])));
    assert!(!holds(&whole, b"weights.bin"));
    assert_eq!(packed(&Onnx::unpack(whole.clone()).unwrap()), whole);
}

#[test]
fn external_weights_come_only_from_the_models_folder() {
    let home = tempfile::tempdir().unwrap();
    let folder = home.path().join("model");
    let secret = home.path().join("secret");
    fs::create_dir_all(folder.join("parts")).unwrap();
    fs::write(&secret, [1; 8]).unwrap();
    fs::write(folder.join("parts/w"), [1; 8]).unwrap();
    symlink(&secret, folder.join("link")).unwrap();
    let with = |location: &str, offset: &str| {
        let tensor = tensor(8, &external(location, offset));
        [bytes(5, &tensor), node("Constant", &[], "c", &bytes(5, bytes(5, &tensor)))].map(|more| {
            fs::write(folder.join("m.onnx"), sample(&more)).unwrap();
            open(&folder.join("m.onnx")).err().unwrap_or_default()
        })
    };
    assert_eq!([with("parts/w", "0"), with("parts\\w", "0")], [["", ""]; 2]);
    for location in ["../secret", "parts/../../secret", "link", secret.to_str().unwrap()] {
        assert!(with(location, "0").iter().all(|error| error.ends_with("must be in the model's own folder")));
    }
    assert!(with("parts/w", "1").iter().all(|error| error.ends_with("8 bytes at offset 1 do not fit in 8")));
    assert!(with("parts", "0").iter().all(|error| error.contains("must be a regular file")));
    let alone = Onnx::unpack(sample(&bytes(5, tensor(8, &external("Cargo.toml", "0")))));
    assert!(alone.err().unwrap().to_string().ends_with("must be in the model's own folder"));
}

#[test]
fn a_download_cache_may_link_the_model_and_its_weights() {
    let home = tempfile::tempdir().unwrap();
    let [blobs, snapshot] = ["blobs", "snapshot"].map(|name| home.path().join(name));
    fs::create_dir(&blobs).and_then(|()| fs::create_dir(&snapshot)).unwrap();
    for (name, content) in
        [("m.onnx", sample(&bytes(5, tensor(8, &external("data", "0"))))), ("data", b"in blobs".into())]
    {
        fs::write(blobs.join(format!("blob-{name}")), content).unwrap();
        symlink(format!("../blobs/blob-{name}"), snapshot.join(name)).unwrap();
    }
    assert!(holds(&packed(&open(&snapshot.join("m.onnx")).unwrap()), b"in blobs"));
}

#[test]
fn weights_outlast_their_file_but_not_a_change_to_it() {
    let home = tempfile::tempdir().unwrap();
    let path = home.path().join("m.onnx");
    let load =
        || fs::write(&path, sample(&bytes(5, tensor(9000, &bytes(9, [7; 9000]))))).map(|()| open(&path).unwrap());
    let onnx = load().unwrap();
    fs::remove_file(&path).unwrap();
    assert!(holds(&packed(&onnx), &[7; 9000]));
    let onnx = load().unwrap();
    fs::write(&path, [8; 10_000]).unwrap();
    assert!(onnx.pack(&mut Vec::new()).unwrap_err().to_string().contains("has changed since the model was loaded"));
}

#[test]
fn a_file_that_is_cut_anywhere_is_refused() {
    let whole = sample(&bytes(5, tensor(3, &bytes(9, "abc"))));
    for whole in [packed(&Onnx::unpack(whole.clone()).unwrap()), whole] {
        for length in 1..whole.len() {
            let error = Onnx::unpack(whole[..length].to_vec()).err().unwrap().to_string();
            assert!(error.contains("truncated"), "at {length}: {error}");
        }
    }
}

#[test]
fn a_bad_file_is_refused_by_cause() {
    let nested = (0..40).fold(Vec::new(), |graph, _| node("If", &[], "z", &bytes(5, bytes(6, graph))));
    for (content, message) in [
        (Vec::new(), "the file is empty"),
        (b"version https://git-lfs.github.com/spec/v1\n".into(), "run `git lfs pull`"),
        (b"<!DOCTYPE html>".into(), "of another format"),
        (bytes_head(7, u64::MAX), "a field of 18446744073709551615 bytes has only 0 left"),
        (sample(&bytes(5, tensor(4, &bytes(9, "abc")))), "tensor \"w\" needs 4 bytes, and has 3"),
        (sample(&bytes(5, tensor(-1, &[]))), "tensor \"w\" has the shape [-1]"),
        (sample(&bytes(11, value("text", 8, &["1"]))), "input \"text\" is not a tensor of numbers"),
        (sample(&bytes(11, value("x", 1, &[]))), "\"x\" of an input or output is empty or repeated"),
        (sample(&bytes(11, value("z", 1, &["1"; 33]))), "more than 32 dimensions"),
        (sample(&nested), "nest deeper than 32"),
        (
            sample(&node("Concat", &[], "z", &[0x78, 0].repeat(2_000_000))),
            "at most 2000000 nodes, names and other fields",
        ),
    ] {
        let error = refusal(content);
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn a_huge_file_is_refused_unread() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, bytes_head(6, 3 << 30)).unwrap();
    for (length, message) in
        [(4 << 30, "apart from its initializers, an ONNX model holds at most 1 GiB"), (65 << 30, "at most 64 GiB")]
    {
        file.as_file().set_len(length).unwrap();
        assert!(open(file.path()).err().unwrap().ends_with(message));
    }
}

#[test]
fn a_damaged_file_is_refused_or_packs_into_one_that_reads_alike() {
    let branch = node("If", &["x"], "z", &bytes(5, bytes(6, bytes(5, tensor(2, &bytes(9, "ab"))))));
    let samples = [sample(&branch), sample(&bytes(5, tensor(5000, &bytes(9, [b' '; 5000]))))];
    input::testing::fuzz(&[&samples[0], &samples[1]], "location offset length :\0 *\0 p\x01", |path| {
        let onnx = open(path)?;
        let again = Onnx::unpack(packed(&onnx)).unwrap();
        assert_eq!(
            (again.inputs(), again.nodes(), again.weights_size()),
            (onnx.inputs(), onnx.nodes(), onnx.weights_size())
        );
        Ok(())
    });
}

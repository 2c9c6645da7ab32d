//! Manifests, arrays and dump directories.

use std::fs;
use std::path::{Path, PathBuf};

use houmo::model::draft::Sources;
use houmo::model::{Manifest, ModelError, dump, dump_writer};
use model::CompiledModel;

const SAMPLE: &str = include_str!("sample.toml");
const SHA256_OF_ABC: &str = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";

fn parse(source: &str) -> Result<Manifest, String> {
    Manifest::parse(source, Path::new("/models/m.toml")).map_err(|error| error.to_string())
}

fn from_dumps(path: &Path, recordings: &[PathBuf]) -> Result<String, ModelError> {
    Ok(Sources { sha256: SHA256_OF_ABC, devices: 1, onnx: None, recordings }.draft(path)?.text)
}

fn npy(descr: &str, fortran: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header = format!("{{'descr': '{descr}', 'fortran_order': {fortran}, 'shape': {shape}, }}\n");
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data].concat()
}

/// Reads `bytes` as the data of an INT16 [2, 3] output.
fn read_array(bytes: &[u8]) -> Result<Vec<u8>, String> {
    let directory = tempfile::tempdir().unwrap();
    let model = parse("[output]\nname='y'\ntype='int16'\nshape=[2,3]")?;
    fs::write(directory.path().join("output_y.npy"), bytes).unwrap();
    dump::read(directory.path(), &model.ports[0]).map_err(|error| error.to_string())
}

#[test]
fn every_key_is_read() {
    let model = parse(SAMPLE).unwrap();
    assert_eq!((model.devices, model.cores, model.weights, model.workspace), (2, 2, Some(25 << 20), 1 << 20));
    assert_eq!(model.common.recordings, [Path::new("/models/dumps/cat")]);
    let [image, cache, scores] = &model.ports[..] else { panic!("{model:?}") };
    assert_eq!((image.info.mem_size(), cache.split, cache.state), (24, Some(1), true));
    assert_eq!((scores.info.mem_size(), scores.info.span()), (128, 54));
    assert_eq!(scores.info.quant().map(|quant| (quant.scales[0], quant.zero_points[0])), Some((0.1, -3.0)));
}

/// As if it were always at one path.
fn open(path: &Path) -> Result<Manifest, String> {
    let manifest = Manifest::load(path).map_err(|error| error.to_string())?;
    Ok(Manifest { common: model::Manifest { path: "m.toml".into(), ..manifest.common }, ..manifest })
}

#[test]
fn a_manifest_reads_the_same_however_it_was_saved() {
    let typed = SAMPLE.replace("int8", " INT8").replace("devices = 2", "Devices = \"2\"").replace("25MiB", "25 mb");
    let typed = typed.replace("[\"dumps/cat\"]", r"'dumps\cat'").replace("0.1", "\"1e-1\"").replace("true", "\"True\"");
    input::testing::assert_reads_alike(SAMPLE, &[typed, SAMPLE.replace(' ', "\u{3000}")], open);
}

#[test]
fn a_string_keeps_its_characters_or_is_refused() {
    let with = |message: &[u8]| {
        input::testing::read([b"custom_message = '", message, b"'\n", SAMPLE.as_bytes()].concat(), open)
    };
    assert_eq!(with("模\u{3000}型".as_bytes()).unwrap().custom_message, "模\u{3000}型");
    assert!(with(b"\xc4\xa3\xd0\xcd").unwrap_err().ends_with("save the file as UTF-8"));
}

#[test]
fn a_manifest_is_bounded() {
    input::testing::assert_bounded(4 << 20, "4 MiB", open);
    assert!(parse(&format!("output = {}", "[".repeat(100_000))).unwrap_err().ends_with("nest deeper than 16"));
    let outputs =
        |count| (0..count).map(|n| format!("[[output]]\nname={n}\ntype='int8'\nshape=[]\n")).collect::<String>();
    assert_eq!(parse(&outputs(4096)).unwrap().ports.len(), 4096);
    assert!(parse(&outputs(4097)).unwrap_err().ends_with("at most 4096 inputs and outputs"));
}

#[test]
fn a_damaged_manifest_is_refused_or_has_sound_layouts() {
    let blocks = b"[output]\nname='y'\ntype='int16'\nshape=[4,2]\nblock_shape=[2,2]\nscale=[1,2]\nspan=3\n";
    let image = b"[output]\nname='y'\ntype='uint8'\nformat='yuv422sp'\nshape=[1,3,2,2]\nstride=[8,4,1,8,4,2,1,8]\n";
    let words = "[[input]] [[output]] split=0 span=1 stride=[] scale=2 zero_point=[1,2] block_shape=[1,1] devices=2 \
                 library='a' state=true float32 yuv444sp nd ,0 ,1";
    input::testing::fuzz(&[SAMPLE.as_bytes(), blocks, image], words, |path| {
        let manifest = open(path)?;
        assert!(dump::model_json(&manifest)["outputs"][0]["shape"].is_array());
        for info in manifest.ports.iter().map(|port| &port.info) {
            assert!(info.dense_size() <= info.mem_size() && info.contiguous().is_contiguous(), "{info}");
            assert!(info.explicit().planes().iter().all(|plane| plane.end().unwrap() <= info.mem_size()), "{info}");
            let half: Vec<_> = info.shape().iter().map(|extent| extent / 2).collect();
            for (part, offset) in info.part(&half, &half).into_iter().chain(info.split_image().into_iter().flatten()) {
                assert!(offset + part.mem_size() <= info.mem_size(), "{info}");
            }
        }
        Ok(())
    });
}

#[test]
fn a_mistake_is_named_with_its_line() {
    for (right, wrong, message) in [
        ("cores", "coers", "m.toml:3: unknown key \"coers\"; the file takes sha256, onnx"),
        ("\"int8\"", "\"int64\"", "m.toml:26: output.type: \"int64\" is not one of: int8, uint8"),
        ("[2, 10]", "[2, -10]", "m.toml:27: output.shape: \"-10\" is not a whole number"),
        ("[2, 10]", "[4294967296, 4294967296]", "overflows"),
        ("[64, 1]", "[64]", "needs 2 strides"),
        ("\"25MiB\"", "25.5", "m.toml:4: weights: \"25.5\" is not a size"),
        ("\"classify\"", "[1]", "m.toml:8: function: \"[1]\" is not a string"),
        ("0.1", "0", "a scale must be a finite number other than 0"),
        ("0.1", "[0.1, 0.2]", "there are 2 scales"),
        ("split = 1", "split = 0", "not an axis of [1, 8] that 2 devices can divide evenly"),
        ("[1, 3, 4, 4]", "[1, 3, 4, 5]", "needs an even width"),
        ("\"cache\"", "\"image\"", "cannot be told from the earlier input \"image\""),
        ("name = \"head/scores\"", "", "give a `name`"),
        ("[[output]]", "[[input]]", "needs an [[output]]"),
        ("product = \"m50\"", "sha256 = \"abc\"", "is not 64 hexadecimal digits"),
    ] {
        let error = parse(&SAMPLE.replace(right, wrong)).unwrap_err();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn arrays_come_out_row_major_and_little_endian() {
    let rows = vec![1, 0, 2, 0, 3, 0, 4, 0, 5, 0, 6, 0];
    assert_eq!(read_array(&npy("<i2", "False", "(2, 3)", &rows)), Ok(rows.clone()));
    assert_eq!(read_array(&npy(">i2", "True", "(2, 3)", &[0, 1, 0, 4, 0, 2, 0, 5, 0, 3, 0, 6])), Ok(rows));
}

#[test]
fn an_array_of_three_axes_in_fortran_order_is_put_in_rows() {
    let directory = tempfile::tempdir().unwrap();
    let model = parse("[output]\nname='y'\ntype='uint8'\nshape=[2,1,3,4]").unwrap();
    let stored: Vec<u8> = (0..24).map(|at| at % 2 * 12 + at / 2 % 3 * 4 + at / 6).collect();
    fs::write(directory.path().join("output_y.npy"), npy("|u1", "True", "(2, 1, 3, 4)", &stored)).unwrap();
    assert_eq!(dump::read(directory.path(), &model.ports[0]), Ok((0..24).collect()));
}

#[test]
fn a_bad_array_is_refused_by_cause() {
    let good = npy("<i2", "False", "(2, 3)", &[0; 12]);
    for length in 0..good.len() {
        assert!(read_array(&good[..length]).unwrap_err().contains("output_y.npy: truncated"));
    }
    for (bytes, message) in [
        (npy("<i2", "False", "(3, 2)", &[0; 12]), "it holds int16 [3, 2], and output \"y\" is int16 [2, 3]"),
        (npy("<i8", "False", "(2, 3)", &[0; 48]), "it holds int64 [2, 3]"),
        (npy("<i2", "False", "(2, 3)", &[0; 13]), "too long"),
        (npy("<i2", "False", "(4294967296, 4294967296)", &[]), "overflows"),
        (npy("<i2", "False", &"(".repeat(5000), &[]), "not describe a plain array"),
        (npy("<i2", "True", "(2147483648, 0xffffffffffffffff)", &[]), "not describe a plain array"),
        (npy("<i2", "True", "(4294967295+1, 4294967295+1)", &[]), "not describe a plain array"),
        (npy("<i2", "True", "(4_294_967_296, 4_294_967_296)", &[]), "not describe a plain array"),
        (npy("<i2", "Maybe", "(2, 3)", &[0; 12]), "bad header"),
        (b"\x93NUMPY\x02\x00\xff\xff\xff\xff".to_vec(), "at most 10000 bytes"),
        (b"PK\x03\x04 an archive".to_vec(), "not a .npy file"),
    ] {
        let error = read_array(&bytes).unwrap_err();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn a_damaged_array_is_refused_or_has_the_tensors_size() {
    let directory = tempfile::tempdir().unwrap();
    let model = parse("[output]\nname='y'\ntype='int16'\nshape=[2,3]").unwrap();
    let samples = [("<i2", "False"), (">i2", "True")];
    let words = "True None b' 0o7 0b1 1_0 +1 -1 1j L |u1 <U9 <M8[s] |V0";
    let [rows, columns] = samples.map(|(descr, fortran)| npy(descr, fortran, "(2, 3)", &[]));
    // Only the header is damaged, and its length is put right, so that the damage reaches the parser.
    input::testing::fuzz(&[&rows[10..], &columns[10..]], words, |path| {
        let header = fs::read(path).unwrap();
        let bytes = [&rows[..8], &(header.len() as u16).to_le_bytes(), &header, &[7; 12]].concat();
        fs::write(directory.path().join("output_y.npy"), bytes).unwrap();
        assert_eq!(dump::read(directory.path(), &model.ports[0]).map_err(|error| error.to_string())?, [7; 12]);
        Ok(())
    });
}

/// The manifest of a dump of the sample, with the file at `index` for its model.json.
fn with_index(dump: &Path, index: &Path) -> Result<String, String> {
    let link = dump.join("model.json");
    fs::remove_file(&link).and_then(|()| std::os::unix::fs::symlink(index, &link)).unwrap();
    from_dumps(&dump.join("m.toml"), &[dump.into()]).map_err(|error| error.to_string())
}

fn dump_sample(directory: &Path) {
    let model = parse(SAMPLE).unwrap();
    let tensors: Vec<_> = model.ports.iter().map(|port| (port, vec![1; port.info.dense_size()])).collect();
    dump_writer::write(directory, &model, &tensors).unwrap();
}

#[test]
fn a_dump_of_ours_whose_index_has_no_hashes_is_replaced() {
    let home = tempfile::tempdir().unwrap();
    let model = parse("[output]\nname='y'\ntype='int8'\nshape=[1]").unwrap();
    let index = r#"{"Golden": {"outputs": [{"data_file": "output_y.npy"}]}, "Model": {"generator": "npushim"}}"#;
    fs::write(home.path().join("model.json"), index).unwrap();
    fs::write(home.path().join("output_y.npy"), npy("|i1", "False", "(1,)", &[1])).unwrap();
    dump_writer::write(home.path(), &model, &[(&model.ports[0], vec![2])]).unwrap();
    assert_eq!(dump::read(home.path(), &model.ports[0]), Ok(vec![2]));
}

#[test]
fn a_dumps_index_may_be_resaved_or_damaged() {
    let home = tempfile::tempdir().unwrap();
    dump_sample(home.path());
    let index = fs::read_to_string(home.path().join("model.json")).unwrap();
    let reader = |path: &Path| with_index(home.path(), path);
    let clean = input::testing::read(&index, reader).unwrap();
    for content in [input::testing::resaved(&index), input::testing::in_utf16(&index)].concat() {
        assert_eq!(input::testing::read(content, reader).as_ref(), Ok(&clean));
    }
    input::testing::assert_bounded(16 << 20, "16 MiB", reader);
    assert!(input::testing::read("[".repeat(100_000), reader).unwrap_err().ends_with("it nests deeper than 64"));
    input::testing::fuzz(&[index.as_bytes()], "null true name inputs outputs ../ float32", |path| {
        reader(path).map(drop)
    });
}

#[test]
fn a_directory_that_a_manifest_cannot_name_is_refused() {
    let home = tempfile::tempdir().unwrap();
    for directory in ["a\\b", "a "].map(|name| home.path().join(name)) {
        dump_sample(&directory);
        let error = from_dumps(&home.path().join("m.toml"), &[directory]).unwrap_err();
        assert!(error.to_string().ends_with("rename it"));
    }
}

#[test]
fn our_own_dump_gives_back_the_layouts_and_scales() {
    let home = tempfile::tempdir().unwrap();
    let model = parse(SAMPLE).unwrap();
    let directory = home.path().join("dumps/a \"b\"\x7f\u{3000}c");
    let path = home.path().join("m.toml");
    dump_sample(&directory);
    let text = from_dumps(&path, &[directory]).unwrap();
    let tensors =
        |model: &Manifest| model.ports.iter().map(|port| (port.name.clone(), port.info.clone())).collect::<Vec<_>>();
    assert_eq!(tensors(&parse(&text).unwrap()), tensors(&model));
    assert_eq!(parse(&text).unwrap().common.recordings, [Path::new("/models/dumps/a \"b\"\x7f\u{3000}c")]);
}

#[test]
fn arrays_alone_are_enough_for_a_manifest() {
    let home = tempfile::tempdir().unwrap();
    let write = || from_dumps(&home.path().join("m.toml"), &[home.path().into()]);
    assert!(write().unwrap_err().to_string().contains("there is no output_NAME.npy"));
    fs::write(home.path().join("model.json"), r#"{"Golden": {"outputs": 5}, "Model": []}"#).unwrap();
    fs::write(home.path().join("output_y.1.npy"), npy("<f2", "False", "(2,)", &[0; 4])).unwrap();
    assert!(write().unwrap().ends_with("[\".\"]\n\n[[output]]\nname = \"y.1\"\ntype = \"float16\"\nshape = [2]\n"));
}

#[test]
fn a_manifest_is_found_by_the_hash_of_the_range() {
    let home = tempfile::tempdir().unwrap();
    let bundle = home.path().join("bundle.gguf");
    let places = [home.path().to_owned()];
    fs::write(&bundle, "--abc-").unwrap();
    fs::write(home.path().join("Cargo.toml"), "[package]").unwrap();
    let missing = CompiledModel::in_file(&bundle, 2, 3).unwrap().manifest(&[], Manifest::parse);
    assert!(matches!(missing, Err(ModelError::Unsupported(message)) if message.contains(SHA256_OF_ABC)));

    fs::write(home.path().join("bundle.gguf.toml"), format!("sha256 = '{}'\n{SAMPLE}", SHA256_OF_ABC.to_uppercase()))
        .unwrap();
    assert_eq!(CompiledModel::in_file(&bundle, 2, 3).unwrap().manifest(&[], Manifest::parse).unwrap().devices, 2);
    assert_eq!(CompiledModel::in_memory(b"-abc", 1, 0).unwrap().manifest(&places, Manifest::parse).unwrap().devices, 2);
    let stale = CompiledModel::in_file(&bundle, 0, 0).unwrap().manifest(&[], Manifest::parse).unwrap_err();
    assert!(stale.to_string().contains("it is for another model"));
    assert!(matches!(CompiledModel::in_file(&bundle, 2, u64::MAX), Err(ModelError::OutOfRange(_))));
}

#[test]
fn a_file_that_the_search_cannot_read_is_named() {
    let home = tempfile::tempdir().unwrap();
    let text = format!("sha256 = '{SHA256_OF_ABC}'\n{SAMPLE}");
    fs::write(home.path().join("m.toml"), text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()).unwrap();
    let message = CompiledModel::in_memory(b"abc", 0, 0)
        .unwrap()
        .manifest(&[home.path().into()], Manifest::parse)
        .unwrap_err()
        .to_string();
    assert!(message.contains("m.toml: a manifest must be text") && message.contains("no byte order mark"), "{message}");
}

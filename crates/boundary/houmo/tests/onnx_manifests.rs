//! Manifests that name an ONNX file, as far as they need no engine.

use std::fs;
use std::path::Path;

use houmo::model::Manifest;
use model::wire::{bytes_field as bytes, integer_field as integer};

const SAMPLE: &str = r#"onnx = "m.onnx"
float_type = "float16"
batch = 2

[[input]]
name = "picture"
onnx_name = "x"
format = "yuv420sp"
shape = [1, 3, 8, 8]
resizer = "dynamic"
mean = [1, 2, 3]
deviation = 2

[[output]]
name = "y"
shape = [2, 12]
"#;

/// y = Add(x, ids), where x and y are float32 [1, 3, 2, 2], and ids is int64 [1].
fn write_onnx(folder: &Path) {
    let value = |name: &str, element, shape: &[i64]| {
        let shape: Vec<_> = shape.iter().flat_map(|&extent| bytes(1, integer(1, extent))).collect();
        [bytes(1, name), bytes(2, bytes(1, [integer(1, element), bytes(2, shape)].concat()))].concat()
    };
    let node = [bytes(1, "x"), bytes(1, "ids"), bytes(2, "y"), bytes(4, "Add")].concat();
    let image = |name| value(name, 1, &[1, 3, 2, 2]);
    let graph = [bytes(1, node), bytes(11, image("x")), bytes(11, value("ids", 7, &[1])), bytes(12, image("y"))];
    fs::write(folder.join("m.onnx"), [integer(1, 8), bytes(7, graph.concat()), bytes(8, integer(2, 13))].concat())
        .unwrap();
}

fn ports(source: &str, folder: &Path) -> Result<Vec<String>, String> {
    let manifest = Manifest::parse(source, &folder.join("m.toml")).map_err(|error| error.to_string())?;
    Ok(manifest.ports.iter().map(|port| format!("{} {}", port.name, port.info.brief())).collect())
}

fn read(path: &Path, folder: &Path) -> Result<Vec<String>, String> {
    ports(&model::Manifest::source(path).map_err(|error| error.to_string())?, folder)
}

#[test]
fn the_file_gives_what_the_tables_leave_out() {
    let home = tempfile::tempdir().unwrap();
    write_onnx(home.path());
    let plain = ["x FLOAT32 [1, 3, 2, 2]", "ids INT32 [1]", "y FLOAT32 [1, 3, 2, 2]"];
    assert_eq!(ports("onnx = 'm.onnx'", home.path()).unwrap(), plain);
    let compiled = [
        "picture YUV420SP UINT8 [1, 3, 8, 8]",
        "ids INT32 [2]",
        "resizer_crop_picture INT32 [2, 10]",
        "y FLOAT16 [2, 12]",
    ];
    assert_eq!(ports(SAMPLE, home.path()).unwrap(), compiled);
    let typed =
        SAMPLE.replace("dynamic", " Dynamic").replace("m.onnx", r".\\m.onnx").replace("float_type", "Float-Type");
    input::testing::assert_reads_alike(SAMPLE, &[typed], |path| read(path, home.path()));
}

#[test]
fn a_mistake_is_named_with_its_line() {
    let home = tempfile::tempdir().unwrap();
    write_onnx(home.path());
    for (right, wrong, message) in [
        ("m.onnx", "absent.onnx", "absent.onnx: No such file"),
        ("onnx = \"m.onnx\"", "", "m.toml:2: float_type: it needs an `onnx` file"),
        (
            "onnx_name = \"x\"",
            "",
            "m.toml:5: input: \"picture\": the ONNX file has no such input; `onnx_name` picks one of \"x\"",
        ),
        ("resizer = \"dynamic\"", "", "it has 1 images, and with batch = 2 the model takes 2"),
        ("deviation = 2", "deviation = 0", "m.toml:12: input.deviation: \"0\" is not a finite number other than 0"),
        ("deviation = 2", "crop = [0, 0, 2, 2]", "takes its crop from an input"),
        ("deviation = 2", "resize = [4, 4]", "`resize` gives 4 where the ONNX file takes 2"),
        ("deviation = 2", "state = true", "cannot update the `state` of input \"picture\""),
        ("[1, 2, 3]", "[1, 2]", "or one for each of 3 channels"),
        ("format = \"yuv420sp\"", "", "its shape [1, 3, 8, 8] does not hold the ONNX file's [1, 3, 2, 2]"),
        ("name = \"y\"", "name = \"z\"", "m.toml:1: onnx: no node gives \"z\""),
        ("shape = [2, 12]", "type = 'int8'", "give the `scale` that makes integers of them"),
        ("shape = [2, 12]", "mean = 1", "output.mean: only an input has it"),
        ("shape = [2, 12]", "function = 'f'", "m.toml:16: `function` is in an [[output]] table here; move it above"),
        ("batch = 2", "made_up = 'noise'", "\"noise\" is not \"zeros\""),
    ] {
        let error = ports(&SAMPLE.replace(right, wrong), home.path()).unwrap_err();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn a_damaged_manifest_is_read_or_refused() {
    let home = tempfile::tempdir().unwrap();
    write_onnx(home.path());
    let words = "[[input]] [[output]] name='resizer_crop_picture' name='ids' crop=[0,0,2,2] resize=[2,2] pad_value=1 \
                 channels='bgr' static nd shape=[] scale=1 type='int8' ,0 ,1";
    input::testing::fuzz(&[SAMPLE.as_bytes()], words, |path| read(path, home.path()).map(drop));
}

//! Where packages are looked for, what lies where in one, and the index of its kernels.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::file;

/// Of an index, and of the description in a generated function.
pub const FORMAT: u32 = 1;
const MAX_FILE_BYTES: u64 = 64 << 20;

pub const PATH_VARIABLE: &str = "ASCEND_CUSTOM_OPP_PATH";
pub const API_LIBRARY: &str = "op_api/lib/libcust_opapi.so";
pub const TILING_FOLDER: &str = "op_impl/ai_core/tbe/op_tiling";
pub const TILING_LIBRARY: &str = "libcust_opmaster_rt2.0.so";
/// The kinds of SoC whose kernels run, each with its product.
pub const UNITS: [(&str, &str); 2] = [("ascend910b", "atlas-a2"), ("ascend910_93", "atlas-a3")];

#[derive(Serialize, Deserialize)]
pub struct KernelEntry {
    pub key: u64,
    /// A fat binary beside the index.
    pub file: String,
    pub function: String,
}

/// The kernels for one combination of types and formats.
#[derive(Serialize, Deserialize)]
pub struct Index {
    pub format: u32,
    pub operator: String,
    pub combination: Vec<(u32, u32)>,
    pub kernels: Vec<KernelEntry>,
}

/// A key of a template that is only for one type, or one format, of an input or an output.
#[derive(Clone, Serialize, Deserialize)]
pub struct Need {
    pub is_output: bool,
    pub index: usize,
    pub is_format: bool,
    pub value: u32,
}

/// What `bisheng --list-keys` says of a kernel's source.
#[derive(Default, Serialize, Deserialize)]
pub struct Listing {
    /// Of the preprocessed text.
    pub digest: u64,
    pub keys: BTreeMap<u64, Vec<Need>>,
    /// Whether each key needs a compilation of its own, with `TILING_KEY_VAR` defined.
    pub is_each_key_apart: bool,
    pub place: String,
    pub parameter_count: usize,
}

pub(super) fn parse<T: DeserializeOwned>(json: &[u8]) -> Result<T, String> {
    #[derive(Deserialize)]
    struct Versioned {
        format: Option<u32>,
    }
    let reason = |error: serde_json::Error| format!("it is damaged: {error}");
    match serde_json::from_slice::<Versioned>(json).map_err(reason)?.format {
        Some(FORMAT) => serde_json::from_slice(json).map_err(reason),
        Some(other) => Err(format!("it has format {other}, and this npushim reads format {FORMAT}")),
        None => Err("npushim did not write it".to_owned()),
    }
}

/// The indices in a folder of kernels. There are none if it does not exist.
pub fn indices(folder: &Path) -> Result<Vec<Index>, String> {
    let mut paths: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "json"));
    paths.sort();
    let read = |path: &PathBuf| {
        let bytes = file::read_bytes(path, "an index of kernels", MAX_FILE_BYTES).map_err(|error| error.to_string());
        bytes.and_then(|bytes| parse(&bytes)).map_err(|reason| format!("cannot read {path:?}: {reason}"))
    };
    paths.iter().map(read).collect()
}

/// `stem` is that of the kernel's file.
pub fn kernel_folder(package: &Path, unit: &str, stem: &str) -> PathBuf {
    package.join("op_impl/ai_core/tbe/kernel").join(unit).join(stem)
}

/// Where a library for this CPU lies, below its folder.
pub fn for_this_cpu(library: &str) -> String {
    format!("lib/linux/{}/{library}", env::consts::ARCH)
}

/// Those that hold a package's tiling and inference. The second may be absent.
pub fn host_libraries(package: &Path) -> [PathBuf; 2] {
    [
        package.join(TILING_FOLDER).join(for_this_cpu(TILING_LIBRARY)),
        package.join("op_proto").join(for_this_cpu("libcust_opsproto_rt2.0.so")),
    ]
}

/// In the vendor's order: those of the variable, and then those installed in `ASCEND_OPP_PATH`, or else in `sdk`.
pub fn installed(sdk: &Path) -> Vec<PathBuf> {
    let listed = env::var_os(PATH_VARIABLE).unwrap_or_default();
    let mut packages: Vec<_> = env::split_paths(&listed).filter(|path| !path.as_os_str().is_empty()).collect();
    let vendors = env::var_os("ASCEND_OPP_PATH").map_or_else(|| sdk.join("opp"), PathBuf::from).join("vendors");
    let config = file::read_text(&vendors.join("config.ini"), "a list of vendors", MAX_FILE_BYTES).unwrap_or_default();
    let names = config.lines().filter_map(|line| line.trim().strip_prefix("load_priority")?.trim().strip_prefix('='));
    packages.extend(names.flat_map(|names| names.split(',')).map(|name| vendors.join(name.trim())));
    packages
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_index_that_cannot_be_read_says_why() {
        let folder = tempfile::tempdir().unwrap();
        let read = |text: &str| {
            fs::write(folder.path().join("a.json"), text).unwrap();
            indices(folder.path()).map(|indices| indices[0].kernels[0].key)
        };
        let good = r#"{"format": 1, "operator": "A", "combination": [[1, 2]], "added": 0,
                       "kernels": [{"key": 18446744073709551614, "file": "a.o", "function": "a_1"}]}"#;
        assert_eq!(read(good), Ok(u64::MAX - 1));
        assert!(read(&good.replace(": 1,", ": 2,")).unwrap_err().contains("has format 2"));
        assert!(read(r#"{"binFileName": "a"}"#).unwrap_err().contains("npushim did not write it"));
        for len in 0..good.len() {
            assert!(read(&good[..len]).unwrap_err().contains("a.json"));
        }
    }
}

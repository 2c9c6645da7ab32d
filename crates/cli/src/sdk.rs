//! The SDK tree that this program is installed in.

use std::env;
use std::ffi::OsString;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use input::options::Backend;

const CORE: &str = "lib64/libnpushim.so";
/// What `npushim link` has made in a directory.
pub const LINK_RECORD: &str = ".npushim-links";
const LIBRARY_DIRECTORIES: [&str; 2] = ["lib64", "hal/lib"];

/// What `set_env.sh` sets, with each value's place in the tree.
const VENDOR_VARIABLES: [(&str, &str); 13] = [
    ("ASCEND_HOME_PATH", ""),
    ("ASCEND_HOME", ""),
    ("ASCEND_INSTALL_PATH", ""),
    ("ASCEND_CANN_PACKAGE_PATH", ""),
    ("ASCENDC_CMAKE_DIR", "compiler/tikcpp/ascendc_kernel_cmake"),
    ("DDK_PATH", ""),
    ("NPU_HOST_LIB", "lib64"),
    ("ASCEND_TOOLKIT_HOME", ""),
    ("ASCEND_AICPU_PATH", ""),
    ("ASCEND_OPP_PATH", "opp"),
    ("TCIM_RUNTIME_PATH", ""),
    ("HOUMO_PATH", ""),
    ("HOUMO_SDK_PATH", ""),
];
const TOOL_PATHS: [(&str, &str); 4] = [
    ("PATH", "bin"),
    ("PYTHONPATH", "python/site-packages"),
    ("CMAKE_PREFIX_PATH", ""),
    ("PKG_CONFIG_PATH", "lib64/pkgconfig"),
];

/// Where programs are looked for when `PATH` is not set.
const DEFAULT_PATH: &str = "/bin:/usr/bin";

pub type Variables = Vec<(&'static str, OsString)>;

pub struct SdkTree {
    root: PathBuf,
}

fn is_linker_script(path: &Path) -> bool {
    input::file::starts_with(path, b"/*")
}

pub fn print_root(out: &mut impl Write) -> Result<ExitCode> {
    writeln!(out, "{}", SdkTree::locate()?.root.display())?;
    Ok(ExitCode::SUCCESS)
}

impl SdkTree {
    /// The tree whose `bin` holds this program, links resolved.
    pub fn locate() -> Result<Self> {
        let program = env::current_exe().context("cannot find npushim's own path; is /proc mounted?")?;
        let sdk = Self { root: program.ancestors().nth(2).unwrap_or(Path::new("/")).to_owned() };
        ensure!(
            sdk.core().is_file(),
            "{:?} is missing; run npushim from the bin directory of its SDK tree, or through a link to it",
            sdk.core()
        );
        Ok(sdk)
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        if relative.is_empty() { self.root.clone() } else { self.root.join(relative) }
    }

    pub fn core(&self) -> PathBuf {
        self.path(CORE)
    }

    /// Every shared library of the tree, in order of name.
    pub fn libraries(&self) -> Vec<PathBuf> {
        let entries = LIBRARY_DIRECTORIES.iter().flat_map(|directory| fs::read_dir(self.path(directory))).flatten();
        let mut paths: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
        paths.retain(|path| path.extension().is_some_and(|extension| extension == "so") && !is_linker_script(path));
        paths.sort();
        paths
    }

    /// Refuses a place that `LD_LIBRARY_PATH` cannot name: the loader splits it at two signs, and expands three words.
    pub fn check_place(&self) -> Result<()> {
        let root = self.root.to_string_lossy();
        let word = |name: &str| {
            let plain = format!("${name}");
            let ends = |rest: &str| !rest.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_');
            (root.contains(&format!("${{{name}}}")) || root.split(&plain).skip(1).any(ends)).then_some(plain)
        };
        let sign = root.matches([':', ';']).next().map(str::to_owned);
        match sign.or_else(|| ["ORIGIN", "LIB", "PLATFORM"].into_iter().find_map(word)) {
            Some(part) => bail!("the loader cannot search {root:?}, since its path has {part:?}; move the SDK tree"),
            None => Ok(()),
        }
    }

    /// The variables that make a program use this tree.
    ///
    /// On the vendor backend only the libraries come first: the user's own settings lead to the vendor's SDK and tools.
    pub fn variables(&self, backend: Backend) -> Result<Variables> {
        self.check_place()?;
        let ours_win = backend == Backend::Sim;
        let mut variables = vec![self.extend_list("LD_LIBRARY_PATH", &LIBRARY_DIRECTORIES, true)?];
        // ONNX Runtime reads this before any call of ours could turn its telemetry off.
        variables.push(("ORT_DISABLE_TELEMETRY", "1".into()));
        for (name, place) in TOOL_PATHS {
            variables.push(self.extend_list(name, &[place], ours_win)?);
        }
        if ours_win {
            let named = self.as_linked().unwrap_or_else(|| Self { root: self.root.clone() });
            variables.extend(VENDOR_VARIABLES.map(|(name, place)| (name, named.path(place).into())));
        }
        Ok(variables)
    }

    /// This tree by the name that `npushim link` gave it, if the environment uses that: the driver lies beside it there.
    fn as_linked(&self) -> Option<Self> {
        let named = Self { root: env::var_os("ASCEND_HOME_PATH")?.into() };
        let is_linked = named.path("../..").join(LINK_RECORD).is_file();
        (is_linked && crate::files::is_same(&named.core(), &self.core())).then_some(named)
    }

    fn extend_list(&self, name: &'static str, places: &[&str], in_front: bool) -> Result<(&'static str, OsString)> {
        let ours: Vec<_> = places.iter().map(|place| self.path(place)).collect();
        let current = env::var_os(name).or_else(|| (name == "PATH").then(|| DEFAULT_PATH.into()));
        // An empty entry would mean the current directory.
        let current = current.filter(|list| !list.is_empty());
        let theirs: Vec<_> = current.iter().flat_map(env::split_paths).filter(|path| !ours.contains(path)).collect();
        let list = if in_front { [ours, theirs] } else { [theirs, ours] };
        let list = env::join_paths(list.concat());
        Ok((name, list.with_context(|| format!("cannot put {:?} on {name}; move the SDK tree", self.root))?))
    }
}

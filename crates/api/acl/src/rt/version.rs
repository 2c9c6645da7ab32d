//! Versions, read from the SDK tree as the vendor's runtime reads them.

use std::path::{Path, PathBuf};

use crate::config::read_file;
use crate::prelude::*;

fn missing(message: String) -> Rejection {
    Rejection::new(ACL_ERROR_INVALID_FILE, message)
}

fn value_in(path: &Path, key: &str) -> Reply<String> {
    let text = String::from_utf8_lossy(&read_file(path)?).into_owned();
    let value = text.lines().find_map(|line| line.trim().strip_prefix(key)?.strip_prefix('='));
    value.map(|value| value.trim().to_owned()).ok_or_else(|| missing(format!("{path:?} has no line {key}=")))
}

fn version_of(package: &str) -> Reply<String> {
    if let "driver" | "firmware" = package {
        let key = if package == "driver" { "Driver_Install_Path_Param" } else { "Firmware_Install_Path_Param" };
        // torch_npu asks in every process, and does well without.
        let is_probe = check::torch::is_caller(ffi::current_call().site);
        let root = value_in(Path::new("/etc/ascend_install.info"), key);
        let root = PathBuf::from(root.map_err(|rejection| if is_probe { rejection.quiet() } else { rejection })?);
        return value_in(&root.join(package).join("version.info"), "Version");
    }
    let root = std::env::var_os("ASCEND_HOME_PATH")
        .ok_or_else(|| missing("ASCEND_HOME_PATH is not set; source the SDK's set_env.sh".to_owned()))?;
    let file = |name: &str| Path::new(&root).join(format!("share/info/{name}/version.info"));
    let spellings = [package.replace('_', "-"), package.replace('-', "_")].map(|name| file(&name));
    value_in(&spellings.into_iter().find(|path| path.exists()).unwrap_or_else(|| file(package)), "Version")
}

fn version_number(version: &str) -> Option<i32> {
    let number = |text: &str| text.parse::<u16>().ok().map(i32::from);
    let mut words = version.split(['.', '-']);
    let major = number(words.next()?)?;
    let minor = number(words.next()?)?;
    let patch = number(words.next()?)?;
    let suffix = match words.collect::<Vec<_>>()[..] {
        [] => 0,
        ["alpha", count] => number(count)? - 300,
        ["beta", count] => number(count)? - 200,
        ["rc", count] => number(count)? - 100,
        _ => return None,
    };
    i32::try_from(i64::from(major) * 10_000_000 + i64::from(minor) * 100_000 + i64::from(patch * 1000 + suffix)).ok()
}

/// `text` in a C array, cut to fit.
fn terminated<const N: usize>(text: &str) -> [c_char; N] {
    std::array::from_fn(|index| text.as_bytes().get(index).filter(|_| index + 1 < N).map_or(0, |&byte| byte as c_char))
}

/// The version of a package such as "runtime". `versionStr` has room for `ACL_PKG_VERSION_MAX_SIZE` bytes.
#[entry(ascendcl, pure)]
pub fn aclsysGetVersionStr(pkgName: MutText, #[count(ACL_PKG_VERSION_MAX_SIZE)] versionStr: OutArray<c_char>) -> Reply {
    let package = pkgName.lossy()?;
    let out = versionStr.required()?;
    out.set_text(version_of(&package)?.as_bytes());
    Ok(())
}

/// A package's version as a number that rises with it: 9.1.0 is 90100000.
#[entry(ascendcl, pure)]
pub fn aclsysGetVersionNum(pkgName: MutText, versionNum: Out<i32>) -> Reply {
    let package = pkgName.lossy()?;
    let out = versionNum.required()?;
    let version = version_of(&package)?;
    let odd =
        || Rejection::new(ACL_ERROR_INTERNAL_ERROR, format!("version {version:?} is not like 9.1.0 or 9.1.0-beta.1"));
    out.set(version_number(&version).ok_or_else(odd)?);
    Ok(())
}

/// A package's version, whole and split at its dots.
#[deprecated = "use aclsysGetVersionStr"]
#[entry(ascendcl, pure)]
pub fn aclsysGetCANNVersion(name: aclCANNPackageName, version: Out<aclCANNPackageVersion>) -> Reply {
    const PACKAGES: [&str; 8] = ["runtime", "runtime", "compiler", "hccl", "toolkit", "opp", "opp_kernel", "driver"];
    let out = version.required()?;
    let package = PACKAGES.get(name.0 as usize).ok_or_else(|| invalid(format!("name is {}, not 0 to 7", name.0)))?;
    let text = version_of(package)?;
    let mut parts = text.splitn(4, '.');
    let mut next_part = || terminated(parts.next().unwrap_or("0"));
    out.set(aclCANNPackageVersion {
        version: terminated(&text),
        majorVersion: next_part(),
        minorVersion: next_part(),
        releaseVersion: next_part(),
        patchVersion: next_part(),
        reserved: [0; 128],
    });
    Ok(())
}

/// The version of the API.
#[deprecated = "use aclsysGetVersionStr"]
#[entry(ascendcl, pure)]
pub fn aclrtGetVersion(majorVersion: Out<i32>, minorVersion: Out<i32>, patchVersion: Out<i32>) -> Reply {
    let major = majorVersion.required()?;
    let minor = minorVersion.required()?;
    let patch = patchVersion.required()?;
    major.set(ACL_MAJOR_VERSION);
    minor.set(ACL_MINOR_VERSION);
    patch.set(ACL_PATCH_VERSION);
    Ok(())
}

//! Starting and ending a dump without `aclInit`.

use crate::config;
use crate::dump::{DumpConfig, change};
use crate::prelude::*;

fn check_open(is_open: bool) -> Reply {
    ensure!(is_open, Rejection::with_code(ACL_ERROR_DUMP_NOT_RUN), "call aclmdlInitDump first");
    Ok(())
}

/// Opens a dump, which `aclmdlSetDump` then describes.
#[entry(ascendcl)]
pub fn aclmdlInitDump() -> Reply {
    change(|session| {
        let message = "aclInit or aclmdlInitDump has opened a dump already";
        ensure!(!session.is_open, Rejection::with_code(ACL_ERROR_DUMP_ALREADY_RUN), "{message}");
        session.is_open = true;
        Ok(())
    })
}

/// Reads the "dump" section of a JSON file. It holds for the aclnn operators that are launched from now on.
#[entry(ascendcl)]
pub fn aclmdlSetDump(dumpCfgPath: Text) -> Reply {
    let path = dumpCfgPath.path()?;
    change(|session| {
        check_open(session.is_open)?;
        let json = config::parse_json(&config::read_file(path)?)?;
        let missing = || Rejection::new(ACL_ERROR_INVALID_DUMP_CONFIG, format!("{path:?} has no \"dump\" section"));
        session.config = DumpConfig::parse(config::member(&json, "dump").ok_or_else(missing)?)?;
        Ok(())
    })
}

/// Ends the dump.
#[entry(ascendcl)]
pub fn aclmdlFinalizeDump() -> Reply {
    change(|session| {
        check_open(session.is_open)?;
        session.is_open = false;
        session.config = DumpConfig::default();
        Ok(())
    })
}

//! The vendor's log, which goes to stderr here.

use std::sync::atomic::{AtomicI32, Ordering};

use crate::libraries::log::Api;
use crate::prelude::*;

const ERROR: i32 = 3;
const SILENT: i32 = 4;
const ALL_MODULES: i32 = -1;
const UNSET: i32 = -1;

/// What `dlog_setlevel` has set for each module.
static CHOSEN: [AtomicI32; 128] = [const { AtomicI32::new(UNSET) }; 128];

/// The high half of a module's id says which of the vendor's files a line is for.
fn chosen(module: i32) -> Option<&'static AtomicI32> {
    CHOSEN.get(usize::from(module as u16))
}

fn lowest_level(module: i32) -> i32 {
    let from_variable = || std::env::var("ASCEND_GLOBAL_LOG_LEVEL").ok()?.trim().parse().ok();
    let chosen = chosen(module).map(|level| level.load(Ordering::Relaxed)).filter(|&level| level != UNSET);
    chosen.or_else(from_variable).filter(|level| (0..=SILENT).contains(level)).unwrap_or(ERROR)
}

/// 1 if a line of that level is shown, else 0.
#[entry(unified_dlog, pure)]
pub fn CheckLogLevel(moduleId: i32, logLevel: i32) -> i32 {
    (lowest_level(moduleId)..SILENT).contains(&logLevel).into()
}

/// As `CheckLogLevel`.
#[entry(unified_dlog, pure)]
pub fn acllogCheckDebugLevel(moduleId: i32, logLevel: i32) -> i32 {
    CheckLogLevel(moduleId, logLevel)
}

/// The lowest level that is shown. `ASCEND_GLOBAL_LOG_LEVEL` sets it, and the default is `DLOG_ERROR`.
#[entry(unified_dlog, pure)]
pub fn dlog_getlevel(moduleId: i32, enableEvent: Out<i32>) -> i32 {
    enableEvent.set_optional(0);
    lowest_level(moduleId)
}

/// Sets the lowest level of a module, or with -1 of all.
#[entry(unified_dlog, pure)]
pub fn dlog_setlevel(moduleId: i32, level: i32, enableEvent: i32) -> Reply {
    _ = enableEvent;
    ensure!((0..=SILENT).contains(&level), invalid, "level is {level}, not 0 to {SILENT}");
    let unknown = || invalid(format!("there is no module {moduleId}"));
    let levels =
        if moduleId == ALL_MODULES { &CHOSEN } else { std::slice::from_ref(chosen(moduleId).ok_or_else(unknown)?) };
    levels.iter().for_each(|chosen| chosen.store(level, Ordering::Relaxed));
    Ok(())
}

/// Does nothing: no line is buffered.
#[entry(unified_dlog, pure)]
pub fn DlogFlush() {}

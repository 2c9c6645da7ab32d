//! Where the log's variadic functions, in `native/log.c`, send their text.

use ffi::{Api as _, process};
use input::options::Backend;

use super::log::CheckLogLevel;
use crate::libraries::log::Api;
use crate::prelude::*;

const LEVELS: [&str; 4] = ["[DEBUG] ", "[INFO] ", "[WARNING] ", "[ERROR] "];

#[entry(internal, local)]
pub fn log_line(module: i32, level: i32, text: Text) -> Reply {
    if process::options()?.backend == Backend::Vendor {
        type Record = unsafe extern "C" fn(i32, i32, *const c_char, ...);
        let address = Api::sdk().symbol("DlogRecord")?;
        // SAFETY: this is the vendor's signature, and the format matches its one argument.
        unsafe { std::mem::transmute::<*mut c_void, Record>(address)(module, level, c"%s".as_ptr(), text.as_ptr()) };
    } else if CheckLogLevel(module, level) == 1 {
        check::stderr::write_line(LEVELS[level as usize], text.lossy()?.trim_end_matches('\n'));
    }
    Ok(())
}

//! Call sites: a function with the whole stack that leads to it, under a name that is the same in every run.

use std::collections::HashMap;
use std::fmt;
use std::num::ParseIntError;
use std::path::Path;
use std::str::FromStr;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use sim::Call;
use sim::host::module;

use crate::frame::our_module;
use crate::python_stack::PythonStack;
use crate::stack;
use crate::stderr::hash;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct SiteId(u64);

impl SiteId {
    /// No call has it. A rule for it lists the calls that it would match in the journal.
    pub const LIST: Self = Self(0);
}

impl fmt::Display for SiteId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:x}", self.0)
    }
}

impl FromStr for SiteId {
    type Err = ParseIntError;

    fn from_str(text: &str) -> Result<Self, ParseIntError> {
        u64::from_str_radix(text, 16).map(Self)
    }
}

/// The ids of the stacks seen so far, since asking the loader is slow.
#[derive(Default)]
pub(super) struct Sites(Mutex<HashMap<(&'static str, Vec<usize>), SiteId>>);

impl Sites {
    /// The site of `call`, which this thread is making. Hold no lock: it takes the loader's.
    pub fn identify(&self, call: &Call) -> SiteId {
        let key = (call.name, stack::unwind(call.site));
        if let Some(&id) = self.0.lock().get(&key) {
            return id;
        }
        let ours = our_module();
        let (native, python) = PythonStack::split(&key.1);
        let places = native.iter().filter_map(|address| module::locate(address.saturating_sub(1)));
        // Which of our threads runs a callback differs from run to run.
        let places = places.take_while(|(path, _)| Some(path) != ours.as_ref());
        let lines =
            python.into_iter().flat_map(PythonStack::lines).map(|line| (line.file.clone(), line.number as usize));
        let places: Vec<_> = places
            .chain(lines)
            .map(|(path, offset)| (Path::new(&path).file_name().map(ToOwned::to_owned), offset))
            .collect();
        let id = SiteId(hash((call.name, places)).max(1));
        self.0.lock().insert(key, id);
        id
    }
}

/// One line for each frame of `addresses`.
pub(super) fn describe(addresses: &[usize]) -> Vec<String> {
    stack::resolve(addresses).iter().map(ToString::to_string).collect()
}

//! The SoC that tiling is done for.

use std::borrow::Cow;
use std::cell::Cell;

use ffi::Reply;
use ffi::pointer::Text;
use machine::Soc;

use crate::api::failure;
use crate::kit::scope;

thread_local!(static CHOSEN: Cell<Option<&'static Soc>> = const { Cell::new(None) });

/// Overrides the machine's SoC on this thread.
pub fn choose(soc: Option<&'static Soc>) {
    CHOSEN.set(soc);
}

/// On the vendor backend this may be a name that we do not know.
pub fn current() -> Reply<Cow<'static, str>> {
    scope::soc().or(CHOSEN.get()).map_or_else(|| Ok(ascend::soc_name()?.to_string_lossy()), |soc| Ok(soc.name.into()))
}

/// The SoC that a product's or a SoC's name stands for.
pub fn named(name: Text) -> Reply<&'static Soc> {
    Soc::resolve(&name.lossy()?).map_err(|error| failure(error.to_string()))
}

pub fn named_or_current(name: Text) -> Reply<Cow<'static, str>> {
    if name.is_null() { current() } else { Ok(named(name)?.name.into()) }
}

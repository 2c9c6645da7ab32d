//! The functions behind `npushim::ProductScope`.

use std::cell::RefCell;
use std::ffi::{CString, c_char};

use ascend::mc2::manual;
use ffi::pointer::{Out, Text};
use ffi::{Reply, entry, process};
use input::options::Backend;
use machine::{Product, Soc};

use crate::Api;
use crate::api::failure;
use crate::kit::platform;
use crate::kit::scope::{self, Scope};
use crate::soc;

fn hand_out(lines: impl IntoIterator<Item = impl AsRef<str>>, out: Out<*const c_char>) -> Reply {
    thread_local!(static TEXT: RefCell<CString> = RefCell::default());
    let out = out.required()?;
    let text: String = lines.into_iter().map(|line| format!("{}\n", line.as_ref())).collect();
    let text = CString::new(text).map_err(|error| failure(error.to_string()))?;
    let start = text.as_ptr();
    TEXT.try_with(|kept| kept.replace(text)).map_err(|_| failure("this thread is exiting"))?;
    out.set(start);
    Ok(())
}

fn in_scope<T>(depth: usize, access: impl FnOnce(&mut Scope) -> T) -> Reply<T> {
    scope::at(depth, access).ok_or_else(|| failure("the ProductScope has ended, or is another thread's"))
}

/// Lists the products' names. Here and below, `lines` lasts until this thread's next call that gives lines.
#[entry]
pub fn npushim_kit_products(with_mc2_only: bool, lines: Out<*const c_char>) -> Reply {
    let products = Product::ALL.into_iter().filter(|product| !with_mc2_only || manual::has_mc2(product));
    hand_out(products.map(|product| product.name), lines)
}

/// Makes this thread tile for a product or SoC, or for the one in use if `product` is NULL, until the scope is left.
#[entry]
pub fn npushim_kit_enter_scope(product: Text, scope: Out<usize>) -> Reply {
    let depth = scope.required()?;
    let soc = Soc::resolve(&soc::named_or_current(product)?).map_err(|error| failure(error.to_string()))?;
    depth.set(scope::enter(soc).ok_or_else(|| failure("this thread is exiting"))?);
    Ok(())
}

/// Also leaves the scopes inside it.
#[entry]
pub fn npushim_kit_leave_scope(scope: usize) -> Reply {
    scope::leave(scope);
    Ok(())
}

/// Gives a group a rank count within the scope.
#[entry]
pub fn npushim_kit_scope_group(scope: usize, group: Text, ranks: i64) -> Reply {
    let name = group.bytes()?.to_vec();
    in_scope(scope, |scope| scope.groups.push((name, ranks)))
}

/// Lists the platform table, as section, key and value.
#[entry]
pub fn npushim_kit_scope_platform(scope: usize, lines: Out<*const c_char>) -> Reply {
    let soc = in_scope(scope, |scope| scope.soc)?;
    let simulated = (process::backend() == Some(Backend::Sim)).then(ascend::hardware).and_then(Result::ok);
    let memory = simulated.filter(|devices| devices.soc == soc).map_or(soc.memory, |devices| devices.installed());
    hand_out(platform::table(soc, memory).ok_or_else(|| failure(format!("{} has no platform table", soc.name)))?, lines)
}

/// Lists the tiling findings made within the scope.
#[entry]
pub fn npushim_kit_scope_findings(scope: usize, lines: Out<*const c_char>) -> Reply {
    hand_out(in_scope(scope, |scope| scope.findings.clone())?, lines)
}

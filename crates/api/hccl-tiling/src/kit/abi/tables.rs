//! The process's operators and groups, and its error text.

use std::ffi::c_void;

use ascend::mc2::quoted;
use ascend::{error_state, groups};
use check::Severity;
use check::stderr::say_once;
use ffi::pointer::{Out, Text};
use ffi::{Reply, entry};

use crate::Api;
use crate::api::failure;
use crate::findings::{finding, report};
use crate::kit::{registry, scope};

fn listed(names: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    let names: Vec<_> = names.into_iter().map(quoted).collect();
    if names.is_empty() { "none".to_owned() } else { names.join(", ") }
}

/// Gives the operator's entry, which is 256 zero bytes at first and never moves.
#[entry]
pub fn npushim_kit_add_operator(op_type: Text, functions: Out<*mut c_void>) -> Reply {
    functions.required()?.set(registry::find_or_add(op_type.bytes()?).functions());
    Ok(())
}

#[entry]
pub fn npushim_kit_find_operator(op_type: Text, functions: Out<*mut c_void>) -> Reply {
    let name = op_type.bytes()?;
    let functions = functions.required()?;
    let operator = registry::all().find(|operator| operator.name == name).ok_or_else(|| {
        failure(format!(
            "no operator {} is registered (registered: {}); link its tiling file itself, \
             since a linker drops a library that nothing refers to",
            quoted(name),
            listed(registry::all().map(|operator| &operator.name)),
        ))
    })?;
    functions.set(operator.functions());
    Ok(())
}

/// Gives the address of the pointer to the newest definition or tiling struct, which is NULL at first.
#[entry]
pub fn npushim_kit_records(head: Out<*mut c_void>) -> Reply {
    head.required()?.set(registry::NEWEST_RECORD.as_ptr().cast());
    Ok(())
}

#[entry]
pub fn npushim_kit_set_group(group: Text, ranks: i64) -> Reply {
    groups::set(group.bytes()?, ranks);
    Ok(())
}

/// An unknown group is a finding too, since callers ignore the failure.
#[entry]
pub fn npushim_kit_group_ranks(group: Text, ranks: Out<i64>) -> Reply {
    let name = group.bytes()?;
    let ranks = ranks.required()?;
    let count = scope::rank_count(name).or_else(|| groups::rank_count(name)).ok_or_else(|| {
        let message = format!(
            "the rank count of group {} is unknown, so the caller's variable stays as it was (known groups: {}); \
             create the communicator first, or call SetGroupTopoInfo",
            quoted(name),
            listed(groups::names()),
        );
        report(&finding(Severity::Error, message.clone()));
        failure(message).quiet()
    })?;
    ranks.set(count);
    Ok(())
}

/// Says why a call of the kit failed, once.
#[entry]
pub fn npushim_kit_complain(call: Text, reason: Text) -> Reply {
    let call = call.lossy()?;
    say_once(&call, &format!("{call}: {}", reason.lossy()?));
    Ok(())
}

/// Keeps a message for `aclGetRecentErrMsg`.
#[entry]
pub fn npushim_kit_record_error(code: Text, message: Text) -> Reply {
    error_state::append(&code.lossy()?, &message.lossy()?);
    Ok(())
}

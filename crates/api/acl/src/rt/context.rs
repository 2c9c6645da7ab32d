//! Contexts, and the options of a context or the process.

use ascend::{Context, runtime_settings};

use crate::prelude::*;

/// This thread's context. Programs call getters to learn whether there is one, so the refusal is quiet.
pub(super) fn context_if_any() -> Reply<Arc<Context>> {
    let Some(runtime) = ascend::started_runtime()? else {
        return Err(Rejection::new(ACL_ERROR_RT_CONTEXT_NULL, "no device was set yet").quiet());
    };
    runtime.context().map_err(Rejection::quiet)
}

/// Makes a context with a default stream of its own, and makes it this thread's.
#[entry(ascendcl)]
pub fn aclrtCreateContext(context: Out<aclrtContext>, deviceId: i32) -> Reply {
    let out = context.required()?;
    let device = Device::from_user(deviceId)?;
    out.set(runtime()?.create_context(device)?.key.handle());
    Ok(())
}

/// Waits for the context's work, and destroys it and its streams. Threads that used it then have none.
#[entry(ascendcl)]
pub fn aclrtDestroyContext(context: aclrtContext) -> Reply {
    non_null(context.is_null(), "context")?;
    runtime()?.destroy_context(context)
}

/// Makes a context, and so its device, this thread's.
#[entry(ascendcl)]
pub fn aclrtSetCurrentContext(context: aclrtContext) -> Reply {
    non_null(context.is_null(), "context")?;
    runtime()?.set_context(context)
}

/// This thread's context.
#[entry(ascendcl)]
pub fn aclrtGetCurrentContext(context: Out<aclrtContext>) -> Reply {
    context.required()?.set(context_if_any()?.key.handle());
    Ok(())
}

/// The handle of the stream that NULL stands for on this thread.
#[entry(ascendcl)]
pub fn aclrtCtxGetCurrentDefaultStream(stream: Out<aclrtStream>) -> Reply {
    stream.required()?.set(runtime()?.stream(std::ptr::null_mut())?.key.handle());
    Ok(())
}

/// Gives 1 if the device's default context exists, else 0. `flags` must be NULL.
#[entry(ascendcl)]
pub fn aclrtGetPrimaryCtxState(deviceId: i32, flags: Out<u32>, active: Out<i32>) -> Reply {
    ensure!(flags.is_null(), invalid, "flags is reserved, and must be null");
    let active = active.required()?;
    let device = Device::from_user(deviceId)?;
    active.set(ascend::started_runtime()?.is_some_and(|runtime| runtime.references(device) > 0).into());
    Ok(())
}

/// The option's largest value.
fn largest(option: aclSysParamOpt, of_context: bool) -> Reply<i64> {
    match option {
        aclSysParamOpt::ACL_OPT_DETERMINISTIC => Ok(3),
        aclSysParamOpt::ACL_OPT_ENABLE_DEBUG_KERNEL | aclSysParamOpt::ACL_OPT_STRONG_CONSISTENCY => Ok(1),
        aclSysParamOpt::ACL_OPT_ENABLE_KERNEL_EARLY_START if !of_context => Ok(1),
        _ => Err(invalid(format!("opt is {}; a context has options 0 to 2, and the process 0 to 3", option.0))),
    }
}

fn check_option(option: aclSysParamOpt, value: i64, of_context: bool) -> Reply {
    let largest = largest(option, of_context)?;
    ensure!((0..=largest).contains(&value), bad_value, "value is {value}, and {option:?} takes 0 to {largest}");
    Ok(())
}

/// Sets an option of this thread's context.
#[entry(ascendcl)]
pub fn aclrtCtxSetSysParamOpt(opt: aclSysParamOpt, value: i64) -> Reply {
    check_option(opt, value, true)?;
    runtime()?.context()?.options.lock().insert(opt.0, value);
    Ok(())
}

/// An option of this thread's context. It fails if none was set.
#[entry(ascendcl)]
pub fn aclrtCtxGetSysParamOpt(opt: aclSysParamOpt, value: Out<i64>) -> Reply {
    let value = value.required()?;
    largest(opt, true)?;
    let unset =
        || Rejection::new(ACL_ERROR_RT_SYSPARAMOPT_NOT_SET, format!("{opt:?} was not set on this context")).quiet();
    value.set(runtime()?.context()?.options.lock().get(&opt.0).copied().ok_or_else(unset)?);
    Ok(())
}

/// Sets an option of the process.
#[entry(ascendcl)]
pub fn aclrtSetSysParamOpt(opt: aclSysParamOpt, value: i64) -> Reply {
    check_option(opt, value, false)?;
    runtime_settings().options.lock().insert(opt.0, value);
    Ok(())
}

/// An option of the process. The default is 0.
#[entry(ascendcl)]
pub fn aclrtGetSysParamOpt(opt: aclSysParamOpt, value: Out<i64>) -> Reply {
    let value = value.required()?;
    largest(opt, false)?;
    value.set(runtime_settings().options.lock().get(&opt.0).copied().unwrap_or(0));
    Ok(())
}

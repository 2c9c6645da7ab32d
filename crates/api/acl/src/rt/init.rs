//! Initialization, finalization and their callbacks.

use std::ptr::fn_addr_eq;

use parking_lot::ReentrantMutex;

use crate::callback::UserCallback;
use crate::config::{self, InitConfig};
use crate::dump::{self, DumpConfig};
use crate::prelude::*;

type OnInit = unsafe extern "C" fn(*const c_char, usize, *mut c_void) -> aclError;
type OnFinalize = unsafe extern "C" fn(*mut c_void) -> aclError;

struct State {
    references: u64,
    finalized: bool,
    /// The text of the first successful init, which later ones must repeat.
    config: Option<Vec<u8>>,
}

static STATE: Mutex<State> = Mutex::new(State { references: 0, finalized: false, config: None });
/// Held across a whole call, callbacks included, which may call back in.
static INIT_LOCK: ReentrantMutex<()> = ReentrantMutex::new(());
static ON_INIT: CallbackList<OnInit> = CallbackList(Mutex::new(Vec::new()));
static ON_FINALIZE: CallbackList<OnFinalize> = CallbackList(Mutex::new(Vec::new()));

struct CallbackList<F>(Mutex<Vec<(aclRegisterCallbackType, UserCallback<F>)>>);

impl<F: Copy> CallbackList<F> {
    fn add(&self, kind: aclRegisterCallbackType, callback: Option<UserCallback<F>>) -> Reply<UserCallback<F>> {
        let callback = callback.ok_or_else(|| Rejection::null("cbFunc"))?;
        let mut all = self.0.lock();
        let is_free =
            kind == aclRegisterCallbackType::ACL_REG_TYPE_OTHER || all.iter().all(|(other, _)| *other != kind);
        ensure!(
            is_free,
            Rejection::with_code(ACL_ERROR_INTERNAL_ERROR),
            "{kind:?} has a callback already; only ACL_REG_TYPE_OTHER takes several"
        );
        all.push((kind, callback));
        Ok(callback)
    }

    fn remove(&self, kind: aclRegisterCallbackType, is_wanted: impl Fn(F) -> bool) -> Reply {
        let mut all = self.0.lock();
        let position = all.iter().position(|(other, callback)| *other == kind && is_wanted(callback.function()));
        let unknown =
            || Rejection::new(ACL_ERROR_INTERNAL_ERROR, format!("that function is not registered for {kind:?}"));
        all.remove(position.ok_or_else(unknown)?);
        Ok(())
    }

    fn run(&self, call: impl Fn(&UserCallback<F>) -> Reply) -> Reply {
        let all = self.0.lock().clone();
        all.iter().try_for_each(|(_, callback)| call(callback))
    }
}

fn check_callback_code(code: aclError) -> Reply {
    ensure!(code == ACL_SUCCESS, Rejection::with_code(code), "a registered callback returned this code");
    Ok(())
}

fn call_on_init(callback: &UserCallback<OnInit>, config: &[u8]) -> Reply {
    let terminated = [config, b"\0"].concat();
    // SAFETY: the program gave us this function for this pointer, and the text outlives the call.
    check_callback_code(
        callback.call(|function, user_data| unsafe { function(terminated.as_ptr().cast(), config.len(), user_data) }),
    )
}

/// Initializes the runtime. `configPath` is a JSON file, or NULL or "" for none.
#[entry(ascendcl)]
pub fn aclInit(configPath: Text) -> Reply {
    ffi::torch::greet();
    let _guard = INIT_LOCK.lock();
    if let references @ 1.. = &mut STATE.lock().references {
        *references += 1;
        let message = "ACL is already initialized, and stays usable; a library should accept this code";
        return Err(Rejection::new(ACL_ERROR_REPEAT_INITIALIZE, message));
    }
    let text = match configPath.path() {
        Ok(path) if !path.as_os_str().is_empty() => config::read_file(path)?,
        _ => Vec::new(),
    };
    let is_same = STATE.lock().config.as_ref().is_none_or(|first| *first == text);
    ensure!(is_same, invalid, "the config differs from that of this process's first aclInit");
    ascend::hardware().map_err(|rejection| Rejection::new(ACL_ERROR_INTERNAL_ERROR, rejection.message()))?;
    let config = InitConfig::parse(&text)?;
    let dump = config.dump.as_ref().map(DumpConfig::parse).transpose()?;
    ON_INIT.run(|callback| call_on_init(callback, &text))?;
    config.apply();
    dump::start_with_runtime(dump);
    *STATE.lock() = State { references: 1, finalized: false, config: Some(text) };
    Ok(())
}

/// Finalizes the runtime, however often it was initialized. It resets no device, and runs the work that nothing blocks.
#[entry(ascendcl)]
pub fn aclFinalize() -> Reply {
    let _guard = INIT_LOCK.lock();
    ensure!(!STATE.lock().finalized, Rejection::with_code(ACL_ERROR_REPEAT_FINALIZE), "ACL was already finalized");
    if let Some(runtime) = ascend::running_runtime() {
        runtime.settle()?;
    }
    ON_FINALIZE.run(|callback| {
        // SAFETY: the program gave us this function for this pointer.
        check_callback_code(callback.call(|function, user_data| unsafe { function(user_data) }))
    })?;
    *ascend::runtime_settings().implicit_device.lock() = None;
    dump::start_with_runtime(None);
    let mut state = STATE.lock();
    state.references = 0;
    state.finalized = true;
    Ok(())
}

/// Undoes one `aclInit`, and finalizes after the last. `refCount`, unless NULL, gets the number left.
#[entry(ascendcl)]
pub fn aclFinalizeReference(refCount: Out<u64>) -> Reply {
    let _guard = INIT_LOCK.lock();
    let references = STATE.lock().references;
    match references {
        0 => return Err(Rejection::new(ACL_ERROR_REPEAT_FINALIZE, "ACL is not initialized")),
        1 => aclFinalize()?,
        _ => STATE.lock().references -= 1,
    }
    refCount.set_optional(references - 1);
    Ok(())
}

/// Has `aclInit` call `cbFunc` with the config's text, or calls it now if that has happened.
#[entry(ascendcl)]
pub fn aclInitCallbackRegister(
    r#type: aclRegisterCallbackType,
    cbFunc: aclInitCallbackFunc,
    userData: *mut c_void,
) -> Reply {
    let _guard = INIT_LOCK.lock();
    // SAFETY: the program gives us this function for this pointer.
    let callback = ON_INIT.add(r#type, unsafe { UserCallback::new(cbFunc, userData) })?;
    let config = match &*STATE.lock() {
        State { references: 1.., config: Some(config), .. } => config.clone(),
        _ => return Ok(()),
    };
    call_on_init(&callback, &config)
}

/// Undoes `aclInitCallbackRegister`.
#[entry(ascendcl)]
pub fn aclInitCallbackUnRegister(r#type: aclRegisterCallbackType, cbFunc: aclInitCallbackFunc) -> Reply {
    let wanted = cbFunc.ok_or_else(|| Rejection::null("cbFunc"))?;
    ON_INIT.remove(r#type, |function| fn_addr_eq(function, wanted))
}

/// Has finalization call `cbFunc`.
#[entry(ascendcl)]
pub fn aclFinalizeCallbackRegister(
    r#type: aclRegisterCallbackType,
    cbFunc: aclFinalizeCallbackFunc,
    userData: *mut c_void,
) -> Reply {
    // SAFETY: the program gives us this function for this pointer.
    ON_FINALIZE.add(r#type, unsafe { UserCallback::new(cbFunc, userData) }).map(drop)
}

/// Undoes `aclFinalizeCallbackRegister`.
#[entry(ascendcl)]
pub fn aclFinalizeCallbackUnRegister(r#type: aclRegisterCallbackType, cbFunc: aclFinalizeCallbackFunc) -> Reply {
    let wanted = cbFunc.ok_or_else(|| Rejection::null("cbFunc"))?;
    ON_FINALIZE.remove(r#type, |function| fn_addr_eq(function, wanted))
}

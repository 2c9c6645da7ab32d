//! Starting and stopping the profiler.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use check::stderr::say_once;
use check::trace::Tracer;

use super::timeline::{self, text_of};
use crate::libraries::profiler::Api;
use crate::prelude::*;

const MAX_PATH: usize = 4096;
const MAX_SETTING: usize = 256;

struct Session {
    profile: Arc<Tracer>,
    /// The devices that are being profiled.
    running: BTreeSet<u32>,
}

static SESSION: Mutex<Option<Session>> = Mutex::new(None);
/// The devices of each.
static CONFIGS: Objects<BTreeSet<u32>, aclprofConfig> = Objects::new("profilerConfig", ACL_ERROR_INVALID_PARAM)
    .destroyed_by("aclprofDestroyConfig")
    .called("profiler config");

fn not_running(message: impl Into<String>) -> Rejection {
    Rejection::new(ACL_ERROR_PROF_NOT_RUN, message)
}

fn change_devices(change: impl FnOnce(&mut BTreeSet<u32>) -> Reply) -> Reply {
    let mut session = SESSION.lock();
    let session = session.as_mut().ok_or_else(|| not_running("call aclprofInit first"))?;
    change(&mut session.running)?;
    timeline::set_profile((!session.running.is_empty()).then(|| session.profile.clone()));
    Ok(())
}

/// Names the directory of the profile, `npushim_PID.json`. That is a Chrome trace of the program's marks and ranges.
#[entry(msprofiler)]
pub fn aclprofInit(#[count(length)] profilerResultPath: InArray<c_char>, length: usize) -> Reply {
    ensure!((1..=MAX_PATH).contains(&length), invalid, "length is {length}, not 1 to {MAX_PATH}");
    let directory = text_of(profilerResultPath)?;
    let directory = Path::new(OsStr::from_bytes(&directory));
    ensure!(!directory.as_os_str().is_empty(), invalid, "profilerResultPath is empty");
    let mut session = SESSION.lock();
    ensure!(session.is_none(), Rejection::with_code(ACL_ERROR_REPEAT_INITIALIZE), "call aclprofFinalize first");
    let path = directory.join(format!("npushim_{}.json", std::process::id()));
    let made = std::fs::create_dir_all(directory).map_err(|error| format!("cannot make {directory:?}: {error}"));
    let profile = made.and_then(|()| Tracer::open(&path, true, input::options::rank()));
    let profile = Arc::new(profile.map_err(|reason| Rejection::new(ACL_ERROR_INVALID_FILE, reason))?);
    *session = Some(Session { profile, running: BTreeSet::new() });
    let notice = "the simulator measures no device: the profile has only the program's own marks and ranges. \
                  `npushim run --trace FILE` shows them among all calls and tasks";
    say_once("aclprofInit", &format!("aclprofInit: {notice}"));
    Ok(())
}

/// Undoes `aclprofInit`, and stops what is running.
#[entry(msprofiler)]
pub fn aclprofFinalize() -> Reply {
    SESSION.lock().take().ok_or_else(|| not_running("call aclprofInit first"))?;
    timeline::set_profile(None);
    Ok(())
}

/// Names the devices to profile. What is to be measured makes no difference.
#[entry(msprofiler)]
pub fn aclprofCreateConfig(
    #[count(deviceNums)] deviceIdList: MutInArray<u32>,
    deviceNums: u32,
    aicoreMetrics: aclprofAicoreMetrics,
    aicoreEvents: *const aclprofAicoreEvents,
    dataTypeConfig: u64,
) -> Reply<*mut aclprofConfig> {
    _ = (aicoreMetrics, dataTypeConfig);
    let most = machine::Ascend::MAX_DEVICES;
    ensure!((1..=most).contains(&deviceNums), invalid, "deviceNums is {deviceNums}, not 1 to {most}");
    ensure!(aicoreEvents.is_null(), invalid, "aicoreEvents is reserved, and must be null");
    let devices = deviceIdList.to_vec()?.into_iter().map(|user| Device::from_user(user).map(|device| device.id));
    Ok(CONFIGS.insert(devices.collect::<Reply<_>>()?))
}

/// Destroys the config.
#[entry(msprofiler)]
pub fn aclprofDestroyConfig(profilerConfig: *const aclprofConfig) -> Reply {
    CONFIGS.remove(profilerConfig).map(drop)
}

/// Checks a setting, which has no effect on the simulator.
#[entry(msprofiler)]
pub fn aclprofSetConfig(
    configType: aclprofConfigType,
    #[count(configLength)] config: InArray<c_char>,
    configLength: usize,
) -> Reply {
    let is_known = (1..aclprofConfigType::ACL_PROF_ARGS_MAX.0).contains(&configType.0);
    ensure!(is_known, invalid, "configType is {}, not an aclprofConfigType", configType.0);
    ensure!(configLength <= MAX_SETTING, invalid, "configLength is {configLength}, and the most is {MAX_SETTING}");
    text_of(config).map(drop)
}

/// From now on marks and ranges go into the profile.
#[entry(msprofiler)]
pub fn aclprofStart(profilerConfig: *const aclprofConfig) -> Reply {
    let devices = CONFIGS.get(profilerConfig)?;
    change_devices(|running| {
        let code = Rejection::with_code(ACL_ERROR_PROF_ALREADY_RUN);
        ensure!(running.is_disjoint(&devices), code, "a device of the config is being profiled already");
        running.extend(devices);
        Ok(())
    })
}

/// Undoes `aclprofStart`.
#[entry(msprofiler)]
pub fn aclprofStop(profilerConfig: *const aclprofConfig) -> Reply {
    let devices = CONFIGS.get(profilerConfig)?;
    change_devices(|running| {
        ensure!(running.is_superset(&devices), not_running, "a device of the config is not being profiled");
        running.retain(|device| !devices.contains(device));
        Ok(())
    })
}

//! Notifies: one-bit signals between streams, devices and processes, and their counting form.

use ascend::{Numbering, Permit, Resource};
use sim::stream::{Cell, Op, Word, WordTest, WordUpdate};

use crate::prelude::*;
use crate::sharing::{self, ExportKind, IpcExport};

struct Notify {
    cell: Arc<Cell>,
    number: u32,
    export: Option<IpcExport>,
    _permit: Option<Permit>,
}

static NOTIFIES: Objects<Notify> =
    Objects::new("notify", ACL_ERROR_RT_INVALID_HANDLE).destroyed_by("aclrtDestroyNotify").called("notify object");
static COUNTERS: Objects<Notify> = Objects::new("cntNotify", ACL_ERROR_RT_INVALID_HANDLE)
    .destroyed_by("aclrtCntNotifyDestroy")
    .called("counting notify object");

impl Notify {
    fn new(runtime: &Runtime, cell: Cell, permit: Option<Permit>) -> Self {
        Self { cell: Arc::new(cell), number: runtime.next_number(Numbering::Notifies), export: None, _permit: permit }
    }

    fn create(flag: u64) -> Reply<Self> {
        ensure!(flag <= ACL_NOTIFY_DEVICE_USE_ONLY.into(), bad_value, "flag is {flag}, not 0 or 1");
        let runtime = runtime()?;
        Ok(Self::new(runtime, Cell::default(), Some(runtime.resources.take(runtime.device()?, Resource::Notify)?)))
    }

    fn word(&mut self) -> Word {
        Word::Cell(self.cell.clone())
    }
}

fn queue(stream: aclrtStream, op: Op) -> Reply {
    runtime()?.stream(stream)?.submit(op)
}

/// Makes a notify, which starts clear.
#[entry(ascendcl)]
pub fn aclrtCreateNotify(notify: Out<aclrtNotify>, flag: u64) -> Reply {
    notify.required()?.set(NOTIFIES.insert(Notify::create(flag)?));
    Ok(())
}

/// Destroys a notify, made here or imported.
#[entry(ascendcl)]
pub fn aclrtDestroyNotify(notify: aclrtNotify) -> Reply {
    NOTIFIES.remove(notify).map(drop)
}

/// Queues the setting of the notify.
#[entry(ascendcl)]
pub fn aclrtRecordNotify(notify: aclrtNotify, stream: aclrtStream) -> Reply {
    queue(stream, Op::Signal { word: NOTIFIES.with(notify, Notify::word)?, update: WordUpdate::set(1) })
}

/// Makes the stream wait, at most `timeout` seconds, until the notify is set, and then clears it. 0 is for ever.
#[entry(ascendcl)]
pub fn aclrtWaitAndResetNotify(notify: aclrtNotify, stream: aclrtStream, timeout: u32) -> Reply {
    let word = NOTIFIES.with(notify, Notify::word)?;
    queue(
        stream,
        Op::Await { word, until: WordTest::equals(1), then: Some(WordUpdate::set(0)), timeout: seconds(timeout) },
    )
}

/// A number that differs between notifies.
#[entry(ascendcl)]
pub fn aclrtGetNotifyId(notify: aclrtNotify, notifyId: Out<u32>) -> Reply {
    notifyId.required()?.set(NOTIFIES.with(notify, |notify| notify.number)?);
    Ok(())
}

/// Clears notifies at once.
#[entry(ascendcl)]
pub fn aclrtNotifyBatchReset(#[count(num)] notifies: MutInArray<aclrtNotify>, num: usize) -> Reply {
    non_null(notifies.is_null(), "notifies")?;
    ensure!(num > 0, invalid, "num is 0");
    require(Feature::SecondGeneration)?;
    let handles = notifies.to_vec()?.into_iter();
    let cells = handles.map(|handle| NOTIFIES.with(handle, |notify| notify.cell.clone())).collect::<Reply<Vec<_>>>()?;
    let streams = runtime()?.sim.streams;
    for cell in cells {
        streams.update(&cell, WordUpdate::set(0));
    }
    Ok(())
}

/// Writes the key with which another process imports the notify. `flags` is 0, or 2 to need no allow-list.
#[entry(ascendcl)]
pub fn aclrtNotifyGetExportKey(
    notify: aclrtNotify,
    #[count(len)] key: OutArray<c_char>,
    len: usize,
    flags: u64,
) -> Reply {
    let key = key.required()?;
    require(Feature::PeerAccess)?;
    sharing::check_key_room(len)?;
    ensure!(
        matches!(flags, 0 | ACL_RT_NOTIFY_EXPORT_FLAG_DISABLE_PID_VALIDATION),
        bad_value,
        "flags is {flags}, not 0 or 2"
    );
    let token = NOTIFIES.with(notify, |notify| match &notify.export {
        Some(export) => Ok(export.token),
        None => IpcExport::of_cell(ExportKind::Notify, &notify.cell, flags == 0)
            .map(|export| notify.export.insert(export).token),
    })??;
    key.set_text(sharing::key_text(token).as_bytes());
    Ok(())
}

/// Opens another process's notify. `flags` is 0 or 2.
#[entry(ascendcl)]
pub fn aclrtNotifyImportByKey(notify: Out<aclrtNotify>, key: Text, flags: u64) -> Reply {
    let out = notify.required()?;
    let token = sharing::parse_key(key)?;
    require(Feature::PeerAccess)?;
    ensure!(
        matches!(flags, 0 | ACL_RT_NOTIFY_IMPORT_FLAG_ENABLE_PEER_ACCESS),
        bad_value,
        "flags is {flags}, not 0 or 2"
    );
    let runtime = runtime()?;
    runtime.device()?;
    out.set(NOTIFIES.insert(Notify::new(runtime, sharing::import_cell(ExportKind::Notify, token)?, None)));
    Ok(())
}

/// Lets processes import an exported notify.
#[entry(ascendcl)]
pub fn aclrtNotifySetImportPid(notify: aclrtNotify, #[count(num)] pid: MutInArray<i32>, num: usize) -> Reply {
    require(Feature::PeerAccess)?;
    let token = NOTIFIES.with(notify, |notify| notify.export.as_ref().map(|export| export.token))?;
    sharing::allow(
        token.ok_or_else(|| bad_value("the notify is not exported; call aclrtNotifyGetExportKey first"))?,
        pid,
    )
}

/// Makes a 32-bit counter, which starts at 0.
#[entry(ascendcl)]
pub fn aclrtCntNotifyCreate(cntNotify: Out<aclrtCntNotify>, flag: u64) -> Reply {
    let out = cntNotify.required()?;
    require(Feature::CountingNotifies)?;
    out.set(COUNTERS.insert(Notify::create(flag)?));
    Ok(())
}

/// Destroys a counter.
#[entry(ascendcl)]
pub fn aclrtCntNotifyDestroy(cntNotify: aclrtCntNotify) -> Reply {
    COUNTERS.remove(cntNotify).map(drop)
}

/// Queues a change of the counter.
#[entry(ascendcl)]
pub fn aclrtCntNotifyRecord(
    cntNotify: aclrtCntNotify,
    stream: aclrtStream,
    info: MutIn<aclrtCntNotifyRecordInfo>,
) -> Reply {
    use aclrtCntNotifyRecordMode as Mode;
    let info = info.read()?;
    let word = COUNTERS.with(cntNotify, Notify::word)?;
    let change: fn(u64, u64) -> u64 = match info.mode {
        Mode::ACL_RT_CNT_NOTIFY_RECORD_SET_VALUE_MODE => |_, value| value,
        Mode::ACL_RT_CNT_NOTIFY_RECORD_ADD_MODE => |count, value| (count + value) & 0xFFFF_FFFF,
        Mode::ACL_RT_CNT_NOTIFY_RECORD_BIT_OR_MODE => |count, value| count | value,
        Mode::ACL_RT_CNT_NOTIFY_RECORD_BIT_AND_MODE => |count, value| count & value,
        other => return Err(bad_value(format!("mode is {}, not 0, 1, 2 or 4", other.0))),
    };
    queue(stream, Op::Signal { word, update: WordUpdate(change, info.value.into()) })
}

/// Makes the stream wait until the counter passes a test.
#[entry(ascendcl)]
pub fn aclrtCntNotifyWaitWithTimeout(
    cntNotify: aclrtCntNotify,
    stream: aclrtStream,
    info: MutIn<aclrtCntNotifyWaitInfo>,
) -> Reply {
    use aclrtCntNotifyWaitMode as Mode;
    let info = info.read()?;
    let word = COUNTERS.with(cntNotify, Notify::word)?;
    let test: fn(u64, u64) -> bool = match info.mode {
        Mode::ACL_RT_CNT_NOTIFY_WAIT_LESS_MODE => |count, value| count < value,
        Mode::ACL_RT_CNT_NOTIFY_WAIT_EQUAL_MODE => |count, value| count == value,
        Mode::ACL_RT_CNT_NOTIFY_WAIT_BIGGER_MODE => |count, value| count > value,
        Mode::ACL_RT_CNT_NOTIFY_WAIT_BIGGER_OR_EQUAL_MODE => |count, value| count >= value,
        Mode::ACL_RT_CNT_NOTIFY_WAIT_EQUAL_WITH_BITMASK_MODE => |count, value| count & value == value,
        other => return Err(bad_value(format!("mode is {}, not 0 to 4", other.0))),
    };
    let until = WordTest(test, info.value.into());
    let then = (info.isClear != 0).then_some(WordUpdate::set(0));
    queue(stream, Op::Await { word, until, then, timeout: seconds(info.timeout) })
}

/// Queues the clearing of the counter.
#[entry(ascendcl)]
pub fn aclrtCntNotifyReset(cntNotify: aclrtCntNotify, stream: aclrtStream) -> Reply {
    queue(stream, Op::Signal { word: COUNTERS.with(cntNotify, Notify::word)?, update: WordUpdate::set(0) })
}

/// A number that differs between counters.
#[entry(ascendcl)]
pub fn aclrtCntNotifyGetId(cntNotify: aclrtCntNotify, notifyId: Out<u32>) -> Reply {
    notifyId.required()?.set(COUNTERS.with(cntNotify, |notify| notify.number)?);
    Ok(())
}

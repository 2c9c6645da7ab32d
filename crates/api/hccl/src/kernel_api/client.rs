//! The entry points of `npushim/mc2.h`, which `AscendC::Hccl` calls in a stand-in, and the table of open clients.

use ffi::{Code, process};

use crate::failure::fatal;
use crate::kernel::{EvenTask, KernelClient, KernelServer, UnevenTask, WindowWrite};
use crate::prelude::*;

/// A kernel's connection to its communicator.
#[allow(non_camel_case_types)]
pub type npushim_mc2 = *mut c_void;

static CLIENTS: Objects<Arc<Mutex<KernelClient>>> =
    Objects::new("client", HcclResult::HCCL_E_PARA.0).destroyed_by("npushim_mc2_close").called("MC2 client");

fn with<T>(client: npushim_mc2, act: impl FnOnce(&mut KernelClient) -> Reply<T>) -> Reply<T> {
    process::ready()?;
    let refusal = || invalid("the client is not open; call InitV2 or npushim_mc2_open first");
    let client = CLIENTS.get(client).map_err(|_| CLIENTS.lock().blame(client, "client", refusal()))?;
    let outcome = act(&mut client.lock());
    // For a bad argument the vendor's class returns -1, and goes on.
    let is_refusal = |rejection: &Rejection| {
        let refusals = [HcclResult::HCCL_E_PARA, HcclResult::HCCL_E_NOT_SUPPORT].map(|code| Code::Vendor(code.0));
        rejection.code() == Code::Null || refusals.contains(&rejection.code())
    };
    if outcome.as_ref().is_err_and(is_refusal) { outcome } else { fatal(outcome) }
}

fn prepare(client: npushim_mc2, handle: Out<i8>, act: impl FnOnce(&mut KernelClient) -> Reply<i8>) -> Reply {
    let out = handle.required()?;
    with(client, act).map(|handle| out.set(handle))
}

/// Connects to the `context` from `HcclAllocComResourceByTiling`. `tiling` may be on the host or on the device.
#[entry]
pub fn npushim_mc2_open(context: ConstAddr, tiling: ConstAddr, client: Out<npushim_mc2>) -> Reply {
    let out = client.required()?;
    process::ready()?;
    let opened = fatal(KernelServer::at(context.get()).and_then(|server| KernelClient::open(server, tiling)))?;
    out.set(CLIENTS.insert(Arc::new(Mutex::new(opened))));
    Ok(())
}

/// Finishes the rounds that are committed, and releases the client.
#[entry]
pub fn npushim_mc2_close(client: npushim_mc2) -> Reply {
    with(client, |open| {
        _ = CLIENTS.remove(client);
        open.finalize(false)
    })
}

/// This rank, the number of ranks, and the queues of a BatchWrite. Each pointer may be NULL.
#[entry]
pub fn npushim_mc2_info(client: npushim_mc2, rank: Out<u32>, ranks: Out<u32>, queues: Out<u16>) -> Reply {
    with(client, |client| {
        rank.set_optional(client.server.group.rank());
        ranks.set_optional(client.server.group.size());
        queues.set_optional(client.queues());
        Ok(())
    })
}

/// The device addresses of a rank's two windows. Each has the communicator's buffer size. Each pointer may be NULL.
#[entry]
pub fn npushim_mc2_windows(client: npushim_mc2, rank: u32, input: Out<*mut u8>, output: Out<*mut u8>) -> Reply {
    let (windows, size) = with(client, |client| Ok((client.server.windows(rank)?, client.server.window_size)))?;
    let start = windows.addr().as_ptr().cast::<u8>();
    input.set_optional(start);
    output.set_optional(start.wrapping_add(size));
    Ok(())
}

/// Makes the cc blob at `offset` from the init blob the one for later tasks of its op.
#[entry]
pub fn npushim_mc2_bind(client: npushim_mc2, offset: u64) -> Reply {
    with(client, |client| client.bind(offset))
}

/// Prepares `repeat` rounds of an AllReduce, AllGather, ReduceScatter or AlltoAll. `op`, `data_type` and
/// `reduce_op` are values of HCCL's enums, and a `stride` of 0 means `count`.
#[entry]
pub fn npushim_mc2_prepare(
    client: npushim_mc2,
    op: u32,
    send: ConstAddr,
    recv: Addr,
    count: u64,
    stride: u64,
    data_type: u32,
    reduce_op: u32,
    repeat: u8,
    commit: bool,
    handle: Out<i8>,
) -> Reply {
    let op = HcclCMDType(op as _);
    let element = HcclDataType(data_type as _);
    let reduce_op = HcclReduceOp(reduce_op as _);
    let task = EvenTask { op, send, receive: recv, count, stride, element, reduce_op };
    prepare(client, handle, |client| client.prepare_even(&task, repeat, commit))
}

/// Prepares `repeat` rounds of an AlltoAllV. The four arrays have a `uint64_t` for each rank, and are read now.
#[entry]
pub fn npushim_mc2_prepare_all_to_all_v(
    client: npushim_mc2,
    send: ConstAddr,
    send_counts: ConstAddr,
    send_displs: ConstAddr,
    send_type: u32,
    recv: Addr,
    recv_counts: ConstAddr,
    recv_displs: ConstAddr,
    recv_type: u32,
    repeat: u8,
    commit: bool,
    handle: Out<i8>,
) -> Reply {
    let arrays = [send_counts, send_displs, recv_counts, recv_displs];
    let elements = [send_type, recv_type];
    let task = UnevenTask { send, receive: recv, arrays, elements: elements.map(|number| HcclDataType(number as _)) };
    prepare(client, handle, |client| client.prepare_uneven(&task, repeat, commit))
}

/// Prepares an AlltoAllvWrite. The two arrays have two `uint64_t` for each rank, and are read when it runs.
#[entry]
pub fn npushim_mc2_prepare_window_write(
    client: npushim_mc2,
    input: ConstAddr,
    offsets: ConstAddr,
    sizes: ConstAddr,
    window_offset: u64,
    own_size: u64,
    commit: bool,
    handle: Out<i8>,
) -> Reply {
    non_null([("input", input.is_null()), ("offsets", offsets.is_null()), ("sizes", sizes.is_null())])?;
    let task =
        WindowWrite { input, offsets, sizes, window_offset: window_offset as usize, own_size: own_size as usize };
    prepare(client, handle, |client| client.prepare_window_write(task, commit))
}

/// Prepares and commits a BatchWrite. The items have the product's layout.
#[entry]
pub fn npushim_mc2_batch_write(
    client: npushim_mc2,
    items: ConstAddr,
    count: u32,
    queue: u16,
    handle: Out<i8>,
) -> Reply {
    prepare(client, handle, |client| client.batch_write(items, count, queue))
}

/// Releases the task's next round, or with a step size its next steps.
#[entry]
pub fn npushim_mc2_commit(client: npushim_mc2, handle: i8) -> Reply {
    with(client, |client| client.commit(handle))
}

/// Blocks until what one more commit released is done.
#[entry]
pub fn npushim_mc2_wait(client: npushim_mc2, handle: i8) -> Reply {
    with(client, |client| client.wait(handle))
}

/// How many of the task's commits are done.
#[entry]
pub fn npushim_mc2_query(client: npushim_mc2, handle: i8, done: Out<u32>) -> Reply {
    let out = done.required()?;
    with(client, |client| client.query(handle)).map(|done| out.set(done))
}

/// Lists the peers of the next `count` steps: with `wait` the sources, once their data is here, and otherwise the
/// destinations. `listed` gets `count`, or 0 at the end.
#[entry]
pub fn npushim_mc2_iterate(
    client: npushim_mc2,
    handle: i8,
    wait: bool,
    #[count(count)] peers: OutArray<u16>,
    count: u16,
    listed: Out<u16>,
) -> Reply {
    let peers = peers.required()?;
    let listed = listed.required()?;
    let found = with(client, |client| client.iterate(handle, count, wait))?;
    peers.set(&found);
    listed.set(found.len() as u16);
    Ok(())
}

/// Returns once the queue's writes are done.
#[entry]
pub fn npushim_mc2_queue_barrier(client: npushim_mc2, queue: u16) -> Reply {
    // Writes are done when they are prepared.
    with(client, |client| client.check_queue(queue))
}

/// Ends the client's work. With `wait`, every round of every task must have been committed.
#[entry]
pub fn npushim_mc2_finalize(client: npushim_mc2, wait: bool) -> Reply {
    with(client, |client| client.finalize(wait))
}

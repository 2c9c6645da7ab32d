//! The communication contexts, and the `Hccl` class. Its instructions have the object's context as their first number.

use hccl::abi::{HcclCMDType, HcclDataType, HcclReduceOp};
use hccl::compiled::{EvenTask, TaskRequest, UnevenTask};
use kernel::Outcome;
use sim::memory::Addr;

use crate::call::{Call, Table};

pub const TABLE: Table = &[
    ("GetHcclContext", |call| answer(context_of(call, call.number(0)) as i64, call)),
    ("SetHcclContext", |call| {
        call.registers.contexts[call.number(0) as usize] = Some(call.number(1) as usize);
        Ok(())
    }),
    // Further numbers: the tiling, and whether this core sends the tasks.
    ("Hccl::InitV2", |call| call.hccl.init(call.step, context(call), address(call, 1), call.number(2) != 0)),
    ("Hccl::SetCcTilingV2", |call| call.hccl.bind(call.step, context(call), call.number(1) as u64)),
    ("Hccl::GetRankId", |call| {
        *call.results = call.hccl.describe(context(call), call.number(1) as u32)?.map(|it| it as i64);
        Ok(())
    }),
    ("Hccl::GetQueueNum", |call| answer(call.hccl.queues(call.step, context(call))?.into(), call)),
    ("Hccl::AllReduce", |call| even(call, HcclCMDType::HCCL_CMD_ALLREDUCE)),
    ("Hccl::AllGather", |call| even(call, HcclCMDType::HCCL_CMD_ALLGATHER)),
    ("Hccl::ReduceScatter", |call| even(call, HcclCMDType::HCCL_CMD_REDUCE_SCATTER)),
    ("Hccl::AlltoAll", |call| even(call, HcclCMDType::HCCL_CMD_ALLTOALL)),
    // Numbers from 3: the two buffers, the four arrays, and the two types.
    ("Hccl::AlltoAllV", |call| {
        let arrays = [5, 6, 7, 8].map(|index| address(call, index));
        let elements = [9, 10].map(|index| HcclDataType(call.number(index) as _));
        let task = UnevenTask { send: address(call, 3), receive: address(call, 4), arrays, elements };
        prepare(call, TaskRequest::Uneven(task))
    }),
    // Numbers from 3: the items, their count, and the queue.
    ("Hccl::BatchWrite", |call| {
        let (items, count, queue) = (address(call, 3), call.number(4) as u32, call.number(5) as u16);
        prepare(call, TaskRequest::BatchWrite { items, count, queue })
    }),
    // Further numbers: the other group's handle, and its number.
    ("Hccl::InterHcclGroupSync", |call| {
        call.hccl.follow(call.step, context(call), context_of(call, call.number(2)), handle(call))
    }),
    ("Hccl::Commit", |call| call.hccl.commit(call.step, context(call), handle(call))),
    ("Hccl::Wait", |call| answer(call.hccl.wait(call.step, context(call), handle(call))?, call)),
    ("Hccl::Query", |call| answer(call.hccl.query(call.step, context(call), handle(call))?, call)),
    ("Hccl::Iterate", |call| {
        answer(call.hccl.next_peer(call.step, context(call), handle(call), call.number(2) != 0)?, call)
    }),
    ("Hccl::QueueBarrier", |call| call.hccl.queue_barrier(call.step, context(call), call.number(1) as u16)),
    ("Hccl::Finalize", |call| call.hccl.finalize(call.step, context(call), call.number(1) != 0)),
];

/// The contexts of a launch follow the kernel's own arguments, which take `own` bytes.
pub fn hidden_contexts(arguments: &[u8], own: usize) -> [usize; 2] {
    let words = arguments.get(own.next_multiple_of(size_of::<usize>())..).unwrap_or_default().as_chunks().0;
    [0, 1].map(|index| words.get(index).map_or(0, |word| usize::from_ne_bytes(*word)))
}

/// Null for a group that the launch lacks.
fn context_of(call: &Call, group: i64) -> usize {
    let replaced = call.registers.contexts.get(group as usize);
    replaced.map_or(0, |replaced| replaced.unwrap_or(call.setting.contexts[group as usize]))
}

fn context(call: &Call) -> usize {
    call.number(0) as usize
}

fn handle(call: &Call) -> usize {
    call.number(1) as usize
}

fn address(call: &Call, index: usize) -> Addr {
    // SAFETY: where it is not device memory, it is the kernel's own variable, which is read during the instruction.
    unsafe { Addr::from_ptr(std::ptr::with_exposed_provenance(call.number(index) as usize)) }
}

fn answer(result: i64, call: &mut Call) -> Outcome {
    call.results[0] = result;
    Ok(())
}

/// Further numbers: the rounds, and whether they are committed.
fn prepare(call: &mut Call, task: TaskRequest) -> Outcome {
    answer(call.hccl.prepare(call.step, context(call), &task, call.number(1) as u8, call.number(2) != 0)?, call)
}

/// Numbers from 3: the two buffers, the count, the stride, the type and the reduction.
fn even(call: &mut Call, op: HcclCMDType) -> Outcome {
    let task = EvenTask {
        op,
        send: address(call, 3),
        receive: address(call, 4),
        count: call.number(5) as u64,
        stride: call.number(6) as u64,
        element: HcclDataType(call.number(7) as _),
        reduce_op: HcclReduceOp(call.number(8) as _),
    };
    prepare(call, TaskRequest::Even(task))
}

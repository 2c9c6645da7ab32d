//! `TPipe`, pools and queues. Pools, queues and slots are numbered from 1, so 0 is one that was never set up.

use check::FindingKind;
use kernel::{Mistake, Outcome, Pipe, Space, Token};

use crate::call::{Call, Table, misuse};
use crate::chip::{self, BIAS_TABLE, BLOCK, FIX, FIXPIPE_BUFFER, GM, L0A, L0B, L0C, L1, M, MTE1, MTE2, MTE3, UB, V};
use crate::registers::{Pool, Queue, Registers, Slot, SlotState};

const VECIN: i64 = 9;
const VECOUT: i64 = 10;
/// `TPipe` has a pool for each local memory, and these come first.
const MEMORIES: u8 = 9;

pub const TABLE: Table = &[
    ("TPipe", |call| {
        call.registers.pipe = call.number(0);
        reset(call)
    }),
    ("GetTPipePtr", |call| {
        call.results[0] = call.registers.pipe;
        Ok(())
    }),
    ("Reset", reset),
    ("Reset.pool", |call| {
        let index = pool(call, call.number(0), UB);
        let pool = &mut call.registers.pools[index];
        pool.next = pool.range.start;
        call.step.drain();
        Ok(())
    }),
    ("InitBuffer.bytes", allocate),
    ("InitBufPool", new_pool),
    ("InitBuffer.queue", new_queue),
    ("InitBuffer.slot", add_slot),
    ("PopStackBuffer", |call| {
        let index = pool(call, 0, chip::space(call.number(0) as u8));
        let Pool { range, next, .. } = &call.registers.pools[index];
        call.results[..2].copy_from_slice(&[*next as i64, (range.end - next) as i64]);
        Ok(())
    }),
    ("AllocTensor", alloc_tensor),
    ("EnQue", enqueue),
    ("DeQue", dequeue),
    ("FreeTensor", free_tensor),
    ("HasTensorInQue", |call| {
        let index = queue(call)?;
        let Queue { slots, queued, .. } = &call.registers.queues[index];
        let idle = slots.iter().filter(|&&slot| call.registers.slots[slot].state == SlotState::Free).count();
        call.results[..2].copy_from_slice(&[queued.len() as i64, idle as i64]);
        Ok(())
    }),
];

fn reset(call: &mut Call) -> Outcome {
    call.step.drain();
    call.registers.pools.clear();
    call.registers.event_ids.clear();
    Ok(())
}

/// The index of pool `number`, or for 0 that of `space`.
fn pool(call: &mut Call, number: i64, space: Space) -> usize {
    let pools = &mut call.registers.pools;
    if pools.is_empty() {
        let whole = |space| Pool { space, range: 0..chip::memory(space).size, next: 0 };
        pools.extend((0..MEMORIES).map(Space::Local).map(whole));
    }
    match space {
        _ if (1..=pools.len() as i64).contains(&number) => number as usize - 1,
        Space::Local(index) => index.into(),
        Space::Global => usize::from(MEMORIES - 1),
    }
}

/// Numbers: the pool or 0, the position, and the bytes. Gives the address.
fn allocate(call: &mut Call) -> Outcome {
    let (position, bytes) = (call.number(1) as u8, (call.number(2) as usize).next_multiple_of(BLOCK));
    let is_here = call.kind().has_position(position) && chip::space(position) != GM;
    let index = pool(call, call.number(0), chip::space(position));
    let Pool { space, range, next } = &mut call.registers.pools[index];
    let (address, memory) = (*next, chip::memory(*space).name);
    if address + bytes > range.end && is_here {
        let owner = if index < MEMORIES.into() { memory.to_owned() } else { format!("their pool in {memory}") };
        let message =
            format!("the buffers take {} bytes, and {owner} has {}", address + bytes - range.start, range.len());
        return Err(Mistake::new(FindingKind::OutOfBounds, message, "use smaller tiles, or fewer buffers").into());
    }
    *next = range.end.min(address + bytes);
    call.results[0] = address as i64;
    Ok(())
}

/// Numbers: the position, the address and the bytes. Gives the pool.
fn new_pool(call: &mut Call) -> Outcome {
    let [position, start, bytes] = call.sizes();
    let space = chip::space(position as u8);
    pool(call, 0, space);
    call.registers.pools.push(Pool { space, range: start..start + bytes.next_multiple_of(BLOCK), next: start });
    call.results[0] = call.registers.pools.len() as i64;
    Ok(())
}

/// Gives a queue with no slots. Numbers: the object's address. A loop may set it up any number of times.
fn new_queue(call: &mut Call) -> Outcome {
    let object = call.number(0);
    let Registers { queues, queue_indices, spare_slots, .. } = &mut *call.registers;
    let index = *queue_indices.entry(object).or_insert(queues.len());
    queues.resize_with(queues.len().max(index + 1), Queue::default);
    spare_slots.extend(std::mem::take(&mut queues[index]).slots);
    call.results[0] = index as i64 + 1;
    Ok(())
}

/// Numbers: the queue, the address and the bytes.
fn add_slot(call: &mut Call) -> Outcome {
    let (index, [start, bytes]) = (queue(call)?, call.sizes_from(1));
    let slot = Slot { range: start..start + bytes, state: SlotState::Free, token: Token::default() };
    let Registers { queues, slots, spare_slots, .. } = &mut *call.registers;
    let place = spare_slots.pop().unwrap_or(slots.len());
    slots.splice(place..slots.len().min(place + 1), [slot]);
    queues[index].slots.push(place);
    call.check_range("the number of buffers", place + 1, 0..=usize::from(u16::MAX) - 1)
}

fn queue(call: &Call) -> Outcome<usize> {
    let index = (call.number(0) as usize).checked_sub(1).filter(|&index| index < call.registers.queues.len());
    Ok(index.ok_or_else(|| misuse("the queue has no buffers", "call InitBuffer for it first, on this core"))?)
}

/// The pipes that fill and use a queue's buffers. Numbers: the queue, and its two positions.
fn pipes(call: &Call) -> (Pipe, Pipe) {
    let (from, to) = (call.number(1), call.number(2));
    match (chip::space(from as u8), chip::space(to as u8)) {
        (UB, UB) => (
            if from == VECIN {
                MTE2
            } else if from == VECOUT && to == VECIN {
                MTE3
            } else {
                V
            },
            match to {
                VECOUT if from == VECIN => MTE3,
                VECIN if from == VECOUT => MTE2,
                _ => V,
            },
        ),
        (GM, UB) => (MTE2, V),
        (UB, GM) => (V, MTE3),
        (UB, L1) => (MTE3, MTE1),
        (GM, L0A | L0B) => (MTE2, M),
        (_, L0A | L0B | BIAS_TABLE) => (MTE1, M),
        (L0C, _) | (_, L0C) => (M, FIX),
        (_, FIXPIPE_BUFFER) => (FIX, FIX),
        (L1, GM) => (MTE2, MTE3),
        _ => (MTE2, MTE1),
    }
}

/// Gives the slot, its address and its bytes, once `pipe` has waited for whoever had it last.
fn hand_out(call: &mut Call, index: usize, pipe: Pipe) -> Outcome {
    let slot = &mut call.registers.slots[index];
    slot.state = SlotState::Held;
    call.step.acquire(pipe, &std::mem::take(&mut slot.token));
    call.results[..3].copy_from_slice(&[index as i64 + 1, slot.range.start as i64, slot.range.len() as i64]);
    Ok(())
}

fn alloc_tensor(call: &mut Call) -> Outcome {
    let index = queue(call)?;
    let Queue { slots, cursor, .. } = &mut call.registers.queues[index];
    let mut candidates = (0..slots.len()).map(|step| (*cursor + step) % slots.len());
    let Some(free) = candidates.find(|&at| call.registers.slots[slots[at]].state == SlotState::Free) else {
        let message = format!("all {} buffers of the queue are in use", slots.len());
        return Err(misuse(message, "call FreeTensor for each tensor when it is done, or give InitBuffer more").into());
    };
    *cursor = free + 1;
    let slot = slots[free];
    hand_out(call, slot, pipes(call).0)
}

/// The slot of the tensor, which the kernel must hold.
fn held(call: &mut Call) -> Outcome<usize> {
    let index = usize::from(call.operands[0].slot).checked_sub(1).filter(|&index| index < call.registers.slots.len());
    let fix = "pass a tensor that AllocTensor or DeQue gave, and pass it once";
    let index = index.ok_or_else(|| misuse("the tensor is from no queue", fix))?;
    match call.registers.slots[index].state {
        SlotState::Held => {}
        SlotState::Free => call.step.report(misuse("the tensor was freed already", fix)),
        SlotState::Queued => call.step.report(misuse("the tensor is still in a queue", "call DeQue first")),
    }
    Ok(index)
}

/// Numbers: as for [`pipes`], and the depth. Gives whether there was room.
fn enqueue(call: &mut Call) -> Outcome {
    let (index, slot) = (queue(call)?, held(call)?);
    let (count, depth) = (call.registers.queues[index].queued.len(), call.number(3) as usize);
    if count >= depth && depth > 0 {
        let message = format!("the queue is full, since its depth is {depth}");
        return Err(misuse(message, "call DeQue first, or declare the queue with a greater depth").into());
    }
    call.registers.queues[index].queued.push_back(slot);
    call.registers.queues[index].kept = (depth == 1).then_some(slot);
    let token = call.step.release(pipes(call).0);
    let slot = &mut call.registers.slots[slot];
    (slot.state, slot.token) = (SlotState::Queued, token);
    Ok(())
}

fn dequeue(call: &mut Call) -> Outcome {
    let index = queue(call)?;
    let fix = "call EnQue once for each DeQue, before it";
    let queue = &mut call.registers.queues[index];
    let slot = match (queue.queued.pop_front(), queue.kept) {
        (Some(slot), _) => slot,
        (None, Some(slot)) if call.registers.slots[slot].state == SlotState::Held => {
            let message = "the queue is empty, so this gives its last tensor again, and waits for nothing";
            call.step.report(misuse(message, fix).warning());
            slot
        }
        _ => return Err(misuse("the queue is empty", fix).into()),
    };
    hand_out(call, slot, pipes(call).1)
}

fn free_tensor(call: &mut Call) -> Outcome {
    let slot = held(call)?;
    let token = call.step.release(pipes(call).1);
    let slot = &mut call.registers.slots[slot];
    (slot.state, slot.token) = (SlotState::Free, token);
    Ok(())
}

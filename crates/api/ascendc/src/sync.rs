//! Flags between the pipes of a core, and flags and barriers between cores.

use kernel::{Channel, Outcome, Pipe, Stop};

use crate::call::{Call, Table, misuse};
use crate::chip::{CoreKind, PIPE_NAMES, S, event_name};

const EVENT_IDS: usize = 8;
/// A cross-core flag counts up to this, and this is the greatest id.
const MOST: usize = 15;

pub const TABLE: Table = &[
    ("SetFlag", set_flag),
    ("WaitFlag", wait_flag),
    ("PipeBarrier", |call| {
        call.step.drain();
        Ok(())
    }),
    ("AllocEventID", |call| event_id(call, true)),
    ("FetchEventID", |call| event_id(call, false)),
    ("ReleaseEventID", |call| {
        let (from, to, id) = flag(call)?;
        *call.registers.event_ids.entry((from, to)).or_default() &= !(1 << id);
        Ok(())
    }),
    ("return", unwaited_flags),
    ("CrossCoreSetFlag", cross_core_set),
    ("CrossCoreWaitFlag", cross_core_wait),
    ("SyncAll.arrive", |call| arrive(call, barrier(call))),
    ("SyncAll", |call| leave(call, barrier(call))),
    ("Matmul.arrive", |call| arrive(call, block_barrier(call))),
    ("Matmul.leave", |call| leave(call, block_barrier(call))),
    ("IBSet", |call| post(call, "IBSet")),
    ("IBWait", |call| collect(call, "IBSet")),
    ("NotifyNextBlock", |call| post(call, "NotifyNextBlock")),
    ("WaitPreBlock", |call| collect(call, "NotifyNextBlock")),
    ("Arrive", |call| post(call, "Arrive")),
    ("Wait", |call| collect(call, "Arrive")),
];

/// Numbers: the two pipes, and the id.
fn flag(call: &Call) -> Outcome<(Pipe, Pipe, i64)> {
    let [from, to, id] = call.sizes();
    call.check_range("a pipe", from.max(to), 0..=PIPE_NAMES.len() - 1)?;
    call.check_range("the event id", id, 0..=EVENT_IDS - 1)?;
    Ok((Pipe(from as u8), Pipe(to as u8), id as i64))
}

fn set_flag(call: &mut Call) -> Outcome {
    let key @ (from, to, id) = flag(call)?;
    if call.kind().has_pipe(from) && call.kind().has_pipe(to) {
        let entry = (call.step.release(from), call.step.site());
        let set = call.registers.flags.entry(key).or_default();
        set.push_back(entry);
        if set.len() > 1 {
            let message = format!("flag {id} of {} is set again before its WaitFlag", event_name(from, to));
            // The vendor calls it undefined, and ships kernels that do it.
            let fix = "wait for each flag once before setting it again, or use another id";
            call.step.report(misuse(message, fix).warning());
        }
    }
    Ok(())
}

fn wait_flag(call: &mut Call) -> Outcome {
    let key @ (from, to, id) = flag(call)?;
    if call.kind().has_pipe(from) && call.kind().has_pipe(to) {
        let Some((token, _)) = call.registers.flags.get_mut(&key).and_then(|set| set.pop_front()) else {
            let message = format!(
                "pipe {} waits for flag {id} of {}, which is not set",
                PIPE_NAMES[usize::from(to.0)],
                event_name(from, to)
            );
            return Err(Stop::blocked(message, "call SetFlag with the same event and id first, on every path"));
        };
        call.step.acquire(to, &token);
    }
    Ok(())
}

fn unwaited_flags(call: &mut Call) -> Outcome {
    for ((from, to, id), set) in std::mem::take(&mut call.registers.flags) {
        if let Some(&(_, site)) = set.front() {
            let message = format!("flag {id} of {} is still set when the kernel ends", event_name(from, to));
            let fix = "call WaitFlag for it; on a card it would release a wait of the next kernel";
            call.step.report_at(site, from, misuse(message, fix).warning());
        }
    }
    Ok(())
}

fn event_id(call: &mut Call, takes: bool) -> Outcome {
    let (from, to, _) = flag(call)?;
    let taken = call.registers.event_ids.entry((from, to)).or_default();
    let id = taken.trailing_ones();
    if id as usize == EVENT_IDS {
        let message = format!("all {EVENT_IDS} ids of {} are taken", event_name(from, to));
        return Err(misuse(message, "call ReleaseEventID for those that are done").into());
    }
    *taken |= u8::from(takes) << id;
    call.results[0] = id.into();
    Ok(())
}

/// A number for this core that no other of the launch has.
fn party(call: &Call) -> u32 {
    4 * call.step.core().block + call.step.core().member
}

/// How many cores of this core's kind a block has.
fn of_kind(call: &Call) -> u32 {
    if call.kind() == CoreKind::Cube { call.setting.cubes } else { call.setting.vectors }
}

/// The channel of a cross-core flag that cores of the kind `from` set.
fn cross_core(call: &Call, mode: usize, id: usize, from: CoreKind) -> Channel {
    let scope = if mode == 0 { 0 } else { call.step.core().block.into() };
    Channel { purpose: "CrossCoreSetFlag", key: [scope, (mode << 8 | id << 1) as u64 | from as u64] }
}

/// Numbers: the mode, the pipe and the id.
fn cross_core_set(call: &mut Call) -> Outcome {
    let [mode, pipe, id] = call.sizes();
    call.check_range("the mode", mode, 0..=2)?;
    call.check_range("the flag's id", id, 0..=MOST)?;
    if !(1..PIPE_NAMES.len()).contains(&pipe) {
        call.step
            .report(misuse("the pipe is PIPE_S or PIPE_ALL", "name the pipe whose work the others wait for").warning());
        call.step.drain();
    }
    let (kind, me) = (call.kind(), party(call));
    let channel = cross_core(call, mode, id, kind);
    let first = me - call.step.core().member;
    let receiver = match (mode, kind) {
        (2, CoreKind::Cube) => first + 1,
        (2, CoreKind::Vector) => first,
        _ => me,
    };
    // A card would overflow the counter. Here the receivers may simply not have had their turn.
    if call.step.backlog(channel, me, receiver) >= MOST {
        let message = format!("cross-core flag {id} is set more than {MOST} times with no wait, which overflows it");
        return Err(Stop::blocked(message, "make the receiver answer with another flag, and wait for that"));
    }
    let senders = of_kind(call) * if mode == 0 { call.step.grid().blocks } else { 1 };
    call.step.send(channel, me, senders, if pipe < PIPE_NAMES.len() { Pipe(pipe as u8) } else { S });
    Ok(())
}

/// Numbers: the id.
fn cross_core_wait(call: &mut Call) -> Outcome {
    let [id] = call.sizes();
    call.check_range("the flag's id", id, 0..=MOST)?;
    let (kind, me) = (call.kind(), party(call));
    let other = if kind == CoreKind::Cube { CoreKind::Vector } else { CoreKind::Cube };
    let channels = [(2, other), (1, kind), (0, kind)].map(|(mode, from)| cross_core(call, mode, id, from));
    if channels.into_iter().any(|channel| call.step.receive(channel, me)) {
        return Ok(());
    }
    let message = match channels.into_iter().find_map(|channel| call.step.missing(channel, me)) {
        Some(missing) => format!("it waits for cross-core flag {id}, which {missing} of its senders never set"),
        None => format!("it waits for cross-core flag {id}, which no core sets"),
    };
    Err(Stop::blocked(message, "call CrossCoreSetFlag with this id on every core that the mode names, on every path"))
}

/// A barrier and how many cores it needs, unless this core takes no part.
type Barrier = Option<(Channel, u32)>;

/// Numbers: whether it is for vector cores only, and how many cores are used or 0.
fn barrier(call: &Call) -> Barrier {
    let [is_for_vectors, used] = call.sizes();
    let cubes = if is_for_vectors == 0 || call.setting.vectors == 0 { call.setting.cubes } else { 0 };
    let all = (cubes + call.setting.vectors) * call.step.grid().blocks;
    let channel = Channel { purpose: "SyncAll", key: [cubes.into(), used as u64] };
    (cubes > 0 || call.kind() == CoreKind::Vector).then_some((channel, if used == 0 { all } else { used as u32 }))
}

/// Among the cores of one block. Numbers: whether the cube core takes part.
fn block_barrier(call: &Call) -> Barrier {
    let cubes = call.setting.cubes * call.number(0) as u32;
    let channel = Channel { purpose: "Matmul", key: [call.step.core().block.into(), cubes.into()] };
    (cubes > 0 || call.kind() == CoreKind::Vector).then_some((channel, cubes + call.setting.vectors))
}

fn arrive(call: &mut Call, barrier: Barrier) -> Outcome {
    call.step.drain();
    if let Some((channel, cores)) = barrier {
        call.step.send(channel, party(call), cores, S);
    }
    Ok(())
}

fn leave(call: &mut Call, barrier: Barrier) -> Outcome {
    match barrier {
        Some((channel, cores)) if !call.step.receive(channel, party(call)) => {
            let missing = call.step.missing(channel, party(call)).unwrap_or(cores);
            let message = format!("{missing} of its {cores} cores never reach this {}", channel.purpose);
            Err(Stop::blocked(message, "call it on every core equally often, also on those that have no work"))
        }
        _ => Ok(()),
    }
}

/// A signal through a workspace. Numbers: two that name it, how many send, and which of them this is.
fn post(call: &mut Call, purpose: &'static str) -> Outcome {
    let channel = Channel { purpose, key: [call.number(0) as u64, call.number(1) as u64] };
    call.step.drain();
    call.step.send(channel, call.number(3) as u32, call.number(2) as u32, S);
    Ok(())
}

/// Numbers: two that name the signal, and which of its receivers this is.
fn collect(call: &mut Call, purpose: &'static str) -> Outcome {
    let channel = Channel { purpose, key: [call.number(0) as u64, call.number(1) as u64] };
    call.step.drain();
    if call.step.receive(channel, call.number(2) as u32) {
        return Ok(());
    }
    let fix = format!("call {purpose} on each block that is waited for, with the same workspace, on every path");
    Err(Stop::blocked(format!("it waits for a {purpose} that never comes"), fix))
}

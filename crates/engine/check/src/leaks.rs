//! What the program has not released, and the findings that say so.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use sim::Call;
use sim::memory::{Holding, HoldingKind, Memory, Place};

use crate::frame::Frame;
use crate::{Advisor, Finding, stack, torch};

/// Tells a leftover from all others, for as long as the process lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum LeftoverId {
    Memory(u64),
    PoolBlock(u64),
    Handle(usize),
}

#[derive(Clone, Copy, Debug)]
pub struct Leftover {
    pub id: LeftoverId,
    pub call: Call,
    /// `device memory`, or for an object `stream`.
    pub noun: &'static str,
    /// `None` for an object.
    pub bytes: Option<usize>,
    pub release: Release,
}

/// The call that the program owes.
#[derive(Clone, Copy, Debug)]
pub enum Release {
    Free,
    Opposite,
    With(&'static str),
}

/// When the program should have released it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Deadline {
    Exit,
    EndOfTest,
}

/// Physical memory is left out, since it leaks by its handle.
pub fn of_memory(memory: &Memory) -> impl Iterator<Item = Leftover> {
    memory.holdings().into_iter().filter_map(|Holding { kind, id, place, asked, call, .. }| {
        let (noun, release) = match (kind, place) {
            (HoldingKind::Allocated, Some(Place::Device(_))) => ("device memory", Release::Free),
            (HoldingKind::Allocated, Some(Place::Managed)) => ("managed memory", Release::Free),
            (HoldingKind::Allocated, _) => ("pinned host memory", Release::Free),
            (HoldingKind::Imported, _) => ("imported memory", Release::Opposite),
            (HoldingKind::Registered, _) => ("registered host memory", Release::Opposite),
            (HoldingKind::Reserved, _) => ("reserved addresses", Release::Opposite),
            (HoldingKind::Internal | HoldingKind::Physical, _) => return None,
        };
        Some(Leftover { id: LeftoverId::Memory(id), call, noun, bytes: Some(asked), release })
    })
}

/// Those of `now` that are not in `before`. Where a line has replaced what it made before, as a buffer that grows
/// does, nothing is left over.
pub fn since(before: &[Leftover], mut now: Vec<Leftover>) -> Vec<Leftover> {
    // All calls from Python have the same site.
    let line_of = |Leftover { call, .. }: &Leftover| {
        let mut lines = stack::python_part(call).into_iter().flat_map(|stack| stack.lines());
        (call.site, lines.find(|line| !Frame::from(&**line).is_in_our_module("")).map(|line| Arc::as_ptr(&line)))
    };
    let old: BTreeSet<_> = before.iter().map(|leftover| leftover.id).collect();
    let staying: BTreeSet<_> = now.extract_if(.., |it| old.contains(&it.id)).map(|leftover| leftover.id).collect();
    let mut growth = BTreeMap::<_, isize>::new();
    before
        .iter()
        .filter(|it| !staying.contains(&it.id))
        .for_each(|gone| *growth.entry(line_of(gone)).or_default() -= 1);
    now.iter().for_each(|leftover| *growth.entry(line_of(leftover)).or_default() += 1);
    now.retain(|leftover| growth[&line_of(leftover)] > 0);
    now
}

/// Whether `call` came from a framework that releases things when it sees fit. Its users can do nothing about that.
fn is_kept(call: Call) -> bool {
    let innermost = || stack::python_part(&call)?.lines().first().map(|line| Frame::from(&**line));
    torch::is_caller(call.site) || innermost().is_some_and(|frame| frame.is_in_our_module("tcim_lite/"))
}

/// One finding for each stack, the most bytes first.
pub fn findings(leftovers: &[Leftover], deadline: Deadline, advisor: Advisor) -> Vec<Finding> {
    let mut stacks = BTreeMap::<_, (&Leftover, usize, usize)>::new();
    for leftover @ Leftover { call, noun, bytes, .. } in leftovers {
        let (first, count, total) = stacks.entry((call.stack, call.site, call.name)).or_insert((leftover, 0, 0));
        // An object that owns memory is reported once, by that memory, which comes first.
        if first.bytes.is_some() == bytes.is_some() && (bytes.is_some() || first.noun == *noun) {
            *count += 1;
            *total += bytes.unwrap_or(0);
        }
    }
    let mut stacks: Vec<_> = stacks.into_values().filter(|(first, ..)| !is_kept(first.call)).collect();
    stacks.sort_by_key(|&(first, _, bytes)| (std::cmp::Reverse(bytes), first.id));
    stacks.into_iter().map(|(first, count, bytes)| finding(first, count, bytes, deadline, advisor)).collect()
}

fn finding(first: &Leftover, count: usize, bytes: usize, deadline: Deadline, advisor: Advisor) -> Finding {
    let Leftover { call, noun, .. } = *first;
    let (plural, were) = if count == 1 { ("", "was") } else { ("s", "were") };
    let missed = |verb| match deadline {
        Deadline::Exit => format!("never {verb}"),
        Deadline::EndOfTest => format!("not {verb} by the end of the test"),
    };
    let (message, made, each) = match first.bytes {
        Some(_) => (
            format!("{bytes} bytes of {noun} in {count} block{plural} were {}", missed("freed")),
            "allocated",
            "each block",
        ),
        None => (format!("{count} {noun}{plural} {were} {}", missed("destroyed")), "created", "each"),
    };
    let release = match first.release {
        Release::Free => advisor.about(call).free.to_owned(),
        Release::Opposite => format!("the call that undoes {}", call.name),
        Release::With(function) => function.to_owned(),
    };
    Finding::leak(call, count, message).with(made, call, None).fixed_by(format!("release {each} with {release}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn block(id: u64, site: usize) -> Leftover {
        let call = Call { site, ..Call::named("allocate") };
        Leftover { id: LeftoverId::Memory(id), call, noun: "memory", bytes: Some(8), release: Release::Free }
    }

    #[test]
    fn what_replaces_an_older_block_of_its_line_is_not_left_over() {
        let before = [block(1, 10), block(2, 20)];
        let now = vec![block(2, 20), block(3, 10), block(4, 20), block(5, 30)];
        let ids: Vec<_> = since(&before, now).iter().map(|leftover| leftover.id).collect();
        assert_eq!(ids, [4, 5].map(LeftoverId::Memory));
    }
}

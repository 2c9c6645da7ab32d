//! Seeded programs with just the waits that they need, and each again without one of them. The expected answer
//! comes from plain reachability among the program's steps.

use std::ops::Range;
use std::sync::{Arc, Mutex};

use check::{Advisor, Checker, FindingKind};
use input::options::{CheckLevel, Schedule};
use sim::memory::{Addr, Page, Place};
use sim::stream::{Cell, FailureDomain, Milestone, Op, Word, WordTest, WordUpdate};
use sim::{Call, Sim, SimConfig};

const STREAMS: usize = 4;
/// The actor after the streams.
const HOST: usize = STREAMS;
const BYTES: usize = 512;
const ACCESSES: usize = 24;

#[derive(Clone, Debug)]
enum Step {
    /// A copy or a fill. On a stream, a record and a signal follow.
    Access {
        actor: usize,
        read: Option<Range<usize>>,
        write: Range<usize>,
    },
    /// For the access that is step `source`.
    Wait {
        actor: usize,
        source: usize,
        by_signal: bool,
    },
    Skipped,
}

fn conflict(one: &Step, other: &Step) -> bool {
    let Step::Access { read, write, .. } = one else { return false };
    let Step::Access { read: other_read, write: other_write, .. } = other else { return false };
    let overlap = |a: &Range<usize>, b: &Range<usize>| a.start < b.end && b.start < a.end;
    overlap(write, other_write)
        || read.iter().any(|read| overlap(read, other_write))
        || other_read.iter().any(|read| overlap(read, write))
}

/// The first pair of steps that conflict, and of which neither leads to the other.
fn first_race(program: &[Step]) -> Option<(usize, usize)> {
    let mut ancestors = vec![0u128; program.len()];
    let mut latest = [0u128; STREAMS + 1];
    for (index, step) in program.iter().enumerate() {
        let (actor, awaited) = match *step {
            Step::Access { actor, .. } => (actor, 0),
            Step::Wait { actor, source, .. } => (actor, ancestors[source]),
            Step::Skipped => continue,
        };
        ancestors[index] = latest[actor] | latest[HOST] | awaited | 1 << index;
        latest[actor] = ancestors[index];
        if let Some(earlier) =
            (0..index).rfind(|&earlier| ancestors[index] >> earlier & 1 == 0 && conflict(&program[earlier], step))
        {
            return Some((earlier, index));
        }
    }
    None
}

fn correct_program(seed: u64) -> Vec<Step> {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut program = Vec::new();
    for _ in 0..ACCESSES {
        let actor = random.usize(..=HOST);
        let len = random.usize(1..BYTES / 4);
        let [read, write] = [(); 2].map(|()| random.usize(..BYTES - len)).map(|start| start..start + len);
        program.push(Step::Access { actor, read: random.bool().then_some(read), write });
        while let Some((source, last)) = first_race(&program) {
            program.insert(last, Step::Wait { actor, source, by_signal: random.bool() });
        }
    }
    program
}

struct Bench {
    sim: Sim,
    found: Arc<Mutex<Vec<FindingKind>>>,
}

impl Bench {
    fn new(schedule: Schedule) -> Self {
        let found = Arc::<Mutex<Vec<FindingKind>>>::default();
        let sink = found.clone();
        let checker =
            Checker::new(CheckLevel::All, Advisor::default(), move |finding| sink.lock().unwrap().push(finding.kind));
        let config = SimConfig {
            capacities: vec![1 << 20],
            schedule,
            observer: Some(Box::leak(Box::new(checker))),
            ..SimConfig::default()
        };
        Self { sim: Sim::start(config).unwrap(), found }
    }

    fn op(&self, buffer: Addr, read: &Option<Range<usize>>, write: &Range<usize>) -> Op {
        let part = |range: &Range<usize>| {
            self.sim.memory.region(buffer, BYTES).unwrap().part(range.start, range.len()).unwrap()
        };
        let to = part(write);
        read.as_ref().map_or(Op::Fill { to, pattern: [1; 4] }, |read| Op::Copy { to, from: part(read) })
    }

    fn findings_of(&self, program: &[Step]) -> Vec<FindingKind> {
        let scheduler = self.sim.streams;
        let call = Call::named("step");
        let buffer = self.sim.memory.allocate(Place::Device(0), BYTES, Page::Normal).unwrap();
        let streams = [(); STREAMS].map(|()| scheduler.create(FailureDomain::new(|_| {})));
        let submit = |actor: usize, op| _ = scheduler.submit(streams[actor], op, call).unwrap();
        let marks: Vec<(Arc<Milestone>, Arc<Cell>)> = program.iter().map(|_| Default::default()).collect();
        for (step, (milestone, cell)) in program.iter().zip(&marks) {
            match *step {
                Step::Access { actor: HOST, ref read, ref write } => {
                    scheduler.perform_now(&self.op(buffer, read, write), call).unwrap()
                }
                Step::Access { actor, ref read, ref write } => {
                    submit(actor, self.op(buffer, read, write));
                    submit(actor, Op::Reach(milestone.clone()));
                    submit(actor, Op::Signal { word: Word::Cell(cell.clone()), update: WordUpdate::set(1) });
                }
                Step::Wait { actor, source, by_signal } => {
                    let (milestone, cell) = marks[source].clone();
                    let until = WordTest::equals(1);
                    match (actor, by_signal) {
                        (HOST, true) => scheduler.wait_for_cell(&cell, until, None).unwrap(),
                        (HOST, false) => while !scheduler.poll(milestone.point().unwrap()) {},
                        (_, true) => {
                            submit(actor, Op::Await { word: Word::Cell(cell), until, then: None, timeout: None })
                        }
                        (_, false) => submit(actor, Op::After { milestone, timeout: None }),
                    }
                }
                Step::Skipped => {}
            }
        }
        for stream in streams {
            scheduler.synchronize(stream, None).unwrap();
            scheduler.destroy(stream);
        }
        self.sim.memory.free(buffer, |_| true).unwrap();
        std::mem::take(&mut self.found.lock().unwrap())
    }
}

#[test]
fn a_race_is_found_exactly_when_a_needed_wait_is_dropped() {
    let benches = [Schedule::Lazy, Schedule::Eager, Schedule::Random(3)].map(Bench::new);
    let mut outcomes = [0; 2];
    for seed in 0..40 {
        let correct = correct_program(seed);
        let waits = (0..correct.len()).filter(|&index| matches!(correct[index], Step::Wait { .. }));
        for dropped in waits.map(Some).chain([None]) {
            let mut program = correct.clone();
            if let Some(index) = dropped {
                program[index] = Step::Skipped;
            }
            let is_racy = first_race(&program).is_some();
            outcomes[usize::from(is_racy)] += 1;
            for bench in &benches {
                let mut kinds = bench.findings_of(&program);
                kinds.dedup();
                assert_eq!(
                    kinds,
                    Vec::from_iter(is_racy.then_some(FindingKind::Race)),
                    "seed {seed} without {dropped:?}: {program:#?}"
                );
            }
        }
    }
    assert!(outcomes[0] >= 40 && outcomes[1] >= 200, "{outcomes:?}");
}

//! Panics in and around tasks, and the cost of many blocked streams, counted in looks at their words.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use input::options::Schedule;
use parking_lot::Mutex;
use sim::memory::Memory;
use sim::observe::{Observation, Observer};
use sim::stream::*;
use sim::{Call, Sim, SimConfig};

const CALL: Call = Call::named("test");

struct Task(fn(), Blocking);

impl Work for Task {
    fn run(&self, _: &Memory) -> Result<(), ExecutionError> {
        (self.0)();
        Ok(())
    }

    fn accesses(&self) -> Vec<Access> {
        Vec::new()
    }

    fn blocking(&self) -> Blocking {
        self.1
    }
}

fn work(body: fn(), blocking: Blocking) -> Op {
    Op::Work(Arc::new(Task(body, blocking)))
}

fn start(schedule: Schedule, observer: Option<&'static dyn Observer>) -> &'static Scheduler {
    Sim::start(SimConfig { capacities: vec![1 << 20], schedule, observer, ..SimConfig::default() }).unwrap().streams
}

fn new_stream(scheduler: &Scheduler) -> StreamId {
    scheduler.create(FailureDomain::new(|_| {}))
}

/// The task fails, and the stream goes on. A timeout has the background run it.
fn expect_failure(scheduler: &'static Scheduler, op: Op, timeout: Option<Duration>) {
    let stream = new_stream(scheduler);
    scheduler.submit(stream, op, CALL).unwrap();
    let error = scheduler.synchronize(stream, timeout).unwrap_err();
    assert!(error.to_string().contains("panicked"), "{error}");
    scheduler.submit(stream, work(|| {}, Blocking::Never), CALL).unwrap();
    scheduler.synchronize(stream, None).unwrap();
}

#[test]
fn a_panic_in_work_or_in_a_call_that_it_makes_fails_the_task() {
    let scheduler = start(Schedule::Lazy, None);
    for timeout in [None, Some(Duration::from_secs(600))] {
        expect_failure(scheduler, work(|| panic!("on purpose"), Blocking::Peers), timeout);
        let from_another_thread = || std::thread::spawn(note_panic_in_call).join().unwrap();
        expect_failure(scheduler, work(from_another_thread, Blocking::Program), timeout);
    }
}

type EventTest = fn(&Observation) -> bool;

struct PanicsOnce(Mutex<Option<EventTest>>);

impl Observer for PanicsOnce {
    fn observe(&self, event: &Observation, _: &Memory) {
        assert!(self.0.lock().take_if(|is_wanted| is_wanted(event)).is_none(), "on purpose");
    }
}

#[test]
fn a_panic_in_an_observer_fails_the_task() {
    static OBSERVER: PanicsOnce = PanicsOnce(Mutex::new(None));
    let scheduler = start(Schedule::Lazy, Some(&OBSERVER));
    let events: [EventTest; 5] = [
        |event| matches!(event, Observation::Queued(_)),
        |event| matches!(event, Observation::Started(_)),
        |event| matches!(event, Observation::Resuming),
        |event| matches!(event, Observation::Ran(_)),
        |event| matches!(event, Observation::Finished(_)),
    ];
    for event in events {
        for timeout in [None, Some(Duration::from_secs(600))] {
            *OBSERVER.0.lock() = Some(event);
            expect_failure(scheduler, work(|| {}, Blocking::Peers), timeout);
        }
    }
}

#[test]
fn a_failure_on_a_long_lane_of_a_graph_reaches_its_stream() {
    let scheduler = start(Schedule::Lazy, None);
    let [fork, join] = [(); 2].map(|()| Arc::<Milestone>::default());
    let mut graph = Graph::default();
    let mut push = |lane, op| graph.push(lane, Step::Fixed(op), CALL);
    push(0, Op::Reach(fork.clone()));
    push(1, Op::After { milestone: fork, timeout: None });
    (0..10).for_each(|_| push(1, work(|| {}, Blocking::Never)));
    push(1, work(|| panic!("on purpose"), Blocking::Never));
    push(1, Op::Reach(join.clone()));
    push(0, Op::After { milestone: join, timeout: None });
    let stream = new_stream(scheduler);
    scheduler.launch(stream, &graph).unwrap();
    assert!(matches!(scheduler.synchronize(stream, None), Err(WaitError::Failed(_))));
}

#[test]
fn a_blocked_stream_is_not_looked_at_for_each_task_of_the_others() {
    const STREAMS: usize = 1000;
    static LOOKS: AtomicUsize = AtomicUsize::new(0);
    // The watcher looks at its own pace, which is not the subject here.
    let is_open = |word, value| {
        if std::thread::current().name().is_none_or(|name| !name.starts_with("npushim-")) {
            LOOKS.fetch_add(1, Relaxed);
        }
        word == value
    };
    for schedule in [Schedule::Lazy, Schedule::Eager, Schedule::Random(3)] {
        let scheduler = start(schedule, None);
        LOOKS.store(0, Relaxed);
        let block = |_| {
            let stream = new_stream(scheduler);
            let cell = Arc::<Cell>::default();
            let word = Word::Cell(cell.clone());
            let wait = Op::Await { word, until: WordTest(is_open, 1), then: None, timeout: None };
            scheduler.submit(stream, wait, CALL).unwrap();
            (stream, cell)
        };
        for (stream, cell) in (0..STREAMS).map(block).collect::<Vec<_>>().into_iter().rev() {
            scheduler.update(&cell, WordUpdate::set(1));
            scheduler.synchronize(stream, None).unwrap();
        }
        assert!(LOOKS.load(Relaxed) < 20 * STREAMS, "{} looks under {schedule:?}", LOOKS.load(Relaxed));
    }
}

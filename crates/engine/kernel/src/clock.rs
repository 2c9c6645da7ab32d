//! Vector clocks: how far a pipe knows each pipe of each core to have got.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::architecture::{PIPES, Pipe};

type Times = [u32; PIPES];

fn raise(times: &mut Times, other: &Times) {
    times.iter_mut().zip(other).for_each(|(time, other)| *time = (*time).max(*other));
}

/// What one pipe knows. Most cores never hear of another, so a clock's size does not grow with the launch.
#[derive(Clone, Default)]
pub(crate) struct Clock {
    pub core: u32,
    own: Times,
    others: Option<Rc<BTreeMap<u32, Times>>>,
}

impl Clock {
    pub fn time(&self, pipe: Pipe) -> u32 {
        self.own[pipe.index()]
    }

    #[inline]
    pub fn knows(&self, core: u32, pipe: Pipe, time: u32) -> bool {
        let times = if core == self.core { Some(&self.own) } else { self.others.as_ref().and_then(|it| it.get(&core)) };
        times.is_some_and(|times| times[pipe.index()] >= time)
    }

    fn shares_others(&self, other: &Self) -> bool {
        self.others.as_ref().map(Rc::as_ptr) == other.others.as_ref().map(Rc::as_ptr)
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.core == other.core && self.own == other.own && self.shares_others(other)
    }

    #[inline]
    pub fn join(&mut self, other: &Self) {
        if self.core == other.core {
            raise(&mut self.own, &other.own);
            if other.others.is_none() || self.shares_others(other) {
                return;
            }
        }
        self.join_others(other);
    }

    fn join_others(&mut self, other: &Self) {
        let mut merged = self.others.as_deref().cloned().unwrap_or_default();
        for (&core, times) in other.others.iter().flat_map(|it| it.iter()).chain([(&other.core, &other.own)]) {
            raise(if core == self.core { &mut self.own } else { merged.entry(core).or_default() }, times);
        }
        // Pipes that share the map are joined in a few instructions.
        let same = other.others.clone().filter(|others| **others == merged);
        self.others = same.or_else(|| Some(Rc::new(merged)));
    }
}

/// What a pipe knew when it set a flag. The pipe that waits for the flag learns it. Empty unless races are looked for.
#[derive(Clone, Default)]
pub struct Token(pub(crate) Option<Clock>);

impl Token {
    pub fn join(&mut self, other: Self) {
        match (&mut self.0, other.0) {
            (Some(clock), Some(other)) => clock.join(&other),
            (None, other) => self.0 = other,
            (_, None) => {}
        }
    }
}

/// The clocks of one core's pipes.
pub(crate) struct Clocks([Clock; PIPES]);

impl Clocks {
    pub fn new(core: u32) -> Self {
        let mut clocks = Self(std::array::from_fn(|_| Clock { core, ..Clock::default() }));
        clocks.tick(Pipe::SCALAR);
        clocks
    }

    fn tick(&mut self, pipe: Pipe) {
        let time = &mut self.0[pipe.index()].own[pipe.index()];
        *time = time.saturating_add(1);
    }

    pub fn of(&self, pipe: Pipe) -> &Clock {
        &self.0[pipe.index()]
    }

    /// The scalar pipe hands an instruction to `pipe`.
    #[inline]
    pub fn issue(&mut self, pipe: Pipe) {
        if let ([scalar, others @ ..], Some(index)) = (&mut self.0, pipe.index().checked_sub(1)) {
            others[index].join(scalar);
            self.tick(pipe);
            self.tick(Pipe::SCALAR);
        }
    }

    /// What `pipe` will know once it has done all that it was handed.
    pub fn release(&mut self, pipe: Pipe) -> Clock {
        self.issue(pipe);
        let clock = self.of(pipe).clone();
        self.tick(Pipe::SCALAR);
        clock
    }

    pub fn acquire(&mut self, pipe: Pipe, clock: &Clock) {
        self.0[pipe.index()].join(clock);
    }

    /// The scalar pipe waits for all others.
    pub fn drain(&mut self) {
        let [scalar, others @ ..] = &mut self.0;
        others.iter().for_each(|other| scalar.join(other));
    }
}

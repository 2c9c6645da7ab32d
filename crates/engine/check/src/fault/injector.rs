//! The rules that are armed in this process, and their counts.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use parking_lot::Mutex;
use sim::inject::{FaultSource, Injected, TaskFault};
use sim::{Call, DeviceId};

use crate::fault::journal::{self, JournalEntry};
use crate::fault::{Action, FaultRule, When};
use crate::stack;
use crate::stderr::say;

/// What the boundary does about a call.
pub enum Effect {
    /// With the status, if one was chosen, and the rule.
    Fail(Option<i32>, String),
    Lose(DeviceId),
    Kill,
    Delay(Duration),
}

struct Armed {
    rule: FaultRule,
    /// It came from the options, so other processes of the run have it too.
    is_shared: bool,
    matched: u64,
    fired: u64,
    random: fastrand::Rng,
}

impl Armed {
    fn fires(&mut self) -> bool {
        self.matched += 1;
        let fires = match self.rule.when {
            When::Nth(nth) => self.matched == nth,
            When::From(first) => self.matched >= first,
            When::Chance { probability, .. } => self.random.f64() < probability,
        };
        self.fired += u64::from(fires);
        fires
    }
}

pub struct Injector {
    rank: u32,
    journal: Option<PathBuf>,
    on_fire: Box<dyn Fn(&str) + Send + Sync>,
    armed: Mutex<Vec<Armed>>,
    lost: Mutex<BTreeSet<DeviceId>>,
}

impl Injector {
    /// `on_fire` hears of each rule that fires.
    pub fn new(rank: u32, journal: Option<PathBuf>, on_fire: impl Fn(&str) + Send + Sync + 'static) -> Self {
        Self { rank, journal, on_fire: Box::new(on_fire), armed: Mutex::default(), lost: Mutex::default() }
    }

    /// Arms those of `rules` that are for this rank.
    pub fn arm(&self, rules: Vec<FaultRule>, is_shared: bool) {
        let arm = |rule: FaultRule| {
            let seed = if let When::Chance { seed, .. } = rule.when { seed } else { 0 };
            Armed { rule, is_shared, matched: 0, fired: 0, random: fastrand::Rng::with_seed(seed) }
        };
        self.armed
            .lock()
            .extend(rules.into_iter().filter(|rule| rule.rank.is_none_or(|rank| rank == self.rank)).map(arm));
    }

    /// Disarms all rules, and reports those that never fired. Lost devices come back for new streams.
    pub fn disarm(&self) {
        self.lost.lock().clear();
        let armed = std::mem::take(&mut *self.armed.lock());
        for Armed { rule, is_shared, matched, .. } in armed.into_iter().filter(|armed| armed.fired == 0) {
            match self.journal.as_ref().filter(|_| is_shared) {
                Some(journal) => JournalEntry::Unfired { rule: rule.text, matched }.append_to(journal),
                None => say(&journal::never_fired(&rule.text, matched)),
            }
        }
    }

    /// How often the armed rules have fired.
    pub fn fired(&self) -> u64 {
        self.armed.lock().iter().map(|armed| armed.fired).sum()
    }

    /// Counts an occasion for each rule that `effect` takes, and gives the effects of those that fire.
    fn occasion<T>(&self, call: &Call, effect: impl Fn(&FaultRule) -> Option<T>) -> Vec<T> {
        let mut effects = Vec::new();
        for armed in self.armed.lock().iter_mut().filter(|armed| armed.rule.function.matches(call.name)) {
            if let Some(effect) = effect(&armed.rule)
                && armed.fires()
            {
                effects.push(effect);
                (self.on_fire)(&armed.rule.text);
                if armed.fired == 1 {
                    self.announce(&armed.rule, call);
                }
            }
        }
        effects
    }

    fn announce(&self, rule: &FaultRule, call: &Call) {
        let place = stack::resolve(&[call.site]).first().map(ToString::to_string).unwrap_or_default();
        say(&format!("the fault {:?} fires at {}, called from {place}", rule.text, call.name));
        if let Some(journal) = &self.journal {
            JournalEntry::Fired { rule: rule.text.clone(), call: call.name.to_owned(), place }.append_to(journal);
        }
    }

    /// What happens at the start of `call`. A wildcard fails only functions that can say so.
    pub fn call(&self, call: &Call, can_fail: bool) -> Vec<Effect> {
        let effects = self.occasion(call, |rule| match rule.action {
            Action::Fail(code) if can_fail || !rule.function.has_wildcard() => {
                Some(Effect::Fail(code, rule.text.clone()))
            }
            Action::Lose => Some(rule.device.unwrap_or(0)).filter(|&device| !self.is_lost(device)).map(Effect::Lose),
            Action::Kill => Some(Effect::Kill),
            Action::Delay(time) => Some(Effect::Delay(time)),
            _ => None,
        });
        for effect in &effects {
            if let Effect::Lose(device) = effect {
                self.lost.lock().insert(*device);
            }
        }
        effects
    }
}

impl FaultSource for Injector {
    fn task(&self, call: &Call, device: Option<DeviceId>) -> Option<TaskFault> {
        let task_fault = |rule: &FaultRule| match rule.action {
            _ if rule.device.is_some() && rule.device != device => None,
            Action::Task(code) => Some(TaskFault::Fail(Injected::Task(code))),
            Action::Stall(time) => Some(TaskFault::Stall(time)),
            _ => None,
        };
        self.occasion(call, task_fault).into_iter().next()
    }

    fn memory_limit(&self, device: DeviceId, bytes: u64) -> Option<u64> {
        let exceeded = |rule: &FaultRule| match rule.action {
            Action::Oom(limit) if bytes > limit && rule.device.is_none_or(|wanted| wanted == device) => Some(limit),
            _ => None,
        };
        self.occasion(&Call::current(), exceeded).into_iter().next()
    }

    fn is_lost(&self, device: DeviceId) -> bool {
        self.lost.lock().contains(&device)
    }
}

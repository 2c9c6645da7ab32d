//! The rules that are armed in this process, and their counts.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::Duration;

use input::show;
use parking_lot::Mutex;
use sim::host::threads;
use sim::inject::{FaultSource, Injected, TaskFault};
use sim::{Call, DeviceId};

use crate::fault::journal::{self, JournalEntry};
use crate::fault::site::{self, SiteId, Sites};
use crate::fault::{Action, FaultRule, When, spec};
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
    /// How many calls it has matched, at any site.
    position: u64,
    /// How many of them were occasions.
    matched: u64,
    listed: BTreeMap<SiteId, u64>,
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
    sites: Sites,
}

impl Injector {
    /// `on_fire` hears of each rule that fires.
    pub fn new(rank: u32, journal: Option<PathBuf>, on_fire: impl Fn(&str) + Send + Sync + 'static) -> Self {
        Self {
            rank,
            journal,
            on_fire: Box::new(on_fire),
            armed: Mutex::default(),
            lost: Mutex::default(),
            sites: Sites::default(),
        }
    }

    /// Arms those of `rules` that are for this rank.
    pub fn arm(&self, rules: Vec<FaultRule>, is_shared: bool) {
        let arm = |rule: FaultRule| {
            let seed = if let When::Chance { seed, .. } = rule.when { seed } else { 0 };
            Armed {
                rule,
                is_shared,
                position: 0,
                matched: 0,
                listed: BTreeMap::new(),
                fired: 0,
                random: fastrand::Rng::with_seed(seed),
            }
        };
        self.armed
            .lock()
            .extend(rules.into_iter().filter(|rule| rule.rank.is_none_or(|rank| rank == self.rank)).map(arm));
    }

    /// Disarms all rules, and reports those that never fired. Lost devices come back for new streams.
    pub fn disarm(&self) {
        self.lost.lock().clear();
        let armed = std::mem::take(&mut *self.armed.lock());
        if armed.iter().any(|armed| armed.fired > 0 && armed.rule.site.is_some()) {
            self.note(JournalEntry::Disarmed);
        }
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

    /// Refuses the armed rules if one is for a device beyond the machine's `count`.
    pub fn check_devices(&self, count: u32) -> Result<(), String> {
        spec::check_devices(self.armed.lock().iter().map(|armed| &armed.rule), count)
    }

    /// Counts an occasion for each rule that `effect` takes, and gives the effects of those that fire.
    fn occasion<T>(&self, call: &Call, site: Option<SiteId>, effect: impl Fn(&FaultRule) -> Option<T>) -> Vec<T> {
        let mut effects = Vec::new();
        let mut first_fired = Vec::new();
        let mut is_new_site = false;
        for armed in self.armed.lock().iter_mut().filter(|armed| armed.rule.function.matches(call.name)) {
            let Some(effect) = effect(&armed.rule) else { continue };
            armed.position += 1;
            if let (Some(SiteId::LIST), Some(site)) = (armed.rule.site, site) {
                let nth = armed.listed.entry(site).or_default();
                *nth += 1;
                let thread = threads::current_id();
                self.note(JournalEntry::Called { site, nth: *nth, rank: self.rank, thread });
                is_new_site |= *nth == 1;
            }
            if (armed.rule.site.is_none() || armed.rule.site == site) && armed.fires() {
                effects.push(effect);
                (self.on_fire)(&armed.rule.text);
                if armed.fired == 1 {
                    first_fired.push((armed.rule.text.clone(), armed.position));
                }
            }
        }
        // Unlocked: reading a stack takes the loader's lock, whose holder may be making a call from a constructor.
        if let Some(site) = site.filter(|_| is_new_site) {
            let stack = site::describe(&stack::unwind(call.site));
            self.note(JournalEntry::Site { site, call: call.name.to_owned(), stack });
        }
        for (rule, position) in first_fired {
            self.note(JournalEntry::Fired { rule: rule.clone(), position });
            let place = site::describe(&[call.site]).first().map(|frame| show::escape(frame)).unwrap_or_default();
            say(&format!("the fault {rule:?} fires at {}, called from {place}", call.name));
        }
        effects
    }

    fn note(&self, entry: JournalEntry) {
        if let Some(journal) = &self.journal {
            entry.append_to(journal);
        }
    }

    /// What happens at the start of `call`. A wildcard fails only functions that can say so.
    pub fn call(&self, call: &Call, can_fail: bool) -> Vec<Effect> {
        let wants_site = |armed: &Armed| armed.rule.site.is_some() && armed.rule.function.matches(call.name);
        let needs_site = self.armed.lock().iter().any(wants_site);
        let site = needs_site.then(|| self.sites.identify(call));
        let effects = self.occasion(call, site, |rule| match rule.action {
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
        self.occasion(call, None, task_fault).into_iter().next()
    }

    fn memory_limit(&self, device: DeviceId, bytes: u64) -> Option<u64> {
        let exceeded = |rule: &FaultRule| match rule.action {
            Action::Oom(limit) if bytes > limit && rule.device.is_none_or(|wanted| wanted == device) => Some(limit),
            _ => None,
        };
        self.occasion(&Call::current(), None, exceeded).into_iter().next()
    }

    fn is_lost(&self, device: DeviceId) -> bool {
        self.lost.lock().contains(&device)
    }
}

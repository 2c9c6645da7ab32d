//! One device's memory over time and by call site, in bounded space and at a constant cost for each change.
//!
//! Time is cut into intervals, and each leaves its highest moment and its last. When the samples grow too many the
//! intervals double, so no peak is ever lost.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use sim::Call;

use super::data::{Amount, MemoryRecording, MemorySite, Sample};
use crate::stack::Frame;

/// Further sites are counted as one, which is shown among the others.
pub const MAX_SITES: usize = 4096;
const MAX_SAMPLES: usize = 800;
/// How many sites a sample names, and how many a recording does.
const PARTS: usize = 8;
const SITES_KEPT: usize = 32;

#[derive(Clone)]
struct Site {
    call: Call,
    allocations: u64,
    now: Amount,
    /// What it held at the interval's highest moment, if it has changed since: then `saved_for` is that moment's number.
    at_top: Amount,
    saved_for: u64,
}

/// The interval that changes fall into just now.
#[derive(Clone, Copy)]
struct Interval {
    number: u64,
    top: u64,
    top_time: u64,
    last_time: u64,
}

#[derive(Clone, Default)]
pub struct MemoryLog {
    sites: Vec<Site>,
    positions: BTreeMap<(u32, usize), usize>,
    total: u64,
    /// An interval is `1 << shift` nanoseconds long.
    shift: u32,
    interval: Option<Interval>,
    /// Counts highest moments.
    tops: u64,
    samples: Vec<Sample>,
    peak: u64,
    peak_time: u64,
    /// By site.
    at_peak: Vec<Amount>,
}

fn sample(time: u64, total: u64, amounts: impl Iterator<Item = Amount>) -> Sample {
    let mut parts: Vec<_> = amounts.map(|amount| amount.bytes).enumerate().filter(|&(_, bytes)| bytes > 0).collect();
    if parts.len() > PARTS {
        parts.select_nth_unstable_by_key(PARTS, |&(_, bytes)| Reverse(bytes));
        parts = parts[..PARTS].to_vec();
    }
    Sample { time, total, parts }
}

impl MemoryLog {
    /// Gives the position of the call's site.
    pub fn allocated(&mut self, call: Call, bytes: u64, time: u64) -> usize {
        let position = self.positions.get(&(call.stack, call.site)).copied().unwrap_or_else(|| {
            if self.sites.len() < MAX_SITES {
                self.positions.insert((call.stack, call.site), self.sites.len());
                let none = Amount::default();
                self.sites.push(Site { call, allocations: 0, now: none, at_top: none, saved_for: 0 });
            }
            self.sites.len() - 1
        });
        let site = self.before_change(position, time);
        site.allocations += 1;
        site.now = Amount { bytes: site.now.bytes + bytes, blocks: site.now.blocks + 1 };
        self.after_change(self.total + bytes, time);
        position
    }

    pub fn freed(&mut self, position: usize, bytes: u64, time: u64) {
        let site = self.before_change(position, time);
        site.now = Amount { bytes: site.now.bytes - bytes, blocks: site.now.blocks - 1 };
        self.after_change(self.total - bytes, time);
    }

    fn before_change(&mut self, position: usize, time: u64) -> &mut Site {
        if self.interval.is_some_and(|interval| interval.number != time >> self.shift) {
            self.close();
        }
        let site = &mut self.sites[position];
        if site.saved_for != self.tops {
            site.saved_for = self.tops;
            site.at_top = site.now;
        }
        site
    }

    fn after_change(&mut self, total: u64, time: u64) {
        self.total = total;
        match &mut self.interval {
            Some(interval) if total <= interval.top => interval.last_time = time,
            interval => {
                *interval = Some(Interval { number: time >> self.shift, top: total, top_time: time, last_time: time });
                self.tops += 1;
            }
        }
    }

    #[cold]
    fn close(&mut self) {
        let Some(Interval { top, top_time, last_time, .. }) = self.interval.take() else { return };
        let at_top = self.sites.iter().map(|site| if site.saved_for == self.tops { site.at_top } else { site.now });
        if top > self.peak {
            self.peak = top;
            self.peak_time = top_time;
            self.at_peak = at_top.clone().collect();
        }
        self.samples.push(sample(top_time, top, at_top));
        if last_time != top_time || self.total != top {
            self.samples.push(sample(last_time, self.total, self.sites.iter().map(|site| site.now)));
        }
        if self.samples.len() > MAX_SAMPLES {
            while self.samples.len() > MAX_SAMPLES * 3 / 4 {
                self.double_intervals();
            }
        }
    }

    fn double_intervals(&mut self) {
        self.shift += 1;
        let mut kept = Vec::new();
        for interval in self.samples.chunk_by(|one, other| one.time >> self.shift == other.time >> self.shift) {
            let highest = (0..interval.len()).min_by_key(|&index| Reverse(interval[index].total)).unwrap_or(0);
            kept.push(interval[highest].clone());
            kept.extend(interval[highest + 1..].last().cloned());
        }
        self.samples = kept;
    }

    /// `resolve` gives the stack of a call.
    pub fn finish(mut self, mut resolve: impl FnMut(&Call) -> Vec<Frame>) -> MemoryRecording {
        self.close();
        self.at_peak.resize(self.sites.len(), Amount::default());
        let mut most: Vec<_> = self.at_peak.iter().map(|amount| amount.bytes).collect();
        for &(position, bytes) in self.samples.iter().flat_map(|sample| &sample.parts) {
            most[position] = bytes.max(most[position]);
        }
        let mut kept: Vec<_> =
            (0..self.sites.len().min(MAX_SITES - 1)).filter(|&position| most[position] > 0).collect();
        kept.sort_by_key(|&position| Reverse(most[position] + self.at_peak[position].bytes));
        kept.truncate(SITES_KEPT);
        for sample in &mut self.samples {
            let renumbered = |&(old, bytes): &(usize, u64)| Some((kept.iter().position(|&it| it == old)?, bytes));
            sample.parts = sample.parts.iter().filter_map(renumbered).collect();
        }
        let sites = kept.iter().map(|&position| {
            let Site { call, allocations, .. } = self.sites[position];
            MemorySite {
                call: call.name.to_owned(),
                stack: resolve(&call),
                allocations,
                at_peak: self.at_peak[position],
            }
        });
        MemoryRecording {
            allocations: self.sites.iter().map(|site| site.allocations).sum(),
            sites: sites.collect(),
            samples: self.samples,
            peak_time: self.peak_time,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The expected values come from counting the live blocks anew after every step.
    #[test]
    fn the_peak_and_its_sites_are_exact_however_long_the_run() {
        for seed in 0..8 {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut log = MemoryLog::default();
            let mut live = Vec::<(usize, usize, u64)>::new();
            let mut at_peak = live.clone();
            let mut time = 0;
            let sum = |blocks: &[(usize, usize, u64)]| blocks.iter().map(|block| block.2).sum::<u64>();
            for _ in 0..20_000 {
                time += random.u64(..1000);
                if live.len() < random.usize(1..60) {
                    let (site, bytes) = (random.usize(..20), random.u64(1..1 << 20));
                    live.push((site, log.allocated(Call { site, ..Call::named("f") }, bytes, time), bytes));
                } else {
                    let (_, position, bytes) = live.swap_remove(random.usize(..live.len()));
                    log.freed(position, bytes, time);
                }
                if sum(&live) > sum(&at_peak) {
                    at_peak = live.clone();
                }
            }
            let recording = log.finish(|call| vec![Frame { offset: call.site, ..Frame::default() }]);
            assert!((100..=MAX_SAMPLES).contains(&recording.samples.len()));
            assert_eq!(recording.samples.iter().map(|sample| sample.total).max(), Some(sum(&at_peak)));
            assert_eq!(recording.samples.last().unwrap().total, sum(&live));
            assert_eq!(recording.sites.iter().map(|site| site.at_peak.bytes).sum::<u64>(), sum(&at_peak));
            for site in &recording.sites {
                let own = Vec::from_iter(at_peak.iter().copied().filter(|block| block.0 == site.stack[0].offset));
                assert_eq!(site.at_peak, Amount { bytes: sum(&own), blocks: own.len() as u64 });
            }
        }
    }
}

//! One device's memory over time, from all the processes that used it, and who held it at the peak.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use check::SourceRoot;
use check::recording::{MemoryRecording, MemorySite, Recording, Sample};
use input::Size;
use serde_json::{Value, json};

use super::chart::{self, TimeAxis};
use super::labels;

/// How many sites get a colour. The others share one, which is the last layer.
pub const COLOURS: usize = 8;
const ROWS_SHOWN: usize = 12;

/// A call and its frames, which are the same in every process of a program.
pub type SiteKey = (String, Vec<String>);

fn key(site: &MemorySite) -> SiteKey {
    (site.call.clone(), site.stack.iter().map(ToString::to_string).collect())
}

/// A site, over all processes.
struct Site<'a> {
    example: &'a MemorySite,
    allocations: u64,
    most: u64,
    /// In how many samples it holds anything.
    presence: usize,
    bytes_at_peak: u64,
    /// Known only for a process whose own peak that is.
    blocks_at_peak: Option<u64>,
}

/// A process's sample takes the place of its last one. Without a sample, the process ends.
struct Change<'a> {
    time: u64,
    process: usize,
    sample: Option<&'a Sample>,
}

pub struct History<'a> {
    sites: BTreeMap<SiteKey, Site<'a>>,
    /// For each process, the keys of its sites.
    keys: Vec<Vec<SiteKey>>,
    changes: Vec<Change<'a>>,
    pub peak: u64,
    pub peak_time: u64,
    /// The process that held most then.
    pub holder: Option<&'a Recording>,
}

impl<'a> History<'a> {
    pub fn new(processes: &[(&'a Recording, &'a MemoryRecording)]) -> Self {
        let keys = processes.iter().map(|(_, memory)| memory.sites.iter().map(key).collect()).collect();
        let mut history =
            Self { sites: BTreeMap::new(), keys, changes: Vec::new(), peak: 0, peak_time: 0, holder: None };
        for (process, (recording, memory)) in processes.iter().enumerate() {
            history.add(process, memory);
            history.changes.push(Change { time: recording.time, process, sample: None });
        }
        history.changes.sort_by_key(|change| change.time);

        let mut totals = vec![0; processes.len()];
        let mut sum = 0;
        let mut before_peak = 0;
        for (index, &Change { time, process, sample }) in history.changes.iter().enumerate() {
            let total = sample.map_or(0, |sample| sample.total);
            sum = sum + total - std::mem::replace(&mut totals[process], total);
            if sum > history.peak {
                (history.peak, history.peak_time, before_peak) = (sum, time, index + 1);
            }
        }
        let current = BTreeMap::from_iter(history.changes[..before_peak].iter().map(|it| (it.process, it.sample)));
        let current = Vec::from_iter(current.into_iter().filter_map(|(process, sample)| Some((process, sample?))));
        history.holder =
            current.iter().max_by_key(|(_, sample)| sample.total).map(|&(process, _)| processes[process].0);
        for (process, sample) in current {
            history.add_to_peak(process, processes[process].1, sample);
        }
        history
    }

    fn add(&mut self, process: usize, memory: &'a MemoryRecording) {
        let mut most: Vec<_> = memory.sites.iter().map(|site| (site.at_peak.bytes, 0)).collect();
        for sample in &memory.samples {
            self.changes.push(Change { time: sample.time, process, sample: Some(sample) });
            for &(position, bytes) in &sample.parts {
                most[position] = (bytes.max(most[position].0), most[position].1 + 1);
            }
        }
        for ((example, key), (most, presence)) in memory.sites.iter().zip(&self.keys[process]).zip(most) {
            let new = Site { example, allocations: 0, most: 0, presence: 0, bytes_at_peak: 0, blocks_at_peak: Some(0) };
            let site = self.sites.entry(key.clone()).or_insert(new);
            site.allocations += example.allocations;
            site.most = site.most.max(most);
            site.presence += presence;
        }
    }

    fn add_to_peak(&mut self, process: usize, memory: &MemoryRecording, sample: &Sample) {
        let parts: Vec<_> = if sample.time == memory.peak_time {
            memory.sites.iter().map(|site| (site.at_peak.bytes, Some(site.at_peak.blocks))).enumerate().collect()
        } else {
            sample.parts.iter().map(|&(position, bytes)| (position, (bytes, None))).collect()
        };
        for (position, (bytes, blocks)) in parts {
            if let Some(site) = self.sites.get_mut(&self.keys[process][position]) {
                site.bytes_at_peak += bytes;
                site.blocks_at_peak = site.blocks_at_peak.zip(blocks).map(|(sum, blocks)| sum + blocks);
            }
        }
    }

    /// The sites that get a colour, the longest-lived first.
    pub fn layers(&self) -> Vec<&SiteKey> {
        let mut sites = Vec::from_iter(&self.sites);
        sites.sort_by_key(|(_, site)| Reverse(site.most + site.bytes_at_peak));
        sites.truncate(COLOURS);
        sites.sort_by_key(|(_, site)| Reverse(site.presence));
        sites.into_iter().map(|(key, _)| key).collect()
    }

    /// For each column, the bytes of each of `layers` and of all other sites, at its highest moment.
    pub fn columns(&self, layers: &[&SiteKey], axis: TimeAxis, count: usize) -> Vec<Vec<u64>> {
        let layer_of = |key| layers.iter().position(|layer| *layer == key);
        let layers_of: Vec<Vec<_>> = self.keys.iter().map(|keys| keys.iter().map(layer_of).collect()).collect();
        let none = vec![0; layers.len() + 1];
        let mut held = vec![none.clone(); self.keys.len()];
        let mut now = none.clone();
        let mut changes = self.changes.iter().peekable();
        let mut columns = Vec::new();
        for column in 0..count {
            let mut highest = now.clone();
            while let Some(change) = changes.next_if(|change| axis.column(change.time, count) <= column) {
                let mut amounts = none.clone();
                for &(position, bytes) in change.sample.iter().flat_map(|sample| &sample.parts) {
                    layers_of[change.process][position].iter().for_each(|&layer| amounts[layer] += bytes);
                }
                amounts[layers.len()] = change.sample.map_or(0, |sample| sample.total) - amounts.iter().sum::<u64>();
                for (layer, sum) in now.iter_mut().enumerate() {
                    *sum = *sum + amounts[layer] - held[change.process][layer];
                }
                held[change.process] = amounts;
                if now.iter().sum::<u64>() > highest.iter().sum() {
                    highest.clone_from(&now);
                }
            }
            columns.push(highest);
        }
        columns
    }

    /// The table of the peak, which is the plot's legend too. `colour` gives that of a site's layer.
    pub fn rows(&self, colour: impl Fn(&SiteKey) -> Option<usize>, root: &SourceRoot) -> Value {
        let mut sites = Vec::from_iter(&self.sites);
        sites.sort_by_key(|(_, site)| Reverse((site.bytes_at_peak, site.most)));
        let share = |bytes| chart::scale(bytes, self.peak, 1000) as f64 / 10.0;
        let mut rest = self.peak;
        let mut rows = Vec::new();
        for (key, site) in sites {
            if colour(key).is_some() || (rows.len() < ROWS_SHOWN && site.bytes_at_peak > 0) {
                rest -= site.bytes_at_peak;
                rows.push(json!({
                    "colour": colour(key).unwrap_or(COLOURS),
                    "call": labels::clip(&site.example.call),
                    "stack": labels::stack(&site.example.stack, root),
                    "bytes": (site.bytes_at_peak > 0).then(|| Size(site.bytes_at_peak).to_string()),
                    "most": Size(site.most).to_string(),
                    "share": share(site.bytes_at_peak),
                    "blocks": site.blocks_at_peak.filter(|&blocks| blocks > 0).map(labels::number),
                    "allocations": labels::number(site.allocations),
                }));
            }
        }
        if rest > 0 {
            let bytes = Size(rest).to_string();
            rows.push(json!({"colour": COLOURS, "call": null, "bytes": bytes, "share": share(rest), "blocks": null, "most": "", "allocations": ""}));
        }
        rows.into()
    }
}

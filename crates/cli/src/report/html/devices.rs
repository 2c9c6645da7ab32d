//! The page's section for each device.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use check::SourceRoot;
use check::recording::{DeviceRecording, Recording};
use input::Size;
use serde_json::{Value, json};

use super::chart::{self, HEIGHT, THUMBNAIL_HEIGHT, TimeAxis};
use super::labels::{self, clip};
use super::memory::{COLOURS, History, SiteKey};
use super::streams;
use crate::report::groups::name_ranks;
use crate::report::results::{Results, name_of};

const PLOT_COLUMNS: usize = 460;
const STRIP_COLUMNS: usize = 184;
const THUMBNAIL_COLUMNS: usize = 46;
const STREAMS_SHOWN: usize = 12;
const PROCESSES_SHOWN: usize = 8;

pub struct Device<'a> {
    name: String,
    /// The inner run whose machine it is part of.
    run: Option<&'a str>,
    users: Vec<(&'a Recording, &'a DeviceRecording)>,
    history: History<'a>,
    /// The same for all devices of a run.
    axis: TimeAxis,
}

fn times(device: &DeviceRecording) -> impl Iterator<Item = u64> + Clone {
    let tasks = device.streams.iter().flat_map(|stream| &stream.intervals).flat_map(|&(first, last, _)| [first, last]);
    device.memory.samples.iter().map(|sample| sample.time).chain(tasks)
}

/// Every device that a process used, in the order of the runs and their machines.
pub fn of(results: &Results) -> Vec<Device<'_>> {
    let mut devices = Vec::new();
    for (depth, run) in results.runs().into_iter().enumerate() {
        let mut users = BTreeMap::<_, Vec<_>>::new();
        for recording in run.recordings.values().flatten() {
            for device in &recording.devices {
                users.entry((recording.server, device.position)).or_default().push((recording, device));
            }
        }
        let axis = TimeAxis::spanning(users.values().flatten().flat_map(|(_, device)| times(device)));
        let has_servers = users.keys().any(|&(server, _)| server > 0);
        for ((server, _), users) in users {
            let name = users[0].1.name.clone();
            let name = if has_servers { format!("server {server}, {name}") } else { name };
            let history =
                History::new(&Vec::from_iter(users.iter().map(|&(process, device)| (process, &device.memory))));
            devices.push(Device { name, run: (depth > 0).then(|| run.name()), users, history, axis });
        }
    }
    devices
}

/// Gives a site the same colour and the same place in the stack on every device, where it can.
#[derive(Default)]
struct Palette(BTreeMap<SiteKey, usize>);

impl Palette {
    /// The layers from the bottom up, each with its colour.
    fn assign<'a>(&mut self, mut layers: Vec<&'a SiteKey>) -> Vec<(&'a SiteKey, usize)> {
        for &key in &layers {
            let next = self.0.len();
            self.0.entry(key.clone()).or_insert(next);
        }
        layers.sort_by_key(|key| self.0[*key]);
        let mut taken = BTreeSet::new();
        let mut colour =
            |key: &SiteKey| (self.0[key]..).map(|place| place % COLOURS).find(|&colour| taken.insert(colour));
        layers.into_iter().map(|key| (key, colour(key).unwrap_or(COLOURS))).collect()
    }
}

fn process_name(recording: &Recording) -> String {
    clip(&recording.origin.rank.map_or_else(|| name_of(&recording.origin), |rank| format!("rank {rank}")))
}

impl Device<'_> {
    /// `highest` is the peak of all devices, so that their thumbnails can be compared.
    fn describe(&self, palette: &mut Palette, highest: u64, root: &SourceRoot) -> Value {
        let Self { history, axis, users, .. } = self;
        let layers = palette.assign(history.layers());
        let columns = history.columns(&Vec::from_iter(layers.iter().map(|&(key, _)| key)), *axis, PLOT_COLUMNS);
        let capacity = users[0].1.capacity;
        let is_tight = history.peak > capacity / 2;
        let (top, ticks) = chart::byte_axis(if is_tight { capacity.max(history.peak) } else { history.peak });
        let height = |bytes| chart::scale(bytes, top, HEIGHT).max(u64::from(bytes > 0));
        let areas = chart::stacked(&columns, height).into_iter();
        let areas = areas.map(|(layer, path)| (layers.get(layer).map_or(COLOURS, |&(_, colour)| colour), path));

        let totals = Vec::from_iter(columns.iter().map(|column| column.iter().sum::<u64>()));
        let thumbnail = totals.chunks(PLOT_COLUMNS / THUMBNAIL_COLUMNS).map(|part| {
            let bytes = part.iter().copied().max().unwrap_or(0);
            chart::scale(bytes, highest, THUMBNAIL_HEIGHT).max(u64::from(bytes > 0))
        });
        let ranks = BTreeSet::from_iter(users.iter().filter_map(|(process, _)| process.origin.rank));
        let colour = |wanted: &SiteKey| layers.iter().find(|(key, _)| *key == wanted).map(|&(_, colour)| colour);
        json!({
            "name": self.name,
            "run": self.run.map(clip),
            "ranks": (!ranks.is_empty()).then(|| clip(&name_ranks(&ranks))),
            "is_highest": history.peak == highest,
            "capacity": Size(capacity).to_string(),
            "capacity_y": is_tight.then(|| HEIGHT - height(capacity)),
            "allocations": labels::number(users.iter().map(|(_, device)| device.memory.allocations).sum()),
            "peak": {
                "bytes": history.peak,
                "size": Size(history.peak).to_string(),
                "share": chart::scale(history.peak, capacity, 1000) as f64 / 10.0,
                "time": (history.peak > 0).then(|| axis.label(history.peak_time)),
                "holder": history.holder.filter(|_| users.len() > 1).map(process_name),
                "x": axis.x(history.peak_time),
                "y": HEIGHT - height(history.peak),
            },
            "columns": {"plot": PLOT_COLUMNS, "strip": STRIP_COLUMNS, "thumbnail": THUMBNAIL_COLUMNS},
            "byte_ticks": ticks,
            "time_ticks": axis.ticks(),
            "areas": Vec::from_iter(areas),
            "thumbnail": chart::outline(&Vec::from_iter(thumbnail)),
            "rows": history.rows(colour, root),
            "process_count": users.len(),
            "processes": self.processes(),
            "stream_count": users.iter().map(|(_, device)| device.streams.len()).sum::<usize>(),
            "streams": self.streams(root),
        })
    }

    /// Those with the highest peaks.
    fn processes(&self) -> Value {
        let peak =
            |device: &DeviceRecording| device.memory.samples.iter().map(|sample| sample.total).max().unwrap_or(0);
        let mut peaks = Vec::from_iter(self.users.iter().map(|&(process, device)| (peak(device), process)));
        peaks.sort_by_key(|&(bytes, _)| Reverse(bytes));
        let row = |&(bytes, process): &(u64, &Recording)| json!([process_name(process), Size(bytes).to_string()]);
        peaks.iter().take(PROCESSES_SHOWN).map(row).collect()
    }

    /// The busiest, in the order in which they were first used.
    fn streams(&self, root: &SourceRoot) -> Value {
        let all = self.users.iter().flat_map(|&(process, device)| device.streams.iter().map(move |it| (process, it)));
        let mut all = Vec::from_iter(all);
        all.sort_by_cached_key(|(_, stream)| Reverse(streams::tasks(stream)));
        all.truncate(STREAMS_SHOWN);
        all.sort_by_key(|(process, stream)| (process.time, stream.number.unwrap_or(u32::MAX)));
        let owner = |process| (self.users.len() > 1).then(|| process_name(process));
        all.into_iter()
            .map(|(process, it)| streams::describe(it, owner(process), self.axis, STRIP_COLUMNS, root))
            .collect()
    }
}

/// The `shown` devices with the highest peaks, in their own order.
pub fn describe(devices: &[Device], shown: usize, root: &SourceRoot) -> Value {
    let mut chosen = Vec::from_iter(0..devices.len());
    chosen.sort_by_key(|&index| Reverse(devices[index].history.peak));
    chosen.truncate(shown);
    let highest = chosen.first().map_or(0, |&index| devices[index].history.peak);
    let mut palette = Palette::default();
    let described = chosen.into_iter().map(|index| (index, devices[index].describe(&mut palette, highest, root)));
    BTreeMap::from_iter(described).into_values().collect()
}

//! One HTML page with the findings, and each device's memory and streams. It has no script, and loads nothing.

mod chart;
mod devices;
mod findings;
mod labels;
mod memory;
mod streams;

use anyhow::Result;
use check::SourceRoot;
use serde_json::json;

use super::results::{Results, Verdict, name_of};
use super::{groups, summary, template};
use labels::clip;

pub const MARK: &str = "<meta name=\"generator\" content=\"npushim";

const MAX_BYTES: usize = 4_500_000;
/// How many findings, devices and stopped processes are shown in full. A page that grows too large shows half as many.
const MOST_SHOWN: usize = 256;

const TEMPLATES: [(&str, &str); 4] = [
    ("page.html", include_str!("page.html")),
    ("finding.html", include_str!("finding.html")),
    ("device.html", include_str!("device.html")),
    ("page.css", include_str!("page.css")),
];

pub fn render(results: &Results) -> Result<String> {
    let root = SourceRoot::find();
    let runs = results.runs();
    let groups = groups::of(results);
    let devices = devices::of(results);
    let stops = Vec::from_iter(runs.iter().flat_map(|run| &run.stops));
    let recordings = runs.iter().flat_map(|run| run.recordings.values());
    let failing = groups.iter().filter(|group| group.verdict == Verdict::Fails).count();
    let mut values = json!({
        "version": env!("CARGO_PKG_VERSION"),
        "name": clip(results.name()),
        "machine": results.machine,
        "status": results.status,
        "counts": summary::counts(results).map(|counts| clip(&counts)),
        "failing": failing,
        "passing": groups.len() - failing,
        "unrecorded": recordings.filter(|recording| !recording.as_ref().is_some_and(|it| it.is_final)).count(),
        "activities": check::recording::ACTIVITIES,
        "frame": chart::frame(),
        "device_count": devices.len(),
        "stop_count": stops.len(),
    });
    let mut shown = MOST_SHOWN;
    loop {
        values["findings"] = findings::describe(&groups[..groups.len().min(shown)], &root);
        values["devices"] = devices::describe(&devices, shown, &root);
        let stops = stops.iter().take(shown / 4).map(|(origin, text)| {
            json!({"who": clip(&name_of(origin)), "rank": origin.rank, "text": labels::clip_to(text, 20_000)})
        });
        values["stops"] = stops.collect();
        let page = template::render(&TEMPLATES, &values)?;
        if page.len() <= MAX_BYTES || shown == 1 {
            return Ok(page);
        }
        shown /= 2;
    }
}

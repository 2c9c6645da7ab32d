//! Which devices can share one inference over the chip-to-chip link.

use std::ffi::c_int;

use ffi::Reply;

use crate::backend::{self, BackendName};
use crate::status::invalid;

#[derive(Clone, Copy)]
struct Member {
    device: c_int,
    group: c_int,
    chip: c_int,
}

/// Refuses devices that are not in one group with consecutive chip ids. Their order does not matter.
pub fn check(backend: BackendName, devices: &[c_int]) -> Reply {
    backend::check_list(devices)?;
    let mut members = Vec::new();
    for &device in devices {
        let group = backend.group_id(device)?;
        let chip = backend.chip_id(device)?;
        if group < 0 || chip < 0 {
            return Err(invalid(format!("the vendor's runtime has no group or chip id for device {device}")));
        }
        members.push(Member { device, group, chip });
    }

    let mut chips: Vec<_> = members.iter().map(|member| member.chip).collect();
    chips.sort_unstable();
    let flaw = if members.iter().any(|member| member.group != members[0].group) {
        "they are not in one group"
    } else if chips.windows(2).any(|pair| pair[1] - pair[0] != 1) {
        "their chip ids are not consecutive"
    } else {
        return Ok(());
    };
    let describe = |Member { device, group, chip }: &Member| format!("device {device} (group {group}, chip {chip})");
    let list = members.iter().map(describe).collect::<Vec<_>>().join(", ");
    Err(invalid(format!("{list} cannot run one CTC inference: {flaw}")))
}

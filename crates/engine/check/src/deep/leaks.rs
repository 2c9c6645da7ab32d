//! Memory that is still allocated at exit.

use std::collections::BTreeMap;

use sim::Call;
use sim::memory::{Block, Origin};

use crate::Finding;
use crate::advice::Advisor;

/// By id, so that reports are repeatable.
#[derive(Default)]
pub struct Leaks(BTreeMap<u64, (Block, Call)>);

impl Leaks {
    pub fn allocated(&mut self, block: &Block) {
        if block.origin == Origin::Allocated {
            self.0.insert(block.id, (*block, Call::current()));
        }
    }

    pub fn freed(&mut self, block: &Block) {
        self.0.remove(&block.id);
    }

    /// One finding for each allocating stack.
    pub fn findings(&self, advisor: Advisor) -> Vec<Finding> {
        let mut sites = BTreeMap::<_, (&Block, Call, usize, usize)>::new();
        for (block, call) in self.0.values() {
            let (_, _, blocks, bytes) = sites.entry((call.stack, call.site, call.name)).or_insert((block, *call, 0, 0));
            *blocks += 1;
            *bytes += block.asked();
        }
        let mut sites: Vec<_> = sites.into_values().collect();
        sites.sort_by_key(|&(first, _, _, bytes)| (std::cmp::Reverse(bytes), first.id));
        let report = |(first, call, blocks, bytes): (&Block, Call, usize, usize)| {
            let plural = if blocks == 1 { "" } else { "s" };
            let message = format!("{bytes} bytes of {} in {blocks} block{plural} were never freed", first.place);
            let finding = Finding::leak(call, blocks, message).with("allocated", call, None);
            finding.fixed_by(format!("release each block with {}", advisor.about(call.name).free))
        };
        sites.into_iter().map(report).collect()
    }
}

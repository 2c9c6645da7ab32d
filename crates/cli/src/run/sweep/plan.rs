//! Which calls a sweep fails, chosen from those of the run with no fault.

use std::collections::{BTreeMap, BTreeSet};

use check::fault::SiteId;
use check::fault::journal::JournalEntry;

/// How many calls are tried at each end of a site's.
pub const AT_EACH_END: u64 = 2;

/// One call to fail: the `nth` from a stack, in a rank.
#[derive(Debug, PartialEq, Eq)]
pub struct ChosenCall {
    pub site: SiteId,
    pub rank: u32,
    pub nth: u64,
}

/// The calls whose stacks have the same source lines. An unrolled loop gives those several ids.
pub struct Site {
    pub function: String,
    pub stack: Vec<String>,
    pub calls: u64,
    pub chosen: Vec<ChosenCall>,
}

pub struct Plan {
    /// In the order in which the program reached them.
    pub sites: Vec<Site>,
    pub has_ranks: bool,
    /// Whether each rank made its calls from one thread, so that a call's position names it.
    pub is_serial: bool,
}

impl Plan {
    pub fn new(journal: &[JournalEntry], every_call: bool) -> Self {
        let mut counts = BTreeMap::<SiteId, BTreeMap<u32, u64>>::new();
        let mut threads = BTreeSet::new();
        for entry in journal {
            if let JournalEntry::Called { site, nth, rank, thread } = *entry {
                let count = counts.entry(site).or_default().entry(rank).or_default();
                *count = nth.max(*count);
                threads.insert((rank, thread));
            }
        }
        let mut sites = Vec::new();
        let mut places = BTreeMap::new();
        for entry in journal {
            let JournalEntry::Site { site: id, call, stack } = entry else { continue };
            let Some(ranks) = counts.remove(id) else { continue };
            let index = *places.entry((call, stack)).or_insert_with(|| {
                sites.push(Site { function: call.clone(), stack: stack.clone(), calls: 0, chosen: Vec::new() });
                sites.len() - 1
            });
            sites[index].calls += ranks.values().sum::<u64>();
            sites[index].chosen.extend(choose(*id, &ranks, every_call));
        }
        let ranks: BTreeSet<_> = threads.iter().map(|&(rank, _)| rank).collect();
        Self { sites, has_ranks: ranks.iter().any(|&rank| rank != 0), is_serial: ranks.len() == threads.len() }
    }
}

/// The calls at both ends, in the lowest and the highest rank. `ranks` has each one's count of calls.
fn choose(site: SiteId, ranks: &BTreeMap<u32, u64>, every_call: bool) -> Vec<ChosenCall> {
    let mut chosen = Vec::new();
    for (index, (&rank, &count)) in ranks.iter().enumerate() {
        let is_outer_rank = index == 0 || index == ranks.len() - 1;
        let is_wanted = |nth: &u64| every_call || (is_outer_rank && (*nth <= AT_EACH_END || count - nth < AT_EACH_END));
        chosen.extend((1..=count).filter(is_wanted).map(|nth| ChosenCall { site, rank, nth }));
    }
    chosen
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(counts: &[u64], every_call: bool) -> Vec<(u32, u64)> {
        let ranks = (0..).zip(counts.iter().copied()).collect();
        choose(SiteId::LIST, &ranks, every_call).iter().map(|call| (call.rank, call.nth)).collect()
    }

    #[test]
    fn the_ends_of_the_outer_ranks_are_chosen_once_each() {
        assert_eq!(chosen(&[100], false), [(0, 1), (0, 2), (0, 99), (0, 100)]);
        assert_eq!(chosen(&[3, 9, 1], false), [(0, 1), (0, 2), (0, 3), (2, 1)]);
        assert_eq!(chosen(&[3, 9, 1], true).len(), 13);
    }
}

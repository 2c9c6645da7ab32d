//! Lists on the device that cut a dimension into groups, one for each expert.

use std::ops::Range;

use crate::{DType, Job, Plan, Result, Tensor, ensure};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Listing {
    /// Where each group ends.
    Totals,
    Counts,
    /// Rows of a group's number and its count.
    Pairs,
}

#[derive(Clone)]
pub struct GroupList {
    pub(super) list: Tensor,
    listing: Listing,
}

impl GroupList {
    pub fn new(list: &Tensor, listing: Listing) -> Result<Self> {
        list.expect_dtype(&[DType::I32, DType::I64])?;
        if listing == Listing::Pairs {
            list.expect_rank(2)?;
            list.expect_shape(&[list.shape()[0], 2])?;
        } else {
            list.expect_rank(1)?;
        }
        Ok(Self { list: list.clone(), listing })
    }

    pub fn count(&self) -> usize {
        self.list.shape()[0]
    }

    pub(super) fn expect_count(&self, count: usize, whose: &str) -> Result {
        ensure!(self.count() == count, "{} has {} groups, and {whose} has {count}", self.list.name(), self.count());
        Ok(())
    }

    /// Each group's number and its part of `0..len`, whose end may be left over. Only a running job can ask.
    pub(super) fn read(&self, len: usize) -> Result<Vec<(usize, Range<usize>)>> {
        let entries = self.list.to_vec::<i64>();
        let name = self.list.name();
        let mut groups = Vec::new();
        let mut start = 0i64;
        for index in 0..self.count() {
            let (group, end) = match self.listing {
                Listing::Totals => (index as i64, entries[index]),
                Listing::Counts => (index as i64, start.saturating_add(entries[index])),
                Listing::Pairs => (entries[2 * index], start.saturating_add(entries[2 * index + 1])),
            };
            let kind = if self.listing == Listing::Totals { "running totals" } else { "counts" };
            ensure!(
                (start..=len as i64).contains(&end),
                "{name} is read as {kind}, so group {index} goes from {start} to {end}, of {len}"
            );
            let is_known = (0..self.count() as i64).contains(&group);
            ensure!(is_known || end == start, "{name} names group {group}, and there are {}", self.count());
            groups.extend(is_known.then_some((group as usize, start as usize..end as usize)));
            start = end;
        }
        Ok(groups)
    }

    /// A job that fails unless the groups have these sizes.
    pub(super) fn insist_on(self, sizes: Vec<usize>) -> Plan {
        self.expect_count(sizes.len(), "weight")?;
        Ok(Job::new(&[&self.list], &[])
            .step(move || {
                for (group, part) in self.read(sizes.iter().sum())? {
                    let size = sizes[group];
                    ensure!(
                        part.len() == size,
                        "{} gives group {group} {} rows, and its tensor has {size}",
                        self.list.name(),
                        part.len()
                    );
                }
                Ok(())
            })
            .needing_all(true))
    }

    /// The group of each row that is in one. Only a running job can ask.
    pub(super) fn of_rows(&self, rows: usize) -> Result<Vec<usize>> {
        let mut owners = crate::scratch::zeros(rows);
        let mut end = 0;
        for (group, part) in self.read(rows)? {
            end = part.end;
            owners[part].fill(group);
        }
        owners.truncate(end);
        Ok(owners)
    }
}

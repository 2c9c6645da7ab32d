//! Which callers with a rank table are ranks of one job. A table names no job, so unrelated ones may have equal tables.

use std::env;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::UNIX_EPOCH;

use collective::{Lineage, RankPlacement, fingerprint};
use input::job::{self, JobOrigin};
use input::options::var;

use crate::group_depth;

/// Other launchers give each job its own values of these, which keeps two that read one file apart.
const NAMED_BY_LAUNCHERS: [&str; 3] = ["PMIX_NAMESPACE", "TORCHELASTIC_RUN_ID", "MASTER_PORT"];

/// Whether `npushim run -n` has started all these ranks, and so on this host.
pub fn is_one_run(ranks: u32) -> bool {
    env::var(var::JOB).is_ok_and(|id| job::origin(&id) == JobOrigin::Ranks(ranks))
}

/// The key on which the ranks of the table at `path` meet, and what tells apart the jobs that share it.
pub fn key(path: &Path, places: &[RankPlacement]) -> (u64, Lineage) {
    let id = env::var_os(var::JOB).filter(|id| !id.is_empty());
    let is_size = |ranks: u32| ranks as usize == places.len();
    let mpi_size = || env::var("OMPI_COMM_WORLD_SIZE").ok()?.parse().ok();
    let launched = NAMED_BY_LAUNCHERS.map(env::var_os);
    match id.as_ref().map(|id| job::origin(&id.to_string_lossy())) {
        // Here each rank may have a copy of its own.
        Some(JobOrigin::User) => (fingerprint((id, places)), Lineage::default()),
        Some(JobOrigin::Ranks(ranks)) if is_size(ranks) => (fingerprint((id, places)), Lineage::default()),
        Some(JobOrigin::Run) if launched[0].is_some() && mpi_size().is_some_and(is_size) => {
            (fingerprint((id, launched, places)), Lineage::default())
        }
        _ => {
            // A new file may get the inode of one that was just deleted.
            let identity = path.metadata().ok().map(|file| {
                (file.dev(), file.ino(), file.created().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok()))
            });
            // A port alone may come from a profile that all jobs read.
            let has_launcher = launched[..2].iter().any(Option::is_some);
            let lineage =
                if has_launcher { Lineage::default() } else { Lineage::of_this_thread(group_depth::is_open()) };
            (fingerprint((id, launched, identity, places)), lineage)
        }
    }
}

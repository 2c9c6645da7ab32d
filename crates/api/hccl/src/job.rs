//! Which callers with a rank table are ranks of one job. A table names no job, so unrelated ones may have equal tables.

use std::env;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::UNIX_EPOCH;

use collective::{RankPlacement, fingerprint};
use input::job::{self, JobOrigin};
use input::options::var;

/// Other launchers give each job its own values of these, which keeps two that read one file apart.
const NAMED_BY_LAUNCHERS: [&str; 3] = ["PMIX_NAMESPACE", "TORCHELASTIC_RUN_ID", "MASTER_PORT"];

/// The key on which the ranks of the table at `path` meet.
pub fn key(path: &Path, places: &[RankPlacement]) -> u64 {
    let id = env::var_os(var::JOB).filter(|id| !id.is_empty());
    let is_size = |ranks: u32| ranks as usize == places.len();
    let mpi_size = || env::var("OMPI_COMM_WORLD_SIZE").ok()?.parse().ok();
    let launched = NAMED_BY_LAUNCHERS.map(env::var_os);
    match id.as_ref().map(|id| job::origin(&id.to_string_lossy())) {
        // Here each rank may have a copy of its own.
        Some(JobOrigin::User) => fingerprint((id, places)),
        Some(JobOrigin::Ranks(ranks)) if is_size(ranks) => fingerprint((id, places)),
        Some(JobOrigin::Run) if launched[0].is_some() && mpi_size().is_some_and(is_size) => {
            fingerprint((id, launched, places))
        }
        _ => {
            // A new file may get the inode of one that was just deleted.
            let identity = path.metadata().ok().map(|file| {
                (file.dev(), file.ino(), file.created().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok()))
            });
            fingerprint((id, launched, identity, places))
        }
    }
}

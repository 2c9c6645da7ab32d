//! What the processes of one run share. It lives in memory, so even `kill -9` leaves nothing behind.

use std::fs::{self, File};
use std::io::{BufReader, Read};
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use fault::journal;
use nix::sys::memfd::{MFdFlags, memfd_create};
use options::var;

use super::findings::Findings;
use crate::sdk::Variables;

pub struct Job {
    id: u128,
    /// Our descriptors as others reach them, even through a launcher that closes inherited ones.
    descriptors: PathBuf,
    findings: File,
    faults: File,
    ledger: File,
}

impl Job {
    pub fn create() -> Result<Self> {
        let memory_file = |name: &str| {
            memfd_create(name, MFdFlags::MFD_CLOEXEC).map(File::from).context("cannot create a file in memory")
        };
        let mut id = [0; 16];
        File::open("/dev/urandom")
            .and_then(|mut random| random.read_exact(&mut id))
            .context("cannot read /dev/urandom")?;
        // In a PID namespace, /proc may know us by another number than getpid does.
        let pid = fs::read_link("/proc/self").context("cannot read /proc/self")?;
        Ok(Self {
            id: u128::from_ne_bytes(id),
            descriptors: Path::new("/proc").join(pid).join("fd"),
            findings: memory_file("npushim-findings")?,
            faults: memory_file("npushim-faults")?,
            ledger: memory_file("npushim-ledger")?,
        })
    }

    pub fn variables(&self) -> Variables {
        let path = |file: &File| self.descriptors.join(file.as_raw_fd().to_string()).into();
        vec![
            (var::JOB, format!("{:032x}", self.id).into()),
            (var::RUN_FINDINGS, path(&self.findings)),
            (var::RUN_FAULTS, path(&self.faults)),
            (var::RUN_LEDGER, path(&self.ledger)),
        ]
    }

    pub fn faults(&mut self) -> Result<Vec<journal::Entry>> {
        journal::read(BufReader::new(&mut self.faults)).context("cannot read which faults fired")
    }

    pub fn findings(&mut self) -> Result<Findings> {
        Findings::read(BufReader::new(&mut self.findings)).context("cannot read the findings")
    }
}

//! What the processes of one run share. It lives in memory, so even `kill -9` leaves nothing behind.

use std::env;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{BufReader, Write};
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use check::fault::journal::{self, JournalEntry};
use input::options::{Options, var};
use machine::Machine;
use sim::memory::Ledger;

use crate::files;
use crate::report::results::{InnerRun, Peak, Results};
use crate::sdk::Variables;

pub struct LaunchedJob {
    id: OsString,
    /// Our descriptors as others reach them, even through a launcher that closes inherited ones.
    descriptors: PathBuf,
    findings: File,
    faults: File,
    ledger: File,
    /// Those of the further servers.
    ledgers: Vec<File>,
    shared: Vec<File>,
}

/// The user's own id joins runs that were started one by one. That of an enclosing run must not.
pub fn chosen_id() -> Option<OsString> {
    env::var_os(var::JOB).filter(|id| !id.is_empty() && env::var_os(var::RUN_FINDINGS).is_none())
}

impl LaunchedJob {
    /// Without a `chosen` id it gets a random one.
    pub fn create(chosen: Option<OsString>) -> Result<Self> {
        let mut id = [0; 16];
        getrandom::fill(&mut id).context("cannot get random bytes for the job's id")?;
        // In a PID namespace, /proc may know us by another number than getpid does.
        let pid = fs::read_link("/proc/self").context("cannot read /proc/self")?;
        Ok(Self {
            id: chosen.unwrap_or_else(|| input::job::of_run(u128::from_ne_bytes(id)).into()),
            descriptors: Path::new("/proc").join(pid).join("fd"),
            findings: files::in_memory("npushim-findings")?,
            faults: files::in_memory("npushim-faults")?,
            ledger: files::in_memory("npushim-ledger")?,
            ledgers: Vec::new(),
            shared: Vec::new(),
        })
    }

    fn path(&self, file: &File) -> OsString {
        self.descriptors.join(file.as_raw_fd().to_string()).into()
    }

    /// Its id in the processes that are its `ranks` ranks.
    pub fn id_of_ranks(&self, ranks: u32) -> OsString {
        self.id
            .to_str()
            .and_then(|id| input::job::with_ranks(id, ranks))
            .map_or_else(|| self.id.clone(), OsString::from)
    }

    pub fn variables(&self) -> Variables {
        vec![
            (var::JOB, self.id.clone()),
            (var::RUN_FINDINGS, self.path(&self.findings)),
            (var::RUN_FAULTS, self.path(&self.faults)),
            (var::RUN_LEDGER, self.path(&self.ledger)),
            (var::RUN_SERVER, OsString::new()),
        ]
    }

    /// The path of one more file, which lasts as long as the job.
    pub fn share(&mut self, name: &str, content: &[u8]) -> Result<OsString> {
        let mut file = files::in_memory(name)?;
        file.write_all(content).context("cannot write a file in memory")?;
        let path = self.path(&file);
        self.shared.push(file);
        Ok(path)
    }

    /// The path of the ledger of one more server.
    pub fn add_server(&mut self) -> Result<OsString> {
        let ledger = files::in_memory("npushim-ledger")?;
        let path = self.path(&ledger);
        self.ledgers.push(ledger);
        Ok(path)
    }

    /// Those of every device that was used.
    pub fn peaks(&self, machine: &Machine) -> Vec<Peak> {
        let mut peaks = Vec::new();
        for (server, file) in [&self.ledger].into_iter().chain(&self.ledgers).enumerate() {
            // It stays empty unless a process starts the simulator.
            let is_used = file.metadata().is_ok_and(|metadata| metadata.len() > 0);
            let ledger = is_used.then(|| Ledger::open(machine.capacities(), Some(self.path(file).as_ref())).ok());
            for (device, bytes) in ledger.flatten().iter().flat_map(Ledger::peaks) {
                let (noun, number) = machine.device_name(device);
                peaks.push(Peak { server, noun: noun.to_owned(), number, bytes });
            }
        }
        peaks
    }

    pub fn faults(&self) -> Result<Vec<JournalEntry>> {
        let read = || journal::read(&mut BufReader::new(File::open(self.path(&self.faults))?));
        read().context("cannot read which faults fired")
    }

    pub fn finding_lines(&self) -> Result<Vec<u8>> {
        fs::read(self.path(&self.findings)).context("cannot read the findings")
    }

    /// The faults that fired here may be an enclosing run's. It shows our results too, and a sweep judges our findings.
    pub fn tell_enclosing_run(&self, options: &Options, results: &Results) -> Result<()> {
        if let Some(journal) = &options.run_faults {
            self.faults()?.iter().for_each(|entry| entry.append_to(journal));
        }
        let Some(path) = &options.run_findings else { return Ok(()) };
        let add = |lines: &[u8]| File::options().append(true).open(path).and_then(|mut file| file.write_all(lines));
        if options.run_sweep {
            return add(&self.finding_lines()?).context("cannot pass the findings on to the sweep");
        }
        // That run may be over.
        _ = add((serde_json::to_string(&InnerRun { inner: results })? + "\n").as_bytes());
        Ok(())
    }
}

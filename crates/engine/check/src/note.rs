//! What a process tells `npushim run` beside its findings. Each note is a line of the run's file.

use serde::{Deserialize, Serialize};

use crate::recording::Recording;
use crate::{Origin, Severity};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Note {
    /// The program has counted its findings of this kind so far.
    Counted {
        pid: u32,
        kind: String,
    },
    /// One has come again since then.
    Repeated {
        pid: u32,
        kind: String,
        severity: Severity,
    },
    /// A test framework says that the test has made its findings of this kind on purpose, in whatever process.
    Expected {
        test: String,
        kind: String,
    },
    Suppressed {
        kind: String,
    },
    Test(TestNote),
    /// What was waiting when a signal ended the process.
    Stopped {
        origin: Origin,
        text: String,
    },
    /// The process has begun a recording.
    Records {
        pid: u32,
    },
    /// It replaces the process's earlier one.
    Recording(Recording),
}

/// A test case has ended.
#[derive(Clone, Serialize, Deserialize)]
pub struct TestNote {
    pub origin: Origin,
    pub seconds: f64,
}

//! Streams whose work is really deferred.
//!
//! Whoever waits for work runs it, on its own thread. Work that nobody waits for stays queued, so that a missing
//! synchronize shows. The background runs it only when somebody can notice its end.
//!
//! `task`, `word`, `mailbox`, `graph` and `failure` say what can be queued. `queue` holds one stream, and `state` all
//! that the scheduler's one lock guards. The other files add methods to the `Scheduler` of `scheduler`: start at
//! `submit`, `wait` and `run`, and then `background`.

mod active;
mod background;
mod blocked;
mod branch;
mod callbacks;
mod computing;
mod deadlock;
mod demand;
mod ending;
mod failure;
mod fallout;
mod faults;
mod graph;
mod mailbox;
pub mod observe;
mod panics;
mod polling;
mod queue;
mod ready;
mod run;
mod scheduler;
mod state;
mod submit;
mod survey;
mod task;
mod wait;
mod word;

pub use blocked::{Blocked, BlockedWork};
pub use computing::Computing;
pub use failure::{ExecutionError, Failure, FailureDomain, WaitError};
pub use fallout::MissedWork;
pub use graph::{Branch, Choice, Graph, Step};
pub use mailbox::Mailbox;
pub use panics::note_panic_in_call;
pub use scheduler::Scheduler;
pub use survey::{Obstacle, StreamSurvey, Survey};
pub use task::{Blocking, Milestone, Nature, Op, Rows, Work};
pub use word::{Cell, Word, WordTest, WordUpdate};

pub use crate::id::{Point, StreamId};
pub use crate::memory::Access;

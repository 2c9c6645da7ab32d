//! Turns what the processes of a run have recorded into a summary, annotations and documents.
//!
//! [`results`] reads the run's file, and `groups` joins the records of one mistake. `sarif`, `junit` and `html` each
//! render one format, and [`document`] puts that in a file.

mod command;
pub mod document;
mod groups;
mod html;
mod junit;
pub mod results;
mod sarif;
pub mod summary;
mod template;

pub use command::ReportCommand;

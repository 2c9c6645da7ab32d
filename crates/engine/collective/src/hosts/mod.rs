//! How the ranks of several hosts find each other.
//!
//! Each calls the root, a thread of one process, and says who it is. Once all have, the root hands out the roster, and
//! the ranks connect to each other. They stay on the line until all are ready, so that one's failure reaches the rest.

mod line;
mod member;
mod root;

pub use line::Hello;
pub use member::{Member, NetworkRequest, RootState};
pub use root::start_root;

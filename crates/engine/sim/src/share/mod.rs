//! Exports memory to other processes of the same user, with no daemon and nothing in the file system.
//!
//! The exporter listens on an abstract socket whose name is part of each [`Token`]. An importer gets the
//! memory file's descriptor, and stays connected for as long as it uses the bytes.

mod exports;
mod server;
mod wire;

use exports::{Export, ExportTable};
pub use exports::{ShareError, SharedExtent, Token};
use parking_lot::Mutex;

/// What this process exports.
#[derive(Default)]
pub struct Shares(Mutex<ExportTable>);

impl Shares {
    /// Exports `shared` to any process, or with `listed_only` to those named through [`Self::allow`].
    pub fn export(&'static self, shared: SharedExtent, listed_only: bool) -> Result<Token, ShareError> {
        shared.extent.storage.share_marks()?;
        let table = &mut *self.0.lock();
        let exporter = match &table.listener {
            Some((listener, exporter)) if listener.is_open() => *exporter,
            _ => table.listener.insert(server::start(&self.0)?).1,
        };
        let token = loop {
            let token = Token(u64::from(exporter) << 32 | u64::from(wire::random()?));
            if !table.exports.contains_key(&token) {
                break token;
            }
        };
        table.exports.insert(token, Export { shared, allowed: listed_only.then(Vec::new) });
        Ok(token)
    }

    pub fn allow(&self, token: Token, pids: &[i32]) -> Result<(), ShareError> {
        let mut table = self.0.lock();
        let export = table.exports.get_mut(&token).ok_or(ShareError::Unknown)?;
        if let Some(allowed) = &mut export.allowed {
            allowed.extend(pids);
        }
        Ok(())
    }

    /// Ends an export, and says whether there was one. Those who have imported it keep the bytes.
    pub fn revoke(&self, token: Token) -> bool {
        let export = self.0.lock().exports.remove(&token);
        export.is_some()
    }

    /// Imports what this or another process exports.
    pub fn import(&self, token: Token) -> Result<SharedExtent, ShareError> {
        let is_ours = self.0.lock().listener.as_ref().is_some_and(|&(_, exporter)| exporter == token.exporter());
        if is_ours { self.0.lock().get(token, std::process::id() as i32) } else { wire::request(token) }
    }
}

//! The words of a launch's findings.

use check::{Finding, FindingKind, Severity};

use crate::architecture::{Pipe, SERVER, Space};
use crate::global::addr;
use crate::launch::Launch;
use crate::mistake::Mistake;
use crate::races::Race;
use crate::shadow::Use;

/// An instruction that has a part in a mistake.
#[derive(Clone, Copy)]
pub(crate) struct Party {
    pub core: u32,
    pub pipe: Pipe,
    pub site: u32,
}

impl From<Use> for Party {
    fn from(Use { core, pipe, site, .. }: Use) -> Self {
        Self { core, pipe, site }
    }
}

impl Launch<'_> {
    fn pipe_of(&self, party: Party) -> String {
        let core = self.grid.describe(party.core);
        if party.core == SERVER {
            core
        } else {
            format!("pipe {} of {core}", self.architecture.pipes[party.pipe.index()])
        }
    }

    /// The first of `parties` made the mistake. Each comes with what it did.
    #[cold]
    pub fn report(&mut self, mistake: &Mistake, parties: &[(&str, Party)], address: Option<usize>) {
        let (Some(kind), Some(_), [(_, first), ..]) = (mistake.kind, self.host.checker, parties) else { return };
        if !self.reported.insert((kind.name(), first.site, parties[parties.len() - 1].1.site)) {
            return;
        }
        let message = format!("kernel {:?}: {}", self.name, mistake.message);
        let mut finding = Finding::new(kind, mistake.severity, self.sites.name(first.site), message);
        for &(what, party) in parties {
            let call = self.sites.call(party.site, self.architecture.headers);
            finding = finding.with(format!("{what} on {}", self.pipe_of(party)), call, None);
        }
        finding = finding.with("launched", self.host.call, None);
        if let Some(lifetime) = address.and_then(|address| self.host.memory.lifetime(addr(address)))
            && let (block, Some(call)) = (lifetime.block, lifetime.allocated)
        {
            finding = finding.with(format!("{} bytes at {}, allocated", block.asked(), block.addr), call, None);
        }
        (self.host.report)(&finding.whatever_the_numbers().fixed_by(mistake.fix.clone()));
    }

    /// Reports a mistake that ends the launch, and says why it has failed.
    #[cold]
    pub fn fail(&mut self, mistake: &Mistake, parties: &[(&str, Party)], address: Option<usize>) -> String {
        self.report(
            &Mistake {
                severity: Severity::Error,
                message: mistake.message.clone(),
                fix: mistake.fix.clone(),
                ..*mistake
            },
            parties,
            address,
        );
        let Party { core, site, .. } = parties[0].1;
        let line = self.sites.source_line(site, self.architecture.headers);
        format!("{} failed in {}{line}: {}", self.grid.describe(core), self.sites.name(site), mistake.message)
    }

    #[cold]
    pub fn report_races(&mut self) {
        for Race { earlier, later, space, range } in std::mem::take(&mut self.races.found) {
            if self.reported.contains(&(FindingKind::Race.name(), later.site, earlier.site)) {
                continue;
            }
            let verb = |used: Use| if used.writes { "write" } else { "read" };
            let [one, other] =
                [earlier, later].map(|used| format!("a {} on {}", verb(used), self.pipe_of(used.into())));
            let (place, address) = match space {
                Space::Global => (format!("global memory at {:#x}", range.start), Some(range.start)),
                Space::Local(index) => {
                    (format!("{} at {:#x}", self.architecture.memories[usize::from(index)].name, range.start), None)
                }
            };
            let message = format!("nothing orders {one} and {other}, which share {} bytes of {place}", range.len());
            let fix = match earlier.core == later.core {
                true => (self.architecture.order_pipes)(earlier.pipe, later.pipe),
                false if earlier.core.max(later.core) == SERVER => self.architecture.order_server.to_owned(),
                false => self.architecture.order_cores.to_owned(),
            };
            let parties = [later, earlier].map(|used| (verb(used), used.into()));
            self.report(&Mistake::new(FindingKind::Race, message, fix), &parties, address);
        }
    }
}

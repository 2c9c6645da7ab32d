//! Rules that only a card needs. They were read in the vendors' sources, so `--card-rules warn` gets past a wrong one.

use check::{Finding, FindingKind, Severity};
use input::options::{CardRules, var};
use sim::Call;

use crate::process;
use crate::rejection::{Rejection, Reply};

/// Answers a call that breaks such a rule: with the card's `rejection`, or with a warning and `Ok`.
///
/// It is for calls that the simulator can serve all the same, so the caller goes on after `Ok`.
#[cold]
pub fn broken(rejection: Rejection) -> Reply {
    let reason = rejection.message();
    if process::options()?.card_rules == CardRules::Refuse {
        let way_out = format!("if your card takes this, use --card-rules warn or {}=warn", var::CARD_RULES);
        return Err(Rejection::because(rejection.code(), format!("{reason} ({way_out})")));
    }
    let message = format!("a card refuses this: {reason}");
    process::report(&Finding::new(FindingKind::CardRule, Severity::Warning, Call::current().name, message));
    Ok(())
}

//! Names the options and variables that do nothing: those that are misspelt, and those that another one cancels.

use std::env;

use crate::options::{Backend, CardRules, CheckLevel, Options, Schedule, var};
use crate::{quote, show};

const PREFIX: &str = "NPUSHIM_";
/// CMake's `find_package` reads it.
const CMAKE_ROOT: &str = "NPUSHIM_ROOT";

/// A message for each, less those that an enclosing command has given.
pub fn notices(options: &Options) -> Vec<String> {
    let given = env::var(var::RUN_NOTICES).unwrap_or_default();
    let mut notices = all_notices(options);
    notices.retain(|notice| !given.lines().any(|line| line == notice));
    notices
}

/// A message of one line for each.
pub fn all_notices(options: &Options) -> Vec<String> {
    let set = env::vars_os().filter(|(_, value)| !value.is_empty());
    let misspelt = set.filter_map(|(name, _)| misspelt(&name.to_string_lossy()));
    misspelt.chain(without_effect(options)).collect()
}

fn misspelt(name: &str) -> Option<String> {
    const LONGEST_NAME: usize = 40;
    if var::ALL.contains(&name) || var::INTERNAL.contains(&name) || name == CMAKE_ROOT {
        return None;
    }
    // This spares the rest of the environment the search.
    name.get(..2).filter(|start| start.eq_ignore_ascii_case("NP"))?;
    let upper: String = name.to_ascii_uppercase().chars().take(LONGEST_NAME).collect();
    let (distance, nearest) = var::ALL.iter().map(|known| (strsim::osa_distance(known, &upper), known)).min()?;
    let notice = format!("{} is not a variable of npushim, and is ignored", quote(name));
    match distance {
        0..=2 => Some(format!("{notice}; did you mean {nearest}?")),
        _ => name.starts_with(PREFIX).then_some(notice),
    }
}

/// `--card-rules (NPUSHIM_CARD_RULES)`.
fn both_names(variable: &str) -> String {
    format!("{} ({variable})", var::flag(variable))
}

fn without_effect(options: &Options) -> Vec<String> {
    let mut notices = Vec::new();
    let mut name = |when: &str, variables: &[(&str, bool)]| {
        for (variable, _) in variables.iter().filter(|(_, is_set)| *is_set) {
            notices.push(format!("{} has no effect {when}", both_names(variable)));
        }
    };
    match options.backend {
        Backend::Sim => name("on the simulator", &[(var::VENDOR_PATH, !options.vendor_path.is_empty())]),
        Backend::Vendor => name(
            "on the vendor backend",
            &[
                (var::SCHEDULE, options.schedule != Schedule::default()),
                (var::CARD_RULES, options.card_rules != CardRules::default()),
                (var::NETWORK, options.network.is_some()),
                (var::KERNELS, !options.kernels.is_empty()),
                (var::MODELS, !options.models.is_empty()),
            ],
        ),
    }
    if options.check == CheckLevel::Off {
        name(
            "under --check off",
            &[
                (var::STRICT, options.strict && options.fault.is_none()),
                (var::HALT, options.halt),
                (var::REPORT, options.report.is_some()),
                (var::SUPPRESSIONS, options.suppressions.is_some()),
            ],
        );
    }
    if options.backend == Backend::Vendor {
        if options.check_is_chosen && options.check != CheckLevel::Off && !options.run_sweep {
            let blind = "sees no memory, stream or collective on the vendor backend, and finds only mistakes in tiling";
            notices.push(format!("--check {} {blind}", options.check));
        }
        return notices;
    }
    // The loader searches for a name that has no slash.
    let libraries = options.kernels.iter().filter(|path| path.components().count() > 1);
    for path in libraries.filter(|path| !path.is_file()) {
        notices.push(format!("{}: there is no file {}", both_names(var::KERNELS), show::path(path)));
    }
    for path in options.models.iter().filter(|path| !path.is_dir()) {
        notices.push(format!("{}: there is no directory {}", both_names(var::MODELS), show::path(path)));
    }
    notices
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_misspelt_variable_gets_the_nearest() {
        for name in ["NPUSHIM_CHECKS", "NPUSHIM_CHEKC", "npushim_check", "NPU_SHIM_CHECK", "NPUSHM_CHECK"] {
            assert!(misspelt(name).unwrap().ends_with("did you mean NPUSHIM_CHECK?"), "{name}");
        }
        assert_eq!(misspelt("NPUSHIM_A\nB").unwrap().lines().count(), 1);
        assert!(misspelt("NPUSHIM_VERBOSITY").unwrap().ends_with("is ignored"));
        for name in ["NPUSHIM_CHECK", "NPUSHIM_RUN_LEDGER", "NPUSHIM", "npushim_DIR_HINT", "NPU_VISIBLE", "PATH", "模"]
        {
            assert_eq!(misspelt(name), None, "{name}");
        }
    }

    #[test]
    fn an_option_that_another_cancels_is_named() {
        assert!(without_effect(&Options::default()).is_empty());
        let eager = Options { schedule: Schedule::Eager, ..Options::default() };
        assert!(without_effect(&eager).is_empty());
        assert_eq!(
            without_effect(&Options { backend: Backend::Vendor, ..eager }),
            ["--schedule (NPUSHIM_SCHEDULE) has no effect on the vendor backend"]
        );
        assert_eq!(
            without_effect(&Options { check: CheckLevel::Off, strict: true, ..Options::default() }),
            ["--strict (NPUSHIM_STRICT) has no effect under --check off"]
        );
    }
}

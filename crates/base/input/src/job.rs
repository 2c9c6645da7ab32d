//! The id in `NPUSHIM_JOB`, and whether a user or `npushim run` chose it.

const PREFIX: &str = "npushim-run-";

/// The id of a run whose user chose none.
pub fn of_run(random: u128) -> String {
    format!("{PREFIX}{random:032x}")
}

/// The id for the processes of a run that starts `ranks` ranks. A user's own id stays as it is.
pub fn with_ranks(id: &str, ranks: u32) -> Option<String> {
    (origin(id) == JobOrigin::Run).then(|| format!("{id}/{ranks}"))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JobOrigin {
    /// It names one job.
    User,
    /// The command of a run may start any number of jobs, as `ctest -j` does.
    Run,
    /// A run that started this many ranks itself.
    Ranks(u32),
}

pub fn origin(id: &str) -> JobOrigin {
    match id.strip_prefix(PREFIX).and_then(|rest| rest.split_at_checked(32)) {
        Some((_, "")) => JobOrigin::Run,
        Some((_, rest)) => {
            rest.strip_prefix('/').and_then(|ranks| ranks.parse().ok()).map_or(JobOrigin::User, JobOrigin::Ranks)
        }
        None => JobOrigin::User,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_that_a_test_has_added_to_is_the_users() {
        let id = of_run(7);
        assert_eq!(origin(&id), JobOrigin::Run);
        assert_eq!(origin(&with_ranks(&id, 16).unwrap()), JobOrigin::Ranks(16));
        assert_eq!(origin(&format!("{id}-test-1")), JobOrigin::User);
        assert_eq!(with_ranks("mine", 16), None);
    }
}

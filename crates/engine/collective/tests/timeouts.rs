//! The host's waits, whose timeouts are minutes long through a vendor's API.

use std::sync::Arc;
use std::thread;
use std::time::Duration;

use collective::{
    Cause, Group, GroupError, GroupSettings, JoinRequest, Lineage, Operation, Process, RankPlacement, Transfer,
    TransferDirection,
};
use sim::host::socket;
use sim::{Sim, SimConfig};

/// Joins the first `present` of `size` ranks, each on a thread.
fn join(present: u32, size: u32, link_timeout: Duration) -> Vec<Result<Arc<Group>, GroupError>> {
    let sim = Box::leak(Box::new(Sim::start(SimConfig::default()).unwrap()));
    let process = Process::start(sim, |_| Vec::new()).unwrap();
    let key = socket::random().unwrap();
    let one = |rank| {
        let place = RankPlacement { server: String::new(), device: rank };
        let name = "test".to_owned();
        let settings = GroupSettings {
            name,
            call_prefix: "",
            link_timeout,
            run_timeout: None,
            finds_deadlocks: true,
            compares_at_link: true,
            buffer_megabytes: 1,
        };
        thread::spawn(move || {
            let lineage = Lineage::default();
            Group::join(
                process,
                &JoinRequest { key, lineage, creator: None, network: None, size, rank, place },
                settings,
            )
        })
    };
    Vec::from_iter((0..present).map(one)).into_iter().map(|thread| thread.join().unwrap()).collect()
}

#[test]
fn every_rank_that_came_hears_who_did_not() {
    for outcome in join(2, 6, Duration::from_secs(1)) {
        let error = outcome.err().unwrap();
        assert_eq!((error.cause, &*error.message), (Cause::Timeout, "ranks 2-5 did not join \"test\" within 1s"));
    }
}

#[test]
fn a_first_call_that_nobody_answers_times_out() {
    let groups = join(2, 2, Duration::from_secs(1));
    let send =
        Transfer { direction: TransferDirection::Send, peer: 1, count: 3, element: dtype::DType::F32, buffer: None };
    let group = groups[0].as_ref().unwrap();
    let operation = Operation::Transfers(vec![send]);
    group.offer_links(&operation);
    let error = group.await_links(&operation).unwrap_err();
    assert_eq!(error.cause, Cause::Timeout);
    assert_eq!(error.message, "rank 0 of \"test\" waited 1s in Send(count 3, fp32, to rank 1) for rank 1");
}

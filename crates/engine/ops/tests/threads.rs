//! The life of helping threads. It has a process to itself, so that no other test keeps them at work.

use std::time::{Duration, Instant};

use ops::{DType, Scalar, TensorMut, copy, reduce};

unsafe extern "C" {
    fn fork() -> i32;
    fn waitpid(process: i32, status: &mut i32, options: i32) -> i32;
    safe fn _exit(status: i32) -> !;
}

fn a_large_sum_is_right() -> bool {
    let [ones, total] = [&[1 << 19][..], &[]].map(|shape| TensorMut::zeros(DType::F32, shape));
    let fill = copy::copy(&Scalar::from(1), &ones).unwrap();
    fill.then(reduce::sum(&ones, &[], DType::F32, &total).unwrap()).run().unwrap();
    total.to_vec::<i64>() == [1 << 19]
}

fn threads() -> usize {
    std::fs::read_dir("/proc/self/task").unwrap().count()
}

#[test]
fn a_forked_child_does_without_the_helpers_and_idle_ones_end() {
    let before = threads();
    assert!(a_large_sum_is_right());
    let mut status = -1;
    // SAFETY: the child only computes, with an allocator that is made for that, and exits.
    unsafe {
        match fork() {
            0 => _exit(i32::from(!a_large_sum_is_right() || threads() != 1)),
            child => waitpid(child, &mut status, 0),
        }
    };
    assert_eq!(status, 0);

    let deadline = Instant::now() + Duration::from_secs(30);
    while threads() > before {
        assert!(Instant::now() < deadline, "a helper stays");
        std::thread::sleep(Duration::from_millis(20));
    }
    assert!(a_large_sum_is_right());
}

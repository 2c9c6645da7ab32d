//! Picks the vector instructions of the CPU that we run on.

use crate::kernel::{Job, Kernel};

/// Runs `K` with the widest instructions that pay. AArch64 always has its vector unit, so it needs no choice.
pub fn run<K: Kernel>(job: Job) {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("f16c") {
        #[target_feature(enable = "avx2,f16c")]
        fn with_avx2<K: Kernel>(job: Job) {
            K::run(job);
        }

        #[allow(unsafe_code)]
        // SAFETY: the CPU has both features.
        return unsafe { with_avx2::<K>(job) };
    }
    K::run(job);
}

//! Picks the vector instructions of the CPU that we run on.

/// Runs `body` with wide instructions, if the CPU has them. Only what is inlined into it gains, so mark the closure
/// `#[inline(always)]`. AArch64 always has its vector unit, and needs no choice.
#[inline(always)]
pub fn vectorized<R>(body: impl FnOnce() -> R) -> R {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("f16c") {
        #[target_feature(enable = "avx2,f16c")]
        fn with_avx2<R>(body: impl FnOnce() -> R) -> R {
            body()
        }

        #[allow(unsafe_code)]
        // SAFETY: the CPU has both features.
        return unsafe { with_avx2(body) };
    }
    body()
}

/// In place of [`vectorized`], where speed is not worth compiling the code twice.
#[inline(always)]
pub fn portable<R>(body: impl FnOnce() -> R) -> R {
    body()
}

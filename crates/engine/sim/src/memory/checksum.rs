//! The checksum by which a change of pinned memory is seen. It is most of what `--check all` costs a copy.

use twox_hash::XxHash3_64;

pub fn of(bytes: &[u8]) -> u64 {
    #[cfg(target_arch = "x86_64")]
    if bytes.len() >= 1024 && is_x86_feature_detected!("vaes") && is_x86_feature_detected!("avx2") {
        // SAFETY: the CPU has the instructions.
        return unsafe { folded(bytes) };
    }
    XxHash3_64::oneshot(bytes)
}

/// Folds the bytes into a few lanes, with one instruction for every 32. A round of AES is a permutation of its lane, so
/// the change of one part is never lost, and it scatters that change before the lane's next part comes.
///
/// # Safety
/// The CPU has VAES, for which our oldest Rust has no stable intrinsic.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
unsafe fn folded(bytes: &[u8]) -> u64 {
    use std::arch::asm;
    use std::arch::x86_64::{__m256i, _mm256_setzero_si256};
    use std::mem::transmute;

    /// Enough to hide the instruction's latency.
    const LANES: usize = 8;
    let (rows, rest) = bytes.as_chunks::<{ 32 * LANES }>();
    let mut lanes = [_mm256_setzero_si256(); LANES];
    for row in rows {
        for (lane, part) in lanes.iter_mut().zip(row.as_chunks::<32>().0) {
            // SAFETY: any 32 bytes are a vector, and the instruction uses only these registers.
            unsafe {
                let part = transmute::<[u8; 32], __m256i>(*part);
                asm!("vaesenc {0}, {0}, {1}", inout(ymm_reg) *lane, in(ymm_reg) part, options(pure, nomem, nostack));
            }
        }
    }
    // SAFETY: a vector has no padding.
    let lanes = unsafe { transmute::<[__m256i; LANES], [u8; 32 * LANES]>(lanes) };
    XxHash3_64::oneshot(&lanes).rotate_left(1) ^ XxHash3_64::oneshot(rest)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn the_changes_that_programs_make_all_give_other_sums() {
        let floats: Vec<f32> = (0..1030).map(|index| index as f32).collect();
        let sum = |floats: &[f32]| of(&Vec::from_iter(floats.iter().flat_map(|float| float.to_ne_bytes())));
        let mut sums = vec![sum(&floats), sum(&Vec::from_iter(floats.iter().map(|float| -float)))];
        for index in 0..floats.len() {
            let other = (index + 64) % floats.len();
            let mut changed = floats.clone();
            changed[index] = -changed[index];
            sums.push(sum(&changed));
            changed[other] = -changed[other];
            sums.push(sum(&changed));
            let mut swapped = floats.clone();
            swapped.swap(index, other);
            sums.push(sum(&swapped));
            sums.push(sum(&[index as f32; 1024]));
        }
        assert_eq!(BTreeSet::from_iter(&sums).len(), sums.len());
    }
}

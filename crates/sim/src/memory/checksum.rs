//! A checksum that runs at the speed of the memory, which general hash functions do not.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::Bytes;

const LANES: usize = 8;
const CHUNK_BYTES: usize = 8 * LANES;

type Chunk = [[u8; 8]; LANES];

impl Bytes {
    /// A number that almost certainly changes when the bytes do. AArch64 always has its vector unit, so it needs
    /// no choice of instructions.
    pub fn checksum(&self) -> u64 {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2") {
            #[target_feature(enable = "avx2")]
            fn with_avx2(bytes: &Bytes) -> u64 {
                sum(bytes)
            }

            // SAFETY: the CPU has the feature.
            return unsafe { with_avx2(self) };
        }
        sum(self)
    }
}

#[inline(always)]
fn sum(bytes: &Bytes) -> u64 {
    let (whole, mut tail) = (bytes.size() / CHUNK_BYTES, Chunk::default());
    bytes.read(whole * CHUNK_BYTES, &mut tail.as_flattened_mut()[..bytes.size() % CHUNK_BYTES]);
    let (mut sums, mut weighted) = (tail.map(u64::from_ne_bytes), [0u64; LANES]);
    for index in 0..whole {
        // SAFETY: the chunk lies inside the bytes, and needs no alignment.
        let chunk = unsafe { bytes.as_ptr().cast::<Chunk>().add(index).read() };
        for lane in 0..LANES {
            sums[lane] = sums[lane].wrapping_add(u64::from_ne_bytes(chunk[lane]));
            // The shift keeps changes of the top bits, such as of signs, from cancelling.
            weighted[lane] = weighted[lane].wrapping_add(sums[lane] ^ sums[lane] >> 29);
        }
    }
    let mut hasher = DefaultHasher::new();
    (sums, weighted).hash(&mut hasher);
    hasher.finish()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn checksum(data: &[u8]) -> u64 {
        // SAFETY: the slice outlives the view, which only reads.
        unsafe { Bytes::new(data.as_ptr().expose_provenance(), data.len(), None) }.checksum()
    }

    #[test]
    fn one_bit_a_new_order_and_new_signs_all_show() {
        let numbers = |sign: f64| (0..256).flat_map(move |index| (sign * f64::from(index)).to_ne_bytes());
        let data: Vec<u8> = numbers(1.0).chain([1, 2, 3]).collect();
        for index in 0..data.len() {
            let mut changed = data.clone();
            changed[index] ^= 1 << (index % 8);
            assert_ne!(checksum(&changed), checksum(&data), "{index}");
        }
        let mut rotated = data.clone();
        rotated[..2048].rotate_left(CHUNK_BYTES);
        assert_ne!(checksum(&rotated), checksum(&data));
        assert_ne!(checksum(&numbers(-1.0).chain([1, 2, 3]).collect::<Vec<_>>()), checksum(&data));
    }
}

//! A checksum that runs at the speed of the memory, which general hash functions do not.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::bytes::Bytes;

const LANES: usize = 8;
/// Rows are added up before the costly step. Their number is odd, so that new signs do not cancel.
const ROWS: usize = 3;
const CHUNK_BYTES: usize = size_of::<Chunk>();
/// The golden ratio, whose multiples spread evenly.
const KEY_STEP: u64 = 0x9E37_79B9_7F4A_7C15;

type Chunk = [[[u8; 8]; LANES]; ROWS];

impl Bytes {
    /// A number that almost certainly changes when the bytes do.
    pub fn checksum(&self) -> u64 {
        dtype::cpu::vectorized(
            #[inline(always)]
            || sum(self),
        )
    }
}

#[inline(always)]
fn sum(bytes: &Bytes) -> u64 {
    let whole = bytes.size() / CHUNK_BYTES;
    let mut tail = Chunk::default();
    bytes.read(whole * CHUNK_BYTES, &mut tail.as_flattened_mut().as_flattened_mut()[..bytes.size() % CHUNK_BYTES]);
    let mut sums = [0u64; LANES];
    let mut products = [0u64; LANES];
    let mut key = KEY_STEP;
    // Hiding the index makes the compiler put lanes side by side, and not chunks, which is far slower.
    for index in (0..whole).map(std::hint::black_box) {
        // SAFETY: the chunk lies inside the bytes, and needs no alignment.
        let chunk = unsafe { bytes.as_ptr().cast::<Chunk>().add(index).read() };
        for lane in 0..LANES {
            // The sum shows any one change. The keyed product shows a new order, and changes that cancel in the sum.
            let word = (0..ROWS).fold(0u64, |sum, row| sum.wrapping_add(u64::from_ne_bytes(chunk[row][lane])));
            let keyed = word.wrapping_add(key);
            sums[lane] = sums[lane].wrapping_add(word);
            products[lane] = products[lane].wrapping_add((keyed >> 32) * (keyed & 0xFFFF_FFFF));
        }
        key = key.wrapping_add(KEY_STEP);
    }
    let mut hasher = DefaultHasher::new();
    (sums, products).hash(&mut hasher);
    hasher.write(&tail.as_flattened().as_flattened()[..bytes.size() % CHUNK_BYTES]);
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
        rotated[..2048].rotate_left(8 * LANES);
        assert_ne!(checksum(&rotated), checksum(&data));
        assert_ne!(checksum(&numbers(-1.0).chain([1, 2, 3]).collect::<Vec<_>>()), checksum(&data));
    }
}

//! The inner loops, written once for vectors of any width. Each checks its own bounds, and is unsafe only because the
//! CPU must have the vector's instructions. They use no closure, which would be compiled without those.
#![allow(unsafe_code, clippy::needless_range_loop)]

use super::lines::{Lines, Panels, Sums};
use super::vector::{Coding, Vector};
use crate::{Number, cpu};

/// The most rows of a tile. With panels of two vectors, its sums fill 12 of AVX2's 16 registers.
pub const TILE_ROWS: usize = 6;
/// The columns that [`dots`] takes at once.
pub const DOT_COLUMNS: usize = 4;

/// Gives `a @ b` to `sums`. The lines of `a` are rows, and panels are `W` vectors wide.
#[inline(always)]
pub unsafe fn multiply<V: Vector, C: Coding<V>, const W: usize>(
    a: Lines<V::Element>,
    b: Panels<C::Stored>,
    sums: &Sums<V::Element>,
) {
    let mut row = 0;
    while row < a.count() {
        // SAFETY: the caller vouches for the CPU.
        row += unsafe {
            match a.count() - row {
                1 => tiles::<V, C, W, 1>(a, row, b, sums),
                2 | 3 => tiles::<V, C, W, 2>(a, row, b, sums),
                4 | 5 | 8 => tiles::<V, C, W, 4>(a, row, b, sums),
                _ => tiles::<V, C, W, TILE_ROWS>(a, row, b, sums),
            }
        };
    }
}

/// Multiplies the `R` rows from `first` by each panel, and returns `R`.
#[inline(always)]
unsafe fn tiles<V: Vector, C: Coding<V>, const W: usize, const R: usize>(
    a: Lines<V::Element>,
    first: usize,
    b: Panels<C::Stored>,
    sums: &Sums<V::Element>,
) -> usize {
    let width = W * V::LANES;
    assert!(first + R <= a.count() && sums.holds(first + R, b.count() * width));
    for index in 0..b.count() {
        let panel = b.panel(index);
        assert!(panel.len() == width && panel.count() == a.len());
        if R == TILE_ROWS {
            for row in 0..R {
                cpu::prefetch(a.at(first + R + row, index * width).addr(), cpu::Intent::Read);
                cpu::prefetch(sums.at(first + row, index * width + width - 1).addr(), cpu::Intent::Read);
            }
        }
        // SAFETY: the assertions bound every access, and the caller vouches for the CPU.
        unsafe {
            let zero = V::splat(V::Element::ZERO);
            let mut tile = [[zero; W]; R];
            for term in 0..a.len() {
                let mut right = [zero; W];
                for part in 0..W {
                    right[part] = C::load(panel.at(term, part * V::LANES));
                }
                for row in 0..R {
                    let left = V::splat(a.at(first + row, term).read_unaligned());
                    for part in 0..W {
                        tile[row][part] = tile[row][part].add_product(left, right[part]);
                    }
                }
            }
            for row in 0..R {
                for part in 0..W {
                    let sum = sums.at(first + row, index * width + part * V::LANES);
                    if sums.are_new { tile[row][part] } else { V::load(sum).add(tile[row][part]) }.store(sum);
                }
            }
        }
    }
    R
}

/// `sums += a @ b`, where the lines of `b` are at most [`DOT_COLUMNS`] columns. `sums` has room for that many, and
/// those that `b` lacks are spoiled.
#[inline(always)]
pub unsafe fn dots<V: Vector, C: Coding<V>>(
    a: Lines<V::Element>,
    b: Lines<C::Stored>,
    sums: &mut [V::Element],
    pitch: usize,
) {
    let mut row = 0;
    while row < a.count() {
        let sums = &mut sums[row * pitch..];
        // SAFETY: the caller vouches for the CPU.
        row += unsafe {
            match a.count() - row {
                1 => dot_tile::<V, C, 1>(a, row, b, sums, pitch),
                2 | 4 => dot_tile::<V, C, 2>(a, row, b, sums, pitch),
                _ => dot_tile::<V, C, 3>(a, row, b, sums, pitch),
            }
        };
    }
}

#[inline(always)]
unsafe fn dot_tile<V: Vector, C: Coding<V>, const R: usize>(
    a: Lines<V::Element>,
    first: usize,
    b: Lines<C::Stored>,
    sums: &mut [V::Element],
    pitch: usize,
) -> usize {
    assert!(first + R <= a.count() && a.len() == b.len() && b.count() > 0);
    let mut columns = [b.at(0, 0); DOT_COLUMNS];
    for column in 1..DOT_COLUMNS {
        columns[column] = b.at(column.min(b.count() - 1), 0);
    }
    let ahead = b.at(DOT_COLUMNS, 0).addr().wrapping_sub(columns[0].addr());
    let vectors = a.len() / V::LANES;
    // SAFETY: the assertion bounds every read, and the caller vouches for the CPU.
    unsafe {
        let zero = V::splat(V::Element::ZERO);
        let mut tile = [[zero; DOT_COLUMNS]; R];
        for vector in 0..vectors {
            let mut left = [zero; R];
            for row in 0..R {
                left[row] = V::load(a.at(first + row, vector * V::LANES));
            }
            for column in 0..DOT_COLUMNS {
                let at = columns[column].add(vector * V::LANES);
                // With one row, memory is what takes the time.
                if R == 1 {
                    cpu::prefetch(at.addr().wrapping_add(ahead), cpu::Intent::Read);
                }
                let right = C::load(at);
                for row in 0..R {
                    tile[row][column] = tile[row][column].add_product(left[row], right);
                }
            }
        }
        for row in 0..R {
            let sums = &mut sums[row * pitch..][..DOT_COLUMNS];
            for column in 0..DOT_COLUMNS {
                sums[column] += total(tile[row][column]);
            }
        }
        for term in vectors * V::LANES..a.len() {
            for row in 0..R {
                let left = a.at(first + row, term).read_unaligned();
                for column in 0..DOT_COLUMNS {
                    sums[row * pitch + column] += left * C::widen(columns[column].add(term).read_unaligned());
                }
            }
        }
    }
    R
}

#[inline(always)]
unsafe fn total<V: Vector>(vector: V) -> V::Element {
    let mut lanes = [V::Element::ZERO; 16];
    const { assert!(V::LANES <= 16) };
    // SAFETY: there is room, and the caller vouches for the CPU.
    unsafe { vector.store(lanes.as_mut_ptr()) };
    let mut half = V::LANES / 2;
    while half > 0 {
        for lane in 0..half {
            lanes[lane] += lanes[lane + half];
        }
        half /= 2;
    }
    lanes[0]
}

/// Copies each panel to `into`, where they are `step` apart.
#[inline(always)]
pub unsafe fn pack<V: Vector, const W: usize>(panels: Panels<V::Element>, into: &mut [V::Element], step: usize) {
    let width = W * V::LANES;
    for index in 0..panels.count() {
        let panel = panels.panel(index);
        let into = into[index * step..][..panel.count() * width].as_mut_ptr();
        assert!(panel.len() == width);
        for line in 0..panel.count() {
            cpu::prefetch(panel.at(line + panel.count(), 0).addr(), cpu::Intent::Read);
            for part in 0..W {
                // SAFETY: both sides were checked, and the caller vouches for the CPU.
                unsafe { V::load(panel.at(line, part * V::LANES)).store(into.add(line * width + part * V::LANES)) };
            }
        }
    }
}

/// Writes the lines of `from` as columns of `into`, whose rows are `pitch` apart, from its `first`th row on.
#[inline(never)]
pub fn transpose_from<T: Copy>(first: usize, from: Lines<T>, into: &mut [T], pitch: usize) {
    for index in first..from.len() {
        for (line, slot) in into[index * pitch..][..from.count()].iter_mut().enumerate() {
            // SAFETY: it is inside the lines.
            *slot = unsafe { from.at(line, index).read_unaligned() };
        }
    }
}

/// As [`transpose_from`] the first row. Eight lines, which are common, go by blocks of four elements.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
pub fn transpose_with_avx2(from: Lines<f32>, into: &mut [f32], pitch: usize) {
    use std::arch::x86_64::*;

    let blocks = if from.count() == 8 { from.len() / 4 } else { 0 };
    for block in 0..blocks {
        let into = into[4 * block * pitch..][..3 * pitch + 8].as_mut_ptr();
        // In four blocks, this fetches a cache line of each of the next eight lines.
        for line in 0..2 {
            cpu::prefetch(from.at(8 + block % 4 * 2 + line, block / 4 * 16).addr(), cpu::Intent::Read);
        }
        // SAFETY: the block is inside the lines, and its place in `into` was checked.
        unsafe {
            let mut pairs = [_mm256_setzero_ps(); 4];
            for line in 0..4 {
                pairs[line] = _mm256_loadu2_m128(from.at(line + 4, 4 * block), from.at(line, 4 * block));
            }
            let [a, b, c, d] = pairs;
            let low = (_mm256_unpacklo_ps(a, b), _mm256_unpacklo_ps(c, d));
            let high = (_mm256_unpackhi_ps(a, b), _mm256_unpackhi_ps(c, d));
            _mm256_shuffle_ps::<0x44>(low.0, low.1).store(into);
            _mm256_shuffle_ps::<0xee>(low.0, low.1).store(into.add(pitch));
            _mm256_shuffle_ps::<0x44>(high.0, high.1).store(into.add(2 * pitch));
            _mm256_shuffle_ps::<0xee>(high.0, high.1).store(into.add(3 * pitch));
        }
    }
    transpose_from(4 * blocks, from, into, pitch);
}

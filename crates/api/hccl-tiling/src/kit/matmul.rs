//! How the vendor's tiler splits a matrix product among cores, and a core's share into tiles. Kernels rely on both.
//!
//! It counts in fractals: 16 rows or columns, and 32 bytes of K.

use std::cmp::Reverse;

const L0_FRACTALS: u64 = 64;
const L0C_FRACTALS: u64 = 128;
/// The widest tile whose bias fits its table.
const WIDEST_WITH_BIAS: u64 = 16;

/// Arrays are of M, N and K.
pub struct Problem {
    pub shape: [u64; 3],
    pub single: [Option<u64>; 3],
    pub alignment: [u64; 3],
    pub base: [Option<u64>; 2],
    pub cores: u64,
    pub bits: u64,
    pub l1_bytes: u64,
    pub transposed: [bool; 2],
    pub has_bias: bool,
    pub splits_k: bool,
}

pub struct Split {
    pub cores: u64,
    pub single: [u64; 3],
    pub base: [u64; 3],
}

fn divisors(of: u64, most: u64) -> impl DoubleEndedIterator<Item = u64> {
    (1..=most.min(of)).filter(move |divisor| of.is_multiple_of(*divisor))
}

fn rounded(count: u64) -> u64 {
    match count {
        0..16 => count,
        16 | 1025.. => 2048,
        _ => count.next_power_of_two(),
    }
}

/// Whether `count` can be cut into tiles in several ways.
fn is_smooth(count: u64) -> bool {
    let most = |large: bool| {
        let parts = divisors(count, 128).filter(|&part| (part > 64) == large);
        parts.map(|part| divisors(part, part).count()).max().unwrap_or(0)
    };
    count <= 8 || most(false) > 2 && (count <= 128 || most(false) + most(true) > 4)
}

/// What each of `parts` gets of `count`.
fn share(count: u64, parts: u64) -> u64 {
    let (mut share, goal) = (count.div_ceil(parts), rounded(count).div_ceil(parts));
    // A long walk down can only start from sizes that no card holds.
    for _ in 0..4096 {
        if share == goal || is_smooth(share) {
            break;
        }
        share = if goal > share { share + 1 } else { share - 1 };
    }
    share
}

fn steps([a, b, k]: [u64; 3]) -> u64 {
    let height = |width: u64| a.min(L0C_FRACTALS / width).min(L0_FRACTALS);
    let v = b.min(L0C_FRACTALS / height(b.min(16))).min(L0_FRACTALS);
    let u = height(v);
    (a.div_ceil(u) * b.div_ceil(v)).saturating_mul(k.div_ceil((L0_FRACTALS / u.max(v)).min(k)))
}

fn traffic([m, n, k]: [u64; 3], [p, q]: [u64; 2], l1: u64) -> u64 {
    let (a, b, strip) = (m.div_ceil(p), n.div_ceil(q), 512 * k);
    let v = b.min(16);
    let u = a.min(16).min(L0C_FRACTALS / v);
    if (a + 2 * v).min(b + 2 * u).min(a + b).saturating_mul(strip) <= l1 {
        return m * q + n * p;
    }
    let fits = |tiles: u64| 2 * tiles * strip + 32768 <= l1;
    let kept = [fits(u).then_some(m * q + n * m.div_ceil(u)), fits(v).then_some(n * p + m * n.div_ceil(v))];
    kept.into_iter().flatten().min().unwrap_or(m * n.div_ceil(v) + n * m.div_ceil(u))
}

/// The fractals of M and of N that each core gets.
fn among_cores(problem: &Problem, counts @ [m, n, k]: [u64; 3]) -> [u64; 2] {
    let cores = problem.cores;
    if m * n <= cores && m.max(n) * k <= 128 {
        return [m.min(32), n.min(32)];
    }
    let root = (cores as f64 * m as f64 / n as f64).sqrt();
    let (x, y) = (root.ceil() as u64, (cores as f64 / root).ceil() as u64);
    let choices = |count: u64, more: [u64; 2]| -> Vec<u64> {
        let divides = |parts: u64| parts <= count && [count, rounded(count), cores].iter().any(|of| of % parts == 0);
        (1..=cores).filter(|parts| divides(*parts) || more.contains(parts)).collect()
    };
    let (along_m, along_n) = (choices(m, [x, cores / y]), choices(n, [y, cores / x]));
    let [a_transposed, b_transposed] = problem.transposed;
    let sizes = |[p, q]: [u64; 2]| [m.div_ceil(p), n.div_ceil(q), k];
    let suits = |pair, is_lenient: bool| {
        let [a, b, _] = sizes(pair);
        (b_transposed || is_lenient && n < 16 || b >= 16) && (!a_transposed || is_lenient && m < 16 || a >= 16)
    };
    let pairs = along_n.iter().flat_map(|&q| along_m.iter().map(move |&p| [p, q])).filter(|[p, q]| p * q <= cores);
    let better = |leader: [u64; 2], pair: [u64; 2]| {
        let [used, leader_used] = [pair, leader].map(|[p, q]| p * q);
        let (passes, is_leader_wide) = (suits(pair, true), suits(leader, false) && leader_used > 1);
        let [own, leaders] = [pair, leader].map(|pair| steps(sizes(pair)));
        let wins = match passes != is_leader_wide && (a_transposed || !b_transposed) {
            true => passes,
            false => {
                own < leaders
                    || own == leaders && used > leader_used
                    || used == leader_used
                        && traffic(counts, pair, problem.l1_bytes) < traffic(counts, leader, problem.l1_bytes)
            }
        };
        if wins { pair } else { leader }
    };
    let [p, q] = pairs.reduce(better).unwrap_or([1, 1]);
    let [a, b] = [share(m, p), share(n, q)];
    if m.div_ceil(a) * n.div_ceil(b) <= cores { [a, b] } else { [m.div_ceil(p), n.div_ceil(q)] }
}

/// What `choose` picks among the divisors of `count`, and among those of the largest power of two in it.
fn of_both(count: u64, most: u64, choose: impl Fn(Vec<u64>) -> Vec<u64>) -> Vec<u64> {
    [count, 1 << count.ilog2()].into_iter().flat_map(|count| choose(divisors(count, most).collect())).collect()
}

fn greatest_two(all: Vec<u64>) -> Vec<u64> {
    all.into_iter().rev().take(2).collect()
}

fn around_square(all: Vec<u64>) -> Vec<u64> {
    match all.iter().position(|&size| size > 11) {
        Some(above) => all[above - 1..=above].to_vec(),
        None => greatest_two(all),
    }
}

/// The fractals of M, N and K in a tile of a core's share.
fn tile(problem: &Problem, [a, b, k]: [u64; 3]) -> Option<[u64; 3]> {
    let [fixed_u, fixed_v] = problem.base.map(|size| size.map(|size| vec![size / 16]));
    let unit = if problem.bits <= 8 { 2 } else { 1 };
    let (b, widest) = (b.next_multiple_of(unit), if problem.has_bias { WIDEST_WITH_BIAS } else { L0_FRACTALS });
    let even = |widths: Vec<u64>| widths.into_iter().map(|v| v.next_multiple_of(unit)).collect::<Vec<_>>();
    let fits = |&(u, v): &(u64, u64)| {
        (1..=a.min(L0_FRACTALS)).contains(&u) && (1..=b.min(widest)).contains(&v) && u * v <= L0C_FRACTALS
    };
    let wide = if problem.bits == 32 { 8 } else { 16 };
    let mut pairs = Vec::new();
    for v in fixed_v.clone().unwrap_or_else(|| even(of_both(b, widest, around_square))) {
        let heights =
            fixed_u.clone().unwrap_or_else(|| of_both(a, (L0C_FRACTALS / v.max(1)).min(L0_FRACTALS), greatest_two));
        pairs.extend(
            heights.into_iter().map(|u| (u, v)).filter(fits).filter(|_| fixed_v.is_some() || v >= wide || b < wide),
        );
    }
    if pairs.is_empty() {
        for u in fixed_u.unwrap_or_else(|| of_both(a, L0_FRACTALS, around_square)) {
            let widths = fixed_v
                .clone()
                .unwrap_or_else(|| even(of_both(b, (L0C_FRACTALS / u.max(1)).min(widest), greatest_two)));
            pairs.extend(widths.into_iter().map(|v| (u, v)).filter(fits));
        }
    }
    let depths = |u: u64, v: u64| of_both(k, L0_FRACTALS / u.max(v), |all| all.last().copied().into_iter().collect());
    let load = |[u, v, w]: [u64; 3]| match () {
        () if a.min(b) * k <= 128 => a + b,
        () if w >= k => (b + a * b.div_ceil(v)).min(a + b * a.div_ceil(u)),
        () => b * a.div_ceil(u) + a * b.div_ceil(v),
    };
    let tiles = pairs.into_iter().flat_map(|(u, v)| depths(u, v).into_iter().map(move |w| [u, v, w]));
    tiles.min_by_key(|&tile @ [u, v, w]| {
        let loops = if v > 1 { w } else { 1 } + if w > 1 { u } else { 1 };
        (u * v <= 2 * u + 4 * v, load(tile), Reverse(u * v * w), loops, Reverse(v), Reverse(u))
    })
}

pub fn split(problem: &Problem) -> Result<Split, String> {
    let depth = 256 / problem.bits;
    let fractals = |[m, n, k]: [u64; 3]| [m.div_ceil(16), n.div_ceil(16), k.div_ceil(depth)];
    let mut single: [u64; 3] = std::array::from_fn(|axis| problem.single[axis].unwrap_or(problem.shape[axis]));
    if single.contains(&0) {
        return Err(format!("M, N and K are {single:?}; call SetShape or SetOrgShape with positive sizes"));
    }
    let (mut cores, mut own) = (problem.cores, fractals(single).map(|count| share(count, 1)));
    if cores > 1 && problem.single == [None; 3] {
        let counts @ [m, n, k] = fractals(single);
        let [a, b] = among_cores(problem, counts);
        let [p, q] = [m.div_ceil(a), n.div_ceil(b)];
        let aligned = |axis: usize, size: u64| size.next_multiple_of(problem.alignment[axis]);
        [single[0], single[1]] = [aligned(0, (16 * m).div_ceil(p)), aligned(1, (16 * n).div_ceil(q))];
        own = [a, b, k];
        let mut parts = 1;
        if problem.splits_k {
            // Each part of K still fills L0 once. The vendor's own rule is not known.
            own[2] = k.div_ceil((cores / (p * q)).min(k.div_ceil(32)).max(1));
            single[2] = aligned(2, own[2] * depth).min(single[2]);
            parts = problem.shape[2].div_ceil(single[2]);
        }
        cores = (16 * m).div_ceil(single[0]) * (16 * n).div_ceil(single[1]) * parts;
    }
    let [u, v, w] = tile(problem, own).ok_or_else(|| {
        format!(
            "no tile has the sizes of SetFixSplit, and fits L0 and a core's share of {} by {}",
            single[0], single[1]
        )
    })?;
    Ok(Split { cores, single, base: [16 * u, 16 * v, depth * w] })
}

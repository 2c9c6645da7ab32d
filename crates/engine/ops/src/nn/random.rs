//! Random numbers. Each is a function of a key and an index, so neither threads nor strides change it.

use std::f64::consts::TAU;

use crate::copy::{copy, generate};
use crate::elementwise::{choose, map, map_as, test};
use crate::formulas::arithmetic::{ADD_PRODUCT, MULTIPLY};
use crate::formulas::logic::{AT_MOST, LESS};
use crate::index::INDEX_TYPES;
use crate::sorting::{float_key, sort};
use crate::{DType, Job, Number, Plan, Result, Scalar, Tensor, TensorMut, common_type, ensure, formula, scratch};

/// A sequence of numbers, unrelated to that of any other seed or offset.
#[derive(Clone, Copy)]
pub struct Generator(u64);

impl Generator {
    pub fn new(seed: i64, offset: i64) -> Self {
        Self(Self(Self(seed as u64).bits(0)).bits(offset as usize))
    }

    /// Plans with the key `(seed, start + offset)`. The two tensors are read at each run, so that each replay of a graph
    /// can draw new numbers.
    pub fn keyed_by(seed: &Tensor, start: &Tensor, offset: i64, plan: Box<dyn Fn(Self) -> Plan>) -> Plan {
        let key = [seed.clone(), start.clone()];
        for part in &key {
            part.expect_dtype(&[DType::I64])?;
            part.expect_sizes(&[])?;
        }
        Ok(Job::new(&[seed, start], &[]).covering(&plan(Self(0))?).step(move || {
            let [seed, start] = key.map(|part| part.to_vec::<i64>()[0]);
            plan(Self::new(seed, start.wrapping_add(offset)))?.run()
        }))
    }

    /// The SplitMix64 generator, which can start at any position.
    pub fn bits(self, index: usize) -> u64 {
        let state = self.0.wrapping_add((index as u64).wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15));
        let stirred = (state ^ state >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let stirred = (stirred ^ stirred >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        stirred ^ stirred >> 31
    }

    /// In [0, 1).
    pub fn unit(self, index: usize) -> f64 {
        (self.bits(index) >> 11) as f64 / (1u64 << 53) as f64
    }

    pub fn below(self, index: usize, bound: u64) -> u64 {
        ((u128::from(self.bits(index)) * u128::from(bound)) >> 64) as u64
    }

    fn exponential(self, index: usize) -> f64 {
        -(1.0 - self.unit(index)).ln()
    }

    pub fn standard_normal(self, index: usize) -> f64 {
        (2.0 * self.exponential(2 * index)).sqrt() * (TAU * self.unit(2 * index + 1)).cos()
    }

    pub fn uniform(self, from: f64, to: f64, out: &TensorMut) -> Plan {
        ensure!(from <= to && (to - from).is_finite(), "the range from {from} to {to} is not valid");
        let dtype = out.dtype();
        Ok(generate(out, move |index| {
            let value = (from + (to - from) * self.unit(index)).rounded_to(dtype);
            if value < to { value } else { from }
        }))
    }

    pub fn normal(self, mean: f64, deviation: f64, out: &TensorMut) -> Plan {
        ensure!(deviation >= 0.0, "std is {deviation}, and must not be negative");
        Ok(generate(out, move |index| mean + deviation * self.standard_normal(index)))
    }

    /// As [`normal`](Self::normal), with a mean and a deviation for each element.
    pub fn normal_each(self, mean: &Tensor, deviation: &Tensor, out: &TensorMut) -> Plan {
        let dtype = common_type(out.dtype(), DType::F32);
        let noise = TensorMut::zeros(dtype, out.shape());
        let scale = map_as(dtype, ADD_PRODUCT, [mean, deviation, &noise, &Scalar::from(1)], out)?;
        Ok(self.normal(0.0, 1.0, &noise)?.then(scale))
    }

    pub fn waits(self, rate: f64, out: &TensorMut) -> Plan {
        ensure!(rate > 0.0, "lambda is {rate}, and must be above 0");
        Ok(generate(out, move |index| self.exponential(index) / rate))
    }

    /// Multiplies what is not positive by a slope from `low` to `high`. `slopes` gets each factor.
    pub fn leaky(self, x: &Tensor, [low, high]: [f64; 2], slopes: &TensorMut, out: &TensorMut) -> Plan {
        let drawn = TensorMut::zeros(slopes.dtype(), x.shape());
        let leaks = TensorMut::zeros(DType::Bool, x.shape());
        Ok(self
            .uniform(low, high, &drawn)?
            .then(test(AT_MOST, [x, &Scalar::from(0)], &leaks)?)
            .then(choose(drawn.dtype(), [&leaks, &drawn, &Scalar::from(1)], &drawn)?)
            .then(map(MULTIPLY, [x, &drawn], out)?)
            .then(copy(&drawn, slopes)?))
    }

    /// From 0 to the largest integer below which `out`'s type has them all.
    pub fn any_integers(self, out: &TensorMut) -> Job {
        let bound = match out.dtype() {
            DType::Bool => 2,
            DType::Bf16 => (1 << 8) + 1,
            DType::F16 => (1 << 11) + 1,
            DType::F32 => (1 << 24) + 1,
            DType::F64 => (1 << 53) + 1,
            dtype @ (DType::U8 | DType::U16 | DType::U32) => 1 << dtype.bits(),
            dtype => 1 << (dtype.bits() - 1),
        };
        generate(out, move |index| self.below(index, bound) as i64)
    }

    /// From `from` to just below `to`.
    pub fn integers(self, from: i64, to: i64, out: &TensorMut) -> Plan {
        ensure!(from < to, "from is {from}, and must be below to, which is {to}");
        Ok(generate(out, move |index| from.wrapping_add_unsigned(self.below(index, to.abs_diff(from)))))
    }

    pub fn bernoulli(self, chance: f64, out: &TensorMut) -> Plan {
        expect_probability(chance)?;
        Ok(generate(out, move |index| i64::from(self.unit(index) < chance)))
    }

    /// As [`bernoulli`](Self::bernoulli), with a chance for each element.
    pub fn bernoulli_each(self, chances: &Tensor, out: &TensorMut) -> Plan {
        chances.expect_float()?;
        let drawn = TensorMut::zeros(common_type(chances.dtype(), DType::F32), out.shape());
        Ok(self.uniform(0.0, 1.0, &drawn)?.then(test(LESS, [&drawn, &chances.broadcast_to(out.shape())?], out)?))
    }

    pub fn permutation(self, len: i64, out: TensorMut) -> Plan {
        ensure!(len >= 0, "n is {len}, and must not be negative");
        out.expect_shape(&[len as usize])?;
        Ok(Job::new(&[], &[&out]).step(move || {
            let mut values = scratch::collect(out.count(), 0..len);
            (1..values.len()).for_each(|last| values.swap(last, self.below(last, last as u64 + 1) as usize));
            out.write(0, &values);
            Ok(())
        }))
    }

    /// Draws `samples` positions from each row of `weights`.
    pub fn multinomial(self, weights: Tensor, samples: i64, replaces: bool, out: TensorMut) -> Plan {
        weights.expect_float()?;
        out.expect_dtype(&INDEX_TYPES)?;
        let name = weights.name();
        let shape = weights.shape();
        ensure!(
            matches!(shape, [(1..)] | [_, (1..)]),
            "{name} has shape {shape:?}, and must be a row or rows of weights"
        );
        let rows = &shape[..shape.len() - 1];
        let classes = shape[shape.len() - 1];
        ensure!(samples > 0 && (replaces || samples <= classes as i64), "cannot draw {samples} of {classes} classes");
        let samples = samples as usize;
        out.expect_shape(&[rows, &[samples]].concat())?;
        Ok(Job::new(&[&weights], &[&out]).step(move || {
            for (row, weights) in weights.to_vec::<f64>().chunks_mut(classes).enumerate() {
                let total: f64 = weights.iter().sum();
                let is_valid = total > 0.0 && total.is_finite() && weights.iter().all(|&weight| weight >= 0.0);
                ensure!(is_valid, "row {row} of {name} is all zeros, or has a negative, infinite or NaN weight");
                let generator = Self(self.bits(row));
                let drawn = if replaces { generator.choices(weights, samples) } else { generator.ranking(weights) };
                out.write(row * samples, &drawn[..samples]);
            }
            Ok(())
        }))
    }

    fn choices(self, weights: &mut [f64], samples: usize) -> Vec<i64> {
        (1..weights.len()).for_each(|class| weights[class] += weights[class - 1]);
        let points = (0..samples).map(|sample| self.unit(sample) * weights[weights.len() - 1]);
        scratch::collect(samples, points.map(|point| weights.partition_point(|&end| end <= point) as i64))
    }

    /// Every class, in the order in which waits at their rates end. That is drawing without replacement.
    fn ranking(self, weights: &[f64]) -> Vec<i64> {
        let waits = weights.iter().enumerate().map(|(class, weight)| float_key(self.exponential(class) / weight.abs()));
        let mut waits = scratch::collect(weights.len(), waits.zip(0..));
        sort(&mut waits);
        scratch::collect(waits.len(), waits.iter().map(|&(_, class)| class as i64))
    }

    /// Fills `mask`, which must have a bit for each of `count` elements. A bit is 0 with probability `dropped`.
    pub fn dropout_mask(self, count: usize, dropped: f64, mask: &TensorMut) -> Plan {
        expect_probability(dropped)?;
        expect_mask(mask, count)?;
        Ok(generate(mask, move |byte| {
            (0..8).map(|bit| i64::from(self.keeps(8 * byte + bit, dropped)) << bit).sum::<i64>()
        }))
    }

    pub(super) fn keeps(self, index: usize, dropped: f64) -> bool {
        self.unit(index) >= dropped
    }
}

fn expect_probability(chance: f64) -> Result {
    ensure!((0.0..=1.0).contains(&chance), "the probability is {chance}, and must be from 0 to 1");
    Ok(())
}

pub(super) fn expect_mask(mask: &Tensor, count: usize) -> Result {
    mask.expect_dtype(&[DType::U8])?;
    ensure!(mask.count() * 8 >= count, "{} has {} bytes, too few for {count} elements", mask.name(), mask.count());
    Ok(())
}

/// `count` bits of `mask` from the `start`th, lowest first.
pub(super) fn mask_bits(mask: &Tensor, start: usize, count: usize) -> impl Iterator<Item = bool> + use<> {
    let mut bytes = scratch::zeros::<i64>((start % 8 + count).div_ceil(8));
    mask.read(start / 8, &mut bytes);
    (start % 8..).take(count).map(move |bit| bytes[bit / 8] >> (bit % 8) & 1 == 1)
}

/// What dropout multiplies the kept elements by.
pub fn dropout_scale(dropped: f64) -> Result<f64> {
    expect_probability(dropped)?;
    Ok(if dropped < 1.0 { 1.0 / (1.0 - dropped) } else { 0.0 })
}

/// `x * scale` where `mask` has a 1, and `x * 0` elsewhere.
pub fn apply_mask(x: &Tensor, mask: Tensor, scale: f64, out: &TensorMut) -> Plan {
    x.expect_float()?;
    expect_mask(&mask, x.count())?;
    let kept = TensorMut::zeros(DType::Bool, x.shape());
    let scaled = map(formula!(float: |x, kept, scale| x * kept * scale), [x, &kept, &Scalar::from(scale)], out)?;
    let unpack = Job::new(&[&mask], &[&kept]).step(move || {
        kept.write(0, &scratch::collect(kept.count(), mask_bits(&mask, 0, kept.count()).map(f32::truth)));
        Ok(())
    });
    Ok(unpack.then(scaled))
}

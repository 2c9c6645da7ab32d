//! Chooses the experts of each token.

use super::super::softmax::{exponentiate, peak};
use crate::rows::{each, map_rows, sum};
use crate::{DType, Plan, Real, Scalar, Tensor, TensorMut, ensure, scratch};

/// The experts are in `count` groups, and only those of the best `kept` groups can be chosen.
#[derive(Clone, Copy)]
pub struct Groups {
    pub count: i64,
    pub kept: i64,
    /// A group is as good as the sum of this many of its best experts.
    pub ranked_by: usize,
}

pub struct Gating {
    /// How many experts a token gets.
    pub chosen: i64,
    pub groups: Groups,
    /// With this, scores are sigmoids, and the chosen are divided by their sum plus it. Without, they are a softmax.
    pub sigmoid_epsilon: Option<f32>,
    pub factor: f32,
    /// Added to the scores for the choice, and not for the weights.
    pub bias: Option<Tensor>,
    /// The tokens that get one past the last expert.
    pub finished: Option<Tensor>,
}

/// Leaves the `count` with the highest scores, the best first. Of equals, the lower number wins.
fn keep_best(numbers: &mut Vec<usize>, count: usize, scores: &[f32]) {
    let order = |a: &usize, b: &usize| scores[*b].total_cmp(&scores[*a]).then(a.cmp(b));
    numbers.sort_unstable_by(&order as &dyn Fn(&usize, &usize) -> std::cmp::Ordering);
    numbers.truncate(count);
}

impl Groups {
    pub const ONE: Self = Self { count: 1, kept: 1, ranked_by: 1 };

    /// The experts that can be chosen.
    fn candidates(self, scores: &[f32]) -> Vec<usize> {
        let size = scores.len() / self.count as usize;
        let members = |group: usize| group * size..(group + 1) * size;
        let mut groups: Vec<_> = (0..self.count as usize).collect();
        if self.kept < self.count {
            let mut ranks = Vec::new();
            for &group in &groups {
                let mut best = members(group).collect();
                keep_best(&mut best, self.ranked_by, scores);
                ranks.push(best.iter().map(|&expert| scores[expert]).sum());
            }
            keep_best(&mut groups, self.kept as usize, &ranks);
        }
        scratch::collect(scores.len(), groups.into_iter().flat_map(members))
    }
}

impl Gating {
    /// Writes the weights and the numbers of the chosen, and every expert's score if that is asked for.
    pub fn choose(self, logits: &Tensor, [weights, numbers]: [&TensorMut; 2], scores: Option<TensorMut>) -> Plan {
        let Self { chosen, groups, sigmoid_epsilon, factor, bias, finished } = self;
        logits.expect_float()?;
        let (&experts, tokens) = logits.shape().split_last().unwrap_or((&0, &[]));
        let Groups { count, kept, .. } = groups;
        ensure!(count > 0 && experts as i64 % count == 0, "{experts} experts do not make {count} groups");
        ensure!((1..=count).contains(&kept), "kGroup is {kept}, and must be 1 to {count}");
        let most = experts as i64 / count * kept;
        ensure!((1..=most).contains(&chosen), "k is {chosen}, and must be 1 to {most}");
        weights.expect_float()?;
        numbers.expect_dtype(&[DType::I32])?;
        [weights, numbers].iter().try_for_each(|out| out.expect_shape(&[tokens, &[chosen as usize]].concat()))?;
        scores.iter().try_for_each(|scores| scores.expect_shape(logits.shape()))?;
        bias.iter().try_for_each(|bias| bias.expect_shape(&[experts]))?;
        finished.iter().try_for_each(|finished| finished.expect_shape(tokens))?;
        let zero = Scalar::from(0.0);
        let bias = bias.as_ref().unwrap_or(&zero).broadcast_to(logits.shape())?;
        let finished = finished.as_ref().unwrap_or(&zero).broadcast_to(tokens)?;
        let outputs: Vec<_> = [weights, numbers].into_iter().chain(&scores).collect();
        Ok(map_rows::<f32>(finished.count(), &[logits, &bias, &finished], &outputs, move |given, results| {
            let [scores, biased, finished] = given else { unreachable!("there are three inputs") };
            if sigmoid_epsilon.is_some() {
                each!(f32, for score in scores => score.sigmoid());
            } else {
                let peak = peak(scores);
                let total = exponentiate(scores, peak);
                scores.iter_mut().for_each(|score| *score /= total);
            }
            let biased = scratch::collect(experts, biased.iter().zip(&*scores).map(|(bias, score)| bias + score));
            let mut best = groups.candidates(&biased);
            keep_best(&mut best, chosen as usize, &biased);
            for (place, expert) in best.into_iter().enumerate() {
                results[0][place] = scores[expert];
                results[1][place] = if finished[0] == 0.0 { expert } else { experts } as f32;
            }
            let total = sigmoid_epsilon.map_or(1.0, |epsilon| sum(&results[0]) + epsilon);
            results[0].iter_mut().for_each(|weight| *weight = *weight / total * factor);
            results[2..].iter_mut().for_each(|all| all.copy_from_slice(scores));
        }))
    }
}

//! One step of one sample.

use crate::nn::checks::expect_floats;
use crate::rows::map_rows;
use crate::{DType, Plan, Real, Result, Scalar, Tensor, TensorMut, cpu, reduce};

/// The gates lie in PyTorch's order: input, forget, candidate and output, or reset, update and candidate.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cell {
    Lstm,
    Gru,
}

/// How many values of each unit a step keeps for its gradient: the gates, and for a GRU the state's term of the candidate.
pub(super) const KEPT: usize = 4;

impl Cell {
    pub fn gates(self) -> usize {
        if self == Self::Lstm { 4 } else { 3 }
    }

    /// Updates the hidden state, and an LSTM's memory. `terms` are the gates' sums from the input and from the state.
    pub(super) fn step(self, terms: [&[f32]; 2], states: [&mut [f32]; 2], kept: &mut [f32]) {
        cpu::vectorized(
            #[inline(always)]
            || self.step_units(terms, states, kept),
        );
    }

    #[inline(always)]
    fn step_units(self, terms: [&[f32]; 2], [hidden, memory]: [&mut [f32]; 2], kept: &mut [f32]) {
        let units = hidden.len();
        for unit in 0..units {
            let term = |side: usize, gate: usize| terms[side][gate * units + unit];
            let sum = |gate| term(0, gate) + term(1, gate);
            let values = if self == Self::Lstm {
                let gates = [sum(0).sigmoid(), sum(1).sigmoid(), sum(2).hyperbolic_tangent(), sum(3).sigmoid()];
                memory[unit] = gates[1] * memory[unit] + gates[0] * gates[2];
                hidden[unit] = gates[3] * memory[unit].hyperbolic_tangent();
                gates
            } else {
                let (reset, update) = (sum(0).sigmoid(), sum(1).sigmoid());
                let candidate = (term(0, 2) + reset * term(1, 2)).hyperbolic_tangent();
                hidden[unit] = candidate + update * (hidden[unit] - candidate);
                [reset, update, candidate, term(1, 2)]
            };
            (0..KEPT).for_each(|nth| kept[nth * units + unit] = values[nth]);
        }
    }

    /// Writes the gradients of the terms, and takes those of the states back over the step, but for what reaches the
    /// hidden state through its term. `before` is a GRU's hidden state or an LSTM's memory, and `after` the new memory.
    pub(super) fn step_back(
        self,
        kept: &[f32],
        [before, after]: [&[f32]; 2],
        grads: [&mut [f32]; 2],
        terms: [&mut [f32]; 2],
    ) {
        let [hidden, memory] = grads;
        let units = hidden.len();
        let slope = |gate: f32| gate * (1.0 - gate);
        for unit in 0..units {
            let kept = [0, 1, 2, 3].map(|nth| kept[nth * units + unit]);
            let grad = hidden[unit];
            let sides = if self == Self::Lstm {
                let [input, forget, candidate, output] = kept;
                let squashed = after[unit].tanh();
                let inner = memory[unit] + grad * output * (1.0 - squashed * squashed);
                (hidden[unit], memory[unit]) = (0.0, inner * forget);
                let forgetting = inner * before[unit] * slope(forget);
                let proposing = inner * input * (1.0 - candidate * candidate);
                [[inner * candidate * slope(input), forgetting, proposing, grad * squashed * slope(output)]; 2]
            } else {
                let [reset, update, candidate, recalled] = kept;
                hidden[unit] = grad * update;
                let proposing = grad * (1.0 - update) * (1.0 - candidate * candidate);
                let resetting = proposing * recalled * slope(reset);
                let updating = grad * (before[unit] - candidate) * slope(update);
                [[resetting, updating, proposing, 0.0], [resetting, updating, proposing * reset, 0.0]]
            };
            for gate in 0..self.gates() {
                terms[0][gate * units + unit] = sides[0][gate];
                terms[1][gate * units + unit] = sides[1][gate];
            }
        }
    }
}

/// The tensor that was given, which must have `shape`, or zeros.
pub(super) fn or_zeros(given: Option<&Tensor>, shape: &[usize]) -> Result<Tensor> {
    let Some(given) = given else { return Scalar::from(0.0).broadcast_to(shape) };
    given.expect_float()?;
    given.expect_shape(shape)?;
    Ok(given.clone())
}

/// Checks that `states` are like `memory`, and that `gates` have four values for each of its elements.
fn expect_step(memory: &Tensor, states: &[&Tensor], gates: &[&Tensor]) -> Result<[usize; 2]> {
    memory.expect_rank(2)?;
    let [samples, units] = [memory.shape()[0], memory.shape()[1]];
    expect_floats(&[&[memory], states, gates].concat())?;
    states.iter().try_for_each(|state| state.expect_shape(memory.shape()))?;
    gates.iter().try_for_each(|gates| gates.expect_shape(&[samples, 4 * units]))?;
    Ok([samples, units])
}

/// One step of an LSTM, from the two terms of its gates. It writes the hidden state, the memory and the gates.
pub fn lstm_step(terms: [&Tensor; 2], biases: [Option<&Tensor>; 2], memory: &Tensor, outs: [&TensorMut; 3]) -> Plan {
    let [samples, units] = expect_step(memory, &[outs[0], outs[1]], &[terms[0], terms[1], outs[2]])?;
    let bias = |side: usize| or_zeros(biases[side], &[4 * units]).map(|bias| bias.repeat_along(0, samples));
    Ok(map_rows::<f32>(samples, &[terms[0], terms[1], &bias(0)?, &bias(1)?, memory], &outs, |given, results| {
        let [hidden, memory, gates] = results else { unreachable!("there are three outputs") };
        (0..gates.len()).for_each(|at| given[0][at] += given[2][at] + given[3][at]);
        memory.copy_from_slice(&given[4]);
        Cell::Lstm.step([&given[0], &given[1]], [hidden, memory], gates);
    }))
}

/// The gradients of the gates' sums, the old memory and the bias, from those of the hidden state and the new memory.
pub fn lstm_step_backward(
    grads: [Option<&Tensor>; 2],
    [before, after, gates]: [&Tensor; 3],
    [gates_grad, memory_grad]: [&TensorMut; 2],
    bias_grad: Option<&TensorMut>,
) -> Plan {
    let [samples, _] = expect_step(before, &[after, memory_grad], &[gates, gates_grad])?;
    let inputs = [&or_zeros(grads[0], before.shape())?, &or_zeros(grads[1], before.shape())?, before, after, gates];
    let precise = TensorMut::zeros(DType::F32, gates.shape());
    let job = map_rows::<f32>(samples, &inputs, &[gates_grad, &precise, memory_grad], |given, results| {
        let [hidden, later, before, after, gates] = given else { unreachable!("there are five inputs") };
        let [gates_grad, precise, memory] = results else { unreachable!("there are three outputs") };
        memory.copy_from_slice(later);
        Cell::Lstm.step_back(gates, [before, after], [hidden, memory], [gates_grad, precise]);
    });
    Ok(match bias_grad {
        Some(out) => job.then(reduce::sum(&precise, &[0], DType::F32, out)?),
        None => job,
    })
}

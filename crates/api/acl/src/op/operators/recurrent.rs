//! One layer of an LSTM or a GRU, in one direction.

use ops::nn::recurrent::{Cell, Gradients, Layer, Saved, States};
use ops::{Error, Plan, Result, Tensor, TensorMut, ensure};

use crate::op::call::Call;

/// `[samples, units]`, which may come with a 1 before it.
fn state(tensor: TensorMut) -> TensorMut {
    if matches!(tensor.shape(), [1, _, _]) { tensor.select(0, 0) } else { tensor }
}

/// `[steps, samples, features]`, where one step may come without its 1.
fn sequence(tensor: TensorMut) -> TensorMut {
    if tensor.rank() == 2 { tensor.unsqueeze(0) } else { tensor }
}

fn initial(call: &Call, name: &str) -> Option<Tensor> {
    call.optional(name).map(|tensor| state(tensor).into())
}

/// The weights are `[features, gates * units]`.
fn transposed(weights: TensorMut) -> Result<TensorMut> {
    weights.expect_rank(2)?;
    Ok(weights.transpose(0, 1))
}

/// An LSTM has the weights of the input above those of the state.
fn halves(call: &Call, name: &str) -> Result<[TensorMut; 2]> {
    let weights = transposed(call.output(name))?;
    let (width, both) = (weights.shape()[0], weights.shape()[1]);
    let units = width / 4;
    ensure!(both >= units, "{name} has {both} rows, and must have one for each feature and each of {units} units");
    Ok([weights.narrow(1, 0, both - units), weights.narrow(1, both - units, units)])
}

fn layer(call: &Call, cell: Cell, weights: [TensorMut; 2], biases: [&str; 2]) -> Result<Layer> {
    let attributes = call.attributes;
    match cell {
        Cell::Lstm if attributes.text("gate_order", "")? == "ifco" => {}
        Cell::Lstm => attributes.expect_text("gate_order", "ijfo", "ifjo")?,
        Cell::Gru => attributes.expect_text("gate_order", "zrh", "rzh")?,
    }
    attributes.expect_text("activation", "tanh", "tanh")?;
    attributes.expect_text("recurrent_activation", "sigmoid", "sigmoid")?;
    for (name, default) in [("use_peephole", 0.0), ("num_proj", 0.0), ("forget_bias", 0.0), ("cell_clip", -1.0)] {
        attributes.expect_default(name, default)?;
    }
    attributes.expect_default("time_major", 1.0)?;
    attributes.expect_default("reset_after", 1.0)?;
    // The gradients' default is -1.
    attributes.expect_default("keep_prob", 1.0).or_else(|_| attributes.expect_default("keep_prob", -1.0))?;
    // A single number stands for none.
    let mask = match call.optional("seq_length").filter(|lengths| lengths.rank() > 0) {
        Some(mask) if mask.rank() == 3 && !mask.is_empty() => Some(mask.select(2, 0).into()),
        Some(_) => return Err(Error::Unsupported("a seq_length that is no mask of the output's shape".to_owned())),
        None => None,
    };
    Ok(Layer {
        cell,
        input: sequence(call.output("x")).into(),
        weights: weights.map(Tensor::from),
        biases: biases.map(|name| call.optional(name).map(Tensor::from)),
        initial: [initial(call, "init_h"), initial(call, "init_c")],
        mask,
        is_reversed: attributes.text("direction", "UNIDIRECTIONAL")? == "REDIRECTIONAL",
    })
}

fn states(call: &Call, gates: [&str; 4]) -> States {
    States {
        output: call.optional("y"),
        each: [call.optional("output_h"), call.optional("output_c")],
        gates: gates.map(|name| call.optional(name)),
        squashed: call.optional("tanhc"),
        ..States::default()
    }
}

fn gradients(call: &Call, weights: [TensorMut; 2], biases: [&str; 2]) -> Gradients {
    Gradients {
        input: call.optional("dx").map(sequence),
        weights: weights.map(Some),
        biases: biases.map(|name| call.optional(name)),
        initial: ["dh_prev", "dc_prev"].map(|name| call.optional(name).map(state)),
    }
}

const LSTM_GATES: [&str; 4] = ["i", "f", "j", "o"];
const GRU_GATES: [&str; 4] = ["reset", "update", "new", "hidden_new"];

pub fn lstm(call: &Call) -> Plan {
    layer(call, Cell::Lstm, halves(call, "w")?, ["b", ""])?.forward(states(call, LSTM_GATES))
}

pub fn lstm_backward(call: &Call) -> Plan {
    let last = [initial(call, "dh"), initial(call, "dc")];
    let outs = gradients(call, halves(call, "dw")?, ["db", ""]);
    let layer = layer(call, Cell::Lstm, halves(call, "w")?, ["b", ""])?;
    layer.backward(Some(&call.input("dy")), last.each_ref().map(Option::as_ref), outs)
}

fn apart(call: &Call, [of_input, of_state]: [&str; 2]) -> Result<[TensorMut; 2]> {
    Ok([transposed(call.output(of_input))?, transposed(call.output(of_state))?])
}

const WEIGHTS: [&str; 2] = ["weight_input", "weight_hidden"];

pub fn lstm_v2(call: &Call) -> Plan {
    layer(call, Cell::Lstm, apart(call, WEIGHTS)?, ["b", ""])?.forward(states(call, LSTM_GATES))
}

pub fn gru(call: &Call) -> Plan {
    layer(call, Cell::Gru, apart(call, WEIGHTS)?, ["bias_input", "bias_hidden"])?.forward(states(call, GRU_GATES))
}

/// These get no biases, so they cannot compute the forward pass again.
fn backward_from_saved(call: &Call, cell: Cell, gates: [&str; 4], biases: [&str; 2]) -> Plan {
    let outs = gradients(call, apart(call, ["dw_input", "dw_hidden"])?, biases);
    let each = ["h", "c"].iter().filter_map(|name| call.optional(name).map(|it| sequence(it).into())).collect();
    let saved = Saved { each, gates: gates.map(|name| call.input(name)) };
    let last = [initial(call, "dh"), initial(call, "dc")];
    let layer = layer(call, cell, apart(call, WEIGHTS)?, [""; 2])?;
    layer.backward_from(Some(saved), Some(&call.input("dy")), last.each_ref().map(Option::as_ref), outs)
}

pub fn lstm_v2_backward(call: &Call) -> Plan {
    backward_from_saved(call, Cell::Lstm, LSTM_GATES, ["db", ""])
}

pub fn gru_backward(call: &Call) -> Plan {
    backward_from_saved(call, Cell::Gru, GRU_GATES, ["db_input", "db_hidden"])
}

//! One layer of an LSTM or a GRU, in one direction.

use ops::nn::recurrent::{Cell, Gradients, Layer, Saved, States};
use ops::{Error, Plan, Result, Tensor, TensorMut, ensure};

use crate::op::call::Call;

/// `[samples, units]`, which may come with a 1 before it.
fn state(tensor: TensorMut) -> TensorMut {
    if matches!(tensor.shape(), [1, _, _]) { tensor.select(0, 0) } else { tensor }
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
        Cell::Lstm => attributes.expect_text("gate_order", "ijfo", "ifjo")?,
        Cell::Gru => attributes.expect_text("gate_order", "zrh", "rzh")?,
    }
    attributes.expect_text("activation", "tanh", "tanh")?;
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
        input: call.input("x"),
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
        input: call.optional("dx"),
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

fn gru_layer(call: &Call) -> Result<Layer> {
    let weights = [transposed(call.output("weight_input"))?, transposed(call.output("weight_hidden"))?];
    layer(call, Cell::Gru, weights, ["bias_input", "bias_hidden"])
}

pub fn gru(call: &Call) -> Plan {
    gru_layer(call)?.forward(states(call, GRU_GATES))
}

/// It gets no biases, so it cannot compute the forward pass again.
pub fn gru_backward(call: &Call) -> Plan {
    let weights = [transposed(call.output("dw_input"))?, transposed(call.output("dw_hidden"))?];
    let outs = gradients(call, weights, ["db_input", "db_hidden"]);
    let saved = Saved { hidden: call.input("h"), gates: GRU_GATES.map(|name| call.input(name)) };
    gru_layer(call)?.backward_from(Some(saved), Some(&call.input("dy")), [initial(call, "dh").as_ref(), None], outs)
}

//! LSTM and GRU.

use ops::Objection;
use ops::nn::recurrent::{Cell, Stack, States, lstm_step, lstm_step_backward};

use crate::prelude::*;

fn tensors(list: &[Input]) -> Vec<Tensor> {
    list.iter().map(|tensor| (**tensor).clone()).collect()
}

/// The flags say whether it has biases, runs both ways, and has its samples first.
fn stack(
    cell: Cell,
    input: &Tensor,
    params: &[Input],
    initial: [Option<Tensor>; 2],
    batch_sizes: Option<Input>,
    layers: i64,
    [has_biases, is_bidirectional, is_batch_first]: [bool; 3],
) -> Stack {
    let (input, parameters, batch_sizes) = (input.clone(), tensors(params), present(batch_sizes));
    Stack { cell, input, parameters, initial, batch_sizes, has_biases, layers, is_bidirectional, is_batch_first }
}

fn hidden_and_memory(hx: Option<Inputs>) -> Result<[Option<Tensor>; 2]> {
    let hx = tensors(&hx.unwrap_or_default());
    ensure!(matches!(hx.len(), 0 | 2), "hx has {} tensors, and must have the hidden state and the memory", hx.len());
    Ok([hx.first().cloned(), hx.get(1).cloned()])
}

/// Plans the forward pass. The `lists` are of the four gates, the hidden state, the memory and its tanh. Each has a
/// tensor for each direction of each layer, or outside training may be empty.
fn forward(
    stack: &Stack,
    trains: bool,
    output: &TensorMut,
    last: [Option<&TensorMut>; 2],
    lists: &[Option<Outputs>],
) -> Plan {
    let passes = stack.passes()?;
    for list in lists {
        let count = list.as_ref().map_or(0, Vec::len);
        ensure!(count == passes || count == 0 && !trains, "a list of outputs has {count} tensors, and needs {passes}");
    }
    stack.forward(output, last, &|pass| {
        let saved = |nth: usize| Some(TensorMut::clone(lists.get(nth)?.as_ref()?.get(pass)?));
        States { gates: [0, 1, 2, 3].map(saved), each: [4, 5].map(saved), squashed: saved(6), ..States::default() }
    })
}

/// Declares that `job` reads what the forward pass saved, as a device does.
fn reading_saved(mut job: Job, stack: &Stack, lists: &[Inputs]) -> Plan {
    let passes = stack.passes()?;
    for list in lists {
        ensure!(list.len() == passes, "a list of saved values has {} tensors, and needs {passes}", list.len());
        job = job.reading(&tensors(list));
    }
    Ok(job)
}

/// A card has no GRU for sequences of several lengths.
fn insist_on_one_length(job: Job, stack: &Stack) -> Job {
    match stack.batch_sizes {
        Some(_) => job.objecting(Objection::Argument("batchSizes is given, and must be null".to_owned())),
        None => job,
    }
}

/// Layers of LSTM. `params` has the weights and biases in PyTorch's order, and a null `hx` is zeros. With `batchSizes`,
/// `input` has a row for every sample of every step, padding too. A card ignores `dropout`.
#[operator(lstm)]
#[takes(input: F16 + F32; batchSizes: I64)]
fn aclnnLSTM(
    input: Input,
    params: Inputs,
    hx: Option<Inputs>,
    batchSizes: Option<Input>,
    hasBias: bool,
    numLayers: i64,
    dropout: f64,
    train: bool,
    bidirectional: bool,
    batchFirst: bool,
    output: Output,
    hy: Output,
    cy: Output,
    iOut: Option<Outputs>,
    jOut: Option<Outputs>,
    fOut: Option<Outputs>,
    oOut: Option<Outputs>,
    hOut: Option<Outputs>,
    cOut: Option<Outputs>,
    tanhCOut: Option<Outputs>,
) -> Plan {
    _ = dropout;
    let flags = [hasBias, bidirectional, batchFirst];
    let stack = stack(Cell::Lstm, &input, &params, hidden_and_memory(hx)?, batchSizes, numLayers, flags);
    forward(&stack, train, &output, [Some(&hy), Some(&cy)], &[iOut, fOut, jOut, oOut, hOut, cOut, tanhCOut])
}

/// The gradients of `aclnnLSTM`. A card ignores `outputMask`, and writes them all.
#[operator(lstm_backward)]
#[takes(input: F16 + F32; batchSizesOptional: I64)]
fn aclnnLstmBackward(
    input: Input,
    hx: Option<Inputs>,
    params: Inputs,
    dy: Option<Input>,
    dh: Option<Input>,
    dc: Option<Input>,
    i: Inputs,
    g: Inputs,
    f: Inputs,
    o: Inputs,
    h: Inputs,
    c: Inputs,
    tanhc: Inputs,
    batchSizesOptional: Option<Input>,
    hasBias: bool,
    numLayers: i64,
    dropout: f64,
    train: bool,
    bidirectional: bool,
    batchFirst: bool,
    outputMask: Option<Bools>,
    dxOut: Output,
    dhPrevOut: Output,
    dcPrevOut: Output,
    dparamsOut: Outputs,
) -> Plan {
    _ = (dropout, train, outputMask);
    let flags = [hasBias, bidirectional, batchFirst];
    let stack = stack(Cell::Lstm, &input, &params, hidden_and_memory(hx)?, batchSizesOptional, numLayers, flags);
    let outs: Vec<_> = dparamsOut.iter().map(|out| (**out).clone()).collect();
    let job = stack.backward(
        present(dy).as_ref(),
        [dh, dc].map(present),
        &dxOut,
        [Some(&dhPrevOut), Some(&dcPrevOut)],
        &outs,
    )?;
    reading_saved(job, &stack, &[i, g, f, o, h, c, tanhc])
}

/// Layers of GRU, with arguments like those of `aclnnLSTM`.
#[operator(gru)]
#[takes(input: F16 + F32; batchSizes: I64)]
fn aclnnGRU(
    input: Input,
    params: Inputs,
    hx: Option<Input>,
    batchSizes: Option<Input>,
    hasBias: bool,
    numLayers: i64,
    dropout: f64,
    train: bool,
    bidirection: bool,
    batchFirst: bool,
    output: Output,
    hy: Output,
    rOut: Option<Outputs>,
    zOut: Option<Outputs>,
    nOut: Option<Outputs>,
    hnOut: Option<Outputs>,
    hOut: Option<Outputs>,
) -> Plan {
    _ = dropout;
    let flags = [hasBias, bidirection, batchFirst];
    let stack = stack(Cell::Gru, &input, &params, [present(hx), None], batchSizes, numLayers, flags);
    let job = forward(&stack, train, &output, [Some(&hy), None], &[rOut, zOut, nOut, hnOut, hOut])?;
    Ok(insist_on_one_length(job, &stack))
}

/// The gradients of `aclnnGRU`.
#[operator(gru_backward)]
#[takes(input: F16 + F32)]
fn aclnnGRUBackward(
    input: Input,
    params: Inputs,
    hx: Option<Input>,
    dy: Option<Input>,
    dh: Option<Input>,
    r: Inputs,
    z: Inputs,
    n: Inputs,
    hn: Inputs,
    h: Inputs,
    batchSizes: Option<Input>,
    hasBias: bool,
    numLayers: i64,
    bidirection: bool,
    batchFirst: bool,
    dxOut: Output,
    dhPrevOut: Output,
    dparamsOut: Outputs,
) -> Plan {
    let flags = [hasBias, bidirection, batchFirst];
    let stack = stack(Cell::Gru, &input, &params, [present(hx), None], batchSizes, numLayers, flags);
    let outs: Vec<_> = dparamsOut.iter().map(|out| (**out).clone()).collect();
    let job = stack.backward(present(dy).as_ref(), [present(dh), None], &dxOut, [Some(&dhPrevOut), None], &outs)?;
    reading_saved(insist_on_one_length(job, &stack), &stack, &[r, z, n, hn, h])
}

/// One step of an LSTM, from the products of its input and of its hidden state. `storageOut` gets the gates.
#[operator(thnn_fused_lstm_cell)]
#[takes(inputGates: F16 + F32)]
fn aclnnThnnFusedLstmCell(
    inputGates: Input,
    hiddenGates: Input,
    cx: Input,
    inputBiasOptional: Option<Input>,
    hiddenBiasOptional: Option<Input>,
    hyOut: Output,
    cyOut: Output,
    storageOut: Output,
) -> Plan {
    let biases = [inputBiasOptional, hiddenBiasOptional].map(present);
    lstm_step([&inputGates, &hiddenGates], [biases[0].as_ref(), biases[1].as_ref()], &cx, [&hyOut, &cyOut, &storageOut])
}

/// The gradients of `aclnnThnnFusedLstmCell`.
#[operator(thnn_fused_lstm_cell_backward)]
#[takes(cx, cy, storage, gradGatesOut, gradCxOut: F16 + F32)]
fn aclnnThnnFusedLstmCellBackward(
    gradHyOptional: Option<Input>,
    gradCOptional: Option<Input>,
    cx: Input,
    cy: Input,
    storage: Input,
    hasBias: bool,
    gradGatesOut: Output,
    gradCxOut: Output,
    gradBiasOut: Option<Output>,
) -> Plan {
    let grads = [gradHyOptional, gradCOptional].map(present);
    let [bias, ..] = wanted(&[hasBias, false, false], [gradBiasOut, None, None])?;
    lstm_step_backward(
        [grads[0].as_ref(), grads[1].as_ref()],
        [&cx, &cy, &storage],
        [&gradGatesOut, &gradCxOut],
        bias.as_ref(),
    )
}

//! Shapes that are worked out with no engine. tests/models compares the rules with ONNX's own cases.

use model::onnx::Onnx;
use model::wire::{bytes_field as bytes, integer_field as integer};

fn node(operator: &str, inputs: &str, output: &str, attributes: &[(&str, &[i64])]) -> Vec<u8> {
    let list = |field, values: &[i64]| values.iter().flat_map(|&value| integer(field, value)).collect::<Vec<_>>();
    let attributes = attributes.iter().flat_map(|(name, values)| bytes(5, [bytes(1, name), list(8, values)].concat()));
    let inputs = inputs.split_terminator(' ').flat_map(|name| bytes(1, name));
    bytes(1, inputs.chain(bytes(2, output)).chain(bytes(4, operator)).chain(attributes).collect::<Vec<_>>())
}

fn constant(name: &str, values: &[i64]) -> Vec<u8> {
    node("Constant", "", name, &[("value_ints", values)])
}

/// From `x` to `y`, which are both declared as [n, t].
fn model(nodes: &[Vec<u8>]) -> Vec<u8> {
    let shape = ["n", "t"].map(|name| bytes(1, bytes(2, name))).concat();
    let value = |name| [bytes(1, name), bytes(2, bytes(1, [integer(1, 1), bytes(2, &shape)].concat()))].concat();
    let graph = [nodes.concat(), bytes(11, value("x")), bytes(12, value("y"))].concat();
    [integer(1, 8), bytes(7, graph), bytes(8, integer(2, 13))].concat()
}

/// `y` is every other column of `x`, by way of its shape.
fn halving() -> Vec<u8> {
    model(&[
        node("Shape", "x", "shape", &[]),
        constant("divisors", &[1, 2]),
        node("Div", "shape divisors", "halved", &[]),
        constant("two", &[2]),
        node("Concat", "halved two", "wanted", &[("axis", &[0])]),
        node("Reshape", "x wanted", "pairs", &[]),
        node("ReduceMax", "pairs", "y", &[("axes", &[-1]), ("keepdims", &[0])]),
    ])
}

fn shape(file: Vec<u8>, input: [Option<usize>; 2]) -> Result<Vec<Option<usize>>, String> {
    let ports = Onnx::unpack(file).and_then(|onnx| onnx.output_ports(&[input.into()]));
    ports.map(|ports| ports[0].shape.clone()).map_err(|error| error.to_string())
}

#[test]
fn a_shape_that_the_graph_computes_goes_before_a_declared_name() {
    assert_eq!(shape(halving(), [Some(3), Some(10)]), Ok(vec![Some(3), Some(5)]));
    assert_eq!(shape(halving(), [None, Some(10)]), Ok(vec![None, Some(5)]));
}

#[test]
fn shapes_that_no_run_can_take_are_refused_at_their_node() {
    let reason = "with these input shapes, the Reshape node \"pairs\" fails: it reshapes [3, 7] to [3, 3, 2]";
    assert_eq!(shape(halving(), [Some(3), Some(7)]), Err(reason.into()));
}

#[test]
fn an_extent_that_depends_on_the_data_stays_open() {
    assert_eq!(shape(model(&[node("NonZero", "x", "y", &[])]), [Some(3), Some(7)]), Ok(vec![Some(2), None]));
}

#[test]
fn random_graphs_are_answered_or_refused() {
    const OPERATORS: &str = "Add ArgMax Cast Compress Concat ConstantOfShape Conv ConvTranspose DepthToSpace Div \
        Expand Flatten Gather GatherND Gemm GridSample LSTM LayerNormalization MatMul MaxPool OneHot Pad Range \
        ReduceProd Reshape Resize RoiAlign Shape Size Slice Split Squeeze Tile TopK Transpose Unsqueeze Where";
    const ATTRIBUTES: &str = "axis axes perm pads strides kernel_shape blocksize split keepdims to start batch_dims";
    let [operators, attributes] = [OPERATORS, ATTRIBUTES].map(|list| list.split(' ').collect::<Vec<_>>());
    let mut random = fastrand::Rng::with_seed(1);
    let numbers = |random: &mut fastrand::Rng| {
        let number = |random: &mut fastrand::Rng| {
            random.choice([0, 0, 1, 1, 1, 2, 2, 3, -1, -2, 300, i64::MAX, i64::MIN]).unwrap()
        };
        (0..random.usize(..5)).map(|_| number(random)).collect::<Vec<_>>()
    };
    let rounds = std::env::var("FUZZ_ROUNDS").map_or(2000, |rounds| rounds.parse().unwrap());
    for _ in 0..rounds {
        let mut nodes = ["0", "1", "2"].map(|name| constant(name, &numbers(&mut random))).to_vec();
        nodes.push(node("Identity", "x", "3", &[]));
        for name in 4..12 {
            let inputs: Vec<_> = (0..random.usize(..5)).map(|_| random.usize(..name).to_string()).collect();
            let attribute = (*random.choice(&attributes).unwrap(), &numbers(&mut random)[..]);
            nodes.push(node(random.choice(&operators).unwrap(), &inputs.join(" "), &name.to_string(), &[attribute]));
        }
        nodes.push(node("Identity", "x", "y", &[]));
        let input = [random.bool().then_some(2), Some(3)];
        match shape(model(&nodes), input) {
            Ok(shape) => assert_eq!(shape, input),
            Err(message) => assert!(message.starts_with("with these input shapes"), "{message}"),
        }
    }
}

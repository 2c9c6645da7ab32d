//! Reductions against arithmetic done one element at a time.

use dtype::DType::{self, *};
use dtype::ReduceOp::{self, *};
use dtype::{NotReducible, Overflow, Reduction};
use half::{bf16, f16};

fn reduce(reduction: Reduction, inputs: &[Vec<u8>]) -> Vec<u8> {
    let mut output = vec![0xaa; inputs[0].len() / reduction.input().size() * reduction.output().size()];
    reduction.reduce(&mut output, &inputs.iter().map(Vec::as_slice).collect::<Vec<_>>());
    output
}

/// Compares random reductions of random bits with `expected`, which gets one element of each input.
fn check(element: DType, expected: impl Fn(ReduceOp, &[&[u8]], &[u8]) -> bool) {
    let mut random = fastrand::Rng::with_seed(element as u64);
    for count in [0, 1, 2, 63, 64, 65, 200] {
        for op in ReduceOp::ALL {
            let size = element.size();
            let inputs: Vec<Vec<u8>> =
                (0..random.usize(1..20)).map(|_| (0..count * size).map(|_| random.u8(..)).collect()).collect();
            let output = reduce(Reduction::new(element, op).unwrap(), &inputs);
            for (index, result) in output.chunks(size).enumerate() {
                let column: Vec<_> = inputs.iter().map(|input| &input[index * size..][..size]).collect();
                assert!(expected(op, &column, result), "{element} {op} of {column:?} gave {result:?}");
            }
        }
    }
}

#[test]
fn bytes_saturate_and_wider_integers_wrap() {
    for (element, signed) in
        [I8, I16, I32, I64].map(|t| (t, true)).into_iter().chain([U8, U16, U32, U64].map(|t| (t, false)))
    {
        let unused = 128 - 8 * element.size() as u32;
        let wrap = |value: i128| if signed { value << unused >> unused } else { value & (u128::MAX >> unused) as i128 };
        let read = |bytes: &[u8]| wrap(bytes.iter().rev().fold(0, |value, &byte| value << 8 | i128::from(byte)));
        let fit = |value: i128| match element {
            I8 => value.clamp(-128, 127),
            U8 => value.min(255),
            _ => wrap(value),
        };
        check(element, |op, column, result| {
            let step = |a: i128, b: i128| fit([a + b, a.wrapping_mul(b), a.max(b), a.min(b)][op as usize]);
            column.iter().map(|bytes| read(bytes)).reduce(step) == Some(read(result))
        });
    }
}

macro_rules! float_test {
    ($name:ident, $element:expr, $type:ty, $wide:ty, $narrow:expr) => {
        #[test]
        fn $name() {
            let read = |bytes: &[u8]| <$wide>::from(<$type>::from_ne_bytes(bytes.try_into().unwrap()));
            check($element, |op, column, result| {
                let step = |a: $wide, b: $wide| match a.is_nan() || b.is_nan() {
                    true => <$wide>::NAN,
                    false => [a + b, a * b, a.max(b), a.min(b)][op as usize],
                };
                let expected = <$wide>::from($narrow(column.iter().map(|bytes| read(bytes)).reduce(step).unwrap()));
                expected == read(result) || expected.is_nan() && read(result).is_nan()
            });
        }
    };
}

float_test!(fp16_is_rounded_once, F16, f16, f32, f16::from_f32);
float_test!(bf16_is_rounded_once, Bf16, bf16, f32, bf16::from_f32);
float_test!(fp32_is_combined_in_order, F32, f32, f32, f32::from);
float_test!(fp64_is_combined_in_order, F64, f64, f64, f64::from);

#[test]
fn saturation_keeps_results_finite() {
    let bytes = |values: [f32; 4]| values.iter().flat_map(|&value| f16::from_f32(value).to_ne_bytes()).collect();
    let inputs = [bytes([60000.0, -60000.0, f32::NAN, 1.0]), bytes([60000.0, -60000.0, 1.0, 2.0])];
    let sum = Reduction::new(F16, Sum).unwrap();
    assert_eq!(reduce(sum.with_overflow(Overflow::Saturate), &inputs), bytes([65504.0, -65504.0, 0.0, 3.0]));
    assert_eq!(reduce(sum, &inputs)[..4], [0x00, 0x7c, 0x00, 0xfc]);
}

#[test]
fn accumulating_covers_every_block() {
    let bytes = |factor: i32| (0..2500).flat_map(|index: i32| (index * factor).to_ne_bytes()).collect::<Vec<_>>();
    let mut total = bytes(2);
    Reduction::new(I32, Sum).unwrap().accumulate(&mut total, &bytes(5));
    assert_eq!(total, bytes(7));
}

#[test]
fn quantized_inputs_are_widened_first() {
    // 127 + 127, 448 + 448, 57344 + 57344 and 32768 + 32768 fit none of their own types.
    for (input, code, sum) in
        [(I8, 0x7f, 254.0), (F8E4M3, 0x7e, 896.0), (F8E5M2, 0x7b, 114688.0), (HiF8, 0x6e, 65536.0)]
    {
        let into = |output| reduce(Reduction::converting(input, output, Sum).unwrap(), &[vec![code], vec![code]]);
        assert_eq!(into(F32), f32::to_ne_bytes(sum));
        assert_eq!(into(F16), f16::from_f32(sum).to_ne_bytes());
        assert_eq!(into(Bf16), bf16::from_f32(sum).to_ne_bytes());
    }
}

#[test]
fn other_pairs_are_refused() {
    for (input, output) in [(HiF8, HiF8), (F8E8M0, F32), (F16, F32), (I8, I32), (Bool, Bool), (I4, I4)] {
        assert_eq!(Reduction::converting(input, output, Max).err(), Some(NotReducible { input, output }));
    }
}

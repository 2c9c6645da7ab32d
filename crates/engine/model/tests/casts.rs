//! Conversion between element types.

use dtype::DType;
use model::Tensor;

fn cast(from: DType, data: &[u8], to: DType) -> Vec<u8> {
    Tensor { element: from, shape: vec![data.len() / from.size()], data: data.into() }
        .cast(to)
        .unwrap()
        .data
        .into_owned()
}

#[test]
fn floats_round_to_even_and_saturate_in_integers() {
    let reals = Tensor::from_f32(vec![6], &[1.0, -2.9, 2049.0, 70000.0, f32::NAN, 0.0]);
    assert_eq!(cast(DType::F32, &reals.data, DType::I8), [1, -2i8 as u8, 127, 127, 0, 0]);
    assert_eq!(cast(DType::F32, &reals.data, DType::Bool), [1, 1, 1, 1, 1, 0]);
    assert_eq!(
        cast(DType::F32, &reals.data, DType::F16)[..8],
        [0x3c00u16, 0xc1cd, 0x6800, 0x7c00].map(u16::to_le_bytes).concat()
    );
    assert_eq!(cast(DType::F32, &reals.data, DType::Bf16)[..2], 0x3f80u16.to_le_bytes());
}

#[test]
fn integers_keep_every_bit_that_fits() {
    assert_eq!(cast(DType::I32, &(-2i32).to_le_bytes(), DType::I64), (-2i64).to_le_bytes());
    assert_eq!(cast(DType::I64, &(i64::MAX - 1).to_le_bytes(), DType::U64), (i64::MAX - 1).to_le_bytes());
    assert_eq!(cast(DType::I64, &258i64.to_le_bytes(), DType::U8), [2]);
}

#[test]
fn small_whole_numbers_survive_any_chain_of_casts() {
    use DType::*;
    let types = [I8, I16, I32, I64, U8, U16, U32, U64, F16, Bf16, F32, F64];
    let mut random = fastrand::Rng::with_seed(1);
    let values: Vec<f32> = (0..2500).map(|_| random.u8(..128).into()).collect();
    let mut tensor = Tensor::from_f32(vec![50, 50], &values);
    for _ in 0..300 {
        tensor = tensor.cast(random.choice(types).unwrap()).unwrap();
        assert_eq!(tensor.to_f32().unwrap(), values, "as {}", tensor.element);
    }
    assert!(tensor.cast(Complex64).unwrap_err().to_string().contains("does not convert"));
}

//! The general pieces against plain arithmetic.

use std::collections::BTreeSet;

use ops::DType::{self, *};
use ops::elementwise::map;
use ops::{Layout, Scalar, Tensor, TensorMut, common_type, formula, promote};

/// Each element's position, in row-major order.
fn positions(shape: &[usize], strides: &[isize], offset: isize) -> Vec<isize> {
    shape.iter().zip(strides).fold(vec![offset], |outer, (&size, &stride)| {
        outer.iter().flat_map(|start| (0..size as isize).map(move |index| start + index * stride)).collect()
    })
}

fn counting(dtype: DType, shape: &[usize]) -> Tensor {
    Tensor::of(dtype, shape, &(0..shape.iter().product::<usize>() as i64).collect::<Vec<_>>())
}

#[test]
fn the_stripes_are_exactly_the_positions_of_the_elements() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let shape: Vec<_> = (0..random.usize(0..5)).map(|_| random.usize(0..5)).collect();
        let strides: Vec<_> = shape.iter().map(|_| random.isize(-6..13)).collect();
        let layout = Layout::new(&shape, Some(&strides)).unwrap();
        let expected: BTreeSet<_> = positions(&shape, &strides, layout.offset()).into_iter().collect();
        let mut actual = BTreeSet::new();
        layout.for_each_stripe(&mut |stripe| {
            let starts = (0..stripe.count).map(|row| stripe.start + row * stripe.pitch);
            actual.extend(starts.flat_map(|start| start..start + stripe.width).map(|at| at as isize));
        });
        assert_eq!(actual, expected, "{shape:?} {strides:?}");
        assert_eq!(layout.span(), 0..expected.last().map_or(0, |last| last + 1));
    }
}

#[test]
fn the_longest_dimension_adds_no_stripes() {
    for (shape, strides) in [([1 << 30, 3], [8, 2]), ([3, 1 << 30], [1 << 32, 2])] {
        let mut counts = Vec::new();
        Layout::new(&shape, Some(&strides)).unwrap().for_each_stripe(&mut |stripe| counts.push(stripe.count));
        assert_eq!(counts, [1 << 30; 3]);
    }
}

#[test]
fn any_part_of_any_view_is_read_in_row_major_order() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..500 {
        let mut view = counting(I32, &[3, 4, 5]);
        for _ in 0..4 {
            let dim = random.usize(0..view.rank());
            view = match random.u8(0..4) {
                0 => view.flip(dim),
                1 => view.transpose(0, dim),
                2 => view.slice(dim, 0, view.shape()[dim].div_ceil(2), 2),
                _ => view.repeat_along(dim, 2),
            };
        }
        let expected = positions(view.shape(), view.layout().strides(), view.layout().offset());
        let start = random.usize(0..view.count());
        let mut actual = vec![0i64; random.usize(0..=view.count() - start)];
        view.read(start, &mut actual);
        assert!(actual.iter().zip(&expected[start..]).all(|(&value, &position)| value == position as i64));
    }
}

#[test]
fn an_operand_that_the_result_overlaps_is_read_as_it_was() {
    const LEN: usize = 5000;
    let all = counting(F32, &[LEN + 1]).snapshot(F32).unwrap();
    map(formula!(|x| x + x), [&all.narrow(0, 0, LEN)], &all.narrow(0, 1, LEN)).unwrap().run().unwrap();
    assert!(all.to_vec::<i64>()[1..].iter().zip(0..).all(|(&value, index)| value == 2 * index));
}

#[test]
fn types_are_promoted_as_in_pytorch() {
    for (a, b, common) in
        [(U8, I8, I16), (U8, I16, I16), (I64, F16, F16), (F16, Bf16, F32), (Bool, U8, U8), (U32, I8, I64)]
    {
        assert_eq!((common_type(a, b), common_type(b, a)), (common, common));
    }
    let vector = |dtype| TensorMut::zeros(dtype, &[2]);
    let point = |dtype| TensorMut::zeros(dtype, &[]);
    assert_eq!(promote(&[&vector(F16), &point(F64)]), F16);
    assert_eq!(promote(&[&vector(I8), &point(F64)]), F64);
    assert_eq!(promote(&[&vector(I8), &Scalar::from(0.5)]), F32);
    assert_eq!(promote(&[&point(I8), &Scalar::from(300)]), I8);
    assert_eq!(promote(&[&vector(Bool), &Scalar::from(1)]), I64);
}

//! Sizes of elements and of packed arrays, against plain arithmetic.

use dtype::DType::{self, *};

#[test]
fn narrow_types_are_packed_and_rounded_up() {
    for (dtype, count, bytes) in
        [(I4, 0, 0), (I4, 5, 3), (U1, 8, 1), (U1, 9, 2), (F6E3M2, 4, 3), (Bool, 3, 3), (F64, 3, 24)]
    {
        assert_eq!(dtype.size_of(count), Some(bytes), "{count} of {dtype}");
    }
    assert_eq!([U1, F4E2M1, F8E4M3, Bf16, U64, Complex128].map(DType::size), [1, 1, 1, 2, 8, 16]);
}

#[test]
fn only_a_size_that_does_not_fit_overflows() {
    assert_eq!(U8.size_of(usize::MAX), Some(usize::MAX));
    assert_eq!(I4.size_of(usize::MAX), Some(usize::MAX / 2 + 1));
    assert_eq!(I16.size_of(usize::MAX / 2 + 1), None);
}

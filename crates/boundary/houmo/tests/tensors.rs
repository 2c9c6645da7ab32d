//! Layouts and casts, against the vendor's published logs and plain arithmetic.

use dtype::DType::{self, *};
use houmo::model::{Format, Info, ModelError, Plane, Quant, cast, element};
use zerocopy::IntoBytes;

fn nd(element: DType, shape: &[usize]) -> Info {
    Info::new(Format::Nd, element, shape, &[], 0).unwrap()
}

fn quant(zero_points: &[f32], scales: &[f32], block_shape: &[usize]) -> Quant {
    Quant { zero_points: zero_points.into(), scales: scales.into(), block_shape: block_shape.into() }
}

#[test]
fn sizes_and_text_are_those_of_the_vendors_logs() {
    let padded = Info::new(Format::Nd, I8, &[1, 3, 80, 80, 85], &[2457600, 819200, 10240, 128, 1], 43).unwrap();
    assert_eq!(
        padded.with_quant(quant(&[0.0], &[0.007809066], &[])).unwrap().to_string(),
        "TensorInfo: shape: [1,3,80,80,85], stride: [2457600,819200,10240,128,1], dtype: INT8, format: ND, \
         size: 2457557, memsize: 2457600, quant_info: size=1 [0, 0.00780907]"
    );
    let frames = Info::new(Format::Yuv420sp, U8, &[4, 3, 1080, 1920], &[], 0).unwrap().explicit();
    assert_eq!(
        (frames.strides(), frames.mem_size()),
        (&[3110400, 1920, 1, 3110400, 1920, 2, 1, 2073600][..], 12441600)
    );
    let merged = Info::merge_image(&nd(U8, &[1, 512, 512]), &nd(U8, &[1, 256, 256, 2])).unwrap();
    assert_eq!((merged.strides(), merged.mem_size()), (&[262144, 512, 1, 131072, 512, 2, 1, 262144][..], 393216));
    assert!(merged.is_contiguous() && merged.format() == Format::Yuv420sp);
}

#[test]
fn the_types_and_formats_have_the_vendors_names() {
    let names = ["INT8", "UINT8", "INT16", "UINT16", "INT32", "UINT32", "FLOAT16", "FLOAT32"];
    assert_eq!(element::ALL.map(element::name), names);
    assert_eq!(Format::ALL.map(|format| format.to_string()), ["YUV420SP", "YUV422SP", "YUV444SP", "ND"]);
    assert!(Info::new(Format::Nd, Bf16, &[1], &[], 0).is_err());
}

#[test]
fn no_shape_or_stride_overflows() {
    let mut random = fastrand::Rng::with_seed(1);
    let numbers = [0, 1, 2, 3, 4, 1 << 20, 1 << 31, 1 << 59, usize::MAX / 2, usize::MAX];
    let mut accepted = 0;
    for _ in 0..50_000 {
        let (format, rank) = if random.bool() { (Format::Nd, random.usize(..5)) } else { (Format::Yuv420sp, 4) };
        let strides = if format == Format::Nd { rank } else { 8 } * random.usize(..2);
        let [shape, strides, start, extents, span] = [rank, strides, rank, rank, 1]
            .map(|count| (0..count).map(|_| *random.choice(&numbers).unwrap()).collect::<Vec<_>>());
        let Ok(info) = Info::new(format, U8, &shape, &strides, span[0]) else { continue };
        accepted += 1;
        assert_eq!(info.explicit().mem_size(), info.mem_size());
        assert!(info.contiguous().is_contiguous());
        for (part, offset) in info.part(&start, &extents).into_iter().chain(info.split_image().into_iter().flatten()) {
            assert!(offset + part.mem_size() <= info.mem_size(), "{info} {part}");
        }
    }
    assert!(accepted > 1000);
}

#[test]
fn runs_cover_each_element_once() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..2000 {
        let shape: Vec<_> = (0..random.usize(..5)).map(|_| random.usize(..4)).collect();
        let [a, b] = [(); 2].map(|()| {
            let padded: Vec<_> = shape.iter().map(|extent| extent + random.usize(..3) / 2).collect();
            Plane { shape: shape.clone(), ..Plane::dense(random.usize(..9), &padded, 2) }
        });
        let mut expected = vec![(a.offset, b.offset)];
        for (axis, &extent) in shape.iter().enumerate() {
            let steps = (a.strides[axis], b.strides[axis]);
            expected = expected
                .iter()
                .flat_map(|&(x, y)| (0..extent).map(move |i| (x + i * steps.0, y + i * steps.1)))
                .collect();
        }
        let mut visited = Vec::new();
        a.for_each_run(&b, |x, y, len| visited.extend((0..len).step_by(2).map(|i| (x + i, y + i))));
        assert_eq!(visited, expected, "{a:?} {b:?}");
    }
}

fn converted(from: &Info, to: &Info, bytes: &[u8]) -> Vec<u8> {
    cast::check(from, to).unwrap();
    let [mut source, mut target] = [from, to].map(|info| vec![0xeeee_eeee_u32; info.mem_size().div_ceil(4)]);
    source.as_mut_bytes()[..bytes.len()].copy_from_slice(bytes);
    cast::convert(from, to, source.as_bytes(), target.as_mut_bytes());
    target.as_bytes()[..to.mem_size()].to_vec()
}

fn floats(values: &[f32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

#[test]
fn quantising_rounds_to_even_and_saturates() {
    let stored = nd(I8, &[6]).with_quant(quant(&[10.0], &[0.5], &[])).unwrap();
    let bytes = converted(&nd(F32, &[6]), &stored, &floats(&[0.25, 0.75, -6.0, 1e9, f32::NEG_INFINITY, f32::NAN]));
    assert_eq!(bytes, [10i8, 12, -2, 127, -128, 0].map(|value| value as u8));
}

#[test]
fn halves_have_the_standard_encoding() {
    let values = [1.0, -2.0, 65504.0, 2f32.powi(-24), f32::INFINITY];
    let bits = [0x3c00u16, 0xc000, 0x7bff, 1, 0x7c00];
    let wide = floats(&values.repeat(500));
    let narrow = bits.map(u16::to_le_bytes).as_flattened().repeat(500);
    assert!(converted(&nd(F32, &[2500]), &nd(F16, &[2500]), &wide) == narrow);
    assert!(converted(&nd(F16, &[2500]), &nd(F32, &[2500]), &narrow) == wide);
}

#[test]
fn wider_integers_convert_to_and_from_halves() {
    let halves = [0x3c00u16, 0xc000, 0x7bff];
    assert_eq!(converted(&nd(F16, &[3]), &nd(I16, &[3]), halves.as_bytes()), [1i16, -2, i16::MAX].as_bytes());
    assert_eq!(converted(&nd(I32, &[3]), &nd(F16, &[3]), [1i32, -2, 65504].as_bytes()), halves.as_bytes());
}

#[test]
fn each_block_has_its_own_scale() {
    let mut random = fastrand::Rng::with_seed(3);
    let shape = [3usize, 5, 400];
    for _ in 0..100 {
        let block = shape.map(|extent| if random.bool() { extent } else { random.usize(1..=extent) });
        let counts = [0, 1, 2].map(|axis| shape[axis].div_ceil(block[axis]));
        let scales: Vec<_> = (1..=counts.iter().product::<usize>()).map(|scale| scale as f32).collect();
        let stored = nd(I8, &shape).with_quant(quant(&vec![2.0; scales.len()], &scales, &block)).unwrap();
        let block_of =
            |i: usize| (i / 2000 / block[0] * counts[1] + i / 400 % 5 / block[1]) * counts[2] + i % 400 / block[2];
        let expected: Vec<_> = (0..6000).map(|i| scales[block_of(i)]).collect();
        assert!(converted(&stored, &nd(F32, &shape), &[3; 6000]) == floats(&expected), "{block:?}");
    }
}

#[test]
fn only_the_vendors_pairs_convert() {
    for (from, to) in [(I8, I16), (I8, I8), (U8, F32), (F16, U16)] {
        assert!(matches!(cast::check(&nd(from, &[1]), &nd(to, &[1])), Err(ModelError::Unsupported(_))));
    }
}

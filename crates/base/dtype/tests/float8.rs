//! All 256 codes of each 8-bit float, against values reached another way.

use dtype::DType;
use dtype::float8::{e4m3fn, e5m2, e8m0, encode, hifloat8, values};
use half::f16;

fn assert_same(code: u8, actual: f32, expected: f32) {
    let same = actual.to_bits() == expected.to_bits() || actual.is_nan() && expected.is_nan();
    assert!(same, "{code:#04x} decodes to {actual}, not {expected}");
}

#[test]
fn e5m2_is_the_high_byte_of_a_half() {
    for code in 0..=255 {
        assert_same(code, e5m2(code), f16::from_bits(u16::from(code) << 8).to_f32());
    }
}

#[test]
fn e4m3fn_steps_up_to_448() {
    let mut value = 0.0;
    let mut step = 1.0 / 512.0;
    for code in 0..0x7f {
        assert_same(code, e4m3fn(code), value);
        assert_same(code | 0x80, e4m3fn(code | 0x80), -value);
        if code >= 16 && code % 8 == 0 {
            step *= 2.0;
        }
        value += step;
    }
    assert_eq!(e4m3fn(0x7e), 448.0);
    assert!(e4m3fn(0x7f).is_nan() && e4m3fn(0xff).is_nan());
}

#[test]
fn hifloat8_runs_through_its_exponents() {
    // In the order of the codes: how many values each exponent has, and the exponents.
    let runs: [(u8, &[i32]); 4] = [
        (1, &[-22, -21, -20, -19, -18, -17, -16]),
        (8, &[0, 1, -1, 2, 3, -2, -3]),
        (4, &[4, 5, 6, 7, -4, -5, -6, -7]),
        (2, &[8, 9, 10, 11, 12, 13, 14, 15, -8, -9, -10, -11, -12, -13, -14, -15]),
    ];
    let mut expected = vec![0.0];
    for (steps, exponents) in runs {
        for &exponent in exponents {
            expected.extend((0..steps).map(|step| 2f32.powi(exponent) * (1.0 + f32::from(step) / f32::from(steps))));
        }
    }
    expected[0x6f] = f32::INFINITY;
    expected.extend(expected.clone().iter().map(|value| -value));
    expected[0x80] = f32::NAN;
    for code in 0..=255 {
        assert_same(code, hifloat8(code), expected[usize::from(code)]);
    }
    for (code, value) in [(0x0f, 1.875), (0x18, 0.5), (0x2f, 15.0), (0x4f, 224.0), (0x6e, 32768.0), (0x88, -1.0)] {
        assert_same(code, hifloat8(code), value);
    }
}

#[test]
fn e8m0_is_a_power_of_two() {
    for code in 0..255 {
        assert_same(code, e8m0(code), 2f64.powi(i32::from(code) - 127) as f32);
        assert_eq!(encode(DType::F8E8M0, e8m0(code)), code);
    }
    assert!(e8m0(0xff).is_nan());
    assert_eq!([0.0, 1.4, 1.6, f32::NAN].map(|value| encode(DType::F8E8M0, value)), [0, 127, 128, 0xff]);
}

#[test]
fn encoding_takes_the_nearer_neighbour() {
    // With the code of an overflow, and the value that it would have if it were finite.
    let formats = [(DType::F8E4M3, 0x7f, 480.0), (DType::F8E5M2, 0x7c, 65536.0), (DType::HiF8, 0x6f, 49152.0)];
    for (dtype, overflow, beyond) in formats {
        let finite = (0..0x80u8).map(|code| (values(dtype)[usize::from(code)], code)).filter(|it| it.0.is_finite());
        let mut ladder: Vec<_> = finite.chain([(beyond, overflow)]).collect();
        ladder.sort_by(|a, b| a.0.total_cmp(&b.0));
        for pair in ladder.windows(2) {
            let [(low, below), (high, above)] = [pair[0], pair[1]];
            let middle: f32 = (low + high) / 2.0;
            let tie = if dtype != DType::HiF8 && below % 2 == 0 { below } else { above };
            let codes = [low, middle.next_down(), middle, middle.next_up()].map(|value| encode(dtype, value));
            assert_eq!(codes, [below, below, tie, above], "{dtype} from {low} to {high}");
            assert_eq!(encode(dtype, -high), above | 0x80);
        }
        assert_eq!([f32::MAX, f32::INFINITY].map(|value| encode(dtype, value)), [overflow; 2]);
        assert!(values(dtype)[usize::from(encode(dtype, f32::NAN))].is_nan());
        assert_eq!(values(dtype)[usize::from(encode(dtype, -1e-30))], 0.0);
    }
}

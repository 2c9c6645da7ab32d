//! All 256 codes of each 8-bit float, against values reached another way.

use dtype::float8::{e4m3fn, e5m2, hifloat8};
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

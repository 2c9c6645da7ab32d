//! The formula of each elementwise instruction, of the basic API and of the high-level library.

use dtype::DType::{self, Bf16, F16, F32, I16, I32, U16, U32};
use dtype::cpu::vectorized;
use kernel::{Mistake, Outcome};
use ops::Real;

use super::elementwise::{Loop, check_type, each};
use crate::call::{Call, Handler, Table};

const FLOATS: &[DType] = &[F16, F32];
const NUMBERS: &[DType] = &[F16, F32, I16, I32];
const WORDS: &[DType] = &[I16, U16, I32, U32];

fn apply(
    call: &mut Call,
    allowed: &[DType],
    inputs: usize,
    floats: Option<Loop<f32>>,
    integers: Option<Loop<i64>>,
) -> Outcome {
    let dtype = call.tensor(call.operands.len().min(2) - 1).dtype;
    check_type(call, dtype, allowed);
    match (floats, integers) {
        (Some(compute), _) if dtype.is_float() => each(call, inputs, compute, |values| values),
        (_, Some(compute)) if !dtype.is_float() || allowed == WORDS => each(call, inputs, compute, |values| values),
        _ => Err(Mistake::failure(format!("it cannot be done for {}", dtype.name())).into()),
    }
}

/// A [`Loop`] over a formula of one, two or three inputs.
macro_rules! looped {
    ($T:ty, $run:path, |$a:ident| $body:expr) => {
        |first: &mut [$T], _: &[$T], _: &[$T]| {
            $run(
                #[inline(always)]
                || {
                    for slot in first {
                        let $a = *slot;
                        *slot = $body
                    }
                },
            )
        }
    };
    ($T:ty, $run:path, |$a:ident, $b:ident| $body:expr) => {
        |first: &mut [$T], second: &[$T], _: &[$T]| {
            $run(
                #[inline(always)]
                || {
                    for (slot, &$b) in first.iter_mut().zip(second) {
                        let $a = *slot;
                        *slot = $body
                    }
                },
            )
        }
    };
    ($T:ty, $run:path, |$a:ident, $b:ident, $c:ident| $body:expr) => {
        |first: &mut [$T], second: &[$T], third: &[$T]| {
            $run(
                #[inline(always)]
                || {
                    for ((slot, &$b), &$c) in first.iter_mut().zip(second).zip(third) {
                        let $a = *slot;
                        *slot = $body
                    }
                },
            )
        }
    };
}

/// An instruction's function: the types that a card has, the inputs, and the formulas for floats and for integers.
/// `slow` is for formulas that call the C library, and so gain nothing from wide instructions.
macro_rules! formula {
    ($types:expr, |$($x:ident),+| integer $integer:expr) => {
        |call| apply(call, $types, [$(stringify!($x)),+].len(), None, Some(looped!(i64, dtype::cpu::portable, |$($x),+| $integer)))
    };
    ($types:expr, |$($x:ident),+| slow $float:expr) => {
        |call| apply(call, $types, [$(stringify!($x)),+].len(), Some(looped!(f32, dtype::cpu::portable, |$($x),+| $float)), None)
    };
    ($types:expr, |$($x:ident),+| $float:expr) => {
        |call| apply(call, $types, [$(stringify!($x)),+].len(), Some(looped!(f32, vectorized, |$($x),+| $float)), None)
    };
    ($types:expr, |$($x:ident),+| $float:expr, $integer:expr) => {
        |call| {
            let floats: Loop<f32> = looped!(f32, vectorized, |$($x),+| $float);
            let integers: Loop<i64> = looped!(i64, dtype::cpu::portable, |$($x),+| $integer);
            apply(call, $types, [$(stringify!($x)),+].len(), Some(floats), Some(integers))
        }
    };
}

#[inline(always)]
fn larger(a: f32, b: f32) -> f32 {
    if a > b || a.is_nan() { a } else { b }
}

#[inline(always)]
fn smaller(a: f32, b: f32) -> f32 {
    if a < b || a.is_nan() { a } else { b }
}

#[inline(always)]
fn gelu(x: f32) -> f32 {
    x * (1.595_769_2 * (x + 0.044_715 * x * x * x)).sigmoid()
}

fn faster_gelu_v2(x: f32) -> f32 {
    let clipped = x.abs().min(1.769) - 1.769;
    x * ((x + 1e-12).signum() * (0.5 - 0.1444 * clipped * clipped) + 0.5)
}

fn digamma(x: f32) -> f32 {
    let (mut x, mut sum) = (f64::from(x), 0.0);
    if x <= 0.0 {
        if x == x.floor() {
            return if x == 0.0 { f32::NEG_INFINITY } else { f32::NAN };
        }
        sum = -std::f64::consts::PI / (std::f64::consts::PI * x).tan();
        x = 1.0 - x;
    }
    while x < 10.0 {
        sum -= 1.0 / x;
        x += 1.0;
    }
    let square = 1.0 / (x * x);
    (sum + x.ln() - 0.5 / x - square * (1.0 / 12.0 - square * (1.0 / 120.0 - square / 252.0))) as f32
}

fn integer_power(base: i64, exponent: i64) -> i64 {
    match u32::try_from(exponent) {
        Ok(exponent) => base.wrapping_pow(exponent),
        Err(_) if base.abs() == 1 => base.pow((exponent & 1) as u32),
        Err(_) => 0,
    }
}

const ADD: Handler = formula!(NUMBERS, |a, b| a + b, a.wrapping_add(b));
const MULTIPLY: Handler = formula!(NUMBERS, |a, b| a * b, a.wrapping_mul(b));
const LARGER: Handler = formula!(NUMBERS, |a, b| larger(a, b), a.max(b));
const SMALLER: Handler = formula!(NUMBERS, |a, b| smaller(a, b), a.min(b));
const ADD_RELU: Handler = formula!(NUMBERS, |a, b| larger(a + b, 0.0), (a + b).max(0));
const SUB_RELU: Handler = formula!(NUMBERS, |a, b| larger(a - b, 0.0), (a - b).max(0));

/// An instruction that also reads its target gets it as its last tensor.
#[rustfmt::skip]
pub const TABLE: Table = &[
    ("Add", ADD), ("Adds", ADD), ("Mul", MULTIPLY), ("Muls", MULTIPLY), ("MulCast", MULTIPLY),
    ("Max", LARGER), ("Maxs", LARGER), ("ClampMin", LARGER), ("Min", SMALLER), ("Mins", SMALLER), ("ClampMax", SMALLER),
    ("AddRelu", ADD_RELU), ("SubRelu", SUB_RELU),
    ("Sub", formula!(NUMBERS, |a, b| a - b, a.wrapping_sub(b))),
    ("Div", formula!(FLOATS, |a, b| a / b)),
    ("MulAddDst", formula!(FLOATS, |a, b, total| a * b + total)),
    ("FusedMulAdd", formula!(FLOATS, |a, b, total| a * total + b)),
    ("MulAddRelu", formula!(FLOATS, |a, b, total| larger(a * total + b, 0.0))),
    ("Axpy", formula!(FLOATS, |x, total, scale| x * scale + total)),
    ("LeakyRelu", formula!(FLOATS, |x, slope| if x < 0.0 { x * slope } else { x })),
    ("And", formula!(WORDS, |a, b| integer a & b)),
    ("Or", formula!(WORDS, |a, b| integer a | b)),
    ("Xor", formula!(WORDS, |a, b| integer a ^ b)),
    ("Not", formula!(WORDS, |x| integer !x)),
    ("ShiftLeft", formula!(WORDS, |x, bits| integer x << bits.clamp(0, 32))),
    ("ShiftRight", formula!(WORDS, |x, bits, rounds| integer (x + (rounds << bits.clamp(0, 32) >> 1)) >> bits.clamp(0, 32))),
    // It gets the element's bits, so that a NaN keeps them.
    ("Duplicate", |call| each::<i64, _>(call, 1, |_, _, _| {}, |values| values)),
    ("Relu", formula!(NUMBERS, |x| larger(x, 0.0), x.max(0))),
    ("Abs", formula!(NUMBERS, |x| x.abs(), x.abs())),
    ("Exp", formula!(FLOATS, |x| x.exponential())),
    ("Sqrt", formula!(FLOATS, |x| x.sqrt())),
    ("Rsqrt", formula!(FLOATS, |x| 1.0 / x.sqrt())),
    ("Reciprocal", formula!(FLOATS, |x| 1.0 / x)),
    ("Ln", formula!(FLOATS, |x| slow x.ln())),
    ("Log2", formula!(FLOATS, |x| slow x.log2())),
    ("Log10", formula!(FLOATS, |x| slow x.log10())),
    ("Sin", formula!(FLOATS, |x| slow x.sin())),
    ("Cos", formula!(FLOATS, |x| slow x.cos())),
    ("Tan", formula!(FLOATS, |x| slow x.tan())),
    ("Asin", formula!(FLOATS, |x| slow x.asin())),
    ("Acos", formula!(FLOATS, |x| slow x.acos())),
    ("Atan", formula!(FLOATS, |x| slow x.atan())),
    ("Sinh", formula!(FLOATS, |x| slow x.sinh())),
    ("Cosh", formula!(FLOATS, |x| slow x.cosh())),
    ("Tanh", formula!(FLOATS, |x| x.hyperbolic_tangent())),
    ("Asinh", formula!(FLOATS, |x| slow libm::asinhf(x))),
    ("Acosh", formula!(FLOATS, |x| slow libm::acoshf(x))),
    ("Atanh", formula!(FLOATS, |x| slow libm::atanhf(x))),
    ("Erf", formula!(FLOATS, |x| slow x.error_function())),
    ("Erfc", formula!(FLOATS, |x| slow libm::erfcf(x))),
    ("Lgamma", formula!(FLOATS, |x| slow libm::lgammaf(x))),
    ("Digamma", formula!(FLOATS, |x| slow digamma(x))),
    ("Floor", formula!(FLOATS, |x| slow x.floor())),
    ("Ceil", formula!(FLOATS, |x| slow x.ceil())),
    ("Trunc", formula!(FLOATS, |x| slow x.trunc())),
    ("Round", formula!(FLOATS, |x| slow x.round_ties_even())),
    ("Frac", formula!(FLOATS, |x| slow x.fract())),
    ("Sign", formula!(FLOATS, |x| slow f32::from(i8::from(x > 0.0) - i8::from(x < 0.0)))),
    ("Fmod", formula!(FLOATS, |a, b| slow a % b)),
    ("Power", formula!(NUMBERS, |a, b| a.powf(b), integer_power(a, b))),
    ("Power.exponents", formula!(NUMBERS, |b, a| a.powf(b), integer_power(a, b))),
    ("Sigmoid", formula!(FLOATS, |x| x.sigmoid())),
    ("Swish", formula!(FLOATS, |x, beta| x * (beta * x).sigmoid())),
    ("Gelu", formula!(FLOATS, |x| gelu(x))),
    ("FasterGeluV2", formula!(FLOATS, |x| slow faster_gelu_v2(x))),
    ("GeGLU", formula!(FLOATS, |a, b| a * gelu(b))),
    ("ReGlu", formula!(&[F16, Bf16, F32], |a, b| a * larger(b, 0.0))),
    ("SwiGLU", formula!(FLOATS, |a, b, beta| a * b * (beta * b).sigmoid())),
];

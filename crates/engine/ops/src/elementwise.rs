//! Operators whose every result depends on the elements at the same index, with broadcasting and type promotion.

use std::cmp::Reverse;
use std::ops::Range;

use crate::{DType, Error, Job, Number, Plan, Result, Tensor, broadcast_shapes, parallel, promote};

/// Elements handled at a time: few enough that a block of each operand stays in the first cache.
pub(crate) const BLOCK: usize = 1024;

/// Computes a block of results from a block of each operand.
pub type Kernel<T> = fn(&[Vec<T>], &mut [T]);

/// A function of `N` numbers. Make one with [`formula!`](crate::formula).
#[derive(Clone, Copy)]
pub struct Formula<const N: usize>(pub Kernels);

#[derive(Clone, Copy)]
pub struct Kernels {
    pub float: Option<(Kernel<f32>, Kernel<f64>)>,
    pub integer: Option<Kernel<i64>>,
}

/// Makes a [`Formula`] from expressions, in which `T` is the [`Number`] type.
///
/// | Form | Integers and booleans |
/// | --- | --- |
/// | `formula!(\|x, y\| x.plus(y))` | use the same expression |
/// | `formula!(float: \|x\| x.sqrt())` | are computed as fp32 |
/// | `formula!(float: \|x\| x.ceil(), integer: x)` | have their own expression |
/// | `formula!(integer: \|x, y\| x & y)` | are all that it takes |
#[macro_export]
macro_rules! formula {
    (|$($x:ident),+| $body:expr) => {
        $crate::formula!(float: |$($x),+| $body, integer: $body)
    };
    (float: |$($x:ident),+| $float:expr) => {
        $crate::formula!(@new [$($x),+] Some($crate::formula!(@floats [$($x),+] $float)), None)
    };
    (integer: |$($x:ident),+| $integer:expr) => {
        $crate::formula!(@new [$($x),+] None, Some($crate::formula!(@kernel i64, portable, [$($x),+] $integer)))
    };
    (float: |$($x:ident),+| $float:expr, integer: $integer:expr) => {
        $crate::formula!(@new [$($x),+]
            Some($crate::formula!(@floats [$($x),+] $float)),
            Some($crate::formula!(@kernel i64, portable, [$($x),+] $integer)))
    };
    (@new [$($x:ident),+] $float:expr, $integer:expr) => {
        $crate::elementwise::Formula::<{ [$(stringify!($x)),+].len() }>($crate::elementwise::Kernels {
            float: $float,
            integer: $integer,
        })
    };
    (@floats $names:tt $body:expr) => {
        ($crate::formula!(@kernel f32, vectorized, $names $body), $crate::formula!(@kernel f64, portable, $names $body))
    };
    (@kernel $type:ty, $run:ident, [$($x:ident),+] $body:expr) => {{
        fn kernel(operands: &[Vec<$type>], results: &mut [$type]) {
            type T = $type;
            let [$($x),+] = operands else { unreachable!("a formula's type has the number of its operands") };
            $crate::cpu::$run(
                #[inline(always)]
                || {
                    $(let $x = &$x[..results.len()];)+
                    for index in 0..results.len() {
                        $(let $x: T = $x[index];)+
                        results[index] = $body;
                    }
                },
            )
        }
        kernel as $crate::elementwise::Kernel<$type>
    }};
}

/// `out = formula(operands)`, in the operands' common type.
pub fn map<const N: usize>(formula: Formula<N>, operands: [&Tensor; N], out: &Tensor) -> Plan {
    map_as(promote(&operands), formula, operands, out)
}

/// As [`map`], where only some operands decide the type.
pub fn map_as<const N: usize>(dtype: DType, formula: Formula<N>, operands: [&Tensor; N], out: &Tensor) -> Plan {
    let dtype = if formula.0.integer.is_none() { dtype.floating() } else { dtype };
    out.expect_to_hold(dtype)?;
    plan(Types { common: dtype, rounds_scalars: false }, formula.0, &operands, out)
}

/// As [`map`], for a formula that gives 1 or 0, which `out` holds whatever its type.
pub fn test<const N: usize>(formula: Formula<N>, operands: [&Tensor; N], out: &Tensor) -> Plan {
    let common = promote(&operands);
    // In fp16, 0.1 equals the fp16 that is nearest to it. No integer equals one that it cannot hold.
    plan(Types { common, rounds_scalars: common.is_float() }, formula.0, &operands, out)
}

#[derive(Clone, Copy)]
struct Types {
    common: DType,
    rounds_scalars: bool,
}

fn plan(types: Types, kernels: Kernels, operands: &[&Tensor], out: &Tensor) -> Plan {
    out.expect_sizes(&broadcast_shapes(&operands.iter().map(|operand| operand.shape()).collect::<Vec<_>>())?)?;
    match (types.common, kernels.float, kernels.integer) {
        (DType::F64, Some((_, kernel)), _) => job(types, kernel, operands, out),
        (common, _, Some(kernel)) if !common.is_float() => job(types, kernel, operands, out),
        (_, Some((kernel, _)), _) => job(types, kernel, operands, out),
        (common, ..) => Err(Error::Invalid(format!("the operands are {common}, and must be integers or booleans"))),
    }
}

fn job<T: Number>(types: Types, kernel: Kernel<T>, operands: &[&Tensor], out: &Tensor) -> Plan {
    let (operands, out) = align(operands, out)?;
    Ok(Job::new(move || {
        let operands = operands.iter().map(|operand| readable_while_writing(operand, &out));
        let operands = operands.collect::<Result<Vec<_>>>()?;
        parallel::for_ranges(out.count(), operands.len(), &|range| compute(types, kernel, &operands, &out, range));
        Ok(())
    })
    .needing_all(true))
}

/// Broadcasts the operands to `out`, and orders all dimensions as `out`'s lie in memory.
pub(crate) fn align(operands: &[&Tensor], out: &Tensor) -> Result<(Vec<Tensor>, Tensor)> {
    let mut order: Vec<_> = (0..out.rank()).collect();
    order.sort_by_key(|&dim| Reverse(out.layout.strides()[dim].abs()));
    let operands = operands.iter().map(|operand| Ok(operand.broadcast_to(out.shape())?.permute(&order)));
    Ok((operands.collect::<Result<_>>()?, out.permute(&order)))
}

/// `operand`, or a copy if writing an element of `out` could change one that is read later.
pub(crate) fn readable_while_writing(operand: &Tensor, out: &Tensor) -> Result<Tensor> {
    if out.is_empty() || operand.is_empty() || operand.coincides_with(out) {
        Ok(operand.clone())
    } else {
        operand.apart_from(out)
    }
}

pub(crate) fn blocks(range: Range<usize>) -> impl Iterator<Item = (usize, usize)> {
    range.clone().step_by(BLOCK).map(move |start| (start, BLOCK.min(range.end - start)))
}

fn compute<T: Number>(types: Types, kernel: Kernel<T>, operands: &[Tensor], out: &Tensor, range: Range<usize>) {
    let Types { common, rounds_scalars } = types;
    let round = |values: &mut [T]| values.iter_mut().for_each(|value| *value = value.rounded_to(common));
    let is_narrow = common != T::DTYPE;
    let mut results = vec![T::ZERO; BLOCK.min(range.len())];
    let mut values = vec![results.clone(); operands.len()];
    for (start, len) in blocks(range.clone()) {
        for (operand, values) in operands.iter().zip(&mut values) {
            if start > range.start && operand.layout.flat_stride() == Some(0) {
                continue;
            }
            operand.read(start, &mut values[..len]);
            let is_exact = operand.dtype() == common || operand.dtype() == DType::Bool;
            if is_narrow && !is_exact && (rounds_scalars || !operand.is_scalar) {
                round(&mut values[..len]);
            }
        }
        kernel(&values, &mut results[..len]);
        if is_narrow && out.dtype() != common && out.dtype() != DType::Bool {
            round(&mut results[..len]);
        }
        out.write(start, &results[..len]);
    }
}

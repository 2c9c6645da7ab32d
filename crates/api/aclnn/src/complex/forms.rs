//! What operators do with complex numbers. One that is not named here has no complex form.

use ops::complex::{Complex, Function, quotient};

#[derive(Clone, Copy)]
pub enum Form {
    /// It keeps the parts apart, as moves and sums do, so its body serves for each in turn.
    Linear,
    /// As `Linear`, but a real output drops the imaginary parts, and a boolean one tells what is not 0.
    Conversion,
    /// A function of its input tensors and scalars, in their order.
    Elementwise(Function),
    /// As `Elementwise`, with a real result.
    Measure(Function),
    /// Its body serves for the sizes of the elements.
    OfSizes,
    Product,
}

pub const SIZE: Function = |[z, ..]| z.norm().into();
pub const IS_TRUE: Function = |[z, ..]| truth(z != Complex::ZERO);

fn truth(holds: bool) -> Complex {
    f64::from(holds).into()
}

/// An operator in place has the form of the one that it is named after.
pub fn of(operator: &str) -> Option<Form> {
    use Form::*;
    let name = operator.trim_start_matches("aclnn").trim_start_matches("Inplace");
    Some(match name {
        "Cast" | "Copy" | "Real" => Conversion,

        "FillScalar" | "FillTensor" | "Zero" | "SWhere" => Linear,
        "Cat" | "Stack" | "SplitTensor" | "SplitWithSize" | "Flip" | "Permute" | "Repeat" | "Tril" | "Triu" => Linear,
        "ConstantPadNd" => Linear,
        _ if name.starts_with("ReflectionPad") || name.starts_with("ReplicationPad") => Linear,
        "Index" | "IndexSelect" | "GatherV2" | "Embedding" | "IndexCopy" | "Take" | "Put" => Linear,
        "Scatter" | "ScatterValue" | "ScatterAdd" => Linear,
        "Neg" | "ReduceSum" | "Mean" | "MeanV2" | "Cumsum" | "Trace" | "NanToNum" => Linear,

        "Complex" => Elementwise(|[real, imaginary, _]| Complex::new(real.re, imaginary.re)),
        "Polar" => Elementwise(|[size, angle, _]| Complex::from_polar(size.re, angle.re)),
        "Add" | "Adds" => Elementwise(|[a, b, alpha]| a + scaled(b, alpha)),
        "Sub" | "Subs" => Elementwise(|[a, b, alpha]| a - scaled(b, alpha)),
        "Rsub" | "Rsubs" => Elementwise(|[a, b, alpha]| b - scaled(a, alpha)),
        "Mul" | "Muls" => Elementwise(|[a, b, _]| a * b),
        "Div" | "Divs" => Elementwise(|[a, b, _]| quotient(a, b)),
        "PowTensorScalar" | "PowScalarTensor" | "PowTensorTensor" => Elementwise(|[a, b, _]| a.powc(b)),
        "Reciprocal" => Elementwise(|[z, ..]| quotient(Complex::ONE, z)),
        "Sign" => Elementwise(|[z, ..]| if z == Complex::ZERO { z } else { z / z.norm() }),
        "Sqrt" => Elementwise(|[z, ..]| z.sqrt()),
        "Rsqrt" => Elementwise(|[z, ..]| quotient(Complex::ONE, z.sqrt())),
        "Exp" => Elementwise(|[z, ..]| z.exp()),
        "Log" => Elementwise(|[z, ..]| z.ln()),
        "Log2" => Elementwise(|[z, ..]| z.log2()),
        "Log10" => Elementwise(|[z, ..]| z.log10()),
        "Sigmoid" => Elementwise(|[z, ..]| quotient(Complex::ONE, 1.0 + (-z).exp())),
        "SigmoidBackward" => Elementwise(|[grad, y, _]| grad * (y * (1.0 - y)).conj()),
        "Sin" => Elementwise(|[z, ..]| z.sin()),
        "Cos" => Elementwise(|[z, ..]| z.cos()),
        "Tan" => Elementwise(|[z, ..]| z.tan()),
        "Sinh" => Elementwise(|[z, ..]| z.sinh()),
        "Cosh" => Elementwise(|[z, ..]| z.cosh()),
        "Asinh" => Elementwise(|[z, ..]| if z.re < 0.0 { -(-z).asinh() } else { z.asinh() }),
        "Acosh" => Elementwise(|[z, ..]| z.acosh()),
        "Atanh" => Elementwise(|[z, ..]| z.atanh()),

        "Abs" => Measure(SIZE),
        "AngleV2" => Measure(|[z, ..]| z.arg().into()),
        "EqTensor" | "EqScalar" => Measure(|[a, b, _]| truth(a == b)),
        "NeTensor" | "NeScalar" => Measure(|[a, b, _]| truth(a != b)),
        "LogicalAnd" => Measure(|[a, b, _]| truth(a != Complex::ZERO && b != Complex::ZERO)),
        "LogicalOr" => Measure(|[a, b, _]| truth(a != Complex::ZERO || b != Complex::ZERO)),
        "LogicalXor" => Measure(|[a, b, _]| truth((a == Complex::ZERO) != (b == Complex::ZERO))),

        "Norm" => OfSizes,
        "Prod" | "ProdDim" => Product,
        _ => return None,
    })
}

/// A real factor keeps an infinite part from making the other NaN.
fn scaled(z: Complex, factor: Complex) -> Complex {
    if factor.im == 0.0 { z * factor.re } else { z * factor }
}

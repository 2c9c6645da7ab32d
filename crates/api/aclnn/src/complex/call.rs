//! Calls with complex tensors or scalars, which no operator's body ever sees.
//!
//! A complex operand is a real tensor with one more dimension, of size 2. The operator's [`Form`] says what to do.

use ascend::abi::aclDataType;
use ascend::elements::to_acl;
use ops::complex::{self, Parts};
use ops::{DType, Error, Plan, Result, Tensor, TensorMut, ensure};

use super::forms::{self, Form, IS_TRUE, SIZE};
use crate::arguments::{ArgumentValue, OperatorParameter, ParameterKind, Role};
use crate::checks::complex_part;
use crate::parameters::BoundArguments;

type Body = fn(&BoundArguments) -> Plan;

/// The parameters that say which elements to take, and so serve for both parts.
const SELECTORS: [&str; 3] = ["index", "indices", "condition"];

pub fn lacks_complex_form(operator: &str) -> Error {
    Error::Unsupported(format!("{operator} on complex numbers"))
}

pub struct ComplexCall {
    form: Form,
    parameters: &'static [OperatorParameter],
    body: Body,
    /// The numbers of the complex operands.
    paired: Vec<usize>,
}

/// A call's tensors, taken apart.
struct Arguments<'a> {
    call: &'a ComplexCall,
    values: &'a [ArgumentValue],
    tensors: Vec<Parts<TensorMut>>,
}

impl ComplexCall {
    pub fn new(name: &str, parameters: &'static [OperatorParameter], body: Body, paired: Vec<usize>) -> Result<Self> {
        let form = forms::of(name).ok_or_else(|| lacks_complex_form(name))?;
        Ok(Self { form, parameters, body, paired })
    }

    pub fn plan(&self, given: &BoundArguments) -> Plan {
        let mut tensors: Vec<_> = given.tensors.iter().map(|it| Parts { real: it.clone(), imaginary: None }).collect();
        for &number in &self.paired {
            let part = |index| given.tensors[number].select(given.tensors[number].rank() - 1, index);
            tensors[number] = Parts { real: part(0), imaginary: Some(part(1)) };
        }
        Arguments { call: self, values: given.values, tensors }.plan()
    }
}

impl Arguments<'_> {
    fn plan(mut self) -> Plan {
        let (inputs, outputs) = self.operands();
        let Some(out) = outputs.first() else { return self.plan_part(false) };
        let lacking = outputs.iter().find(|out| out.imaginary.is_none());
        match (self.call.form, lacking) {
            (Form::Measure(function), _) => complex::map(function, &inputs, out),
            (Form::Conversion, Some(_)) if out.real.dtype() == DType::Bool => complex::map(IS_TRUE, &inputs, out),
            (Form::Conversion, Some(_)) => self.plan_part(false),
            (Form::OfSizes, _) => {
                let sizes = TensorMut::zeros(DType::F64, inputs[0].real.shape());
                self.tensors[0] = Parts { real: sizes, imaginary: None };
                ensure!(lacking.is_some(), "{} is complex, and must be real", out.real.name());
                Ok(complex::map(SIZE, &inputs[..1], &self.tensors[0])?.then(self.plan_part(false)?))
            }
            (_, Some(Parts { real, .. })) => {
                Err(Error::Invalid(format!("{} is {}, which cannot hold a complex result", real.name(), real.dtype())))
            }
            (Form::Elementwise(function), None) => complex::map(function, &inputs, out),
            (Form::Product, None) => {
                let imaginary = out.imaginary.as_ref().unwrap_or(&out.real);
                complex::product(&inputs[0], self.integer("dim"), [&out.real, imaginary])
            }
            (Form::Linear | Form::Conversion, None) => {
                if self.integer("reduce") == Some(2) {
                    return Err(Error::Unsupported("a scatter that multiplies complex numbers".into()));
                }
                Ok(self.plan_part(false)?.then(self.plan_part(true)?))
            }
        }
    }

    fn integer(&self, name: &str) -> Option<i64> {
        let position = self.call.parameters.iter().position(|parameter| parameter.name == name)?;
        if let ArgumentValue::Integer(number) = self.values[position] { Some(number) } else { None }
    }

    /// The tensors and scalars that are read, and the tensors that are written.
    fn operands(&self) -> (Vec<Parts<Tensor>>, Vec<Parts<TensorMut>>) {
        let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
        for (parameter, value) in self.call.parameters.iter().zip(self.values) {
            let (role, numbers) = match (parameter.kind, value) {
                (ParameterKind::Tensor(role), &ArgumentValue::Tensor(number)) => (role, number..number + 1),
                (ParameterKind::Packed(role), &ArgumentValue::Packed(number, _)) => (role, number..number + 1),
                (ParameterKind::Tensors(role), ArgumentValue::Tensors(numbers)) => (role, numbers.clone()),
                (_, ArgumentValue::Scalar(scalar)) => {
                    let imaginary = scalar.is_complex().then(|| Tensor::clone(&scalar.imaginary()));
                    inputs.push(Parts { real: Tensor::clone(scalar), imaginary });
                    continue;
                }
                _ => continue,
            };
            for parts in &self.tensors[numbers] {
                if role != Role::Write {
                    let Parts { real, imaginary } = parts.clone();
                    inputs.push(Parts { real: real.into(), imaginary: imaginary.map(Tensor::from) });
                }
                if role != Role::Read {
                    outputs.push(parts.clone());
                }
            }
        }
        (inputs, outputs)
    }

    /// Plans the operator on one part of every number.
    fn plan_part(&self, is_imaginary: bool) -> Plan {
        let part = |Parts { real, imaginary }: &Parts<TensorMut>| match imaginary {
            Some(imaginary) if is_imaginary => imaginary.clone(),
            None if is_imaginary && !SELECTORS.contains(&real.name()) => TensorMut::zeros(real.dtype(), real.shape()),
            _ => real.clone(),
        };
        let tensors: Vec<_> = self.tensors.iter().map(part).collect();
        let mut values = self.values.to_vec();
        for (parameter, value) in self.call.parameters.iter().zip(&mut values) {
            match value {
                ArgumentValue::Scalar(scalar) if is_imaginary => *scalar = scalar.imaginary(),
                ArgumentValue::Integer(number) if parameter.name == "dtype" => {
                    let part = complex_part(aclDataType(*number as _)).and_then(to_acl);
                    *number = part.map_or(*number, |part| part.0.into());
                }
                _ => {}
            }
        }
        (self.call.body)(&BoundArguments { values: &values, tensors: &tensors })
    }
}

//! The plans of recent calls. Programs repeat their shapes, and planning is most of what a tiny operator costs.

use ffi::{Addr, Key};
use parking_lot::Mutex;
use smallvec::SmallVec;
use twox_hash::XxHash3_64;
use zerocopy::IntoBytes;

use crate::arguments::{Operand, OperatorParameter, ParameterKind, RawArgument};
use crate::descriptors::{INT_ARRAYS, SCALARS, TENSORS, TensorDescriptor};

const SLOTS: usize = 1024;
/// A call that takes more to describe is not tiny.
const MOST_WORDS: usize = 256;

/// All that a plan depends on, and beside it the descriptors and addresses, which it does not.
#[derive(Default, PartialEq)]
pub struct Signature {
    words: SmallVec<[i64; 48]>,
    tensors: SmallVec<[(Key, Addr); 4]>,
}

/// Each plan has one place, and pushes out the one that was there.
pub struct Recent<T>([Slot<T>; SLOTS]);

type Slot<T> = Mutex<Option<Box<(Vec<i64>, T)>>>;

impl<T: Clone> Recent<T> {
    pub const fn new() -> Self {
        Self([const { Mutex::new(None) }; SLOTS])
    }

    fn slot(&self, signature: &Signature) -> &Slot<T> {
        &self.0[XxHash3_64::oneshot(signature.words.as_bytes()) as usize % SLOTS]
    }

    pub fn get(&self, signature: &Signature) -> Option<T> {
        self.slot(signature).lock().as_ref().filter(|kept| kept.0[..] == signature.words[..]).map(|kept| kept.1.clone())
    }

    pub fn insert(&self, signature: &Signature, plan: T) {
        *self.slot(signature).lock() = Some(Box::new((signature.words.to_vec(), plan)));
    }
}

impl Signature {
    /// Takes in a call. `None` for a mistake, and for kinds of arguments that tiny operators do not have.
    pub fn read(&mut self, name: &'static str, parameters: &[OperatorParameter], raw: &[RawArgument]) -> Option<()> {
        self.list(&[name.as_ptr().addr() as i64, name.len() as i64])?;
        for (parameter, raw) in parameters.iter().zip(raw) {
            match (*raw, parameter.kind) {
                (RawArgument::Integer(number), _) => self.words.push(number),
                (RawArgument::Float(number), _) => self.words.push(number.to_bits() as i64),
                // Any other argument starts with a length.
                (RawArgument::Handle(key), _) if key.handle().is_null() => self.words.push(-1),
                (RawArgument::Handle(key), ParameterKind::Tensor(_) | ParameterKind::Packed(_)) => self.tensor(key)?,
                (RawArgument::Handle(key), ParameterKind::Ints) => {
                    INT_ARRAYS.with(key.handle().cast(), |values| self.list(values)).ok()??;
                }
                (RawArgument::Handle(key), ParameterKind::Scalar) => {
                    let scalar = SCALARS.get(key.handle().cast()).ok()?.ok().filter(|scalar| !scalar.is_complex())?;
                    let value =
                        if scalar.dtype().is_float() { scalar.get::<f64>().to_bits() as i64 } else { scalar.get() };
                    self.list(&[scalar.dtype() as i64, value])?;
                }
                _ => return None,
            }
        }
        Some(())
    }

    #[inline(always)]
    fn list(&mut self, values: &[i64]) -> Option<()> {
        let words = std::iter::once(values.len() as i64).chain(values.iter().copied());
        (self.words.len() + values.len() < MOST_WORDS).then(|| self.words.extend(words))
    }

    fn tensor(&mut self, key: Key) -> Option<()> {
        let read = |tensor: &mut TensorDescriptor| {
            self.tensors.push((key, tensor.data));
            self.list(&tensor.shape)?;
            self.list(&tensor.strides)?;
            self.list(&tensor.storage_shape)?;
            self.list(&[tensor.offset, tensor.dtype.0.into(), tensor.format.0.into()])
        };
        TENSORS.with(key.handle().cast(), read).ok()?
    }

    /// Gives the operands of an earlier call's plan the tensors of this call.
    pub fn repoint(&self, operands: &mut [Operand]) {
        for (operand, &tensor) in operands.iter_mut().zip(&self.tensors) {
            (operand.descriptor, operand.data) = tensor;
        }
    }
}

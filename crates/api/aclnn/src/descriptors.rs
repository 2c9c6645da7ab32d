//! The objects behind the API's handles.

use std::marker::PhantomData;

use ffi::Handles;
use parking_lot::Mutex;

use crate::executor::Executor;
use crate::prelude::*;

pub static TENSORS: Table<aclTensor, TensorDescriptor> = Table::new();
/// A scalar of a type that is not simulated can be made, and is refused by the operator that gets it.
pub static SCALARS: Table<aclScalar, Reply<Scalar>> = Table::new();
pub static INT_ARRAYS: Table<aclIntArray, Vec<i64>> = Table::new();
pub static FLOAT_ARRAYS: Table<aclFloatArray, Vec<f32>> = Table::new();
pub static BOOL_ARRAYS: Table<aclBoolArray, Vec<bool>> = Table::new();
pub static TENSOR_LISTS: Table<aclTensorList, Vec<Key>> = Table::new();
pub static SCALAR_LISTS: Table<aclScalarList, Vec<Key>> = Table::new();
pub static EXECUTORS: Table<aclOpExecutor, Executor> = Table::new();

/// What the caller said, unchecked: operators do the checking.
#[derive(Clone)]
pub struct TensorDescriptor {
    pub shape: Vec<i64>,
    pub strides: Vec<i64>,
    pub offset: i64,
    pub dtype: aclDataType,
    pub format: aclFormat,
    pub storage_shape: Vec<i64>,
    pub data: Addr,
}

pub fn row_major_strides(shape: &[i64]) -> Vec<i64> {
    let mut strides = vec![1i64; shape.len()];
    for dim in (1..shape.len()).rev() {
        strides[dim - 1] = strides[dim].saturating_mul(shape[dim]);
    }
    strides
}

/// The live objects of type `T`, which C knows as pointers to `C`. Each method takes the parameter's name.
pub struct Table<C, T>(Mutex<Handles<T>>, PhantomData<C>);

#[cold]
fn bad_handle(handle: Key, name: &str) -> Rejection {
    if handle.handle().is_null() {
        return Rejection::null(name);
    }
    invalid(format!("{name} ({:p}) was released, or is not that kind of handle", handle.handle()))
}

impl<C, T> Table<C, T> {
    const fn new() -> Self {
        Self(Mutex::new(Handles::new()), PhantomData)
    }

    pub fn insert(&self, object: T) -> *mut C {
        self.0.lock().insert(object).cast()
    }

    /// Calls `access` with the table locked.
    pub fn with<R>(&self, handle: *const C, name: &str, access: impl FnOnce(&mut T) -> R) -> Reply<R> {
        self.0.lock().get_mut(key(handle).handle()).map(access).ok_or_else(|| bad_handle(key(handle), name))
    }

    pub fn get(&self, handle: *const C, name: &str) -> Reply<T>
    where
        T: Clone,
    {
        self.with(handle, name, |object| object.clone())
    }

    pub fn remove(&self, handle: *const C, name: &str) -> Reply<T> {
        self.0.lock().remove(key(handle).handle()).ok_or_else(|| bad_handle(key(handle), name))
    }

    /// As `remove`, but null is allowed.
    pub fn destroy(&self, handle: *const C, name: &str) -> Reply<Option<T>> {
        if handle.is_null() { Ok(None) } else { self.remove(handle, name).map(Some) }
    }

    /// Destroys them all, even if one is gone already.
    pub fn destroy_members(&self, members: &[Key]) -> Reply {
        let outcomes = members.iter().map(|member| self.destroy(member.handle().cast(), "a member of the list"));
        outcomes.filter_map(Reply::err).last().map_or(Ok(()), Err)
    }
}

//! The functions of `acl_cblas.h`. Their strides are reserved, and the precision makes no difference.

use std::ffi::c_int;

use aclDataType as Type;

use super::product::{HANDLES, Product};
use crate::libraries::blas::Api;
use crate::prelude::*;

const PLAIN: aclTransType = aclTransType::ACL_TRANS_N;
const HALVES: [Type; 3] = [Type::ACL_FLOAT16; 3];
const BYTES: [Type; 3] = [Type::ACL_INT8, Type::ACL_INT8, Type::ACL_INT32];

/// `operands` are A, B, C, alpha and beta.
fn queue(product: Reply<Product>, operands: [*const c_void; 5], stream: aclrtStream) -> Reply {
    // SAFETY: `Product::queue` refuses the addresses unless they are ours.
    let [a, b, c, alpha, beta] = operands.map(|pointer| unsafe { Addr::from_ptr(pointer) });
    product?.queue([a, b, c, alpha, beta, c], stream)
}

fn make_handle(product: Reply<Product>, handle: Out<*mut aclopHandle>) -> Reply {
    handle.required()?.set(HANDLES.insert(product?));
    Ok(())
}

fn with_vector(form: aclTransType, m: c_int, n: c_int, types: [Type; 3]) -> Reply<Product> {
    Product::new([form, PLAIN, PLAIN], [m, 1, n], types)
}

/// Queues `y = alpha * A * x + beta * y`. All five are in device memory, and the factors have the type of y.
#[entry(acl_cblas)]
pub fn aclblasGemvEx(
    transA: aclTransType,
    m: c_int,
    n: c_int,
    alpha: *const c_void,
    a: *const c_void,
    lda: c_int,
    dataTypeA: aclDataType,
    x: *const c_void,
    incx: c_int,
    dataTypeX: aclDataType,
    beta: *const c_void,
    y: *mut c_void,
    incy: c_int,
    dataTypeY: aclDataType,
    r#type: aclComputeType,
    stream: aclrtStream,
) -> Reply {
    _ = (lda, incx, incy, r#type);
    queue(with_vector(transA, m, n, [dataTypeA, dataTypeX, dataTypeY]), [a, x, y.cast_const(), alpha, beta], stream)
}

/// Prepares `aclblasGemvEx` for `aclopExecWithHandle`.
#[entry(acl_cblas)]
pub fn aclblasCreateHandleForGemvEx(
    transA: aclTransType,
    m: c_int,
    n: c_int,
    dataTypeA: aclDataType,
    dataTypeX: aclDataType,
    dataTypeY: aclDataType,
    r#type: aclComputeType,
    handle: Out<*mut aclopHandle>,
) -> Reply {
    _ = r#type;
    make_handle(with_vector(transA, m, n, [dataTypeA, dataTypeX, dataTypeY]), handle)
}

/// Queues `C = alpha * A * B + beta * C`. All five are in device memory, and the factors have the type of C.
#[entry(acl_cblas)]
pub fn aclblasGemmEx(
    transA: aclTransType,
    transB: aclTransType,
    transC: aclTransType,
    m: c_int,
    n: c_int,
    k: c_int,
    alpha: *const c_void,
    matrixA: *const c_void,
    lda: c_int,
    dataTypeA: aclDataType,
    matrixB: *const c_void,
    ldb: c_int,
    dataTypeB: aclDataType,
    beta: *const c_void,
    matrixC: *mut c_void,
    ldc: c_int,
    dataTypeC: aclDataType,
    r#type: aclComputeType,
    stream: aclrtStream,
) -> Reply {
    _ = (lda, ldb, ldc, r#type);
    queue(
        Product::new([transA, transB, transC], [m, n, k], [dataTypeA, dataTypeB, dataTypeC]),
        [matrixA, matrixB, matrixC.cast_const(), alpha, beta],
        stream,
    )
}

/// Prepares `aclblasGemmEx` for `aclopExecWithHandle`.
#[entry(acl_cblas)]
pub fn aclblasCreateHandleForGemmEx(
    transA: aclTransType,
    transB: aclTransType,
    transC: aclTransType,
    m: c_int,
    n: c_int,
    k: c_int,
    dataTypeA: aclDataType,
    dataTypeB: aclDataType,
    dataTypeC: aclDataType,
    r#type: aclComputeType,
    handle: Out<*mut aclopHandle>,
) -> Reply {
    _ = r#type;
    make_handle(Product::new([transA, transB, transC], [m, n, k], [dataTypeA, dataTypeB, dataTypeC]), handle)
}

/// As `aclblasGemvEx`, in fp16.
#[entry(acl_cblas)]
pub fn aclblasHgemv(
    transA: aclTransType,
    m: c_int,
    n: c_int,
    alpha: *const aclFloat16,
    a: *const aclFloat16,
    lda: c_int,
    x: *const aclFloat16,
    incx: c_int,
    beta: *const aclFloat16,
    y: *mut aclFloat16,
    incy: c_int,
    r#type: aclComputeType,
    stream: aclrtStream,
) -> Reply {
    _ = (lda, incx, incy, r#type);
    queue(
        with_vector(transA, m, n, HALVES),
        [a.cast(), x.cast(), y.cast_const().cast(), alpha.cast(), beta.cast()],
        stream,
    )
}

/// Prepares `aclblasHgemv` for `aclopExecWithHandle`.
#[entry(acl_cblas)]
pub fn aclblasCreateHandleForHgemv(
    transA: aclTransType,
    m: c_int,
    n: c_int,
    r#type: aclComputeType,
    handle: Out<*mut aclopHandle>,
) -> Reply {
    _ = r#type;
    make_handle(with_vector(transA, m, n, HALVES), handle)
}

/// As `aclblasGemmEx`, in fp16.
#[entry(acl_cblas)]
pub fn aclblasHgemm(
    transA: aclTransType,
    transB: aclTransType,
    transC: aclTransType,
    m: c_int,
    n: c_int,
    k: c_int,
    alpha: *const aclFloat16,
    matrixA: *const aclFloat16,
    lda: c_int,
    matrixB: *const aclFloat16,
    ldb: c_int,
    beta: *const aclFloat16,
    matrixC: *mut aclFloat16,
    ldc: c_int,
    r#type: aclComputeType,
    stream: aclrtStream,
) -> Reply {
    _ = (lda, ldb, ldc, r#type);
    queue(
        Product::new([transA, transB, transC], [m, n, k], HALVES),
        [matrixA.cast(), matrixB.cast(), matrixC.cast_const().cast(), alpha.cast(), beta.cast()],
        stream,
    )
}

/// Prepares `aclblasHgemm` for `aclopExecWithHandle`.
#[entry(acl_cblas)]
pub fn aclblasCreateHandleForHgemm(
    transA: aclTransType,
    transB: aclTransType,
    transC: aclTransType,
    m: c_int,
    n: c_int,
    k: c_int,
    r#type: aclComputeType,
    handle: Out<*mut aclopHandle>,
) -> Reply {
    _ = r#type;
    make_handle(Product::new([transA, transB, transC], [m, n, k], HALVES), handle)
}

/// As `aclblasGemvEx`, from int8 to int32.
#[entry(acl_cblas)]
pub fn aclblasS8gemv(
    transA: aclTransType,
    m: c_int,
    n: c_int,
    alpha: *const i32,
    a: *const i8,
    lda: c_int,
    x: *const i8,
    incx: c_int,
    beta: *const i32,
    y: *mut i32,
    incy: c_int,
    r#type: aclComputeType,
    stream: aclrtStream,
) -> Reply {
    _ = (lda, incx, incy, r#type);
    queue(
        with_vector(transA, m, n, BYTES),
        [a.cast(), x.cast(), y.cast_const().cast(), alpha.cast(), beta.cast()],
        stream,
    )
}

/// Prepares `aclblasS8gemv` for `aclopExecWithHandle`.
#[entry(acl_cblas)]
pub fn aclblasCreateHandleForS8gemv(
    transA: aclTransType,
    m: c_int,
    n: c_int,
    r#type: aclComputeType,
    handle: Out<*mut aclopHandle>,
) -> Reply {
    _ = r#type;
    make_handle(with_vector(transA, m, n, BYTES), handle)
}

/// As `aclblasGemmEx`, from int8 to int32.
#[entry(acl_cblas)]
pub fn aclblasS8gemm(
    transA: aclTransType,
    transB: aclTransType,
    transC: aclTransType,
    m: c_int,
    n: c_int,
    k: c_int,
    alpha: *const i32,
    matrixA: *const i8,
    lda: c_int,
    matrixB: *const i8,
    ldb: c_int,
    beta: *const i32,
    matrixC: *mut i32,
    ldc: c_int,
    r#type: aclComputeType,
    stream: aclrtStream,
) -> Reply {
    _ = (lda, ldb, ldc, r#type);
    queue(
        Product::new([transA, transB, transC], [m, n, k], BYTES),
        [matrixA.cast(), matrixB.cast(), matrixC.cast_const().cast(), alpha.cast(), beta.cast()],
        stream,
    )
}

/// Prepares `aclblasS8gemm` for `aclopExecWithHandle`.
#[entry(acl_cblas)]
pub fn aclblasCreateHandleForS8gemm(
    transA: aclTransType,
    transB: aclTransType,
    transC: aclTransType,
    m: c_int,
    n: c_int,
    k: c_int,
    r#type: aclComputeType,
    handle: Out<*mut aclopHandle>,
) -> Reply {
    _ = r#type;
    make_handle(Product::new([transA, transB, transC], [m, n, k], BYTES), handle)
}

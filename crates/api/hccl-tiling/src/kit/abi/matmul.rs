//! What the Matmul tiler's class asks for.
#![allow(non_camel_case_types)]

use ffi::pointer::{AnyBits, In, Out};
use ffi::{Reply, entry};

use crate::Api;
use crate::api::failure;
use crate::kit::matmul::{self, Problem};

/// Arrays are of M, N and K, and -1 leaves a size free.
#[repr(C)]
#[derive(Clone, Copy, AnyBits)]
pub struct npushim_matmul_request {
    pub shape: [i32; 3],
    pub single: [i32; 3],
    pub alignment: [i32; 3],
    pub base: [i32; 2],
    pub cores: i32,
    pub element_bits: i32,
    pub l1_bytes: i32,
    pub is_a_transposed: u8,
    pub is_b_transposed: u8,
    pub has_bias: u8,
    pub splits_k: u8,
}

#[repr(C)]
#[derive(Clone, Copy, AnyBits)]
pub struct npushim_matmul_split {
    pub cores: i32,
    pub single: [i32; 3],
    pub base: [i32; 3],
}

#[entry]
pub fn npushim_kit_tile_matmul(request: In<npushim_matmul_request>, split: Out<npushim_matmul_split>) -> Reply {
    let (request, out) = (request.read()?, split.required()?);
    let given = |size: i32| u64::try_from(size).ok();
    let problem = Problem {
        shape: request.shape.map(|size| given(size).unwrap_or(0)),
        single: request.single.map(given),
        alignment: request.alignment.map(|size| given(size).unwrap_or(1).max(1)),
        base: request.base.map(given),
        cores: request.cores.clamp(1, 65_535) as u64,
        bits: request.element_bits.clamp(4, 32) as u64,
        l1_bytes: given(request.l1_bytes).unwrap_or(0),
        transposed: [request.is_a_transposed != 0, request.is_b_transposed != 0],
        has_bias: request.has_bias != 0,
        splits_k: request.splits_k != 0,
    };
    let split = matmul::split(&problem).map_err(failure)?;
    let narrow = |size: u64| size.min(i32::MAX as u64) as i32;
    out.set(npushim_matmul_split {
        cores: narrow(split.cores),
        single: split.single.map(narrow),
        base: split.base.map(narrow),
    });
    Ok(())
}

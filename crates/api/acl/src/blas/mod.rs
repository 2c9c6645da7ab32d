//! `libacl_cblas.so`: products of matrices and vectors.

mod functions;
mod product;

pub(crate) use product::{HANDLES, note_models};

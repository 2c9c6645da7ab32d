//! `C = alpha * A * B + beta * C`, of dense matrices in row-major order.

use std::ffi::c_int;
use std::sync::atomic::{AtomicBool, Ordering};

use ascend::elements::from_acl;
use ascend::failure::TaskError;
use dtype::DType;
use sim::memory::{Memory, Region};
use sim::stream::{Access, ExecutionError, Op, Work};

use crate::numbers::{decode, encode};
use crate::prelude::*;
use crate::transfer::device_region;

pub static HANDLES: Objects<Product, aclopHandle> =
    Objects::new("handle", ACL_ERROR_INVALID_PARAM).destroyed_by("aclopDestroyHandle").called("operator handle");
static HAS_MODELS: AtomicBool = AtomicBool::new(false);

/// The program has named its operators' models.
pub fn note_models() {
    HAS_MODELS.store(true, Ordering::Relaxed);
}

/// A is `m` by `k`, and B is `k` by `n`, unless they are stored transposed.
#[derive(Clone, Copy)]
pub struct Product {
    m: usize,
    n: usize,
    k: usize,
    transposed: [bool; 2],
    input: DType,
    output: DType,
}

fn is_transposed(name: &str, form: aclTransType) -> Reply<bool> {
    match form {
        aclTransType::ACL_TRANS_N | aclTransType::ACL_TRANS_T => Ok(form == aclTransType::ACL_TRANS_T),
        aclTransType::ACL_TRANS_NZ | aclTransType::ACL_TRANS_NZ_T => {
            Err(not_supported(format!("{name} is {form:?}, and npushim does not simulate that format")))
        }
        _ => Err(invalid(format!("{name} is {}, not 0 to 3", form.0))),
    }
}

impl Product {
    /// The forms and the types are those of A, B and C.
    pub fn new(forms: [aclTransType; 3], [m, n, k]: [c_int; 3], types: [aclDataType; 3]) -> Reply<Self> {
        use DType::*;
        ensure!(m > 0 && n > 0 && k > 0, invalid, "the sizes are {m}, {n} and {k}, and must be above 0");
        let transposed = [is_transposed("transA", forms[0])?, is_transposed("transB", forms[1])?];
        ensure!(!is_transposed("transC", forms[2])?, invalid, "transC must be ACL_TRANS_N");
        let (input, output) = match types.map(from_acl) {
            [Some(F16), Some(F16), Some(output @ (F16 | F32))] => (F16, output),
            [Some(I8), Some(I8), Some(output @ (F32 | I32))] => (I8, output),
            _ => {
                return Err(invalid(format!(
                    "the types are {types:?}; fp16 gives fp16 or fp32, and int8 gives fp32 or int32"
                )));
            }
        };
        let product = ascend::hardware()?.soc.product;
        ensure!(*product != machine::Product::ATLAS_350, not_supported, "{} lacks the BLAS functions", product.title);
        if !HAS_MODELS.load(Ordering::Relaxed) {
            let message =
                "aclblas: on a card each shape needs its operator's model; name their directory with aclopSetModelDir";
            check::stderr::say_once("aclblas", message);
        }
        Ok(Self { m: m as usize, n: n as usize, k: k as usize, transposed, input, output })
    }

    /// Their names and their bytes.
    pub fn operands(&self) -> [(&'static str, usize); 6] {
        let (input, output) = (self.input.size(), self.output.size());
        let c = self.m * self.n * output;
        let (a, b) = (self.m * self.k * input, self.k * self.n * input);
        [("A", a), ("B", b), ("C", c), ("alpha", output), ("beta", output), ("the result", c)]
    }

    /// `addresses` are those of [`Self::operands`], all in device memory.
    pub fn queue(self, addresses: [Addr; 6], stream: aclrtStream) -> Reply {
        let runtime = runtime()?;
        let stream = runtime.stream(stream)?;
        let operands = self.operands().into_iter().zip(addresses);
        let regions = operands.map(|((name, size), addr)| device_region(runtime, name, addr, size));
        stream.submit(Op::Work(Arc::new(ProductTask { product: self, regions: regions.collect::<Reply<_>>()? })))
    }
}

struct ProductTask {
    product: Product,
    regions: Vec<Region>,
}

/// The `rows` by `columns` matrix in `region`, where it may be stored transposed.
fn load(
    memory: &Memory,
    region: &Region,
    dtype: DType,
    [rows, columns]: [usize; 2],
    transposed: bool,
) -> Result<Vec<f64>, ExecutionError> {
    let bytes = memory.bytes(region)?;
    let mut values = Vec::new();
    let no_room = |_| TaskError::new(ACL_ERROR_RT_MEMORY_ALLOCATION, "the host has no room for the matrices");
    values.try_reserve_exact(rows * columns).map_err(no_room)?;
    let mut element = [0; 8];
    for (row, column) in (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column))) {
        let index = if transposed { column * rows + row } else { row * columns + column };
        bytes.read(index * dtype.size(), &mut element[..dtype.size()]);
        values.push(decode(dtype, &element));
    }
    Ok(values)
}

impl Work for ProductTask {
    fn run(&self, memory: &Memory) -> Result<(), ExecutionError> {
        let Product { m, n, k, transposed, input, output } = self.product;
        let a = load(memory, &self.regions[0], input, [m, k], transposed[0])?;
        let b = load(memory, &self.regions[1], input, [k, n], transposed[1])?;
        let mut c = load(memory, &self.regions[2], output, [m, n], false)?;
        let alpha = load(memory, &self.regions[3], output, [1, 1], false)?[0];
        let beta = load(memory, &self.regions[4], output, [1, 1], false)?[0];
        for (c_row, a_row) in c.chunks_exact_mut(n).zip(a.chunks_exact(k)) {
            // With a beta of 0, C need not hold numbers.
            c_row.iter_mut().for_each(|sum| *sum = if beta == 0.0 { 0.0 } else { beta * *sum });
            for (factor, b_row) in a_row.iter().map(|a| alpha * a).zip(b.chunks_exact(n)) {
                c_row.iter_mut().zip(b_row).for_each(|(sum, b)| *sum += factor * b);
            }
        }
        let result = memory.bytes(&self.regions[5])?;
        for (index, &sum) in c.iter().enumerate() {
            result.write(index * output.size(), &encode(output, sum)[..output.size()]);
        }
        Ok(())
    }

    fn accesses(&self) -> Vec<Access> {
        self.regions[..5].iter().copied().map(Access::Read).chain([Access::Write(self.regions[5])]).collect()
    }
}

//! The task that draws random numbers. They have the distribution that is asked for, and are not the card's sequence.

use aclrtRandomNumFuncType as Function;
use ascend::elements::from_acl;
use dtype::DType;
use ops::nn::random::Generator;
use sim::memory::{Memory, Region};
use sim::stream::{Access, ExecutionError, Op, Work};

use crate::numbers::{decode, decode_integer, encode};
use crate::prelude::*;
use crate::transfer::device_region;

/// A truncated normal distribution ends this many deviations from its mean.
const TRUNCATION: f64 = 2.0;

/// A number that is given, or read from device memory when the task runs.
enum Parameter {
    Given([u8; 8]),
    At(Region),
}

impl Parameter {
    fn new(runtime: &Runtime, name: &str, info: aclrtRandomParaInfo, size: usize) -> Reply<Self> {
        if info.isAddr == 0 {
            let mut bytes = [0; 8];
            let given = usize::from(info.size).min(size);
            ensure!(given > 0, bad_value, "the size of {name} is 0");
            bytes[..given].copy_from_slice(&info.valueOrAddr[..given]);
            return Ok(Self::Given(bytes));
        }
        let pointer = std::ptr::with_exposed_provenance(usize::from_ne_bytes(info.valueOrAddr));
        // SAFETY: `device_region` refuses the address unless it is one of ours.
        device_region(runtime, name, unsafe { Addr::from_ptr(pointer) }, size).map(Self::At)
    }

    fn read(&self, memory: &Memory) -> Result<[u8; 8], ExecutionError> {
        let mut bytes = [0; 8];
        match self {
            Self::Given(given) => bytes = *given,
            Self::At(region) => memory.bytes(region)?.read(0, &mut bytes[..region.size()]),
        }
        Ok(bytes)
    }
}

struct RandomTask {
    function: Function,
    dtype: DType,
    /// The seed, the counter, and the distribution's two.
    parameters: [Parameter; 4],
    result: Region,
}

impl RandomTask {
    /// The bytes of the result's element `index`, of which a mask's has one.
    fn draw(&self, generator: Generator, [first, second]: [[u8; 8]; 2], index: usize) -> [u8; 8] {
        let dtype = self.dtype;
        let [a, b] = [first, second].map(|bytes| decode(dtype, &bytes));
        match self.function {
            Function::ACL_RT_RANDOM_NUM_FUNC_TYPE_DROPOUT_BITMASK => {
                (0..8).map(|bit| u64::from(generator.unit(8 * index + bit) >= a) << bit).sum::<u64>().to_le_bytes()
            }
            Function::ACL_RT_RANDOM_NUM_FUNC_TYPE_UNIFORM_DIS if dtype.is_float() => {
                let drawn = encode(dtype, a + (b - a) * generator.unit(index));
                // Rounding may reach the end, which is left out.
                if decode(dtype, &drawn) < b { drawn } else { first }
            }
            Function::ACL_RT_RANDOM_NUM_FUNC_TYPE_UNIFORM_DIS => {
                let [low, high] = [first, second].map(|bytes| decode_integer(dtype, &bytes));
                (low as u64).wrapping_add(generator.below(index, (high - low).max(0) as u64)).to_le_bytes()
            }
            Function::ACL_RT_RANDOM_NUM_FUNC_TYPE_NORMAL_DIS => encode(dtype, a + b * generator.standard_normal(index)),
            _ => {
                let own = Generator::new(generator.bits(index) as i64, 0);
                let within = (0..).map(|attempt| own.standard_normal(attempt)).find(|z| z.abs() <= TRUNCATION);
                encode(dtype, a + b * within.unwrap_or_default())
            }
        }
    }
}

impl Work for RandomTask {
    fn run(&self, memory: &Memory) -> Result<(), ExecutionError> {
        let [seed, counter, first, second] = self.parameters.each_ref().map(|parameter| parameter.read(memory));
        let generator = Generator::new(i64::from_le_bytes(seed?), i64::from_le_bytes(counter?));
        let distribution = [first?, second?];
        let is_mask = self.function == Function::ACL_RT_RANDOM_NUM_FUNC_TYPE_DROPOUT_BITMASK;
        let size = if is_mask { 1 } else { self.dtype.size() };
        let result = memory.bytes(&self.result)?;
        for index in 0..result.size() / size {
            result.write(index * size, &self.draw(generator, distribution, index)[..size]);
        }
        Ok(())
    }

    fn accesses(&self) -> Vec<Access> {
        let read =
            |parameter: &Parameter| if let Parameter::At(at) = parameter { Some(Access::Read(*at)) } else { None };
        self.parameters.iter().filter_map(read).chain([Access::Write(self.result)]).collect()
    }
}

/// Queues the drawing of random numbers, which the seed and the counter decide. A set bit of a dropout mask means keep.
#[entry(ascendcl)]
pub fn aclrtRandomNumAsync(taskInfo: In<aclrtRandomNumTaskInfo>, stream: aclrtStream, reserve: *mut c_void) -> Reply {
    use DType::*;
    let info = taskInfo.read()?;
    ensure!(reserve.is_null(), invalid, "reserve must be null");
    require(Feature::RandomTasks)?;
    let Some(dtype @ (I32 | I64 | U32 | U64 | Bf16 | F16 | F32)) = from_acl(info.dataType) else {
        return Err(bad_value(format!(
            "dataType is {:?}, not a 32- or 64-bit integer, fp16, bf16 or fp32",
            info.dataType
        )));
    };
    let aclrtRandomNumFuncParaInfo { funcType: function, paramInfo } = info.randomNumFuncParaInfo;
    ensure!((0..=3).contains(&function.0), bad_value, "funcType is {}, not 0 to 3", function.0);
    let is_uniform = function == Function::ACL_RT_RANDOM_NUM_FUNC_TYPE_UNIFORM_DIS;
    ensure!(is_uniform || dtype.is_float(), bad_value, "{function:?} needs a floating-point dataType, not {dtype}");
    ensure!(info.randomNum.isAddr == 0, not_supported, "npushim does not simulate a randomNum in device memory");

    let runtime = runtime()?;
    let stream = runtime.stream(stream)?;
    let parameter = |name, info, size| Parameter::new(runtime, name, info, size);
    // SAFETY: any bits are a value of each member, and all begin with the same fields.
    let aclrtUniformDisInfo { min: first, max: second } = unsafe { paramInfo.uniformDisInfo };
    let count = parameter("randomNum", info.randomNum, 8)?.read(runtime.sim.memory).map_or(0, usize::from_le_bytes);
    let (second, size) = match function {
        Function::ACL_RT_RANDOM_NUM_FUNC_TYPE_DROPOUT_BITMASK => (first, count.div_ceil(8)),
        _ => (second, count.saturating_mul(dtype.size())),
    };
    // SAFETY: `device_region` refuses the addresses unless they are ours.
    let [counter, result] = [info.randomCounterAddr, info.randomResultAddr].map(|at| unsafe { Addr::from_ptr(at) });
    let parameters = [
        parameter("randomSeed", info.randomSeed, 8)?,
        Parameter::At(device_region(runtime, "randomCounterAddr", counter, 8)?),
        parameter("the distribution's first parameter", first, dtype.size())?,
        parameter("the distribution's second parameter", second, dtype.size())?,
    ];
    let result = device_region(runtime, "randomResultAddr", result, size)?;
    stream.submit(Op::Work(Arc::new(RandomTask { function, dtype, parameters, result })))
}

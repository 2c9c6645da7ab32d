//! The functions of `acl_op_compiler.h`.

use std::collections::BTreeMap;
use std::ffi::{c_char, c_int};

use ffi::pointer::{InArray, MutInArray, OutArray, Text};
use ffi::{Rejection, Reply, entry};
use parking_lot::Mutex;

use super::abi::*;
use crate::abi::*;
use crate::libraries::compiler::Api;
use crate::op::{constant, execute};

static OPTIONS: Mutex<BTreeMap<i64, Vec<u8>>> = Mutex::new(BTreeMap::new());

fn option(opt: aclCompileOpt) -> Option<Vec<u8>> {
    // With no compiler, this default sends PyTorch to the aclnn operators.
    let default = || (opt == aclCompileOpt::ACL_OP_JIT_COMPILE).then(|| b"disable".to_vec());
    OPTIONS.lock().get(&opt.0.into()).cloned().or_else(default)
}

/// Keeps an option, which has no effect on the simulator.
#[entry(acl_op_compiler)]
pub fn aclSetCompileopt(opt: aclCompileOpt, value: Text) -> Reply {
    let key = opt.0.into();
    if !(0..=i64::from(aclCompileOpt::ACL_OP_DEBUG_OPTION.0)).contains(&key) {
        return Err(Rejection::new(ACL_ERROR_INVALID_PARAM, format!("{key} is not an aclCompileOpt")));
    }
    OPTIONS.lock().insert(key, value.bytes()?.to_vec());
    Ok(())
}

/// The size of an option's value with its terminator, or 0 if it has none.
#[entry(acl_op_compiler)]
pub fn aclGetCompileoptSize(opt: aclCompileOpt) -> usize {
    option(opt).map_or(0, |value| value.len() + 1)
}

/// Stores an option's value. `ACL_OP_JIT_COMPILE` is "disable" until it is set.
#[entry(acl_op_compiler)]
pub fn aclGetCompileopt(opt: aclCompileOpt, #[count(length)] value: OutArray<c_char>, length: usize) -> Reply {
    let value = value.required()?;
    let text =
        option(opt).ok_or_else(|| Rejection::new(ACL_ERROR_API_NOT_SUPPORT, format!("{opt:?} was never set")))?;
    if text.len() >= length {
        let message = format!("length is {length}, and the value needs {} bytes", text.len() + 1);
        return Err(Rejection::new(ACL_ERROR_INVALID_PARAM, message));
    }
    value.set_text(&text);
    Ok(())
}

/// Queues one of the few operators that PyTorch needs here. The refusal of any other names it.
#[entry(acl_op_compiler)]
pub fn aclopCompileAndExecute(
    opType: Text,
    numInputs: c_int,
    #[count(numInputs)] inputDesc: InArray<*const aclTensorDesc>,
    #[count(numInputs)] inputs: InArray<*const aclDataBuffer>,
    numOutputs: c_int,
    #[count(numOutputs)] outputDesc: InArray<*const aclTensorDesc>,
    #[count(numOutputs)] outputs: InArray<*mut aclDataBuffer>,
    attr: *const aclopAttr,
    engineType: aclopEngineType,
    compileFlag: aclopCompileType,
    opPath: *const c_char,
    stream: aclrtStream,
) -> Reply {
    _ = (engineType, compileFlag, opPath);
    let sides = || Ok([(inputDesc.to_vec()?, inputs.to_vec()?), (outputDesc.to_vec()?, constant(outputs.to_vec()?))]);
    execute(opType, sides, attr, stream)
}

/// Queues one of the few operators that PyTorch needs here. The refusal of any other names it.
#[entry(acl_op_compiler)]
pub fn aclopCompileAndExecuteV2(
    opType: Text,
    numInputs: c_int,
    #[count(numInputs)] inputDesc: MutInArray<*mut aclTensorDesc>,
    #[count(numInputs)] inputs: MutInArray<*mut aclDataBuffer>,
    numOutputs: c_int,
    #[count(numOutputs)] outputDesc: MutInArray<*mut aclTensorDesc>,
    #[count(numOutputs)] outputs: MutInArray<*mut aclDataBuffer>,
    attr: *mut aclopAttr,
    engineType: aclopEngineType,
    compileFlag: aclopCompileType,
    opPath: *const c_char,
    stream: aclrtStream,
) -> Reply {
    _ = (engineType, compileFlag, opPath);
    let sides = || {
        Ok([
            (constant(inputDesc.to_vec()?), constant(inputs.to_vec()?)),
            (constant(outputDesc.to_vec()?), constant(outputs.to_vec()?)),
        ])
    };
    execute(opType, sides, attr, stream)
}

#[entry(acl_op_compiler, unsupported)]
pub fn aclopCompile(
    opType: *const c_char,
    numInputs: c_int,
    #[count(numInputs)] inputDesc: InArray<*const aclTensorDesc>,
    numOutputs: c_int,
    #[count(numOutputs)] outputDesc: InArray<*const aclTensorDesc>,
    attr: *const aclopAttr,
    engineType: aclopEngineType,
    compileFlag: aclopCompileType,
    opPath: *const c_char,
) -> Reply;

/// Checks the flag, which has no effect on the simulator.
#[entry(acl_op_compiler)]
pub fn aclopSetCompileFlag(flag: aclOpCompileFlag) -> Reply {
    let refusal = || Rejection::new(ACL_ERROR_INVALID_PARAM, format!("flag is {}, not 0 or 1", flag.0));
    (0..=1).contains(&flag.0).then_some(()).ok_or_else(refusal)
}

#[entry(acl_op_compiler, unsupported)]
pub fn aclGenGraphAndDumpForOp(
    opType: *const c_char,
    numInputs: c_int,
    #[count(numInputs)] inputDesc: InArray<*const aclTensorDesc>,
    #[count(numInputs)] inputs: InArray<*const aclDataBuffer>,
    numOutputs: c_int,
    #[count(numOutputs)] outputDesc: InArray<*const aclTensorDesc>,
    #[count(numOutputs)] outputs: InArray<*mut aclDataBuffer>,
    attr: *const aclopAttr,
    engineType: aclopEngineType,
    graphDumpPath: *const c_char,
    graphDumpOpt: *const aclGraphDumpOption,
) -> Reply;

#[entry(acl_op_compiler, unsupported)]
pub fn aclCreateGraphDumpOpt() -> Reply<*mut aclGraphDumpOption>;

#[entry(acl_op_compiler, unsupported)]
pub fn aclDestroyGraphDumpOpt(graphDumpOpt: *const aclGraphDumpOption) -> Reply;

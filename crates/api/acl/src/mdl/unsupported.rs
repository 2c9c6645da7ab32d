//! The functions of `acl_mdl.h` that are not simulated.

use crate::prelude::*;

#[entry(ascendcl, unsupported)]
pub fn aclmdlBundleLoadFromFile(modelPath: Text, bundleId: Out<u32>) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlBundleLoadFromMem(
    #[count(modelSize)] model: InArray<Void<u8>>,
    modelSize: usize,
    bundleId: Out<u32>,
) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlBundleUnload(bundleId: u32) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlBundleGetModelNum(bundleId: u32, modelNum: Out<usize>) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlBundleGetModelId(bundleId: u32, index: usize, modelId: Out<u32>) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlBundleCreateQueryInfo() -> Reply<*mut aclmdlBundleQueryInfo>;

#[entry(ascendcl, unsupported)]
pub fn aclmdlBundleDestroyQueryInfo(queryInfo: *mut aclmdlBundleQueryInfo) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlBundleQueryInfoFromFile(fileName: Text, queryInfo: *mut aclmdlBundleQueryInfo) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlBundleQueryInfoFromMem(
    #[count(modelSize)] model: InArray<Void<u8>>,
    modelSize: usize,
    queryInfo: *mut aclmdlBundleQueryInfo,
) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlBundleGetQueryModelNum(queryInfo: *const aclmdlBundleQueryInfo, modelNum: Out<usize>) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlBundleGetVarWeightSize(queryInfo: *const aclmdlBundleQueryInfo, variableWeightSize: Out<usize>) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlBundleGetSize(
    queryInfo: *const aclmdlBundleQueryInfo,
    index: usize,
    workSize: Out<usize>,
    constWeightSize: Out<usize>,
) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlBundleInitFromFile(modelPath: Text, varWeightPtr: Addr, varWeightSize: usize, bundleId: Out<u32>)
-> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlBundleInitFromMem(
    #[count(modelSize)] model: InArray<Void<u8>>,
    modelSize: usize,
    varWeightPtr: Addr,
    varWeightSize: usize,
    bundleId: Out<u32>,
) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlBundleLoadModel(bundleId: u32, index: usize, modelId: Out<u32>) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlBundleLoadModelWithMem(
    bundleId: u32,
    index: usize,
    workPtr: Addr,
    workSize: usize,
    weightPtr: Addr,
    weightSize: usize,
    modelId: Out<u32>,
) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlBundleLoadModelWithConfig(
    bundleId: u32,
    index: usize,
    handle: *mut aclmdlConfigHandle,
    modelId: Out<u32>,
) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlBundleUnloadModel(bundleId: u32, modelId: u32) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlLoadFromFileWithQ(
    modelPath: Text,
    modelId: Out<u32>,
    #[count(inputQNum)] inputQ: InArray<u32>,
    inputQNum: usize,
    #[count(outputQNum)] outputQ: InArray<u32>,
    outputQNum: usize,
) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlLoadFromMemWithQ(
    #[count(modelSize)] model: InArray<Void<u8>>,
    modelSize: usize,
    modelId: Out<u32>,
    #[count(inputQNum)] inputQ: InArray<u32>,
    inputQNum: usize,
    #[count(outputQNum)] outputQ: InArray<u32>,
    outputQNum: usize,
) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlExecuteAsyncV2(
    modelId: u32,
    input: *const aclmdlDataset,
    output: *mut aclmdlDataset,
    stream: aclrtStream,
    handle: *const aclmdlExecConfigHandle,
) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlQueryExeOMDesc(fileName: Text, mdlPartitionSize: Out<aclmdlExeOMDesc>) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlGetOpAttr(modelDesc: *mut aclmdlDesc, opName: Text, attr: Text) -> Reply<*const c_char>;

#[entry(ascendcl, unsupported)]
pub fn aclmdlSetExternalWeightAddress(
    handle: *mut aclmdlConfigHandle,
    weightFileName: Text,
    devPtr: Addr,
    size: usize,
) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclRecoverAllHcclTasks(deviceId: i32) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlLoadFromModel(model: In<aclmdlModel>, handle: *const aclmdlConfigHandle, modelId: Out<u32>) -> Reply;

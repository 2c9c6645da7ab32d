//! The functions of `acl_mdl.h` that are not simulated.

use crate::prelude::*;

#[entry(ascendcl, unsupported)]
pub fn aclmdlCreateDesc() -> Reply<*mut aclmdlDesc>;

#[entry(ascendcl, unsupported)]
pub fn aclmdlDestroyDesc(modelDesc: *mut aclmdlDesc) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlGetDesc(modelDesc: *mut aclmdlDesc, modelId: u32) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlGetDescFromFile(modelDesc: *mut aclmdlDesc, modelPath: Text) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlGetDescFromMem(
    modelDesc: *mut aclmdlDesc,
    #[count(modelSize)] model: InArray<Void<u8>>,
    modelSize: usize,
) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlGetNumInputs(modelDesc: *mut aclmdlDesc) -> Reply<usize>;

#[entry(ascendcl, unsupported)]
pub fn aclmdlGetNumOutputs(modelDesc: *mut aclmdlDesc) -> Reply<usize>;

#[entry(ascendcl, unsupported)]
pub fn aclmdlGetInputSizeByIndex(modelDesc: *mut aclmdlDesc, index: usize) -> Reply<usize>;

#[entry(ascendcl, unsupported)]
pub fn aclmdlGetOutputSizeByIndex(modelDesc: *mut aclmdlDesc, index: usize) -> Reply<usize>;

#[entry(ascendcl, unsupported)]
pub fn aclmdlCreateExecConfigHandle() -> Reply<*mut aclmdlExecConfigHandle>;

#[entry(ascendcl, unsupported)]
pub fn aclmdlDestroyExecConfigHandle(handle: *const aclmdlExecConfigHandle) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlCreateDataset() -> Reply<*mut aclmdlDataset>;

#[entry(ascendcl, unsupported)]
pub fn aclmdlDestroyDataset(dataset: *const aclmdlDataset) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlAddDatasetBuffer(dataset: *mut aclmdlDataset, dataBuffer: Out<aclDataBuffer>) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlSetDatasetTensorDesc(dataset: *mut aclmdlDataset, tensorDesc: *mut aclTensorDesc, index: usize) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlGetDatasetTensorDesc(dataset: *const aclmdlDataset, index: usize) -> Reply<*mut aclTensorDesc>;

#[entry(ascendcl, unsupported)]
pub fn aclmdlGetDatasetNumBuffers(dataset: *const aclmdlDataset) -> Reply<usize>;

#[entry(ascendcl, unsupported)]
pub fn aclmdlGetDatasetBuffer(dataset: *const aclmdlDataset, index: usize) -> Reply<*mut aclDataBuffer>;

#[entry(ascendcl, unsupported)]
pub fn aclmdlLoadFromFile(modelPath: Text, modelId: Out<u32>) -> Reply;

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
pub fn aclmdlLoadFromMem(#[count(modelSize)] model: InArray<Void<u8>>, modelSize: usize, modelId: Out<u32>) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlLoadFromFileWithMem(
    modelPath: Text,
    modelId: Out<u32>,
    workPtr: Addr,
    workSize: usize,
    weightPtr: Addr,
    weightSize: usize,
) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlLoadFromMemWithMem(
    #[count(modelSize)] model: InArray<Void<u8>>,
    modelSize: usize,
    modelId: Out<u32>,
    workPtr: Addr,
    workSize: usize,
    weightPtr: Addr,
    weightSize: usize,
) -> Reply;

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
pub fn aclmdlExecute(modelId: u32, input: *const aclmdlDataset, output: *mut aclmdlDataset) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlExecuteV2(
    modelId: u32,
    input: *const aclmdlDataset,
    output: *mut aclmdlDataset,
    stream: aclrtStream,
    handle: *const aclmdlExecConfigHandle,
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
pub fn aclmdlExecuteAsync(
    modelId: u32,
    input: *const aclmdlDataset,
    output: *mut aclmdlDataset,
    stream: aclrtStream,
) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlUnload(modelId: u32) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlSetAttribute(modelId: u32, attr: aclmdlAttr, attrValue: MutIn<aclmdlAttrValue_t>) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlGetAttribute(modelId: u32, attr: aclmdlAttr, attrValue: Out<aclmdlAttrValue_t>) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlQuerySize(fileName: Text, workSize: Out<usize>, weightSize: Out<usize>) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlQueryExeOMDesc(fileName: Text, mdlPartitionSize: Out<aclmdlExeOMDesc>) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlQuerySizeFromMem(
    #[count(modelSize)] model: InArray<Void<u8>>,
    modelSize: usize,
    workSize: Out<usize>,
    weightSize: Out<usize>,
) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlSetDynamicBatchSize(modelId: u32, dataset: *mut aclmdlDataset, index: usize, batchSize: u64) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlSetDynamicHWSize(
    modelId: u32,
    dataset: *mut aclmdlDataset,
    index: usize,
    height: u64,
    width: u64,
) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlSetInputDynamicDims(
    modelId: u32,
    dataset: *mut aclmdlDataset,
    index: usize,
    dims: In<aclmdlIODims>,
) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlGetInputDims(modelDesc: *const aclmdlDesc, index: usize, dims: Out<aclmdlIODims>) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlGetInputDimsV2(modelDesc: *const aclmdlDesc, index: usize, dims: Out<aclmdlIODims>) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlGetInputDimsRange(modelDesc: *const aclmdlDesc, index: usize, dimsRange: Out<aclmdlIODimsRange>) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlGetOutputDims(modelDesc: *const aclmdlDesc, index: usize, dims: Out<aclmdlIODims>) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlGetCurOutputDims(modelDesc: *const aclmdlDesc, index: usize, dims: Out<aclmdlIODims>) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlGetOpAttr(modelDesc: *mut aclmdlDesc, opName: Text, attr: Text) -> Reply<*const c_char>;

#[entry(ascendcl, unsupported)]
pub fn aclmdlGetInputNameByIndex(modelDesc: *const aclmdlDesc, index: usize) -> Reply<*const c_char>;

#[entry(ascendcl, unsupported)]
pub fn aclmdlGetOutputNameByIndex(modelDesc: *const aclmdlDesc, index: usize) -> Reply<*const c_char>;

#[entry(ascendcl, unsupported)]
pub fn aclmdlGetInputFormat(modelDesc: *const aclmdlDesc, index: usize) -> Reply<aclFormat>;

#[entry(ascendcl, unsupported)]
pub fn aclmdlGetOutputFormat(modelDesc: *const aclmdlDesc, index: usize) -> Reply<aclFormat>;

#[entry(ascendcl, unsupported)]
pub fn aclmdlGetInputDataType(modelDesc: *const aclmdlDesc, index: usize) -> Reply<aclDataType>;

#[entry(ascendcl, unsupported)]
pub fn aclmdlGetOutputDataType(modelDesc: *const aclmdlDesc, index: usize) -> Reply<aclDataType>;

#[entry(ascendcl, unsupported)]
pub fn aclmdlGetInputIndexByName(modelDesc: *const aclmdlDesc, name: Text, index: Out<usize>) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlGetOutputIndexByName(modelDesc: *const aclmdlDesc, name: Text, index: Out<usize>) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlGetDynamicBatch(modelDesc: *const aclmdlDesc, batch: Out<aclmdlBatch>) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlGetDynamicHW(modelDesc: *const aclmdlDesc, index: usize, hw: Out<aclmdlHW>) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlGetInputDynamicGearCount(modelDesc: *const aclmdlDesc, index: usize, gearCount: Out<usize>) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlGetInputDynamicDims(
    modelDesc: *const aclmdlDesc,
    index: usize,
    #[count(gearCount)] dims: OutArray<aclmdlIODims>,
    gearCount: usize,
) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlCreateAIPP(batchSize: u64) -> Reply<*mut aclmdlAIPP>;

#[entry(ascendcl, unsupported)]
pub fn aclmdlDestroyAIPP(aippParmsSet: *const aclmdlAIPP) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlGetAippDataSize(batchSize: u64, size: Out<usize>) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlSetAIPPInputFormat(aippParmsSet: *mut aclmdlAIPP, inputFormat: aclAippInputFormat) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlSetAIPPCscParams(
    aippParmsSet: *mut aclmdlAIPP,
    cscSwitch: i8,
    cscMatrixR0C0: i16,
    cscMatrixR0C1: i16,
    cscMatrixR0C2: i16,
    cscMatrixR1C0: i16,
    cscMatrixR1C1: i16,
    cscMatrixR1C2: i16,
    cscMatrixR2C0: i16,
    cscMatrixR2C1: i16,
    cscMatrixR2C2: i16,
    cscOutputBiasR0: u8,
    cscOutputBiasR1: u8,
    cscOutputBiasR2: u8,
    cscInputBiasR0: u8,
    cscInputBiasR1: u8,
    cscInputBiasR2: u8,
) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlSetAIPPRbuvSwapSwitch(aippParmsSet: *mut aclmdlAIPP, rbuvSwapSwitch: i8) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlSetAIPPAxSwapSwitch(aippParmsSet: *mut aclmdlAIPP, axSwapSwitch: i8) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlSetAIPPSrcImageSize(aippParmsSet: *mut aclmdlAIPP, srcImageSizeW: i32, srcImageSizeH: i32) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlSetAIPPScfParams(
    aippParmsSet: *mut aclmdlAIPP,
    scfSwitch: i8,
    scfInputSizeW: i32,
    scfInputSizeH: i32,
    scfOutputSizeW: i32,
    scfOutputSizeH: i32,
    batchIndex: u64,
) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlSetAIPPCropParams(
    aippParmsSet: *mut aclmdlAIPP,
    cropSwitch: i8,
    cropStartPosW: i32,
    cropStartPosH: i32,
    cropSizeW: i32,
    cropSizeH: i32,
    batchIndex: u64,
) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlSetAIPPPaddingParams(
    aippParmsSet: *mut aclmdlAIPP,
    paddingSwitch: i8,
    paddingSizeTop: i32,
    paddingSizeBottom: i32,
    paddingSizeLeft: i32,
    paddingSizeRight: i32,
    batchIndex: u64,
) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlSetAIPPDtcPixelMean(
    aippParmsSet: *mut aclmdlAIPP,
    dtcPixelMeanChn0: i16,
    dtcPixelMeanChn1: i16,
    dtcPixelMeanChn2: i16,
    dtcPixelMeanChn3: i16,
    batchIndex: u64,
) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlSetAIPPDtcPixelMin(
    aippParmsSet: *mut aclmdlAIPP,
    dtcPixelMinChn0: f32,
    dtcPixelMinChn1: f32,
    dtcPixelMinChn2: f32,
    dtcPixelMinChn3: f32,
    batchIndex: u64,
) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlSetAIPPPixelVarReci(
    aippParmsSet: *mut aclmdlAIPP,
    dtcPixelVarReciChn0: f32,
    dtcPixelVarReciChn1: f32,
    dtcPixelVarReciChn2: f32,
    dtcPixelVarReciChn3: f32,
    batchIndex: u64,
) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlSetInputAIPP(
    modelId: u32,
    dataset: *mut aclmdlDataset,
    index: usize,
    aippParmsSet: *const aclmdlAIPP,
) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlSetAIPPByInputIndex(
    modelId: u32,
    dataset: *mut aclmdlDataset,
    index: usize,
    aippParmsSet: *const aclmdlAIPP,
) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlGetAippType(
    modelId: u32,
    index: usize,
    r#type: Out<aclmdlInputAippType>,
    dynamicAttachedDataIndex: Out<usize>,
) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlGetFirstAippInfo(modelId: u32, index: usize, aippInfo: Out<aclAippInfo>) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlCreateAndGetOpDesc(
    deviceId: u32,
    streamId: u32,
    taskId: u32,
    #[count(opNameLen)] opName: OutArray<c_char>,
    opNameLen: usize,
    inputDesc: Out<*mut aclTensorDesc>,
    numInputs: Out<usize>,
    outputDesc: Out<*mut aclTensorDesc>,
    numOutputs: Out<usize>,
) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlLoadWithConfig(handle: *const aclmdlConfigHandle, modelId: Out<u32>) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlCreateConfigHandle() -> Reply<*mut aclmdlConfigHandle>;

#[entry(ascendcl, unsupported)]
pub fn aclmdlDestroyConfigHandle(handle: *mut aclmdlConfigHandle) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlSetConfigOpt(
    handle: *mut aclmdlConfigHandle,
    attr: aclmdlConfigAttr,
    #[count(valueSize)] attrValue: InArray<Void<u8>>,
    valueSize: usize,
) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlSetExecConfigOpt(
    handle: *mut aclmdlExecConfigHandle,
    attr: aclmdlExecConfigAttr,
    #[count(valueSize)] attrValue: InArray<Void<u8>>,
    valueSize: usize,
) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlSetExternalWeightAddress(
    handle: *mut aclmdlConfigHandle,
    weightFileName: Text,
    devPtr: Addr,
    size: usize,
) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlGetTensorRealName(modelDesc: *const aclmdlDesc, name: Text) -> Reply<*const c_char>;

#[entry(ascendcl, unsupported)]
pub fn aclRecoverAllHcclTasks(deviceId: i32) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn aclmdlLoadFromModel(model: In<aclmdlModel>, handle: *const aclmdlConfigHandle, modelId: Out<u32>) -> Reply;

//! Histograms, remapping and pyramids, which are only forwarded.

use crate::libraries::dvpp::Api;
use crate::prelude::*;

#[entry(acl_dvpp, unsupported)]
pub fn acldvppVpcPyrDownAsync(
    channelDesc: *mut acldvppChannelDesc,
    inputDesc: *mut acldvppPicDesc,
    outputDesc: *mut acldvppPicDesc,
    reserve: *mut c_void,
    stream: aclrtStream,
) -> Reply;

#[entry(acl_dvpp, unsupported)]
pub fn acldvppCreateLutMap() -> Reply<*mut acldvppLutMap>;

#[entry(acl_dvpp, unsupported)]
pub fn acldvppDestroyLutMap(lutMap: *mut acldvppLutMap) -> Reply;

#[entry(acl_dvpp, unsupported)]
pub fn acldvppGetLutMapDims(lutMap: *const acldvppLutMap) -> Reply<u32>;

#[entry(acl_dvpp, unsupported)]
pub fn acldvppGetLutMapData(lutMap: *const acldvppLutMap, dim: u32, data: Out<*mut u8>, len: Out<u32>) -> Reply;

#[entry(acl_dvpp, unsupported)]
pub fn acldvppVpcEqualizeHistAsync(
    channelDesc: *const acldvppChannelDesc,
    inputDesc: *const acldvppPicDesc,
    outputDesc: *mut acldvppPicDesc,
    lutMap: *const acldvppLutMap,
    stream: aclrtStream,
) -> Reply;

#[entry(acl_dvpp, unsupported)]
pub fn acldvppVpcCalcHistAsync(
    channelDesc: *mut acldvppChannelDesc,
    srcPicDesc: *mut acldvppPicDesc,
    hist: *mut acldvppHist,
    reserve: *mut c_void,
    stream: aclrtStream,
) -> Reply;

#[entry(acl_dvpp, unsupported)]
pub fn acldvppCreateHist() -> Reply<*mut acldvppHist>;

#[entry(acl_dvpp, unsupported)]
pub fn acldvppDestroyHist(hist: *mut acldvppHist) -> Reply;

#[entry(acl_dvpp, unsupported)]
pub fn acldvppGetHistDims(hist: *mut acldvppHist) -> Reply<u32>;

#[entry(acl_dvpp, unsupported)]
pub fn acldvppGetHistData(hist: *mut acldvppHist, dim: u32, data: Out<*mut u32>, len: Out<u16>) -> Reply;

#[entry(acl_dvpp, unsupported)]
pub fn acldvppGetHistRetCode(hist: *mut acldvppHist) -> Reply<u32>;

#[entry(acl_dvpp, unsupported)]
pub fn acldvppClearHist(hist: *mut acldvppHist) -> Reply;

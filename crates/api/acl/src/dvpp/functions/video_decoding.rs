//! Decoding video, and the descriptions of its streams, which are only forwarded.

use crate::libraries::dvpp::Api;
use crate::prelude::*;

#[entry(acl_dvpp, unsupported)]
pub fn aclvdecCreateChannelDesc() -> Reply<*mut aclvdecChannelDesc>;

#[entry(acl_dvpp, unsupported)]
pub fn aclvdecDestroyChannelDesc(channelDesc: *mut aclvdecChannelDesc) -> Reply;

#[entry(acl_dvpp, unsupported)]
pub fn aclvdecSetChannelDescChannelId(channelDesc: *mut aclvdecChannelDesc, channelId: u32) -> Reply;

#[entry(acl_dvpp, unsupported)]
pub fn aclvdecSetChannelDescThreadId(channelDesc: *mut aclvdecChannelDesc, threadId: u64) -> Reply;

#[entry(acl_dvpp, unsupported)]
pub fn aclvdecSetChannelDescCallback(channelDesc: *mut aclvdecChannelDesc, callback: aclvdecCallback) -> Reply;

#[entry(acl_dvpp, unsupported)]
pub fn aclvdecSetChannelDescEnType(channelDesc: *mut aclvdecChannelDesc, enType: acldvppStreamFormat) -> Reply;

#[entry(acl_dvpp, unsupported)]
pub fn aclvdecSetChannelDescOutPicFormat(
    channelDesc: *mut aclvdecChannelDesc,
    outPicFormat: acldvppPixelFormat,
) -> Reply;

#[entry(acl_dvpp, unsupported)]
pub fn aclvdecSetChannelDescOutPicWidth(channelDesc: *mut aclvdecChannelDesc, outPicWidth: u32) -> Reply;

#[entry(acl_dvpp, unsupported)]
pub fn aclvdecSetChannelDescOutPicHeight(channelDesc: *mut aclvdecChannelDesc, outPicHeight: u32) -> Reply;

#[entry(acl_dvpp, unsupported)]
pub fn aclvdecSetChannelDescRefFrameNum(channelDesc: *mut aclvdecChannelDesc, refFrameNum: u32) -> Reply;

#[entry(acl_dvpp, unsupported)]
pub fn aclvdecSetChannelDescBitDepth(channelDesc: *mut aclvdecChannelDesc, bitDepth: u32) -> Reply;

#[entry(acl_dvpp, unsupported)]
pub fn aclvdecGetChannelDescChannelId(channelDesc: *const aclvdecChannelDesc) -> Reply<u32>;

#[entry(acl_dvpp, unsupported)]
pub fn aclvdecGetChannelDescThreadId(channelDesc: *const aclvdecChannelDesc) -> Reply<u64>;

#[entry(acl_dvpp, unsupported)]
pub fn aclvdecGetChannelDescCallback(channelDesc: *const aclvdecChannelDesc) -> Reply<aclvdecCallback>;

#[entry(acl_dvpp, unsupported)]
pub fn aclvdecGetChannelDescEnType(channelDesc: *const aclvdecChannelDesc) -> Reply<acldvppStreamFormat>;

#[entry(acl_dvpp, unsupported)]
pub fn aclvdecGetChannelDescOutPicFormat(channelDesc: *const aclvdecChannelDesc) -> Reply<acldvppPixelFormat>;

#[entry(acl_dvpp, unsupported)]
pub fn aclvdecGetChannelDescOutPicWidth(channelDesc: *const aclvdecChannelDesc) -> Reply<u32>;

#[entry(acl_dvpp, unsupported)]
pub fn aclvdecGetChannelDescOutPicHeight(channelDesc: *const aclvdecChannelDesc) -> Reply<u32>;

#[entry(acl_dvpp, unsupported)]
pub fn aclvdecGetChannelDescBitDepth(channelDesc: *const aclvdecChannelDesc) -> Reply<u32>;

#[entry(acl_dvpp, unsupported)]
pub fn aclvdecGetChannelDescRefFrameNum(channelDesc: *const aclvdecChannelDesc) -> Reply<u32>;

#[entry(acl_dvpp, unsupported)]
pub fn acldvppCreateStreamDesc() -> Reply<*mut acldvppStreamDesc>;

#[entry(acl_dvpp, unsupported)]
pub fn acldvppDestroyStreamDesc(streamDesc: *mut acldvppStreamDesc) -> Reply;

#[entry(acl_dvpp, unsupported)]
pub fn acldvppSetStreamDescData(streamDesc: *mut acldvppStreamDesc, dataDev: *mut c_void) -> Reply;

#[entry(acl_dvpp, unsupported)]
pub fn acldvppSetStreamDescSize(streamDesc: *mut acldvppStreamDesc, size: u32) -> Reply;

#[entry(acl_dvpp, unsupported)]
pub fn acldvppSetStreamDescFormat(streamDesc: *mut acldvppStreamDesc, format: acldvppStreamFormat) -> Reply;

#[entry(acl_dvpp, unsupported)]
pub fn acldvppSetStreamDescTimestamp(streamDesc: *mut acldvppStreamDesc, timestamp: u64) -> Reply;

#[entry(acl_dvpp, unsupported)]
pub fn acldvppSetStreamDescRetCode(streamDesc: *mut acldvppStreamDesc, retCode: u32) -> Reply;

#[entry(acl_dvpp, unsupported)]
pub fn acldvppSetStreamDescEos(streamDesc: *mut acldvppStreamDesc, eos: u8) -> Reply;

#[entry(acl_dvpp, unsupported)]
pub fn acldvppGetStreamDescData(streamDesc: *const acldvppStreamDesc) -> Reply<*mut c_void>;

#[entry(acl_dvpp, unsupported)]
pub fn acldvppGetStreamDescSize(streamDesc: *const acldvppStreamDesc) -> Reply<u32>;

#[entry(acl_dvpp, unsupported)]
pub fn acldvppGetStreamDescFormat(streamDesc: *const acldvppStreamDesc) -> Reply<acldvppStreamFormat>;

#[entry(acl_dvpp, unsupported)]
pub fn acldvppGetStreamDescTimestamp(streamDesc: *const acldvppStreamDesc) -> Reply<u64>;

#[entry(acl_dvpp, unsupported)]
pub fn acldvppGetStreamDescRetCode(streamDesc: *const acldvppStreamDesc) -> Reply<u32>;

#[entry(acl_dvpp, unsupported)]
pub fn acldvppGetStreamDescEos(streamDesc: *const acldvppStreamDesc) -> Reply<u8>;

#[entry(acl_dvpp, unsupported)]
pub fn aclvdecCreateFrameConfig() -> Reply<*mut aclvdecFrameConfig>;

#[entry(acl_dvpp, unsupported)]
pub fn aclvdecDestroyFrameConfig(vdecFrameConfig: *mut aclvdecFrameConfig) -> Reply;

#[entry(acl_dvpp, unsupported)]
pub fn aclvdecCreateChannel(channelDesc: *mut aclvdecChannelDesc) -> Reply;

#[entry(acl_dvpp, unsupported)]
pub fn aclvdecDestroyChannel(channelDesc: *mut aclvdecChannelDesc) -> Reply;

#[entry(acl_dvpp, unsupported)]
pub fn aclvdecSendFrame(
    channelDesc: *mut aclvdecChannelDesc,
    input: *mut acldvppStreamDesc,
    output: *mut acldvppPicDesc,
    config: *mut aclvdecFrameConfig,
    userData: *mut c_void,
) -> Reply;

#[entry(acl_dvpp, unsupported)]
pub fn aclvdecSendSkippedFrame(
    channelDesc: *mut aclvdecChannelDesc,
    input: *mut acldvppStreamDesc,
    config: *mut aclvdecFrameConfig,
    userData: *mut c_void,
) -> Reply;

#[entry(acl_dvpp, unsupported)]
pub fn aclvdecSetChannelDescOutMode(channelDesc: *mut aclvdecChannelDesc, outMode: u32) -> Reply;

#[entry(acl_dvpp, unsupported)]
pub fn aclvdecGetChannelDescOutMode(channelDesc: *const aclvdecChannelDesc) -> Reply<u32>;

#[entry(acl_dvpp, unsupported)]
pub fn aclvdecSetChannelDescParam(
    channelDesc: *mut aclvdecChannelDesc,
    paramType: aclvdecChannelDescParamType,
    length: usize,
    #[count(length)] param: InArray<Void<u8>>,
) -> Reply;

#[entry(acl_dvpp, unsupported)]
pub fn aclvdecGetChannelDescParam(
    channelDesc: *const aclvdecChannelDesc,
    paramType: aclvdecChannelDescParamType,
    length: usize,
    paramRetSize: Out<usize>,
    #[count(length)] param: OutArray<Void<u8>>,
) -> Reply;

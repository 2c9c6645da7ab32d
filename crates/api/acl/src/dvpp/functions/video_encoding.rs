//! Encoding video, which is only forwarded.

use crate::libraries::dvpp::Api;
use crate::prelude::*;

#[entry(acl_dvpp, unsupported)]
pub fn aclvencCreateChannelDesc() -> Reply<*mut aclvencChannelDesc>;

#[entry(acl_dvpp, unsupported)]
pub fn aclvencDestroyChannelDesc(channelDesc: *mut aclvencChannelDesc) -> Reply;

#[entry(acl_dvpp, unsupported)]
pub fn aclvencSetChannelDescThreadId(channelDesc: *mut aclvencChannelDesc, threadId: u64) -> Reply;

#[entry(acl_dvpp, unsupported)]
pub fn aclvencSetChannelDescCallback(channelDesc: *mut aclvencChannelDesc, callback: aclvencCallback) -> Reply;

#[entry(acl_dvpp, unsupported)]
pub fn aclvencSetChannelDescEnType(channelDesc: *mut aclvencChannelDesc, enType: acldvppStreamFormat) -> Reply;

#[entry(acl_dvpp, unsupported)]
pub fn aclvencSetChannelDescPicFormat(channelDesc: *mut aclvencChannelDesc, picFormat: acldvppPixelFormat) -> Reply;

#[entry(acl_dvpp, unsupported)]
pub fn aclvencSetChannelDescPicWidth(channelDesc: *mut aclvencChannelDesc, picWidth: u32) -> Reply;

#[entry(acl_dvpp, unsupported)]
pub fn aclvencSetChannelDescPicHeight(channelDesc: *mut aclvencChannelDesc, picHeight: u32) -> Reply;

#[entry(acl_dvpp, unsupported)]
pub fn aclvencSetChannelDescKeyFrameInterval(channelDesc: *mut aclvencChannelDesc, keyFrameInterval: u32) -> Reply;

#[entry(acl_dvpp, unsupported)]
pub fn aclvencSetChannelDescBufAddr(channelDesc: *mut aclvencChannelDesc, bufAddr: *mut c_void) -> Reply;

#[entry(acl_dvpp, unsupported)]
pub fn aclvencSetChannelDescBufSize(channelDesc: *mut aclvencChannelDesc, bufSize: u32) -> Reply;

#[entry(acl_dvpp, unsupported)]
pub fn aclvencSetChannelDescRcMode(channelDesc: *mut aclvencChannelDesc, rcMode: u32) -> Reply;

#[entry(acl_dvpp, unsupported)]
pub fn aclvencSetChannelDescSrcRate(channelDesc: *mut aclvencChannelDesc, srcRate: u32) -> Reply;

#[entry(acl_dvpp, unsupported)]
pub fn aclvencSetChannelDescMaxBitRate(channelDesc: *mut aclvencChannelDesc, maxBitRate: u32) -> Reply;

#[entry(acl_dvpp, unsupported)]
pub fn aclvencSetChannelDescParam(
    channelDesc: *mut aclvencChannelDesc,
    paramType: aclvencChannelDescParamType,
    length: usize,
    #[count(length)] param: InArray<Void<u8>>,
) -> Reply;

#[entry(acl_dvpp, unsupported)]
pub fn aclvencGetChannelDescBufAddr(channelDesc: *const aclvencChannelDesc) -> Reply<*mut c_void>;

#[entry(acl_dvpp, unsupported)]
pub fn aclvencGetChannelDescBufSize(channelDesc: *const aclvencChannelDesc) -> Reply<u32>;

#[entry(acl_dvpp, unsupported)]
pub fn aclvencGetChannelDescChannelId(channelDesc: *const aclvencChannelDesc) -> Reply<u32>;

#[entry(acl_dvpp, unsupported)]
pub fn aclvencGetChannelDescThreadId(channelDesc: *const aclvencChannelDesc) -> Reply<u64>;

#[entry(acl_dvpp, unsupported)]
pub fn aclvencGetChannelDescCallback(channelDesc: *const aclvencChannelDesc) -> Reply<aclvencCallback>;

#[entry(acl_dvpp, unsupported)]
pub fn aclvencGetChannelDescEnType(channelDesc: *const aclvencChannelDesc) -> Reply<acldvppStreamFormat>;

#[entry(acl_dvpp, unsupported)]
pub fn aclvencGetChannelDescPicFormat(channelDesc: *const aclvencChannelDesc) -> Reply<acldvppPixelFormat>;

#[entry(acl_dvpp, unsupported)]
pub fn aclvencGetChannelDescPicWidth(channelDesc: *const aclvencChannelDesc) -> Reply<u32>;

#[entry(acl_dvpp, unsupported)]
pub fn aclvencGetChannelDescPicHeight(channelDesc: *const aclvencChannelDesc) -> Reply<u32>;

#[entry(acl_dvpp, unsupported)]
pub fn aclvencGetChannelDescKeyFrameInterval(channelDesc: *const aclvencChannelDesc) -> Reply<u32>;

#[entry(acl_dvpp, unsupported)]
pub fn aclvencGetChannelDescRcMode(channelDesc: *const aclvencChannelDesc) -> Reply<u32>;

#[entry(acl_dvpp, unsupported)]
pub fn aclvencGetChannelDescSrcRate(channelDesc: *const aclvencChannelDesc) -> Reply<u32>;

#[entry(acl_dvpp, unsupported)]
pub fn aclvencGetChannelDescMaxBitRate(channelDesc: *const aclvencChannelDesc) -> Reply<u32>;

#[entry(acl_dvpp, unsupported)]
pub fn aclvencGetChannelDescParam(
    channelDesc: *const aclvencChannelDesc,
    paramType: aclvencChannelDescParamType,
    length: usize,
    paramRetSize: Out<usize>,
    #[count(length)] param: OutArray<Void<u8>>,
) -> Reply;

#[entry(acl_dvpp, unsupported)]
pub fn aclvencGetFrameConfigForceIFrame(config: *const aclvencFrameConfig) -> Reply<u8>;

#[entry(acl_dvpp, unsupported)]
pub fn aclvencGetFrameConfigEos(config: *const aclvencFrameConfig) -> Reply<u8>;

#[entry(acl_dvpp, unsupported)]
pub fn aclvencSetFrameConfigForceIFrame(config: *mut aclvencFrameConfig, forceIFrame: u8) -> Reply;

#[entry(acl_dvpp, unsupported)]
pub fn aclvencSetFrameConfigEos(config: *mut aclvencFrameConfig, eos: u8) -> Reply;

#[entry(acl_dvpp, unsupported)]
pub fn aclvencDestroyFrameConfig(config: *mut aclvencFrameConfig) -> Reply;

#[entry(acl_dvpp, unsupported)]
pub fn aclvencCreateFrameConfig() -> Reply<*mut aclvencFrameConfig>;

#[entry(acl_dvpp, unsupported)]
pub fn aclvencCreateChannel(channelDesc: *mut aclvencChannelDesc) -> Reply;

#[entry(acl_dvpp, unsupported)]
pub fn aclvencDestroyChannel(channelDesc: *mut aclvencChannelDesc) -> Reply;

#[entry(acl_dvpp, unsupported)]
pub fn aclvencSendFrame(
    channelDesc: *mut aclvencChannelDesc,
    input: *mut acldvppPicDesc,
    reserve: *mut c_void,
    config: *mut aclvencFrameConfig,
    userdata: *mut c_void,
) -> Reply;

//! Channels, and their descriptions.

use std::sync::atomic::{AtomicU64, Ordering};

use acldvppChannelDescParamType as Setting;

use crate::dvpp::limits::require_second_generation;
use crate::dvpp::objects::{CHANNELS, Channel, ChannelSettings, destroy, device_copy, or_default};
use crate::dvpp::pixels::Matrix;
use crate::libraries::dvpp::Api;
use crate::prelude::*;

/// Every bit of `acldvppChannelMode`.
const ALL_UNITS: u32 = 15;

/// Describes a channel with all of DVPP's units, or returns NULL. The thread needs a context.
#[entry(acl_dvpp)]
pub fn acldvppCreateChannelDesc() -> Reply<*mut acldvppChannelDesc> {
    static NEXT_ID: AtomicU64 = AtomicU64::new(1);
    runtime()?.device()?;
    let settings = ChannelSettings {
        id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
        mode: ALL_UNITS,
        matrix: acldvppCscMatrix::ACL_DVPP_CSC_MATRIX_BT601_WIDE,
        largest: [0; 2],
        precision: acldvppJpegdPrecisionMode::ACL_YUVOUT_ALIGN_DOWN,
    };
    Ok(CHANNELS.insert(Channel { settings, open: None }))
}

#[entry(acl_dvpp)]
pub fn acldvppDestroyChannelDesc(channelDesc: *mut acldvppChannelDesc) -> Reply {
    destroy(&CHANNELS, channelDesc)
}

/// Creates the channel, with the settings that its description has now.
#[entry(acl_dvpp)]
pub fn acldvppCreateChannel(channelDesc: *mut acldvppChannelDesc) -> Reply {
    let copy = device_copy()?;
    CHANNELS.with(channelDesc, |channel| channel.open.replace((channel.settings, copy))).map(drop)
}

/// Destroys it at once, without waiting for its tasks.
#[entry(acl_dvpp)]
pub fn acldvppDestroyChannel(channelDesc: *mut acldvppChannelDesc) -> Reply {
    let open = CHANNELS.with(channelDesc, |channel| channel.open.take())?;
    open.map(drop).ok_or_else(|| invalid("channelDesc has no channel: it was destroyed, or never created"))
}

#[entry(acl_dvpp)]
pub fn acldvppGetChannelDescChannelId(channelDesc: *const acldvppChannelDesc) -> u64 {
    or_default(CHANNELS.with(channelDesc, |channel| channel.settings.id))
}

fn set(channel: *mut acldvppChannelDesc, setting: Setting, value: u32) -> Reply {
    require_second_generation()?;
    let mut settings = CHANNELS.with(channel, |channel| channel.settings)?;
    match setting {
        Setting::ACL_DVPP_CSC_MATRIX_UINT32 if Matrix::of(acldvppCscMatrix(value as _)).is_some() => {
            settings.matrix.0 = value as _;
        }
        Setting::ACL_DVPP_MODE_UINT32 if (1..=ALL_UNITS).contains(&value) => settings.mode = value,
        Setting::ACL_DVPP_CHANNEL_WIDTH_UINT32 => settings.largest[0] = value,
        Setting::ACL_DVPP_CHANNEL_HEIGHT_UINT32 => settings.largest[1] = value,
        Setting::ACL_DVPP_JPEGD_PRECISION_MODE_ENUM if value <= 2 => settings.precision.0 = value as _,
        _ => return Err(invalid(format!("{setting:?} cannot be set to {value}"))),
    }
    CHANNELS.with(channel, |channel| channel.settings = settings)
}

/// Chooses the channel's units: bits of `acldvppChannelMode`.
#[entry(acl_dvpp)]
pub fn acldvppSetChannelDescMode(channelDesc: *mut acldvppChannelDesc, mode: u32) -> Reply {
    set(channelDesc, Setting::ACL_DVPP_MODE_UINT32, mode)
}

/// Changes a setting. Each takes four bytes.
#[entry(acl_dvpp)]
pub fn acldvppSetChannelDescParam(
    channelDesc: *mut acldvppChannelDesc,
    paramType: acldvppChannelDescParamType,
    length: usize,
    #[count(length)] param: InArray<Void<u8>>,
) -> Reply {
    let value = param.take(5).to_vec()?.try_into().map_err(|_| invalid(format!("length is {length}, not 4")))?;
    set(channelDesc, paramType, u32::from_ne_bytes(value))
}

/// Reads a setting. The id takes eight bytes, and the others four.
#[entry(acl_dvpp)]
pub fn acldvppGetChannelDescParam(
    channelDesc: *const acldvppChannelDesc,
    paramType: acldvppChannelDescParamType,
    length: usize,
    paramRetSize: Out<usize>,
    #[count(length)] param: OutArray<Void<u8>>,
) -> Reply {
    let (settings, param) = (CHANNELS.with(channelDesc, |channel| channel.settings)?, param.required()?);
    let value: &[u8] = match paramType {
        Setting::ACL_DVPP_CSC_MATRIX_UINT32 => &settings.matrix.0.to_ne_bytes(),
        Setting::ACL_DVPP_MODE_UINT32 => &settings.mode.to_ne_bytes(),
        Setting::ACL_DVPP_CHANNEL_ID_UINT64 => &settings.id.to_ne_bytes(),
        Setting::ACL_DVPP_CHANNEL_WIDTH_UINT32 => &settings.largest[0].to_ne_bytes(),
        Setting::ACL_DVPP_CHANNEL_HEIGHT_UINT32 => &settings.largest[1].to_ne_bytes(),
        Setting::ACL_DVPP_JPEGD_PRECISION_MODE_ENUM => &settings.precision.0.to_ne_bytes(),
        other => return Err(invalid(format!("paramType is {}, not 0 to 5", other.0))),
    };
    ensure!(length >= value.len(), invalid, "length is {length}, and {paramType:?} takes {}", value.len());
    paramRetSize.required()?.set(value.len());
    param.set(value);
    Ok(())
}

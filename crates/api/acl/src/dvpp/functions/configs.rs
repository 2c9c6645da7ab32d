//! The configurations of regions, resizing, encoding and borders.

use crate::dvpp::limits::{limits, require_second_generation};
use crate::dvpp::objects::{AREAS, BORDERS, BorderConfig, ENCODINGS, Edges, RESIZINGS, destroy, or_default};
use crate::libraries::dvpp::Api;
use crate::prelude::*;

fn edge(name: &str, value: u32) -> Reply<u16> {
    value.try_into().map_err(|_| invalid(format!("{name} is {value}, which is above 65535")))
}

fn edges(left: u32, right: u32, top: u32, bottom: u32) -> Reply<Edges> {
    Ok(Edges {
        left: edge("left", left)?,
        right: edge("right", right)?,
        top: edge("top", top)?,
        bottom: edge("bottom", bottom)?,
    })
}

/// Makes a region that includes all four edges, or returns NULL.
#[entry(acl_dvpp)]
pub fn acldvppCreateRoiConfig(left: u32, right: u32, top: u32, bottom: u32) -> Reply<*mut acldvppRoiConfig> {
    Ok(AREAS.insert(edges(left, right, top, bottom)?))
}

#[entry(acl_dvpp)]
pub fn acldvppDestroyRoiConfig(roiConfig: *mut acldvppRoiConfig) -> Reply {
    destroy(&AREAS, roiConfig)
}

#[entry(acl_dvpp)]
pub fn acldvppSetRoiConfig(config: *mut acldvppRoiConfig, left: u32, right: u32, top: u32, bottom: u32) -> Reply {
    AREAS.with(config, |area| edges(left, right, top, bottom).map(|edges| *area = edges))?
}

#[entry(acl_dvpp)]
pub fn acldvppSetRoiConfigLeft(config: *mut acldvppRoiConfig, left: u32) -> Reply {
    AREAS.with(config, |area| edge("left", left).map(|edge| area.left = edge))?
}

#[entry(acl_dvpp)]
pub fn acldvppSetRoiConfigRight(config: *mut acldvppRoiConfig, right: u32) -> Reply {
    AREAS.with(config, |area| edge("right", right).map(|edge| area.right = edge))?
}

#[entry(acl_dvpp)]
pub fn acldvppSetRoiConfigTop(config: *mut acldvppRoiConfig, top: u32) -> Reply {
    AREAS.with(config, |area| edge("top", top).map(|edge| area.top = edge))?
}

#[entry(acl_dvpp)]
pub fn acldvppSetRoiConfigBottom(config: *mut acldvppRoiConfig, bottom: u32) -> Reply {
    AREAS.with(config, |area| edge("bottom", bottom).map(|edge| area.bottom = edge))?
}

#[entry(acl_dvpp)]
pub fn acldvppCreateResizeConfig() -> *mut acldvppResizeConfig {
    RESIZINGS.insert(0)
}

#[entry(acl_dvpp)]
pub fn acldvppDestroyResizeConfig(resizeConfig: *mut acldvppResizeConfig) -> Reply {
    destroy(&RESIZINGS, resizeConfig)
}

/// 0 and 1 are bilinear, and 2 is nearest. The Ascend 910 also has TensorFlow's bilinear, 3, and nearest, 4.
#[entry(acl_dvpp)]
pub fn acldvppSetResizeConfigInterpolation(resizeConfig: *mut acldvppResizeConfig, interpolation: u32) -> Reply {
    let last = limits()?.filters.len() - 1;
    ensure!(
        interpolation as usize <= last,
        invalid,
        "interpolation is {interpolation}, and this product has 0 to {last}"
    );
    RESIZINGS.with(resizeConfig, |it| *it = interpolation)
}

#[entry(acl_dvpp)]
pub fn acldvppGetResizeConfigInterpolation(resizeConfig: *const acldvppResizeConfig) -> u32 {
    or_default(RESIZINGS.get(resizeConfig))
}

#[entry(acl_dvpp)]
pub fn acldvppCreateJpegeConfig() -> *mut acldvppJpegeConfig {
    ENCODINGS.insert(0)
}

#[entry(acl_dvpp)]
pub fn acldvppDestroyJpegeConfig(jpegeConfig: *mut acldvppJpegeConfig) -> Reply {
    destroy(&ENCODINGS, jpegeConfig)
}

/// The quality, from 1 to 100. The default, 0, is as 100.
#[entry(acl_dvpp)]
pub fn acldvppSetJpegeConfigLevel(jpegeConfig: *mut acldvppJpegeConfig, level: u32) -> Reply {
    ENCODINGS.with(jpegeConfig, |it| *it = level)
}

#[entry(acl_dvpp)]
pub fn acldvppGetJpegeConfigLevel(jpegeConfig: *const acldvppJpegeConfig) -> u32 {
    or_default(ENCODINGS.get(jpegeConfig))
}

/// Makes a constant border of no width, or returns NULL.
#[entry(acl_dvpp)]
pub fn acldvppCreateBorderConfig() -> Reply<*mut acldvppBorderConfig> {
    require_second_generation()?;
    let kind = acldvppBorderType::BORDER_CONSTANT;
    Ok(BORDERS.insert(BorderConfig { kind, widths: Edges::default(), values: [0.0; 4] }))
}

#[entry(acl_dvpp)]
pub fn acldvppDestroyBorderConfig(borderConfig: *mut acldvppBorderConfig) -> Reply {
    destroy(&BORDERS, borderConfig)
}

/// One component of a constant border, in the input's colours: Y, U and V, or R, G, B and alpha.
#[entry(acl_dvpp)]
pub fn acldvppSetBorderConfigValue(borderConfig: *mut acldvppBorderConfig, index: u32, value: f64) -> Reply {
    ensure!(index < 4, invalid, "index is {index}, not 0 to 3");
    BORDERS.with(borderConfig, |it| it.values[index as usize] = value)
}

#[entry(acl_dvpp)]
pub fn acldvppGetBorderConfigValue(borderConfig: *const acldvppBorderConfig, index: u32) -> Reply<f64> {
    ensure!(index < 4, invalid, "index is {index}, not 0 to 3");
    BORDERS.with(borderConfig, |it| it.values[index as usize])
}

#[entry(acl_dvpp)]
pub fn acldvppSetBorderConfigBorderType(
    borderConfig: *mut acldvppBorderConfig,
    borderType: acldvppBorderType,
) -> Reply {
    BORDERS.with(borderConfig, |it| it.kind = borderType)
}

#[entry(acl_dvpp)]
pub fn acldvppGetBorderConfigBorderType(borderConfig: *const acldvppBorderConfig) -> Reply<acldvppBorderType> {
    BORDERS.with(borderConfig, |it| it.kind)
}

#[entry(acl_dvpp)]
pub fn acldvppSetBorderConfigLeft(borderConfig: *mut acldvppBorderConfig, left: u32) -> Reply {
    BORDERS.with(borderConfig, |it| edge("left", left).map(|width| it.widths.left = width))?
}

#[entry(acl_dvpp)]
pub fn acldvppGetBorderConfigLeft(borderConfig: *const acldvppBorderConfig) -> u32 {
    or_default(BORDERS.with(borderConfig, |it| it.widths.left.into()))
}

#[entry(acl_dvpp)]
pub fn acldvppSetBorderConfigRight(borderConfig: *mut acldvppBorderConfig, right: u32) -> Reply {
    BORDERS.with(borderConfig, |it| edge("right", right).map(|width| it.widths.right = width))?
}

#[entry(acl_dvpp)]
pub fn acldvppGetBorderConfigRight(borderConfig: *const acldvppBorderConfig) -> u32 {
    or_default(BORDERS.with(borderConfig, |it| it.widths.right.into()))
}

#[entry(acl_dvpp)]
pub fn acldvppSetBorderConfigTop(borderConfig: *mut acldvppBorderConfig, top: u32) -> Reply {
    BORDERS.with(borderConfig, |it| edge("top", top).map(|width| it.widths.top = width))?
}

#[entry(acl_dvpp)]
pub fn acldvppGetBorderConfigTop(borderConfig: *const acldvppBorderConfig) -> u32 {
    or_default(BORDERS.with(borderConfig, |it| it.widths.top.into()))
}

#[entry(acl_dvpp)]
pub fn acldvppSetBorderConfigBottom(borderConfig: *mut acldvppBorderConfig, bottom: u32) -> Reply {
    BORDERS.with(borderConfig, |it| edge("bottom", bottom).map(|width| it.widths.bottom = width))?
}

#[entry(acl_dvpp)]
pub fn acldvppGetBorderConfigBottom(borderConfig: *const acldvppBorderConfig) -> u32 {
    or_default(BORDERS.with(borderConfig, |it| it.widths.bottom.into()))
}

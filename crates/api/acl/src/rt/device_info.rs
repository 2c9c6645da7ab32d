//! Facts about a device.

use ascend::hardware;
use ffi::process;
use machine::{MemoryKind, Simt, Soc};
use sim::inject::FaultSource;

use crate::prelude::*;

/// One of a device's numbers.
#[entry(ascendcl)]
pub fn aclrtGetDeviceInfo(deviceId: u32, attr: aclrtDevAttr, value: Out<i64>) -> Reply {
    use aclrtDevAttr as A;
    let value = value.required()?;
    let hardware = hardware()?;
    let device = Device::from_user(deviceId).map_err(|rejection| bad_value(rejection.message()))?;
    let soc = hardware.soc;
    let simt = |read: fn(&Simt) -> i64| soc.product.simt.as_ref().map_or(0, read);
    value.set(match attr {
        A::ACL_DEV_ATTR_AICPU_CORE_NUM => soc.ai_cpu_cores.into(),
        A::ACL_DEV_ATTR_AICORE_CORE_NUM | A::ACL_DEV_ATTR_CUBE_CORE_NUM => soc.cube_cores.into(),
        A::ACL_DEV_ATTR_VECTOR_CORE_NUM => soc.vector_cores.into(),
        A::ACL_DEV_ATTR_WARP_SIZE => simt(|simt| simt.warp_size.into()),
        A::ACL_DEV_ATTR_UBUF_PER_VECTOR_CORE => simt(|simt| simt.buffer_bytes as i64),
        A::ACL_DEV_ATTR_MAX_THREAD_PER_VECTOR_CORE
        | A::ACL_DEV_ATTR_MAX_THREADS_PER_BLOCK
        | A::ACL_DEV_ATTR_MAX_BLOCK_DIM_X
        | A::ACL_DEV_ATTR_MAX_BLOCK_DIM_Y
        | A::ACL_DEV_ATTR_MAX_BLOCK_DIM_Z => simt(|simt| simt.max_threads.into()),
        A::ACL_DEV_ATTR_MAX_BLOCK_PER_GRID
        | A::ACL_DEV_ATTR_MAX_GRID_DIM_X
        | A::ACL_DEV_ATTR_MAX_GRID_DIM_Y
        | A::ACL_DEV_ATTR_MAX_GRID_DIM_Z => simt(|simt| simt.max_blocks.into()),
        A::ACL_DEV_ATTR_TOTAL_GLOBAL_MEM_SIZE => hardware.memory as i64,
        A::ACL_DEV_ATTR_L2_CACHE_SIZE => soc.l2_bytes as i64,
        A::ACL_DEV_ATTR_NPU_ARCH => soc.product.npu_arch.into(),
        A::ACL_DEV_ATTR_PHY_CHIP_ID | A::ACL_DEV_ATTR_SUPER_POD_DEVICE_ID => device.id.into(),
        // The machine is one real server, the first of the first pod.
        A::ACL_DEV_ATTR_SMP_ID
        | A::ACL_DEV_ATTR_SUPER_POD_SERVER_ID
        | A::ACL_DEV_ATTR_SUPER_POD_ID
        | A::ACL_DEV_ATTR_IS_VIRTUAL => 0,
        A::ACL_DEV_ATTR_HD_CONNECT_TYPE => ACL_HOST_DEVICE_CONNECT_TYPE_PCIE.into(),
        A::ACL_DEV_ATTR_CUST_OP_PRIVILEGE | A::ACL_DEV_ATTR_MAINBOARD_ID | A::ACL_DEV_ATTR_DEVICE_FORM_FACTOR => {
            return Err(not_supported(format!("npushim does not simulate {attr:?}")));
        }
        _ => return Err(bad_value(format!("attr is {}, which is no aclrtDevAttr", attr.0))),
    });
    Ok(())
}

/// Whether the device has a feature. Products with graph capture update tasks; none has events across devices.
#[entry(ascendcl)]
pub fn aclrtGetDeviceCapability(deviceId: i32, devFeatureType: aclrtDevFeatureType, value: Out<i32>) -> Reply {
    use aclrtDevFeatureType as F;
    let value = value.required()?;
    Device::from_user(deviceId)?;
    let known = matches!(
        devFeatureType,
        F::ACL_FEATURE_TSCPU_TASK_UPDATE_SUPPORT_AIC_AIV | F::ACL_FEATURE_SYSTEM_MEMQ_EVENT_CROSS_DEV
    );
    ensure!(known, bad_value, "devFeatureType is {}, not 1 or 21", devFeatureType.0);
    let is_supported = devFeatureType == F::ACL_FEATURE_TSCPU_TASK_UPDATE_SUPPORT_AIC_AIV
        && hardware()?.soc.product.has(Feature::GraphCapture);
    value.set(if is_supported { ACL_DEV_FEATURE_SUPPORT } else { ACL_DEV_FEATURE_NOT_SUPPORT });
    Ok(())
}

/// Gives -1, "not available", for every rate: timing is not modelled.
#[entry(ascendcl)]
pub fn aclrtGetDeviceUtilizationRate(deviceId: i32, utilizationInfo: Out<aclrtUtilizationInfo>) -> Reply {
    let utilizationExtend = utilizationInfo.input().read()?.utilizationExtend;
    ensure!(utilizationExtend.is_null(), invalid, "utilizationExtend is reserved, and must be null");
    Device::from_user(deviceId)?;

    utilizationInfo.set_optional(aclrtUtilizationInfo {
        cubeUtilization: -1,
        vectorUtilization: -1,
        aicpuUtilization: -1,
        memoryUtilization: -1,
        utilizationExtend,
    });
    Ok(())
}

/// Whether the device works.
#[entry(ascendcl)]
pub fn aclrtQueryDeviceStatus(deviceId: i32, deviceStatus: Out<aclrtDeviceStatus>) -> Reply {
    let status = deviceStatus.required()?;
    let device = Device::from_user(deviceId)?;
    let is_lost = process::settings().is_ok_and(|settings| settings.injector.is_lost(device.id));
    status.set(if is_lost {
        aclrtDeviceStatus::ACL_RT_DEVICE_STATUS_ABNORMAL
    } else {
        aclrtDeviceStatus::ACL_RT_DEVICE_STATUS_NORMAL
    });
    Ok(())
}

/// An id that differs between devices, and is the same in every run.
#[entry(ascendcl)]
pub fn aclrtDeviceGetUuid(deviceId: i32, uuid: Out<aclrtUuid>) -> Reply {
    let uuid = uuid.required()?;
    require(Feature::SecondGeneration)?;
    let text = format!("npushim-{:08x}", Device::from_user(deviceId)?.id);
    uuid.set(aclrtUuid { bytes: std::array::from_fn(|index| text.as_bytes()[index] as c_char) });
    Ok(())
}

fn bus_id(device: Device) -> String {
    format!("0000:{:02x}:00.0", 0x10 + device.id)
}

/// The device's PCI address, such as "0000:10:00.0".
#[entry(ascendcl)]
pub fn aclrtDeviceGetPCIBusId(deviceId: i32, #[count(len)] pciBusId: OutArray<c_char>, len: i32) -> Reply {
    let out = pciBusId.required()?;
    require(Feature::SecondGeneration)?;
    let text = bus_id(Device::from_user(deviceId)?);
    ensure!(len > text.len() as i32, bad_value, "len is {len}, and the address needs {} bytes", text.len() + 1);
    out.set_text(text.as_bytes());
    Ok(())
}

/// The device at a PCI address.
#[entry(ascendcl)]
pub fn aclrtDeviceGetByPCIBusId(pciBusId: Text, deviceId: Out<i32>) -> Reply {
    let wanted = pciBusId.lossy()?;
    let out = deviceId.required()?;
    require(Feature::SecondGeneration)?;
    let mut devices = (0u32..).map_while(|user| Device::from_user(user).ok());
    let device = devices.find(|&device| bus_id(device).eq_ignore_ascii_case(&wanted));
    out.set(device.ok_or_else(|| bad_value(format!("no visible device is at {wanted:?}")))?.user as i32);
    Ok(())
}

/// The link between two devices: HCCS on products with HBM, else a PCIe host bridge.
#[entry(ascendcl)]
pub fn aclrtGetDevicesTopo(deviceId: u32, otherDeviceId: u32, value: Out<u64>) -> Reply {
    let value = value.required()?;
    ensure!(Device::from_user(deviceId)? != Device::from_user(otherDeviceId)?, bad_value, "both ids are {deviceId}");
    value.set(match hardware()?.soc.product.memory_kind {
        MemoryKind::Hbm => ACL_RT_DEVS_TOPOLOGY_HCCS,
        MemoryKind::Ddr => ACL_RT_DEVS_TOPOLOGY_PHB,
    });
    Ok(())
}

/// Gives 1 if code built for `socVersion` has this machine's architecture, else 0.
#[entry(ascendcl)]
pub fn aclrtCheckArchCompatibility(socVersion: Text, canCompatible: Out<i32>) -> Reply {
    let name = socVersion.lossy()?;
    let out = canCompatible.required()?;
    let other = Soc::find(&name).ok_or_else(|| bad_value(format!("{name:?} is not a SoC's name")))?;
    out.set((other.product.npu_arch == hardware()?.soc.product.npu_arch).into());
    Ok(())
}

//! What the SoC is, and what it has.

use ascend::hardware;

use crate::prelude::*;

/// The SoC's name, such as "Ascend910B3", or NULL on failure.
#[entry(ascendcl)]
pub fn aclrtGetSocName() -> Reply<*const c_char> {
    Ok(ascend::soc_name()?.as_ptr())
}

/// Lists the attributes that `aclGetCannAttribute` takes.
#[entry(ascendcl)]
pub fn aclGetCannAttributeList(cannAttrList: Out<*const aclCannAttr>, num: Out<usize>) -> Reply {
    static ALL: [aclCannAttr; 3] =
        [aclCannAttr::ACL_CANN_ATTR_INF_NAN, aclCannAttr::ACL_CANN_ATTR_BF16, aclCannAttr::ACL_CANN_ATTR_JIT_COMPILE];
    let list = cannAttrList.required()?;
    let num = num.required()?;
    list.set(ALL.as_ptr());
    num.set(ALL.len());
    Ok(())
}

/// Gives 1 if the product has the attribute, else 0.
#[entry(ascendcl)]
pub fn aclGetCannAttribute(cannAttr: aclCannAttr, value: Out<i32>) -> Reply {
    let value = value.required()?;
    let product = hardware()?.soc.product;
    value.set(i32::from(match cannAttr {
        aclCannAttr::ACL_CANN_ATTR_INF_NAN => product.has(Feature::InfNanOverflow),
        aclCannAttr::ACL_CANN_ATTR_BF16 => product.has(Feature::SecondGeneration),
        aclCannAttr::ACL_CANN_ATTR_JIT_COMPILE => true,
        other => return Err(invalid(format!("cannAttr is {}, not 0, 1 or 2", other.0))),
    }));
    Ok(())
}

/// A device's AI cores, vector cores or bytes of L2 cache.
#[entry(ascendcl)]
pub fn aclGetDeviceCapability(deviceId: u32, deviceInfo: aclDeviceInfo, value: Out<i64>) -> Reply {
    let value = value.required()?;
    let soc = hardware()?.soc;
    Device::from_user(deviceId).map_err(|rejection| invalid(rejection.message()))?;
    value.set(match deviceInfo {
        aclDeviceInfo::ACL_DEVICE_INFO_AI_CORE_NUM => soc.cube_cores.into(),
        aclDeviceInfo::ACL_DEVICE_INFO_VECTOR_CORE_NUM => soc.vector_cores.into(),
        aclDeviceInfo::ACL_DEVICE_INFO_L2_SIZE => soc.l2_bytes as i64,
        other => return Err(invalid(format!("deviceInfo is {}, not 0, 1 or 2", other.0))),
    });
    Ok(())
}

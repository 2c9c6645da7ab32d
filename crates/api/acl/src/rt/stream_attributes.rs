//! A stream's settings.

use aclrtStreamAttr as Attribute;
use ascend::StreamSettings;

use super::stream::LOWEST_PRIORITY;
use crate::prelude::*;

/// The stream's id, as exception callbacks give it.
#[entry(ascendcl)]
pub fn aclrtStreamGetId(stream: aclrtStream, streamId: Out<i32>) -> Reply {
    streamId.required()?.set(runtime()?.any_stream(stream)?.number as i32);
    Ok(())
}

/// The stream's priority. It does not change the order of simulated tasks.
#[entry(ascendcl)]
pub fn aclrtStreamGetPriority(stream: aclrtStream, priority: Out<u32>) -> Reply {
    priority.required()?.set(runtime()?.any_stream(stream)?.settings.lock().priority);
    Ok(())
}

/// The flags that the stream was made with.
#[entry(ascendcl)]
pub fn aclrtStreamGetFlags(stream: aclrtStream, flags: Out<u32>) -> Reply {
    flags.required()?.set(runtime()?.any_stream(stream)?.flags);
    Ok(())
}

/// Gives 7 and 0. Either pointer may be NULL.
#[entry(ascendcl)]
pub fn aclrtDeviceGetStreamPriorityRange(leastPriority: Out<i32>, greatestPriority: Out<i32>) -> Reply {
    leastPriority.set_optional(LOWEST_PRIORITY as i32);
    greatestPriority.set_optional(0);
    Ok(())
}

/// With `ACL_STOP_ON_FAILURE`, a failed task stops every stream of this one's context, for good.
#[entry(ascendcl)]
pub fn aclrtSetStreamFailureMode(stream: aclrtStream, mode: u64) -> Reply {
    let stream = runtime()?.stream(stream)?;
    let group = &stream.context.group;
    if mode & u64::from(ACL_STOP_ON_FAILURE) != 0 {
        group.stop_on_failure();
    } else {
        ensure!(
            !group.stops_on_failure(),
            not_supported,
            "a context that stops on failure cannot go back to continuing"
        );
    }
    Ok(())
}

/// Switches the stream's overflow detection on (1) or off (0).
#[entry(ascendcl)]
pub fn aclrtSetStreamOverflowSwitch(stream: aclrtStream, flag: u32) -> Reply {
    ensure!(flag <= 1, invalid, "flag is {flag}, not 0 or 1");
    require(Feature::SecondGeneration)?;
    runtime()?.any_stream(stream)?.settings.lock().overflow_switch = flag;
    Ok(())
}

/// Whether the stream's overflow detection is on.
#[entry(ascendcl)]
pub fn aclrtGetStreamOverflowSwitch(stream: aclrtStream, flag: Out<u32>) -> Reply {
    let flag = flag.required()?;
    require(Feature::SecondGeneration)?;
    flag.set(runtime()?.any_stream(stream)?.settings.lock().overflow_switch);
    Ok(())
}

/// A 32-bit attribute, and its largest value.
fn setting(settings: &mut StreamSettings, attribute: Attribute) -> Reply<(&mut u32, u32)> {
    match attribute {
        Attribute::ACL_STREAM_ATTR_FLOAT_OVERFLOW_CHECK => Ok((&mut settings.overflow_switch, 1)),
        Attribute::ACL_STREAM_ATTR_USER_CUSTOM_TAG => Ok((&mut settings.tag, u32::MAX)),
        Attribute::ACL_STREAM_ATTR_CACHE_OP_INFO => Ok((&mut settings.cache_op_info, 1)),
        Attribute::ACL_STREAM_ATTR_PRIORITY => Ok((&mut settings.priority, LOWEST_PRIORITY)),
        _ => Err(bad_value(format!("stmAttrType is {}, not 1 to 5", attribute.0))),
    }
}

/// Sets one of the stream's attributes.
#[entry(ascendcl)]
pub fn aclrtSetStreamAttribute(
    stream: aclrtStream,
    stmAttrType: aclrtStreamAttr,
    value: MutIn<aclrtStreamAttrValue>,
) -> Reply {
    if stmAttrType == Attribute::ACL_STREAM_ATTR_FAILURE_MODE {
        // SAFETY: the attribute says which member of the union is meant.
        return aclrtSetStreamFailureMode(stream, unsafe { value.cast::<u64>() }.read()?);
    }
    // SAFETY: the other members have 32 bits.
    let mut new = unsafe { value.cast::<u32>() }.read()?;
    let stream = runtime()?.any_stream(stream)?;
    let mut settings = stream.settings.lock();
    let (current, largest) = setting(&mut settings, stmAttrType)?;
    if stmAttrType == Attribute::ACL_STREAM_ATTR_PRIORITY {
        new = new.min(largest);
    }
    ensure!(new <= largest, bad_value, "the value is {new}, and {stmAttrType:?} takes 0 to {largest}");
    *current = new;
    Ok(())
}

/// One of the stream's attributes.
#[entry(ascendcl)]
pub fn aclrtGetStreamAttribute(
    stream: aclrtStream,
    stmAttrType: aclrtStreamAttr,
    value: Out<aclrtStreamAttrValue>,
) -> Reply {
    non_null(value.is_null(), "value")?;
    let stream = runtime()?.any_stream(stream)?;
    if stmAttrType == Attribute::ACL_STREAM_ATTR_FAILURE_MODE {
        // SAFETY: the attribute says which member of the union is meant.
        unsafe { value.cast::<u64>() }.set_optional(stream.context.group.stops_on_failure().into());
    } else {
        // SAFETY: the other members have 32 bits.
        unsafe { value.cast::<u32>() }.set_optional(*setting(&mut stream.settings.lock(), stmAttrType)?.0);
    }
    Ok(())
}

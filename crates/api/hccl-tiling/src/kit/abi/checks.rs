//! The findings that the kit makes about finished tiling data.

use ascend::mc2::Tiling;
use ascend::mc2::allocator::{self, TargetCommunicator};
use check::Severity;
use ffi::pointer::{InArray, Out, Void};
use ffi::{Reply, entry};
use machine::Soc;

use crate::Api;
use crate::findings::{finding, report};
use crate::soc;

/// `cores` is 0 if the platform table does not say.
#[entry]
pub fn npushim_kit_check_block_dim(block_dim: u32, cores: u32) -> Reply {
    if cores != 0 && block_dim > cores {
        let message = format!(
            "block dim {block_dim} is above the product's {cores} cores; \
             the blocks cannot all run at once, so a kernel that synchronises them hangs"
        );
        report(&finding(Severity::Warning, message));
    }
    Ok(())
}

#[entry]
pub fn npushim_kit_report_overrun(size: usize, capacity: usize) -> Reply {
    let message = format!(
        "the tiling data reaches {size} bytes, past its capacity of {capacity}; \
         raise the size that the operator registers with Tiling(function, size)"
    );
    report(&finding(Severity::Error, message));
    Ok(())
}

/// Reports what the launch would refuse in finished tiling data, and says whether the data has blobs to decode.
#[entry]
pub fn npushim_kit_check_blobs(
    #[count(size)] tiling_data: InArray<Void<u8>>,
    size: usize,
    decodable: Out<bool>,
) -> Reply {
    let decodable = decodable.required()?;
    let data = tiling_data.to_vec()?;
    let tiling = Tiling::locate(&data).map(|offset| match offset {
        0 => Tiling::decode(&data).map_err(|error| error.to_string()),
        _ => Err(format!("the Mc2InitTiling is at offset {offset}; make it the tiling struct's first member")),
    });
    decodable.set(matches!(tiling, Some(Ok(_))));
    let (Some(tiling), Some(soc)) = (tiling, Soc::find(&soc::current()?)) else { return Ok(()) };
    let accepted = |tiling: Tiling| {
        allocator::check(soc.product, &tiling.tasks, TargetCommunicator::default()).map_err(|refusal| refusal.message)
    };
    if let Err(message) = tiling.and_then(accepted) {
        report(&finding(Severity::Error, message));
    }
    Ok(())
}

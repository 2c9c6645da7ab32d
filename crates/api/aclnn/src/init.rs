//! Start and end.

use crate::prelude::*;

/// Operators need no set-up here. The file, which only configures the vendor's debugging, is not read.
#[entry(nnopbase)]
pub fn aclnnInit(configPath: Text) -> Reply {
    _ = configPath;
    Ok(())
}

/// The counterpart of `aclnnInit`. Descriptors and executors stay valid.
#[entry(nnopbase)]
pub fn aclnnFinalize() -> Reply {
    Ok(())
}

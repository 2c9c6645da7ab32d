//! The SDK release that the simulator reports. The vendor's system checker wants every part to agree.

use machine::HoumoProduct;

/// Of the SDK, the runtime, the driver and the firmware.
pub const RELEASE: &str = "v1.4.0";
pub const BUILD_TIME: &str = "2026-03-07 00:00:00";

/// TCIM's version text: one line in the M30's releases, three in later ones.
pub fn runtime_text(product: &HoumoProduct) -> String {
    if *product == HoumoProduct::M30 {
        "2.4.2 Jul 20 2025".to_owned()
    } else {
        format!("{RELEASE}\n- Git Commit: npushim\n- Build Time: {BUILD_TIME} Mar  7 2026")
    }
}

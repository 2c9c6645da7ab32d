//! Images and detection.

use crate::prelude::*;

#[operator(ciou)]
fn aclnnCIoU(
    bBoxes: Input, gtBoxes: Input, trans: bool, isCross: bool, mode: Str, overlap: Output, atanSub: Output,
) -> Plan;

#[operator(iou)]
fn aclnnIou(bBoxes: Input, gtBoxes: Input, mode: Str, eps: f32, aligned: bool, overlap: Output) -> Plan;

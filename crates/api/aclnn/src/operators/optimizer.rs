//! Optimizers' steps.

use ops::nn::optimizer::AdamW;

use crate::prelude::*;

/// One step of AdamW. `step` holds the number of steps before this one.
#[operator(apply_adam_w_v2)]
#[takes(varRef, mRef, vRef, maxGradNormOptionalRef, grad: FLOATS; step: I64 + F32)]
fn aclnnApplyAdamWV2(
    varRef: InOut,
    mRef: InOut,
    vRef: InOut,
    maxGradNormOptionalRef: Option<InOut>,
    grad: Input,
    step: Input,
    lr: f32,
    beta1: f32,
    beta2: f32,
    weightDecay: f32,
    eps: f32,
    amsgrad: bool,
    maximize: bool,
) -> Plan {
    let peak = present(maxGradNormOptionalRef).filter(|_| amsgrad);
    ensure!(peak.is_some() == amsgrad, "amsgrad needs maxGradNormOptionalRef");
    let state: Vec<_> = [&*varRef, &*mRef, &*vRef].into_iter().chain(&peak).collect();
    let [rate, beta1, beta2, weight_decay, epsilon] = [lr, beta1, beta2, weightDecay, eps].map(f64::from);
    AdamW { rate, betas: [beta1, beta2], weight_decay, epsilon, maximizes: maximize }.step(&state, &grad, &step)
}

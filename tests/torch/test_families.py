"""Whole models, unmodified, against the CPU: inference, a training step and generation."""

import math
from functools import cache

import pytest
import torch
from families import FAMILIES, sample
from programs.card_gelu import CardGelu
from transformers import LogitsProcessorList

NEW_TOKENS = 4
# Errors are Euclidean distances from the CPU's fp32 result, as parts of that result's length. This much is always allowed.
# In fp32 it is about 1,000 roundings, and in bf16 4, which a single number such as a loss needs.
FLOOR = {torch.float32: 1e-4, torch.bfloat16: 2**-6}
# bf16's error depends on the model and the tensor, so the CPU's own is the yardstick. It is one draw of the same noise.
TIMES_THE_CPU = 4
# A yardstick longer than this would let almost anything pass.
NOISIEST = 0.08


def moved(values, device, dtype):
    def move(value):
        return value.to(device, dtype if value.is_floating_point() else None)

    return {name: move(value) if torch.is_tensor(value) else value for name, value in values.items()}


def fetched(tensors):
    return {name: tensor.detach().cpu().to(torch.float64) for name, tensor in tensors.items() if tensor is not None}


def steering(sequences):
    """Makes generation follow `sequences`. In bf16 a near tie may go either way, and all later steps would differ."""
    steps = iter(sequences[:, -NEW_TOKENS:].T)

    def steer(_, scores):
        chosen = torch.arange(scores.shape[1]) == next(steps)[:, None]
        return scores.masked_fill(~chosen.to(scores.device), -torch.inf)

    return steer


def generate(model, inputs, path):
    steps = {"min_new_tokens": NEW_TOKENS, "max_new_tokens": NEW_TOKENS, "do_sample": False}
    processors = LogitsProcessorList([] if path is None or path.dim() < 2 else [steering(path)])
    options = {"logits_processor": processors, "return_dict_in_generate": True, "output_logits": True}
    output = model.generate(**inputs, **steps, **options)
    return output.sequences.cpu(), fetched({"generation": torch.stack(output.logits)})


def train(model, batch):
    before = fetched(model.state_dict())
    loss = model.train()(**batch).loss
    loss.backward()
    gradients = fetched({name: parameter.grad for name, parameter in model.named_parameters()})
    torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
    # With the usual epsilon the first step is the gradient's sign, which is noise where the gradient is 0.
    torch.optim.AdamW(model.parameters(), lr=1.0, eps=0.01).step()
    updates = {name: value - before[name] for name, value in fetched(model.state_dict()).items()}
    return {"loss": fetched({"loss": loss}), "gradient": gradients, "update": updates}


def run(family, device, dtype, path=None, change=lambda model: model):
    """The generated tokens, and for each part of the run its tensors by name."""
    model, inputs, targets, generates = sample(family)
    model = change(model).to(device, dtype).eval()
    inputs, targets = moved(inputs, device, dtype), moved(targets, device, dtype)
    with torch.no_grad():
        output = model(**inputs, **targets)
        logits = output.logits_per_image if family == "clip" else output.logits
        # Devices differ in what a position gets that may attend to nothing.
        if logits.shape[:2] == getattr(inputs.get("attention_mask"), "shape", None):
            logits = logits.cpu()[inputs["attention_mask"].cpu() == 1]
        parts = {"inference": fetched({"logits": logits})}
        tokens, parts["generation"] = generate(model, inputs, path) if generates else (None, {})
    return tokens, parts | train(model, inputs | targets)


@cache
def on_the_cpu(family, dtype):
    path = None if dtype == torch.float32 else on_the_cpu(family, torch.float32)[0]
    with CardGelu():
        return run(family, "cpu", dtype, path)


def length(tensors):
    return math.hypot(*[tensor.norm() for tensor in tensors])


def mismatches(family, dtype, **options):
    expected_tokens, expected = on_the_cpu(family, torch.float32)
    peer = on_the_cpu(family, dtype)[1]
    tokens, actual = run(family, "npu", dtype, None if dtype == torch.float32 else expected_tokens, **options)
    found = [] if tokens is None or torch.equal(tokens, expected_tokens) else ["tokens"]
    for part, tensors in expected.items():
        assert actual[part].keys() == tensors.keys()
        assert length(peer[part][name] - tensor for name, tensor in tensors.items()) <= NOISIEST * length(
            tensors.values()
        )
        # Some gradients are 0 but for rounding, such as that of the keys' bias.
        least = max((tensor.norm() for tensor in tensors.values()), default=0) / 100
        for name, tensor in tensors.items():
            error, peer_error = ((side[part][name] - tensor).norm() for side in [actual, peer])
            allowed = FLOOR[dtype] * max(tensor.norm(), least) + TIMES_THE_CPU * peer_error
            if not error <= allowed:
                found.append(
                    f"{part} {name}: off by {error:.3g} of {tensor.norm():.3g}, where {allowed:.3g} is allowed"
                )
    return found


precisions = pytest.mark.parametrize("dtype", FLOOR, ids=["fp32", "bf16"])


@precisions
@pytest.mark.parametrize("family", FAMILIES)
def test_family(family, dtype):
    assert mismatches(family, dtype) == []


@precisions
def test_a_small_mistake_is_noticed_in_every_part(dtype):
    def scale_scores_wrongly(model):
        model.model.layers[0].self_attn.scaling *= 1.25
        return model

    found = mismatches("llama", dtype, change=scale_scores_wrongly)
    assert {"inference", "generation", "gradient", "update"} <= {line.split()[0] for line in found}

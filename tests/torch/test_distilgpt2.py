"""A pretrained language model, unmodified. The first run downloads it."""

import pytest
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

MODEL = "distilbert/distilgpt2"


@pytest.fixture(scope="module")
def prompt():
    return AutoTokenizer.from_pretrained(MODEL)("The first thing to test on a new machine is", return_tensors="pt")


def load(device, dtype=torch.float32, **options):
    return AutoModelForCausalLM.from_pretrained(MODEL, dtype=dtype, **options).to(device)


def on(device, prompt):
    return {name: tensor.to(device) for name, tensor in prompt.items()}


def assert_close_at_scale(actual, expected):
    """float32's tolerance, with the absolute part in units of the largest value, since these are long sums."""
    torch.testing.assert_close(actual.cpu(), expected, rtol=1.3e-6, atol=1e-5 * expected.abs().max().item())


@pytest.mark.parametrize("attention", [pytest.param("sdpa", marks=pytest.mark.varies), "eager"])
@torch.no_grad()
def test_logits(prompt, attention):
    actual, expected = (load(d, attn_implementation=attention)(**on(d, prompt)).logits for d in ["npu", "cpu"])
    assert_close_at_scale(actual, expected)


def test_greedy_generation(prompt):
    options = {"min_new_tokens": 32, "max_new_tokens": 32, "do_sample": False}
    actual, expected = (load(d).generate(**on(d, prompt), **options)[0].tolist() for d in ["npu", "cpu"])
    assert len(actual) == prompt["input_ids"].numel() + 32
    assert actual == expected


def test_a_training_step(prompt):
    def step(device):
        model = load(device, attn_pdrop=0.0, embd_pdrop=0.0, resid_pdrop=0.0).train()
        batch = on(device, prompt) | {"labels": prompt["input_ids"].to(device)}
        before = model(**batch).loss
        before.backward()
        torch.optim.SGD(model.parameters(), lr=1e-4).step()
        gradients = torch.cat([parameter.grad.cpu().flatten() for parameter in model.parameters()])
        return before.detach(), gradients, model(**batch).loss.detach()

    actual, expected = step("npu"), step("cpu")
    for ours, theirs in zip(actual, expected, strict=True):
        assert_close_at_scale(ours, theirs)
    assert actual[2] < actual[0]

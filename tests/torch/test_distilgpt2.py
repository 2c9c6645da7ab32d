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
    scale = max(tensor.abs().max().item() for tensor in expected)
    torch.testing.assert_close([tensor.cpu() for tensor in actual], expected, rtol=1.3e-6, atol=1e-5 * scale)


@pytest.mark.parametrize("attention", [pytest.param("sdpa", marks=pytest.mark.varies), "eager"])
@torch.no_grad()
def test_logits(prompt, attention):
    actual, expected = (load(d, attn_implementation=attention)(**on(d, prompt)).logits for d in ["npu", "cpu"])
    assert_close_at_scale([actual], [expected])


def test_greedy_generation(prompt):
    options = {"min_new_tokens": 32, "max_new_tokens": 32, "do_sample": False}
    actual, expected = (load(d).generate(**on(d, prompt), **options)[0].tolist() for d in ["npu", "cpu"])
    assert len(actual) == prompt["input_ids"].numel() + 32
    assert actual == expected


def test_a_training_step(prompt):
    def step(device, dtype, loss):
        model = load(device, dtype, attn_pdrop=0.0, embd_pdrop=0.0, resid_pdrop=0.0).train()
        tokens = prompt["input_ids"].to(device)
        before = loss(model, tokens)
        before.backward()
        torch.optim.SGD(model.parameters(), lr=1e-4).step()
        gradients = [parameter.grad.cpu() for parameter in model.parameters()]
        return [value.detach().float() for value in [before, loss(model, tokens), *gradients]]

    def exact_loss(model, tokens):
        """transformers takes the loss in float32, where the CPU's sum over the vocabulary is off by 1e-5."""
        return torch.nn.functional.cross_entropy(model(tokens).logits[0, :-1], tokens[0, 1:])

    actual = step("npu", torch.float32, lambda model, tokens: model(tokens, labels=tokens).loss)
    expected = step("cpu", torch.float64, exact_loss)
    for part in [slice(0, 2), slice(2, None)]:
        assert_close_at_scale(actual[part], expected[part])
    assert actual[1] < actual[0]

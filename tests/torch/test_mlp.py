"""Twenty training steps of a small network, with each form of the optimizers."""

import pytest
import torch
from torch import nn
from torch.optim import SGD, AdamW

OPTIMIZERS = {
    "sgd": lambda parameters: SGD(parameters, lr=0.1, momentum=0.9),
    "adamw": lambda parameters: AdamW(parameters, lr=0.01),
    "adamw-single": lambda parameters: AdamW(parameters, lr=0.01, foreach=False),
    "adamw-fused": lambda parameters: AdamW(parameters, lr=0.01, fused=True),
}


def losses(device, optimizer, autocast):
    torch.manual_seed(0)
    model = nn.Sequential(nn.Linear(16, 32), nn.ReLU(), nn.Linear(32, 4)).to(device)
    inputs, labels = torch.randn(64, 16).to(device), torch.randint(4, [64]).to(device)
    optimizer, history = OPTIMIZERS[optimizer](model.parameters()), []
    for _ in range(20):
        optimizer.zero_grad()
        with torch.autocast(device, torch.bfloat16, enabled=autocast):
            logits = model(inputs)
        assert logits.dtype == (torch.bfloat16 if autocast else torch.float32)
        loss = nn.functional.cross_entropy(logits.float(), labels)
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 0.25)
        optimizer.step()
        history.append(loss.item())
    return torch.tensor(history, dtype=logits.dtype)


@pytest.mark.parametrize("autocast", [False, True], ids=["float32", "bfloat16"])
@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_losses(optimizer, autocast):
    actual = losses("npu", optimizer, autocast)
    torch.testing.assert_close(actual, losses("cpu", optimizer, autocast))
    assert actual[-1] < actual[0]

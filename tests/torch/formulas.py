"""What fused operators mean, in plain PyTorch."""

import torch


def rotate(x, cos, sin, mode="half"):
    if mode == "sorted":
        return rotate(torch.cat([x[..., ::2], x[..., 1::2]], -1), cos, sin)
    if mode == "interleave":
        return x * cos + torch.stack([-x[..., 1::2], x[..., ::2]], -1).flatten(-2) * sin
    parts = x.chunk(4 if mode == "quarter" else 2, -1)
    return x * cos + torch.cat([y for a, b in zip(parts[::2], parts[1::2], strict=True) for y in [-b, a]], -1) * sin


def rotate_at(x, angles, mode="half"):
    """Turns the start of each head of [tokens, heads, size] by the cosines and sines [tokens, 2, pairs]."""
    tables = angles.repeat(1, 1, 2) if mode == "half" else angles.repeat_interleave(2, -1)
    turned = tables.shape[-1]
    return torch.cat([rotate(x[..., :turned], tables[:, :1], tables[:, 1:], mode), x[..., turned:]], -1)


def rms_norm(x, gamma, epsilon=1e-6):
    """With the factor of each row."""
    factor = (x.square().mean(-1, keepdim=True) + epsilon).rsqrt()
    return x * factor * gamma, factor


def outside_window(queries, keys, before=None, after=0):
    """The pairs that are hidden where the last query is at the last key."""
    ahead = torch.arange(keys) - torch.arange(keys - queries, keys)[:, None]
    return (ahead > after) | (ahead < -(keys if before is None else before))


def attend(q, k, v, scale, hidden=None, bias=0, sinks=None):
    """For one sequence of [tokens, heads, size]. With the logarithm of the softmax's sum."""
    k, v = (x.repeat_interleave(q.shape[1] // x.shape[1], 1) for x in [k, v])
    scores = scale * torch.einsum("qhd,khd->hqk", q, k) + bias
    if hidden is not None:
        scores = scores.masked_fill(hidden, -torch.inf)
    total = scores.logsumexp(-1, keepdim=True)
    if sinks is not None:
        total = total.logaddexp(sinks[:, None, None])
    # Where no key is seen, a card gives zeros and marks the logarithm as infinite.
    total = total.masked_fill(total == -torch.inf, torch.inf)
    return torch.einsum("hqk,khd->qhd", (scores - total).exp(), v), total.transpose(0, 1)

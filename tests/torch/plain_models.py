"""Models that transformers lacks, with its way of calling them."""

from types import SimpleNamespace

import torch
import torch.nn.functional as F
from torch import nn


class RecurrentLanguageModel(nn.Module):
    def __init__(self, recurrence, words, width=32):
        super().__init__()
        self.embedding = nn.Embedding(words, width)
        self.recurrence = recurrence(width, width, num_layers=2, batch_first=True)
        self.head = nn.Linear(width, words)

    def forward(self, input_ids, labels=None, state=None):
        hidden, state = self.recurrence(self.embedding(input_ids), state)
        logits = self.head(hidden)
        loss = None if labels is None else F.cross_entropy(logits.flatten(0, 1).float(), labels.flatten())
        return SimpleNamespace(logits=logits, loss=loss, state=state)

    def generate(self, input_ids, max_new_tokens, logits_processor, **_):
        sequences, logits, state = input_ids, [], None
        for _ in range(max_new_tokens):
            output = self(input_ids, state=state)
            logits.append(output.logits[:, -1].float())
            input_ids, state = logits_processor(sequences, logits[-1]).argmax(1, keepdim=True), output.state
            sequences = torch.cat([sequences, input_ids], 1)
        return SimpleNamespace(sequences=sequences, logits=logits)


class Residual(nn.Module):
    def __init__(self, inputs, outputs, width):
        super().__init__()
        self.first = nn.Sequential(nn.GroupNorm(4, inputs), nn.SiLU(), nn.Conv2d(inputs, outputs, 3, padding=1))
        self.second = nn.Sequential(nn.GroupNorm(4, outputs), nn.SiLU(), nn.Conv2d(outputs, outputs, 3, padding=1))
        self.time = nn.Linear(width, outputs)
        self.shortcut = nn.Conv2d(inputs, outputs, 1)

    def forward(self, x, time):
        return self.shortcut(x) + self.second(self.first(x) + self.time(time)[:, :, None, None])


class UNet(nn.Module):
    """Predicts the noise in an image, as in a diffusion model. Each level goes down and up in another common way."""

    def __init__(self, width=16):
        super().__init__()
        self.register_buffer("frequencies", 0.5 ** torch.arange(width // 2))
        self.stem = nn.Conv2d(3, width, 3, padding=1)
        self.downs = nn.ModuleList([nn.MaxPool2d(2), nn.AvgPool2d(2), nn.Conv2d(width, width, 3, 2, 1)])
        self.encoder = nn.ModuleList(Residual(width, width, width) for _ in self.downs)
        self.attention = nn.MultiheadAttention(width, 2, batch_first=True)
        upsamplers = [nn.Upsample(scale_factor=2, mode=mode) for mode in ["nearest", "bilinear"]]
        self.ups = nn.ModuleList([nn.ConvTranspose2d(width, width, 2, 2), *upsamplers])
        self.decoder = nn.ModuleList(Residual(2 * width, width, width) for _ in self.ups)
        self.head = nn.Conv2d(width, 3, 1)

    def forward(self, image, step, noise=None):
        angles = step[:, None] * self.frequencies
        time = torch.cat([angles.sin(), angles.cos()], 1)
        x, skips = self.stem(image), []
        for block, down in zip(self.encoder, self.downs, strict=True):
            skips.append(block(x, time))
            x = down(skips[-1])
        tokens = x.flatten(2).transpose(1, 2)
        x = x + self.attention(tokens, tokens, tokens)[0].transpose(1, 2).reshape(x.shape)
        for block, up in zip(self.decoder, self.ups, strict=True):
            x = block(torch.cat([up(x), skips.pop()], 1), time)
        predicted = self.head(x)
        return SimpleNamespace(logits=predicted, loss=None if noise is None else F.mse_loss(predicted, noise))

    def generate(self, image, step, **_):
        """Two of Euler's steps toward the clean image."""
        images = []
        for taken in range(2):
            image = image - 0.25 * self(image, step - taken).logits
            images.append(image)
        return SimpleNamespace(sequences=step, logits=images)


class Detector(nn.Module):
    """DETR with a fixed matching of queries to objects. Its own matching is SciPy's, on the host."""

    def __init__(self, detr):
        super().__init__()
        self.detr = detr

    def forward(self, labels, boxes, **inputs):
        output = self.detr(**inputs)
        loss = F.cross_entropy(output.logits.transpose(1, 2).float(), labels) + F.l1_loss(output.pred_boxes, boxes)
        return SimpleNamespace(logits=torch.cat([output.logits, output.pred_boxes], 2), loss=loss)

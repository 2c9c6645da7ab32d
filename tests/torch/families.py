"""A tiny random model of each common family, with a batch to train on. Nothing is downloaded."""

import re
from functools import partial
from typing import NamedTuple

import torch
import transformers
from plain_models import Detector, RecurrentLanguageModel, UNet

WORDS = 64
TOKENS = {"vocab_size": WORDS, "pad_token_id": 0, "bos_token_id": 1, "eos_token_id": 2}
LAYERS = {"hidden_size": 32, "intermediate_size": 48, "num_hidden_layers": 2, "num_attention_heads": 4}
GROUPED = {**LAYERS, "num_key_value_heads": 2, "head_dim": 8}
EXPERTS = {"num_experts_per_tok": 2, "moe_intermediate_size": 16}
PICTURES = {**LAYERS, "image_size": 16, "patch_size": 4}
SIDES = {"layers": 2, "attention_heads": 4, "ffn_dim": 48}
BOTH_SIDES = {"d_model": 32} | {
    f"{side}_{key}": value for side in ["encoder", "decoder"] for key, value in SIDES.items()
}
RESNET = {"embedding_size": 8, "hidden_sizes": [16, 32], "depths": [1, 1]}


class Sample(NamedTuple):
    model: torch.nn.Module
    inputs: dict
    # What only the loss needs.
    targets: dict
    generates: bool = False


def without_dropout(config):
    """No two devices draw the same random numbers."""
    for name, value in list(vars(config).items()):
        if isinstance(value, transformers.PreTrainedConfig):
            without_dropout(value)
        elif re.search("dropout|pdrop|layerdrop|drop_path", name) and value:
            setattr(config, name, 0.0)
    return config


def build(name, **settings):
    model_class = getattr(transformers, name)
    return model_class(without_dropout(model_class.config_class(**settings)))


def words(*shape):
    """None is special, or stands for an image."""
    return torch.randint(3, WORDS - 4, shape)


def text(side=slice(0, 3)):
    """Two texts, of which one has padding."""
    tokens = words(2, 10)
    tokens[1, side] = 0
    return {"input_ids": tokens, "attention_mask": (tokens != 0).long()}


def labels(inputs):
    # What follows padding is predicted from a position that sees nothing.
    counted = inputs["attention_mask"].cumsum(1) > 1
    return {"labels": inputs["input_ids"].masked_fill(~counted, -100)}


def decoder(name, **settings):
    inputs = text()
    return Sample(build(name, **TOKENS, **settings), inputs, labels(inputs), True)


def encoder(name, **settings):
    return Sample(build(name, **TOKENS, **LAYERS, **settings), text(slice(7, None)), {"labels": words(2, 10)})


def translator(name, **settings):
    model = build(name, **TOKENS, decoder_start_token_id=1, **settings)
    return Sample(model, text(slice(7, None)), {"labels": words(2, 6)}, True)


def classifier(name, size, **settings):
    model = build(name, num_labels=5, **settings)
    # Pure noise looks the same in every image, once it is pooled.
    images = torch.randn(4, 3, size, size) + 2 * torch.randn(4, 3, 1, 1)
    return Sample(model, {"pixel_values": images}, {"labels": torch.tensor([0, 3, 4, 1])})


def detr():
    backbone = transformers.ResNetConfig(**RESNET, out_indices=[2])
    model = build("DetrForObjectDetection", backbone_config=backbone, num_queries=4, num_labels=5, **BOTH_SIDES)
    mask = torch.ones(2, 32, 32, dtype=torch.int64)
    mask[1, :, 24:] = 0
    inputs = {"pixel_values": torch.randn(2, 3, 32, 32), "pixel_mask": mask}
    return Sample(Detector(model), inputs, {"labels": torch.randint(6, (2, 4)), "boxes": torch.rand(2, 4, 4)})


def clip():
    model = build("CLIPModel", text_config=TOKENS | LAYERS, vision_config=PICTURES, projection_dim=16)
    inputs = {"input_ids": words(4, 10), "pixel_values": torch.randn(4, 3, 16, 16)}
    return Sample(model, inputs, {"return_loss": True})


def with_image(tokens):
    inputs = text()
    inputs["input_ids"][:, 4 : 4 + len(tokens)] = torch.tensor(tokens)
    return inputs


def llava():
    sides = {
        "vision_config": {"model_type": "clip_vision_model", **PICTURES, "patch_size": 8},
        "text_config": {"model_type": "llama", **TOKENS, **GROUPED},
    }
    model = build("LlavaForConditionalGeneration", **sides, image_token_index=WORDS - 1, image_seq_length=4)
    inputs = with_image([WORDS - 1] * 4) | {"pixel_values": torch.randn(2, 3, 16, 16)}
    return Sample(model, inputs, labels(inputs), True)


def qwen2_vl():
    marks = dict(zip(["image", "video", "vision_start", "vision_end"], range(WORDS - 4, WORDS), strict=True))
    model = build(
        "Qwen2VLForConditionalGeneration",
        vision_config={"depth": 2, "embed_dim": 32, "hidden_size": 32, "num_heads": 4, "patch_size": 2},
        text_config=TOKENS | GROUPED | {"rope_parameters": {"rope_type": "default", "mrope_section": [2, 1, 1]}},
        **{f"{mark}_token_id": token for mark, token in marks.items()},
    )
    inputs = with_image([marks["vision_start"], marks["image"], marks["image"], marks["vision_end"]])
    inputs["mm_token_type_ids"] = (inputs["input_ids"] == marks["image"]).int()
    inputs |= {"pixel_values": torch.randn(16, 24), "image_grid_thw": torch.tensor([[1, 2, 4], [1, 4, 2]])}
    return Sample(model, inputs, labels(inputs), True)


def whisper():
    lengths = {"num_mel_bins": 8, "max_source_positions": 12, "max_target_positions": 16}
    tokens = TOKENS | {"decoder_start_token_id": 1, "begin_suppress_tokens": None}
    model = build("WhisperForConditionalGeneration", **tokens, **BOTH_SIDES, **lengths)
    return Sample(model, {"input_features": torch.randn(2, 8, 24)}, {"labels": words(2, 6)}, True)


def wav2vec2():
    features = {"conv_dim": [16, 16], "conv_stride": [5, 2], "conv_kernel": [10, 3]}
    positions = {"num_conv_pos_embeddings": 8, "num_conv_pos_embedding_groups": 2}
    model = build("Wav2Vec2ForCTC", **TOKENS, **LAYERS, **features, **positions, mask_time_prob=0.0)
    targets = words(2, 5)
    targets[1, 3:] = -100
    return Sample(model, {"input_values": torch.randn(2, 200)}, {"labels": targets})


def recurrent(recurrence):
    return Sample(
        RecurrentLanguageModel(recurrence, WORDS), {"input_ids": words(2, 10)}, {"labels": words(2, 10)}, True
    )


def unet():
    inputs = {"image": torch.randn(2, 3, 16, 16), "step": torch.tensor([3, 7])}
    return Sample(UNet(), inputs, {"noise": torch.randn(2, 3, 16, 16)}, True)


LATENT = {"kv_lora_rank": 16, "q_lora_rank": 16, "qk_rope_head_dim": 4, "qk_nope_head_dim": 8, "v_head_dim": 8}
ROUTING = {"n_routed_experts": 8, "n_group": 2, "topk_group": 1, "first_k_dense_replace": 1}
DELTA = {f"linear_{key}": size for key, size in [("key_head_dim", 8), ("value_head_dim", 8), ("num_key_heads", 2)]}
DELTA |= {"linear_num_value_heads": 4, "layer_types": ["linear_attention", "full_attention"]}
SHARED = {"num_experts": 4, "shared_expert_intermediate_size": 16}
RELATIVE = {"relative_attention": True, "pos_att_type": ["p2c", "c2p"], "position_buckets": 8}
SWIN = {"image_size": 16, "patch_size": 2, "embed_dim": 16, "depths": [2, 1], "num_heads": [2, 4], "window_size": 4}

FAMILIES = {
    "llama": partial(decoder, "LlamaForCausalLM", **GROUPED),
    "qwen2": partial(decoder, "Qwen2ForCausalLM", **GROUPED),
    "qwen3": partial(decoder, "Qwen3ForCausalLM", **GROUPED),
    "mistral": partial(decoder, "MistralForCausalLM", **GROUPED, sliding_window=6),
    "gemma2": partial(decoder, "Gemma2ForCausalLM", **GROUPED, sliding_window=6, query_pre_attn_scalar=8),
    "phi3": partial(decoder, "Phi3ForCausalLM", **GROUPED),
    "gpt2": partial(decoder, "GPT2LMHeadModel", n_embd=32, n_layer=2, n_head=4, n_positions=32),
    "gpt_neox": partial(decoder, "GPTNeoXForCausalLM", **LAYERS),
    "falcon": partial(decoder, "FalconForCausalLM", hidden_size=32, num_hidden_layers=2, num_attention_heads=4),
    "bloom": partial(decoder, "BloomForCausalLM", hidden_size=32, n_layer=2, n_head=4),
    "opt": partial(decoder, "OPTForCausalLM", **LAYERS, ffn_dim=48, max_position_embeddings=32),
    "mixtral": partial(decoder, "MixtralForCausalLM", **GROUPED, num_local_experts=4),
    "qwen3_moe": partial(decoder, "Qwen3MoeForCausalLM", **GROUPED, **EXPERTS, num_experts=4),
    "deepseek_v3": partial(
        decoder, "DeepseekV3ForCausalLM", **LAYERS, **EXPERTS, **LATENT, **ROUTING, num_key_value_heads=4
    ),
    "qwen3_next": partial(decoder, "Qwen3NextForCausalLM", **GROUPED, **EXPERTS, **DELTA, **SHARED),
    "mamba": partial(decoder, "MambaForCausalLM", hidden_size=16, state_size=4, num_hidden_layers=2),
    "bert": partial(encoder, "BertForMaskedLM"),
    "deberta": partial(encoder, "DebertaV2ForMaskedLM", **RELATIVE),
    "t5": partial(translator, "T5ForConditionalGeneration", d_model=32, d_kv=8, d_ff=48, num_layers=2, num_heads=4),
    "bart": partial(translator, "BartForConditionalGeneration", **BOTH_SIDES, forced_eos_token_id=None),
    "vit": partial(classifier, "ViTForImageClassification", 16, **PICTURES),
    "swin": partial(classifier, "SwinForImageClassification", 16, **SWIN),
    "convnext": partial(
        classifier, "ConvNextForImageClassification", 32, num_stages=2, hidden_sizes=[8, 16], depths=[1, 1]
    ),
    "resnet": partial(classifier, "ResNetForImageClassification", 32, **RESNET),
    "mobilenet_v2": partial(
        classifier,
        "MobileNetV2ForImageClassification",
        32,
        depth_multiplier=0.1,
        output_stride=8,
        finegrained_output=False,
    ),
    "detr": detr,
    "clip": clip,
    "llava": llava,
    "qwen2_vl": qwen2_vl,
    "whisper": whisper,
    "wav2vec2": wav2vec2,
    "unet": unet,
    "lstm": partial(recurrent, torch.nn.LSTM),
    "gru": partial(recurrent, torch.nn.GRU),
}


@torch.no_grad()
def sample(family):
    """The same at each call. Its values are exact in bf16."""
    torch.manual_seed(0)
    made = FAMILIES[family]()
    # These two amplify roundings until bf16 says little.
    gain = 0.5 if family in ["t5", "qwen3_next"] else 1.0
    for name, parameter in made.model.named_parameters():
        # transformers' own weights are so small that attention is even and the layers add next to nothing.
        if parameter.dim() > 1:
            inputs = parameter.shape[-1] if "experts" in name else parameter[0].numel()
            parameter.normal_(std=gain * inputs**-0.5)
        else:
            parameter += 0.1 * torch.randn_like(parameter)
        # So does each rounding that takes a value across a ReLU's corner. This leaves few there.
        if name.endswith("normalization.bias"):
            parameter += 2
    for tensor in [*made.model.parameters(), *made.inputs.values(), *made.targets.values()]:
        if torch.is_tensor(tensor) and tensor.is_floating_point():
            tensor.copy_(tensor.bfloat16())
    return made

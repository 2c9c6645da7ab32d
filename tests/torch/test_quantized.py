"""Quantizers and quantized products against their formulas, called as vllm-ascend calls them."""

import pytest
import torch
import torch_npu
from compare import ON_350, operators, types
from quantized import HALVES, as_weight, assert_close, codes, in_tiles, pack_int4, pack_scale, truncated, unpack_int4

only_on_350 = pytest.mark.skipif(not ON_350, reason="torch_npu does this only on an Atlas 350")
FP8 = [torch.float8_e4m3fn, torch.float8_e5m2]


def assert_codes(actual, unrounded, low=-128, high=127):
    """Each code is the nearest, unless the order of the arithmetic decides that."""
    assert actual.shape == unrounded.shape
    assert (actual.cpu().double() - unrounded.clamp(low, high)).abs().max() <= 0.501


@operators("BatchMatMulWeightNz")
@pytest.mark.varies
@only_on_350
def test_batches_of_tiled_weights(draw):
    x, weight = draw.values([3, 5, 40], torch.half, -1, 1), draw.values([3, 40, 20], torch.half, -1, 1)
    assert_close(torch.bmm(x.npu(), in_tiles(weight)), x.double() @ weight.double(), torch.half)


@operators("NpuFormatCast")
@pytest.mark.varies
@types([torch.int8, torch.float16, torch.bfloat16, torch.float32])
def test_a_format_cast_and_back(draw, dtype):
    x = draw.values([*draw.shape(0, 1), draw.randint(2, 40), draw.randint(2, 70)], dtype, -100, 100)
    tiled = in_tiles(x)
    assert torch.equal(torch_npu.npu_format_cast(tiled, 2).cpu(), x)
    assert torch.equal(tiled.cpu(), x)


@operators("MatmulWeightNz", "AddmmWeightNz")
@types(HALVES)
def test_linear_layers_with_tiled_weights(draw, dtype):
    m, k, n = draw.choice([1, 7, 40]), draw.randint(2, 300), draw.randint(2, 300)
    x, weight, bias = (draw.values(shape, dtype, -1, 1) for shape in ([m, k], [k, n], [n]))
    expected = x.double() @ weight.double()
    for transposed in False, True:
        assert_close(x.npu() @ as_weight(weight, transposed, tiled=True), expected, dtype)
    tiled = as_weight(weight, tiled=True)
    assert_close(torch.addmm(bias.npu(), x.npu(), tiled, beta=0.5, alpha=2), 2 * expected + bias / 2, dtype)


@pytest.mark.varies
@only_on_350
@types(FP8)
def test_casts_to_and_from_fp8(dtype):
    every = torch.arange(256, dtype=torch.uint8).view(dtype)
    torch.testing.assert_close(every.npu().float().cpu(), every.float(), rtol=0, atol=0, equal_nan=True)
    x = torch.arange(0, 0x5F00, dtype=torch.int16).view(torch.float16)
    assert torch.equal(x.npu().to(dtype).cpu().view(torch.uint8), x.to(dtype).view(torch.uint8))


@operators("DynamicQuantV2")
@types(HALVES)
def test_dynamic_quantization(draw, dtype):
    x, smooth = draw.values([2, 5, 40], dtype, -4, 4), draw.values([3, 40], dtype, 0.5, 2)
    x[0, 1] = 0
    y, scale = torch_npu.npu_dynamic_quant(x.npu())
    peaks = x.double().abs().amax(-1)
    assert_close(scale, peaks / 127, torch.float32)
    assert_codes(y, (x.double() * 127 / peaks[..., None]).nan_to_num())

    totals = torch.tensor([3, 3, 10], dtype=torch.int32)
    smoothed = x.double() * smooth[[0] * 3 + [2] * 7].view(2, 5, 40)
    y, scale = torch_npu.npu_dynamic_quant(
        x.npu(), smooth_scales=smooth.npu(), group_index=totals.npu(), dst_type=torch.quint4x2
    )
    assert_close(scale, smoothed.abs().amax(-1) / 7, torch.float32)
    assert_codes(unpack_int4(y), (smoothed / scale.cpu()[..., None]).nan_to_num())

    x = x[1]
    y, scale, offset = torch_npu.npu_dynamic_quant_asymmetric(x.npu())
    low, high = x.double().aminmax(dim=-1)
    assert_close(scale, (high - low) / 255, torch.float32)
    torch.testing.assert_close(offset.cpu().double(), 127 - high * 255 / (high - low), rtol=0, atol=1e-4)
    assert_codes(y, x.double() / scale.cpu()[:, None] + offset.cpu()[:, None])


@operators("AscendQuantV3", "Quantize")
@types([*HALVES, torch.float32])
def test_static_quantization(draw, dtype):
    x = draw.values([3, 5, 16], dtype, -40, 40)
    for axis, shape in (-1, [16]), (-2, [5, 1]), (-1, [1]):
        scale, offset = draw.values(shape, dtype, 0.25, 4), draw.values(shape, dtype, -9, 9)
        y = torch_npu.npu_quantize(x.npu(), scale.flatten().npu(), offset.flatten().npu(), torch.qint8, axis, False)
        assert_codes(y, x.double() * scale + offset)
    y = torch_npu.npu_quantize(x.npu(), scale.npu(), None, torch.quint4x2, -1, False)
    assert_codes(unpack_int4(y), x.double() * scale, -8, 7)
    scale = draw.values([3], dtype, 0.25, 4)
    y = torch_npu.npu_quantize(x.npu(), scale.npu(), None, torch.quint8, 0)
    assert_codes(y, x.double() / scale[:, None, None], 0, 255)


def test_ties_are_rounded_to_even():
    x = torch.tensor([[0.5, 1.5, 2.5, -0.5, -1.5, 127.5, -200, 0]])
    y = torch_npu.npu_quantize(x.npu(), torch.ones(1).npu(), None, torch.qint8, -1, False)
    assert y.tolist() == [[0, 2, 2, 0, -2, 127, -128, 0]]


@operators("DequantSwigluQuant")
@pytest.mark.parametrize("left", [True, False])
def test_dequantize_swiglu_quantize(draw, left):
    def swiglu(values):
        first, second = values.chunk(2, -1)
        return torch.nn.functional.silu(first) * second if left else torch.nn.functional.silu(second) * first

    x, counts, owners = draw.values([9, 64], torch.int32, -999, 999), torch.tensor([2, 0, 5]), [0] * 2 + [2] * 5
    weight_scale, row_scale = draw.values([3, 64], torch.float32, 0, 0.01), draw.values([9], torch.float32, 0.5, 2)
    smooth = draw.values([3, 32], torch.float32, 0.5, 2)
    y, scale = torch_npu.npu_dequant_swiglu_quant(
        x.npu(),
        weight_scale=weight_scale.npu(),
        activation_scale=row_scale.npu(),
        quant_scale=smooth.npu(),
        group_index=counts.npu(),
        activate_left=left,
        quant_mode=1,
    )
    expected = swiglu(x[:7].double() * weight_scale[owners] * row_scale[:7, None]) * smooth[owners]
    assert_close(scale[:7], expected.abs().amax(-1) / 127, torch.float32)
    assert_codes(y[:7], expected / scale[:7, None].cpu())

    bias, divisor, offset = draw.values([64], torch.int32, -99, 99), torch.tensor([0.25]), torch.tensor([3.0])
    y, _ = torch_npu.npu_dequant_swiglu_quant(
        x.npu(),
        weight_scale=weight_scale[0].npu(),
        bias=bias.npu(),
        quant_scale=divisor.npu(),
        quant_offset=offset.npu(),
        activate_left=left,
    )
    assert_codes(y, swiglu((x + bias).double() * weight_scale[0]) / divisor + offset)


@operators("TransQuantParamV2")
def test_packed_scales():
    scale, offset = torch.tensor([1.0, -0.1, 3.0]), torch.tensor([0.0, -1.2, 300.0])
    expected = [0x3F800000, 0xBDCCC000 | 0x1FF << 37, 0x40400000 | 255 << 37]
    assert torch_npu.npu_trans_quant_param(scale.npu(), offset.npu()).tolist() == [bits | 1 << 46 for bits in expected]


@operators("QuantMatmulV5", "QuantMatmulWeightNz")
@pytest.mark.parametrize("tiled", [False, True])
@pytest.mark.parametrize("transposed", [False, True])
def test_int8_products(draw, transposed, tiled):
    m, k, n = draw.choice([1, 5, 33]), draw.choice([40, 300, 1100]), draw.randint(2, 300)
    x, weight, bias = codes(draw, m, k), codes(draw, k, n), draw.values([n], torch.int32, -9999, 9999)
    scale, row_scale = draw.values([n], torch.float32, 1e-4, 4e-4), draw.values([m], torch.float32, 0.5, 2)
    sums = x.double() @ weight.double()
    factors = x.npu(), as_weight(weight, transposed, tiled)

    def product(scale, **more):
        more = {name: value.npu() if isinstance(value, torch.Tensor) else value for name, value in more.items()}
        return torch_npu.npu_quant_matmul(*factors, scale.npu(), **more)

    scale16, bias16 = scale.bfloat16(), (bias / 999).bfloat16()
    y = product(scale16, pertoken_scale=row_scale, bias=bias16, output_dtype=torch.bfloat16)
    assert_close(y, sums * scale16 * row_scale[:, None] + bias16, torch.bfloat16)
    y = product(scale[:1], pertoken_scale=row_scale, bias=bias, output_dtype=torch.float16)
    assert_close(y, (sums + bias) * scale[:1] * row_scale[:, None], torch.float16)
    y = product(pack_scale(scale), bias=bias, output_dtype=torch.float16)
    assert_close(y, (sums + bias) * truncated(scale), torch.float16)
    offset = draw.values([n], torch.int8, -9, 9).float()
    assert_codes(product(scale, offset=offset), sums * truncated(scale) + offset)
    assert torch.equal(product(scale, bias=bias, output_dtype=torch.int32).cpu(), (sums + bias).int())


def test_long_sums_of_int8_are_exact(draw):
    x, weight = draw.values([2, 3, 5000], torch.int8, 100, 128), draw.values([5000, 7], torch.int8, -128, -100)
    y = torch_npu.npu_quant_matmul(x.npu(), weight.npu(), torch.ones(1).npu(), output_dtype=torch.int32)
    assert torch.equal(y.cpu().long(), x.long() @ weight.long())


def test_a_card_has_no_kernel_for_a_bf16_scale_and_an_fp16_result():
    x, scale = torch.ones(16, 16, dtype=torch.int8).npu(), torch.ones(16).npu()
    with pytest.raises(RuntimeError, match="x2Scale must be fp32"):
        torch_npu.npu_quant_matmul(x, x, scale.bfloat16(), pertoken_scale=scale, output_dtype=torch.float16)


def test_int4_products(draw):
    m, k, n = draw.randint(1, 20), 512, 8 * draw.randint(2, 40)
    x, weight = codes(draw, m, k, bits=4), codes(draw, k, n, bits=4)
    scale, row_scale = draw.values([2, n], torch.float32, 1e-3, 4e-3), draw.values([m], torch.float32, 0.5, 2)
    for transposed in False, True:
        y = torch_npu.npu_quant_matmul(
            pack_int4(x).npu(),
            as_weight(weight, transposed, bits=4),
            scale[0].npu(),
            pertoken_scale=row_scale.npu(),
            output_dtype=torch.float16,
        )
        assert_close(y, x.double() @ weight.double() * scale[0] * row_scale[:, None], torch.float16)

    x, scaled = codes(draw, m, k), weight.double() * truncated(scale).repeat_interleave(256, 0)
    y = torch_npu.npu_quant_matmul(
        x.npu(),
        as_weight(weight, bits=4),
        pack_scale(scale).npu(),
        offset=(8 * scaled.sum(0)).float().npu(),
        pertoken_scale=row_scale[:, None].npu(),
        output_dtype=torch.float16,
        group_sizes=[0, 0, 256],
    )
    assert_close(y, x.double() @ scaled * row_scale[:, None], torch.float16)


@pytest.mark.varies
@only_on_350
@types(FP8)
def test_fp8_products(draw, dtype):
    m, k, n = draw.randint(2, 20), 320, 200
    source, weight = draw.values([m, k], torch.bfloat16, -4, 4), draw.values([n, k], dtype, -9, 9)
    x, row_scale = torch_npu.npu_dynamic_quant(source.npu(), dst_type=dtype)
    assert_close(row_scale, source.double().abs().amax(-1) / torch.finfo(dtype).max, torch.float32)
    values = x.cpu().double() * row_scale.cpu()[:, None]
    torch.testing.assert_close(values, source.double(), rtol=torch.finfo(dtype).eps / 1.99, atol=1e-4)

    def product(x_scale, scale, **more):
        return torch_npu.npu_quant_matmul(
            x, weight.npu().t(), scale, pertoken_scale=x_scale, output_dtype=torch.bfloat16, **more
        )

    def spread(scales, rows, columns):
        return scales.double().repeat_interleave(rows, 0).repeat_interleave(columns, 1)[:n, :k]

    def expect(y, x_scales, scales):
        assert_close(y, (x.cpu().double() * x_scales) @ (weight.double() * scales).T, torch.bfloat16)

    scale = draw.values([n], torch.float32, 0.5, 2)
    expect(product(row_scale, scale.npu()), row_scale.cpu()[:, None], scale[:, None])

    x_scales, scales = draw.values([m, 3], torch.float32, 0.5, 2), draw.values([2, 3], torch.float32, 0.5, 2)
    y = product(x_scales.npu(), scales.npu().t(), group_sizes=[1, 128, 128])
    expect(y, spread(x_scales, 1, 128), spread(scales, 128, 128))

    x_powers, powers = (draw.values([rows, 5, 2], torch.uint8, 124, 130) for rows in (m, n))
    e8m0 = {"scale_dtype": torch_npu.float8_e8m0fnu, "pertoken_scale_dtype": torch_npu.float8_e8m0fnu}
    y = product(x_powers.npu(), powers.npu().transpose(0, 1), group_sizes=[1, 1, 32], **e8m0)
    expect(y, *(spread(2 ** (each.flatten(1) - 127.0), 1, 32) for each in (x_powers, powers)))


@operators("WeightQuantBatchMatmulV2", "WeightQuantBatchMatmulNz")
@pytest.mark.varies
@pytest.mark.parametrize("bits", [8, 4])
@pytest.mark.parametrize("group", [0, 64])
@pytest.mark.parametrize("transposed", [False, True])
def test_products_with_quantized_weights(draw, bits, group, transposed):
    m, k, n, dtype = draw.choice([1, 20]), 8 * draw.randint(9, 40), 8 * draw.randint(2, 40), draw.choice(HALVES)
    if transposed and bits == 4:
        # torch_npu sees that tiles are transposed only if they have no padding.
        k, n = 8 * k, 2 * n
    x, weight = draw.values([m, k], dtype, -1, 1), codes(draw, k, n, bits=bits)
    shape = [-(-k // group), n] if group else [1, n]
    scale, offset = draw.values(shape, dtype, 0.01, 0.02), draw.values(shape, dtype, -3, 3)
    bias = draw.values([n], torch.float16 if dtype == torch.float16 else torch.float32, -1, 1)
    decoded = (weight.double() + offset.repeat_interleave(group or k, 0)[:k]) * scale.repeat_interleave(group or k, 0)[
        :k
    ]
    for tiled in False, True:
        y = torch_npu.npu_weight_quant_batchmatmul(
            x.npu(),
            as_weight(weight, transposed, tiled, bits),
            as_weight(scale, transposed),
            as_weight(offset, transposed),
            bias=bias.npu(),
            antiquant_group_size=group,
        )
        assert_close(y, x.double() @ decoded + bias, dtype)


def test_a_product_with_a_quantized_weight_and_result(draw):
    x, weight, scale = draw.values([4, 64], torch.half, -1, 1), codes(draw, 64, 16), torch.tensor([0.25]).half()
    out_scale, offset = draw.values([16], torch.float32, 0.5, 1), torch.arange(16.0)
    y = torch_npu.npu_weight_quant_batchmatmul(x.npu(), weight.npu(), scale.npu(), None, out_scale.npu(), offset.npu())
    assert_codes(y, x.double() @ weight.double() / 4 * truncated(out_scale) + offset)

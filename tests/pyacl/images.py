"""DVPP, beside Pillow's libjpeg and libpng, and OpenCV."""

import io

import acl
import cv2
import numpy as np
import pytest
from acl import media
from helpers import download, ok
from PIL import Image

NV12, YUV444, RGB, RGBA = 1, 5, 12, 16
ROOM = 1 << 20


def scene(width, height):
    """Smooth colours under sharp detail."""
    random = np.random.default_rng(1)
    smooth = cv2.resize(random.integers(40, 215, (4, 5, 3), np.uint8), (width, height))
    return (smooth + random.integers(-30, 30, (height, width, 1))).astype(np.uint8)


def saved(image, *arguments, **options):
    file = io.BytesIO()
    image.save(file, *arguments, **options)
    return file.getvalue()


def ycbcr(file):
    image = Image.open(io.BytesIO(file))
    image.draft("YCbCr", image.size)
    return np.asarray(image).astype(int)


@pytest.fixture
def channel(own):
    channel = own(media.dvpp_create_channel_desc(), media.dvpp_destroy_channel_desc)
    ok(media.dvpp_create_channel(channel))
    return own(channel, media.dvpp_destroy_channel)


@pytest.fixture
def picture(own, upload):
    def describe(format, width=0, height=0, data=bytes(ROOM), description=None):
        description = description or own(media.dvpp_create_pic_desc(), media.dvpp_destroy_pic_desc)
        settings = {"data": upload(data), "size": len(data), "format": format, "width": width, "height": height}
        settings.update(width_stride=width * (3 if format == RGB else 1), height_stride=height)
        for name, value in settings.items():
            ok(getattr(media, f"dvpp_set_pic_desc_{name}")(description, value))
        return description

    return describe


def rows_of(picture, stream):
    ok(acl.rt.synchronize_stream(stream))
    stride = media.dvpp_get_pic_desc_width_stride(picture)
    return download(media.dvpp_get_pic_desc_data(picture), (media.dvpp_get_pic_desc_size(picture) // stride, stride))


@pytest.mark.parametrize("subsampling", ["4:4:4", "4:2:2", "4:2:0"])
@pytest.mark.parametrize("options", [{}, {"quality": 97, "optimize": True}, {"restart_marker_blocks": 3}], ids=str)
def test_a_jpeg_has_libjpegs_samples(channel, stream, picture, upload, subsampling, options):
    file = saved(Image.fromarray(scene(201, 123)), "JPEG", subsampling=subsampling, **options)
    assert ok(media.dvpp_jpeg_get_image_info(acl.util.bytes_to_ptr(file), len(file))) == [201, 123, 3]
    output = picture(YUV444 if subsampling == "4:4:4" else NV12)
    ok(media.dvpp_jpeg_decode_async(channel, upload(file), len(file), output, stream))
    rows, expected = rows_of(output, stream), ycbcr(file)
    assert abs(rows[:123, :201] - expected[..., 0]).max() <= 1
    if subsampling == "4:4:4":
        assert abs(rows[128:].reshape(128, -1, 2)[:123, :201] - expected[..., 1:]).max() <= 1
    else:
        # libjpeg has interpolated the chroma.
        averaged = expected[:122, :200, 1:].reshape(61, 2, 100, 2, 2).mean((1, 3))
        assert abs(rows[128:].reshape(64, -1, 2)[:61, :100] - averaged).max() <= 2


def test_a_progressive_or_truncated_jpeg_fails_its_task(channel, stream, picture, upload):
    image = Image.fromarray(scene(64, 64))
    files = {"progressive": saved(image, "JPEG", progressive=True), "cut short": saved(image, "JPEG")[:-100]}
    for reason, file in {**files, "not grey": saved(image.convert("CMYK"), "JPEG")}.items():
        ok(media.dvpp_jpeg_decode_async(channel, upload(file), len(file), picture(NV12), stream))
        assert acl.rt.synchronize_stream(stream) == 507018
        assert reason in acl.get_recent_err_msg()


def test_libjpeg_reads_what_is_encoded(channel, stream, picture, upload, own):
    luma, chroma = scene(96, 64)[..., 0], np.full((32, 48, 2), (90, 170), np.uint8)
    source = picture(NV12, 96, 64, luma.tobytes() + chroma.tobytes())
    config = own(media.dvpp_create_jpege_config(), media.dvpp_destroy_jpege_config)
    size, data = np.array([ROOM], np.uint32), upload(bytes(ROOM))
    ok(media.dvpp_jpeg_encode_async(channel, source, data, acl.util.numpy_to_ptr(size), config, stream))
    ok(acl.rt.synchronize_stream(stream))
    decoded = ycbcr(download(data, size[0]).tobytes())
    assert abs(decoded[..., 0] - luma).max() <= 1
    assert (decoded[..., 1:] == (90, 170)).all()


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "RGB", "RGBA"])
def test_a_png_has_pillows_pixels(channel, stream, picture, upload, mode):
    image = Image.fromarray(np.dstack([scene(70, 45), scene(70, 45)[::-1, :, 0]])).convert(mode)
    file, output = saved(image, "PNG"), picture(RGBA)
    ok(media.dvpp_png_decode_async(channel, upload(file), len(file), output, stream))
    expected = np.asarray(Image.open(io.BytesIO(file)).convert("RGBA"))
    np.testing.assert_array_equal(rows_of(output, stream).reshape(48, 128, 4)[:45, :70], expected)


@pytest.mark.parametrize("interpolation, flag", [(1, cv2.INTER_LINEAR), (2, cv2.INTER_NEAREST)])
def test_a_batch_crops_and_resizes_as_opencv_does(channel, stream, picture, own, interpolation, flag):
    image, sizes = scene(200, 120), [(224, 224), (37, 51)]
    inputs, outputs = (own(media.dvpp_create_batch_pic_desc(n), media.dvpp_destroy_batch_pic_desc) for n in (1, 2))
    picture(RGB, 200, 120, image.tobytes(), media.dvpp_get_pic_desc(inputs, 0))
    results = [picture(RGB, *size, description=media.dvpp_get_pic_desc(outputs, at)) for at, size in enumerate(sizes)]
    crops = [own(media.dvpp_create_roi_config(15, 164, 3, 99), media.dvpp_destroy_roi_config)] * 2
    config = own(media.dvpp_create_resize_config(), media.dvpp_destroy_resize_config)
    ok(media.dvpp_set_resize_config_interpolation(config, interpolation))
    with pytest.raises(ValueError, match="fewer items"):
        media.dvpp_vpc_batch_crop_resize_async(channel, inputs, [2], outputs, crops[:1], config, stream)
    assert ok(media.dvpp_vpc_batch_crop_resize_async(channel, inputs, [2], outputs, crops, config, stream)) == outputs
    for result, (width, height) in zip(results, sizes, strict=True):
        expected = cv2.resize(image[3:100, 15:165], (width, height), interpolation=flag).astype(int)
        assert abs(rows_of(result, stream)[:height].reshape(height, width, 3) - expected).max() <= 1


def test_the_exception_callback_hears_of_a_failed_task(channel, stream, picture, upload):
    codes = []
    ok(acl.rt.set_exception_info_callback(lambda info: codes.append(acl.rt.get_error_code_from_exception_info(info))))
    ok(media.dvpp_png_decode_async(channel, upload(b"text"), 4, picture(RGB), stream))
    assert acl.rt.synchronize_stream(stream) == 507018
    ok(acl.rt.set_exception_info_callback())
    assert codes == [507018]


def test_a_channels_setting_is_read_back(channel):
    matrix, bt709 = 0, 2
    assert ok(media.dvpp_set_channel_desc_param(channel, matrix, bt709)) == channel
    assert ok(media.dvpp_get_channel_desc_param(channel, matrix)) == [4, bt709]

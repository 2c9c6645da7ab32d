// tcim::ImageOps::Resizer. The expected pixels are worked out by hand.
#include "fixture.h"
#include "tcim/tcim_imageops.h"

using tcim::ImageOps::RectRoi;
using tcim::ImageOps::Resizer;
using Bytes = std::vector<uint8_t>;

static TensorInfo image(int width, int height) { return TensorInfo::CreateYUVInfo(width, height, tcim::YUV420SP); }

// Four rows of luma, then two rows of pairs.
static Tensor picture() {
    const Bytes bytes = {0,   10,  20,  30,  40, 50, 60, 70, 80, 90, 100, 110,
                         120, 130, 140, 150, 1,  2,  5,  6,  9,  10, 13,  14};
    Tensor tensor = Tensor::CreateDeviceTensor(image(4, 4));
    EXPECT_OK(tensor.Buffer().CopyFromHost(bytes.data(), bytes.size()));
    return tensor;
}

static Bytes resized(const RectRoi& roi, Resizer::EnInterpMode mode, int width, int height) {
    Resizer resizer;
    EXPECT_OK(resizer.Init(Resizer::Option(tcim::YUV420SP, 0).SetMaxSize(4, 4)));
    Tensor result = Tensor::CreateHostTensor(image(width, height));
    Resizer::RunOption option(roi);
    option.interp_mode = mode;
    EXPECT_OK(resizer.Run(picture(), result, option, true));
    const auto* first = static_cast<const uint8_t*>(result.Data());
    return {first, first + result.MemSize()};
}

TEST(the_resizer_crops_and_scales_both_planes) {
    EXPECT(resized({0, 0, 4, 4}, Resizer::Nearest, 2, 2) == Bytes({0, 20, 80, 100, 1, 2}));
    EXPECT(resized({0, 0, 4, 4}, Resizer::Bilinear, 2, 2) == Bytes({25, 45, 105, 125, 7, 8}));
    EXPECT(resized({2, 0, 2, 2}, Resizer::Nearest, 4, 2) == Bytes({20, 20, 30, 30, 60, 60, 70, 70, 5, 6, 5, 6}));
    EXPECT(resized({0, 2, 2, 2}, Resizer::Bilinear, 4, 2) == Bytes({80, 83, 88, 90, 120, 123, 128, 130, 9, 10, 9, 10}));
}

TEST(the_resizer_refuses_what_it_cannot_do) {
    Resizer resizer;
    Tensor small = Tensor::CreateDeviceTensor(image(2, 2)), large = Tensor::CreateDeviceTensor(image(6, 4));
    Tensor plain = Tensor::CreateHostTensor(square()), far = Tensor::CreateDeviceTensor(image(2, 2), 0, 1);
    const auto run = [&](Tensor& result, const RectRoi& roi = {0, 0, 4, 4}) {
        return resizer.Run(picture(), result, Resizer::RunOption(roi));
    };
    EXPECT_REFUSED(run(small), tcim::UNINITIALIZED, "needs an Init");
    EXPECT_REFUSED(resizer.Init(Resizer::Option().SetMaxSize(3842, 2)), tcim::OUT_OF_RANGE, "not 3842 by 2");
    EXPECT_REFUSED(resizer.Init(Resizer::Option(tcim::ND)), tcim::INVALID_ARGUMENT, "not a YUV format");
    EXPECT_OK(resizer.Init(Resizer::Option().SetMaxSize(4, 4)));
    EXPECT_REFUSED(run(large), tcim::OUT_OF_RANGE, "beyond the resizer's 4 by 4");
    EXPECT_REFUSED(run(plain), tcim::INVALID_ARGUMENT, "takes YUV420SP");
    EXPECT_REFUSED(run(far), tcim::INVALID_ARGUMENT, "another device");
    EXPECT_REFUSED(run(small, {2, 0, 4, 4}), tcim::INVALID_ARGUMENT, "leaves the 4 rows and 4 columns");
    EXPECT_REFUSED(run(small, {0, -2, 4, 4}), tcim::INVALID_ARGUMENT, "negative");
}

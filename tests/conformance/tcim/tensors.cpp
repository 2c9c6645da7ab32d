// Buffers and tensors, on any Houmo host.
#include <cstring>
#include <numeric>
#include <sstream>

#include "tcim/tcim_runtime.h"
#include "test.h"

using tcim::Buffer;
using tcim::Tensor;
using tcim::TensorInfo;
using Shape = std::vector<int64_t>;

static Tensor counting(const TensorInfo& info) {
    Tensor tensor = Tensor::CreateHostTensor(info);
    EXPECT_OK(tensor.GetInitStatus());
    std::iota(static_cast<uint8_t*>(tensor.Data()), static_cast<uint8_t*>(tensor.Data()) + tensor.MemSize(), 0);
    return tensor;
}

static bool holds(const Tensor& tensor, const std::vector<uint8_t>& bytes) {
    const Tensor host = tensor.ToHost(true);
    return host.MemSize() == bytes.size() && std::memcmp(host.Data(), bytes.data(), bytes.size()) == 0;
}

TEST(empty_objects_are_not_ok) {
    EXPECT(Buffer().GetInitStatus() != tcim::OK && Buffer().Size() == 0);
    EXPECT(TensorInfo().GetInitStatus() != tcim::OK && Tensor().GetInitStatus() != tcim::OK);
    EXPECT(!tcim::Module() && tcim::DevManager().GetInitStatus() != tcim::OK);
    EXPECT_EQ(tcim::Module::WeightManager().GetInitStatus(), tcim::UNINITIALIZED);
}

TEST(a_device_buffer_keeps_what_is_copied_and_set) {
    Buffer device = Buffer::CreateDeviceBuffer(8, 0, "", "reserved");
    EXPECT(device.Device() == tcim::HDPL && device.Size() == 8);
    EXPECT_OK(device.MemSet('.'));
    EXPECT_OK(device.CopyFromHost("abc", 3, 1));
    Buffer view = device.GetSubBuffer(2, 5), clone = device.Clone();
    EXPECT(view.Data() == static_cast<char*>(device.Data()) + 5);
    EXPECT_OK(device.CopyTo(view, 0, 2));
    EXPECT_OK(device.MemSet('!', 0, 7));

    char text[9] = {};
    Buffer host = Buffer::CreateHostBuffer(8, text);
    EXPECT_OK(Buffer::CreateDeviceBuffer(device.Data(), 8, 0, "").CopyTo(host));
    EXPECT_CONTAINS(text, ".abc.bc!");
    EXPECT_OK(clone.CopyToHost(text, 8));
    EXPECT_CONTAINS(text, ".abc....");
}

TEST(an_info_prints_as_in_the_vendors_logs) {
    std::ostringstream text;
    text << TensorInfo::CreateNDInfo({1, 1000}, tcim::FLOAT16) << '|' << tcim::INT32 << '|' << tcim::YUV420SP;
    EXPECT(text.str() == "TensorInfo: shape: [1,1000], stride: [], dtype: FLOAT16, format: ND, size: 2000, "
                         "memsize: 2000|INT32|YUV420SP");
}

TEST(strides_and_span_count_bytes) {
    const TensorInfo padded = TensorInfo::CreateNDInfo({2, 3}, tcim::INT16, {16, 2}, 10);
    TensorInfo dense = padded.AsContiguous();
    EXPECT(padded.MemSize() == 32 && padded.SpanSize() == 10 && padded.DataTypeSize() == 2 && !padded.IsContiguous());
    EXPECT(dense.MemSize() == 12 && dense.Stride().empty() && dense.AsFormular().Stride() == (Shape{6, 2}));
    EXPECT(padded.IsMatch(dense) && padded != dense && padded == padded.Clone());
    EXPECT_EQ(dense.AsType(tcim::FLOAT32).MemSize(), 24);
    EXPECT(TensorInfo::CreateNDInfo({}, tcim::INT8).AsFormular().Shape() == Shape{1});
}

TEST(a_copy_converts_between_layouts) {
    Tensor device = Tensor::CreateDeviceTensor(TensorInfo::CreateNDInfo({2, 3}, tcim::UINT8, {8, 1}, 5));
    EXPECT_OK(counting(device.Info().AsContiguous()).CopyTo(device));
    EXPECT(holds(device, {0, 1, 2, 3, 4, 5}) && holds(device.Clone(), {0, 1, 2, 3, 4, 5}));
    const Tensor kept = device.ToHost();
    EXPECT(kept.Info() == device.Info() && static_cast<uint8_t*>(kept.Data())[8] == 3);
    EXPECT(kept.ToHost().Data() == kept.Data() && kept.ToHost(true).Data() != kept.Data());
}

TEST(boxes_and_batches_are_views) {
    const Tensor tensor = counting(TensorInfo::CreateNDInfo({3, 3}, tcim::UINT8));
    EXPECT(holds(tensor.SelectBatch({2, 0}), {6, 7, 8, 0, 1, 2}) && holds(tensor.SelectBatch({1}), {3, 4, 5}));
    Tensor box = tensor.SelectROI({1, 1}, {2, 2});
    EXPECT(holds(box, {4, 5, 7, 8}));
    EXPECT_OK(box.SetZero());
    EXPECT(holds(tensor, {0, 1, 2, 3, 0, 0, 6, 0, 0}));
    EXPECT(tensor.SelectROI({2, 2}, {2, 1}).GetInitStatus() != tcim::OK);
}

TEST(an_image_has_two_planes) {
    const Tensor image = counting(TensorInfo::CreateYUVInfo(4, 2, tcim::YUV420SP));
    EXPECT(image.Info().Shape() == (Shape{1, 3, 2, 4}) && image.MemSize() == 12);
    Tensor y, uv;
    EXPECT_OK(image.SplitYUV(y, uv));
    EXPECT(y.Info().Shape() == (Shape{1, 2, 4}) && uv.Info().Shape() == (Shape{1, 1, 2, 2}));
    EXPECT(holds(uv, {8, 9, 10, 11}));
    TensorInfo merged = TensorInfo::MergeYUV(y.Info(), uv.Info());
    EXPECT(image.Info().IsMatch(merged));
    EXPECT_EQ(TensorInfo::CreateYUVInfo(2, 4, 2, tcim::YUV422SP).MemSize(), 32);
    EXPECT_EQ(TensorInfo::CreateYUVInfo(2, 4, 2, tcim::YUV444SP).MemSize(), 48);
}

TEST(casts_go_through_floats) {
    float values[] = {1, -2, 100};
    const Tensor real = Tensor::CreateHostTensor(TensorInfo::CreateNDInfo({3}, tcim::FLOAT32), sizeof values, values);
    EXPECT(holds(real.AsType(tcim::FLOAT16), {0x00, 0x3c, 0x00, 0xc0, 0x40, 0x56}));
    const Tensor small = real.AsType(tcim::INT8);
    EXPECT(holds(small, {1, 0xfe, 100}));
    Tensor wide = small.AsType(tcim::INT32, false);
    EXPECT(small.CastTo(wide) != tcim::OK);
}

TEST(a_composite_uses_its_parts_storage) {
    const TensorInfo half = TensorInfo::CreateNDInfo({2, 1}, tcim::UINT8);
    const std::vector<Tensor> parts = {Tensor::CreateDeviceTensor(half), Tensor::CreateDeviceTensor(half)};
    Tensor whole = tcim::CompTensor::MergeCompNd(parts, {{0, 0}, {0, 1}});
    EXPECT(whole.Device() == tcim::COMPND && whole.Info().Shape() == (Shape{2, 2}));
    EXPECT_OK(counting(whole.Info()).CopyTo(whole));
    EXPECT(holds(parts[1], {1, 3}) && tcim::CompTensor(whole).SubTensorOffsets()[1] == (Shape{0, 1}));
    // Clients loop like this, though the CompTensor is gone before the first turn.
    for (const Tensor& part : tcim::CompTensor(whole).SubTensors()) EXPECT_OK(part.Buffer().MemSet(7));
    EXPECT(holds(whole, {7, 7, 7, 7}));
    EXPECT_EQ(tcim::CompTensor(Tensor(parts[0])).GetInitStatus(), tcim::UNINITIALIZED);
}

TEST(a_manager_verifies_its_devices) {
    const tcim::DevManager first = tcim::DevManager::Create(0);
    EXPECT(first.Verify() == tcim::OK && first.DevCount() == 1);
    EXPECT(tcim::DevManager::Create(std::vector<int>{0, int(tcim::GetDeviceNum())}).Verify() != tcim::OK);
    EXPECT_OK(tcim::DevManager::Create(std::vector{std::pair{tcim::GetSupportedBackend()[0], 0}}).Verify());
    EXPECT_OK(tcim::Stream().SyncYield());
}

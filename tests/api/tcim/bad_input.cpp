#include "fixture.h"

using namespace std::string_literals;
using tcim::INVALID_ARGUMENT;

TEST(impossible_infos_are_refused_by_cause) {
    EXPECT_NOT_MADE(TensorInfo::CreateNDInfo({INT64_MAX, 2}, tcim::INT8), INVALID_ARGUMENT, "overflows");
    EXPECT_NOT_MADE(TensorInfo::CreateNDInfo({2}, tcim::INT8, {}, SIZE_MAX), INVALID_ARGUMENT, "overflows");
    EXPECT_NOT_MADE(TensorInfo::CreateNDInfo({-1}, tcim::INT8), INVALID_ARGUMENT, "negative");
    EXPECT_NOT_MADE(TensorInfo::CreateNDInfo({2}, tcim::DataType(8)), INVALID_ARGUMENT, "8 is not a data type");
    EXPECT_NOT_MADE(TensorInfo::CreateNDInfo({2, 2}, tcim::INT32, {2, 1}), INVALID_ARGUMENT, "strides count bytes");
    EXPECT_NOT_MADE(TensorInfo::CreateYUVInfo(3, 2, tcim::YUV420SP), INVALID_ARGUMENT, "even width");
    EXPECT_NOT_MADE(TensorInfo::CreateYUVInfo(2, 2, tcim::ND), INVALID_ARGUMENT, "not a YUV format");
    EXPECT_NOT_MADE(TensorInfo::MergeYUV(square(), square()), INVALID_ARGUMENT, "not an image's UINT8 planes");
}

TEST(impossible_memory_is_refused_by_cause) {
    Buffer device = Buffer::CreateDeviceBuffer(16, 1);
    char bytes[16];
    EXPECT_NOT_MADE(Buffer::CreateHostBuffer(SIZE_MAX), tcim::RESOURCE_EXHAUSTED, "host's memory");
    EXPECT_NOT_MADE(Buffer::CreateDeviceBuffer(SIZE_MAX, 2), tcim::RESOURCE_EXHAUSTED, "device 2 has");
    EXPECT_NOT_MADE(Buffer::CreateDeviceBuffer(1, 4), INVALID_ARGUMENT, "no device 4");
    EXPECT_NOT_MADE(Buffer::CreateHostBuffer(16, device.Data()), INVALID_ARGUMENT, "is device memory");
    EXPECT_NOT_MADE(Buffer::CreateDeviceBuffer(bytes, 16, 1, ""), INVALID_ARGUMENT, "is host memory");
    EXPECT_NOT_MADE(Buffer::CreateDeviceBuffer(device.Data(), 16, 0, ""), INVALID_ARGUMENT, "another device's memory");
    EXPECT_NOT_MADE(device.GetSubBuffer(2, SIZE_MAX), tcim::OUT_OF_RANGE, "leave the buffer of 16 bytes");
    EXPECT_REFUSED(device.CopyFromHost(nullptr, 1), INVALID_ARGUMENT, "null");
    EXPECT(Buffer::CreateHostBuffer(0).MemSet() == tcim::OK && !Buffer::CreateHostBuffer(0).Data());
}

TEST(impossible_views_and_copies_are_refused_by_cause) {
    Tensor tensor = host({1, 2, 3, 4}), row = tensor.SelectBatch({0}), device = Tensor::CreateDeviceTensor(square());
    EXPECT_NOT_MADE(tensor.SelectROI({1, INT64_MAX}, {1, INT64_MAX}), tcim::OUT_OF_RANGE, "leaves shape [2, 2]");
    EXPECT_NOT_MADE(tensor.SelectROI({0}, {1, 1}), INVALID_ARGUMENT, "needs 2 starts");
    EXPECT_NOT_MADE(tensor.SelectBatch({1, 0, 2}), tcim::OUT_OF_RANGE, "at [2, 0]");
    EXPECT_NOT_MADE(tensor.SelectBatch({}), INVALID_ARGUMENT, "cannot select");
    EXPECT_NOT_MADE(device.AsType(tcim::FLOAT32), INVALID_ARGUMENT, "use ToHost");
    EXPECT_NOT_MADE(tcim::CompTensor::MergeCompNd({row, row}, {{0, 0}}), INVALID_ARGUMENT, "part 1");
    EXPECT_REFUSED(row.CopyTo(tensor), INVALID_ARGUMENT, "cannot copy INT32 [1, 2] to INT32 [2, 2]");
    EXPECT_REFUSED(tensor.SplitYUV(row, row), INVALID_ARGUMENT, "not a YUV image");
    EXPECT(values(tensor) == (Values{1, 2, 3, 4}) && values(row) == (Values{1, 2}));
}

TEST(a_module_refuses_what_it_does_not_have) {
    Workspace here;
    Module module = here.load(DOUBLER + INPUT + PADDED + OUTPUT);
    Tensor tensor = host({1, 2, 3, 4});
    for (const std::string& name : {"y"s, "x\0"s, "x\xff"s, ""s})
        EXPECT_REFUSED(module.SetInput(name, tensor), INVALID_ARGUMENT, "the model has [\"x\"]");
    EXPECT_NOT_MADE(Module("m.hmm\0.old"s), INVALID_ARGUMENT, "No such file");
    EXPECT_NOT_MADE(Module(nullptr, 3), INVALID_ARGUMENT, "is null");
    EXPECT_REFUSED(module.GetOutputName(-1).size(), 0, "there is no output -1");
    EXPECT_REFUSED(module.SetInput("x", tensor.SelectBatch({0})), INVALID_ARGUMENT,
                   "is INT32 [2, 2], and the tensor is");
    EXPECT_REFUSED(module.SetInput("x", Tensor::CreateDeviceTensor(square())), INVALID_ARGUMENT, "the model's layout");
    EXPECT_REFUSED(module.SetDevOutput("y", tensor), INVALID_ARGUMENT, "this one is on the host");
    tensor = Tensor::CreateDeviceTensor(square(), 0, 1);
    EXPECT_REFUSED(module.SetDevOutput("y", tensor), INVALID_ARGUMENT, "on device 0, and this one is on device 1");
    EXPECT_REFUSED(module.Run(true, Module::RunOption().Rounds(32768)), INVALID_ARGUMENT, "not 1 to 32767");
    EXPECT_REFUSED(module.Run(true, Module::RunOption().CoreMask(-1)), INVALID_ARGUMENT, "names a core beyond");
    EXPECT_REFUSED(module.GetMemSize().size(), 0, "not supported");
    EXPECT(infer(module, {1, 2, 3, 4}) == (Values{2, 4, 6, 8}));
}

TEST(empty_and_moved_from_objects_answer_every_call) {
    Workspace here;
    Module module = here.load();
    const Module heir = std::move(module);
    Tensor tensor;
    tcim::Stream stream, other = std::move(stream);
    EXPECT_REFUSED(module.Run(), tcim::UNINITIALIZED, "the module is not initialised");
    EXPECT(module.GetInputNum() == 0 && module.GetInputName(0).empty() && module.GetBackendName().empty());
    EXPECT(module.GetOutput("y").AsType(tcim::FLOAT32).Info().Shape().empty() && !tensor.Data());
    EXPECT(tensor.SetZero() == tcim::UNINITIALIZED && tensor.Buffer().MemSet() == tcim::UNINITIALIZED);
    EXPECT(stream.Sync() == tcim::UNINITIALIZED && other.Sync() == tcim::OK);
    Module::WeightManager none;
    EXPECT_NOT_MADE(Module("m.hmm", Module::Option(none)), INVALID_ARGUMENT, "list of devices is empty");
    EXPECT_NOT_MADE(Module("m.hmm", on({0, 0})), INVALID_ARGUMENT, "listed twice");
}

TEST(stale_and_foreign_handles_are_refused) {
    tcim_buffer buffer;
    EXPECT_OK(tcim_buffer_create_host(8, nullptr, &buffer));
    EXPECT_REFUSED(tcim_stream_sync(buffer), TCIM_INVALID_ARGUMENT, "is not that kind of handle");
    tcim_release(buffer);
    EXPECT_REFUSED(tcim_buffer_mem_set(buffer, 0, 0, 0), TCIM_INVALID_ARGUMENT, "was destroyed");
    EXPECT_CONTAINS(logged([&] { tcim_release(buffer); }).c_str(), "not a live handle");
    EXPECT_FOUND("destroyed-handle");
}

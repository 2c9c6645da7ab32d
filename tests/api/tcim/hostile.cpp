// Random calls with hostile numbers, on objects that earlier calls made or failed to make.
#include <random>

#include "fixture.h"

static std::mt19937_64 generator(5);

template <class T>
static T& any(std::vector<T>& pool) {
    return pool[generator() % pool.size()];
}

static int64_t number() {
    const int64_t extremes[] = {-1, INT64_MIN, INT64_MAX, INT64_MAX / 2, int64_t(1) << 59};
    return generator() % 12 ? generator() % 5 : extremes[generator() % 5];
}

static std::vector<int64_t> numbers(size_t count) {
    std::vector<int64_t> list(generator() % 16 ? count : generator() % 5);
    for (int64_t& item : list) item = number();
    return list;
}

TEST(no_call_crashes_or_panics) {
    Workspace here;
    Module module = here.load();
    std::vector<TensorInfo> infos(8, square());
    std::vector<Tensor> tensors(16);
    int made = 0;
    const auto keep = [&](auto& pool, auto object) {
        if (object.GetInitStatus() == tcim::OK) made++, any(pool) = object;
        else if (generator() % 50 == 0) any(pool) = object;
    };
    const std::string log = logged([&] {
        for (int call = 0; call < 100000; call++) {
            Tensor tensor = any(tensors), other = any(tensors);
            const size_t rank = tensor.Info().Shape().size(), some = generator() % 4;
            const auto type = tcim::DataType(generator() % 9);
            switch (generator() % 18) {
            case 0:
                keep(infos, TensorInfo::CreateNDInfo(numbers(some), type, numbers(some * (call % 2)), number()));
                break;
            case 1: keep(infos, TensorInfo::CreateYUVInfo(number(), number(), number(), tcim::DataFmt(some))); break;
            case 2: keep(infos, TensorInfo::MergeYUV(tensor.Info(), other.Info())); break;
            case 3: keep(infos, call % 2 ? tensor.Info().AsType(type) : square()); break;
            case 4: keep(tensors, Tensor::CreateHostTensor(any(infos))); break;
            case 5: keep(tensors, Tensor::CreateDeviceTensor(any(infos), 0, number())); break;
            case 6: keep(tensors, Tensor(any(infos), tensor.Buffer().GetSubBuffer(number(), number()))); break;
            case 7: keep(tensors, tensor.SelectROI(numbers(rank), numbers(rank))); break;
            case 8: keep(tensors, tensor.SelectBatch(numbers(some))); break;
            case 9:
                keep(tensors, tcim::CompTensor::MergeCompNd({tensor, other}, {numbers(rank), numbers(rank)}));
                break;
            case 10: keep(tensors, tensor.ToHost(call % 2)); break;
            case 11: keep(tensors, tensor.AsType(type)); break;
            case 12: keep(tensors, tensor.AsFormular().Clone()); break;
            case 13: tensor.SplitYUV(any(tensors), any(tensors)); break;
            case 14: tensor.CopyTo(other), tensor.CastTo(other), tensor.SetZero(); break;
            case 15: tensor.Buffer().CopyTo(other.Buffer(), number(), number(), number()); break;
            case 16: module.SetInput("x", tensor), module.SetDevOutput("y", other); break;
            case 17: module.Run(true, Module::RunOption().Rounds(number())), module.GetOutput("y", tensor); break;
            }
        }
    });
    if (const size_t at = log.find("bug in npushim"); at != std::string::npos) FAIL("%.200s", &log[at]);
    EXPECT(made > 10000 && here.runs > 1000);
}

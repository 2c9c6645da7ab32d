// TCIM's copies and casts, each beside a memcpy of the larger of its two sides' data.
#include <algorithm>
#include <cstring>

#include "bench.h"
#include "tcim/tcim_runtime.h"

using tcim::Tensor;
using tcim::TensorInfo;

static Tensor *source, *target;
static std::vector<char> plain_source, plain_target;

static void copy() { MUST(source->CopyTo(*target)); }
static void cast() { MUST(source->CastTo(*target)); }
static void plain_copy() { KEEP(std::memcpy(plain_target.data(), plain_source.data(), plain_source.size())); }

static void compare(const char* name, bench_work work, Tensor from, Tensor to, double limit) {
    source = &from;
    target = &to;
    MUST(from.Buffer().MemSet(0x3c));
    plain_source.assign(std::max(from.Info().AsContiguous().MemSize(), to.Info().AsContiguous().MemSize()), 0x3c);
    plain_target = plain_source;
    bench_print(name, "memcpy", bench_compare(work, plain_copy, 10), limit);
}

int main() {
    const auto host = [](const TensorInfo& info) { return Tensor::CreateHostTensor(info); };
    const TensorInfo images = TensorInfo::CreateNDInfo({4, 3, 640, 640}, tcim::FLOAT32);
    const TensorInfo halves = images.AsType(tcim::FLOAT16);
    // A detector's output as the device lays it out: rows of 85 bytes, padded to 128.
    const TensorInfo boxes =
        TensorInfo::CreateNDInfo({8, 3, 80, 80, 85}, tcim::INT8, {2457600, 819200, 10240, 128, 1}, 43);

    compare("TCIM dense copy to a device", copy, host(images), Tensor::CreateDeviceTensor(images), 1.2);
    compare("TCIM padded copy from a device", copy, Tensor::CreateDeviceTensor(boxes), host(boxes.AsContiguous()), 2);
    compare("TCIM cast of fp16 to fp32", cast, host(halves), host(images), 2);
    compare("TCIM cast of fp32 to fp16", cast, host(images), host(halves), 2);
}

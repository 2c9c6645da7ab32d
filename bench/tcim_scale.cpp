// TCIM's work on many items, each beside the same work on a tenth as many.
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <functional>
#include <numeric>

#include "bench.h"
#include "tcim/tcim_runtime.h"

using tcim::Module;
using tcim::Tensor;
using tcim::TensorInfo;
using Job = std::function<void()>;

static Job many, few;

// Ten times the work leaves the caches, and sorting it takes a little longer.
static void compare(const char* name, Job (*prepare)(int64_t), int64_t count) {
    many = prepare(count);
    few = prepare(count / 10);
    bench_print(name, "a tenth as many", bench_compare([] { many(); }, [] { few(); }, 1), 15);
    many = few = nullptr;
}

static Tensor matrix(int64_t rows, int64_t columns) {
    Tensor tensor = Tensor::CreateDeviceTensor(TensorInfo::CreateNDInfo({rows, columns}, tcim::INT32));
    MUST(tensor.SetZero());
    return tensor;
}

static std::vector<int64_t> backwards(int64_t count) {
    std::vector<int64_t> items(count);
    std::iota(items.rbegin(), items.rend(), 0);
    return items;
}

static Job copy_items(int64_t count) {
    Tensor from = matrix(count, 4).SelectBatch(backwards(count)), to = matrix(count, 4).SelectBatch(backwards(count));
    return [=]() mutable { MUST(from.CopyTo(to)); };
}

static Job reorder_items(int64_t count) {
    Tensor whole = matrix(count, 4), picked = whole.SelectBatch(backwards(count));
    return [=]() mutable { MUST(picked.CopyTo(whole)); };
}

static Job pick_again(int64_t count) {
    const Tensor picked = matrix(count, 4).SelectBatch(backwards(count));
    return [=] { MUST(picked.SelectBatch(backwards(count)).GetInitStatus()); };
}

static Job copy_columns(int64_t count) {
    const auto columns = [count] {
        const Tensor whole = matrix(4, count);
        std::vector<Tensor> parts;
        std::vector<std::vector<int64_t>> offsets;
        for (int64_t at = 0; at < count; at++) {
            parts.push_back(whole.SelectROI({0, at}, {4, 1}));
            offsets.push_back({0, at});
        }
        return tcim::CompTensor::MergeCompNd(parts, offsets);
    };
    return [from = columns(), to = columns()]() mutable { MUST(from.CopyTo(to)); };
}

static std::string port(const std::string& side, const std::string& name) {
    return "[[" + side + "]]\nname = '" + name + "'\ntype = 'int32'\nshape = [1]\n";
}

static std::string save_model(const std::string& name, const std::string& manifest) {
    std::ofstream(name) << name;
    std::ofstream(name + ".toml") << manifest;
    return name;
}

static Job set_ports(int64_t count) {
    std::string manifest = port("output", "y");
    for (int64_t at = 0; at < count; at++) manifest += port("input", std::to_string(at));
    return [model = save_model("ports" + std::to_string(count), manifest)] {
        Module module(model);
        Tensor value = Tensor::CreateHostTensor(module.GetInputInfo("0"));
        MUST(value.SetZero());
        for (size_t at = 0; at < module.GetInputNum(); at++) MUST(module.SetInput(module.GetInputName(at), value));
    };
}

static Job replay_recordings(int64_t count) {
    const std::string header = "{'descr': '<i4', 'fortran_order': False, 'shape': (1,)}\n";
    std::string manifest = "recordings = [";
    for (int32_t at = 0; at < count; at++) {
        const std::string directory = "dump" + std::to_string(at);
        std::filesystem::create_directory(directory);
        for (const char* file : {"/input_x.npy", "/output_y.npy"})
            std::ofstream(directory + file) << std::string("\x93NUMPY\1\0", 8) << char(header.size()) << '\0' << header
                                            << std::string(reinterpret_cast<char*>(&at), 4);
        manifest += "'" + directory + "',";
    }
    manifest += "]\n" + port("input", "x") + port("output", "y");
    return [count, module = Module(save_model("recorded" + std::to_string(count), manifest))]() mutable {
        int32_t at;
        const Tensor value = Tensor::CreateHostTensor(module.GetInputInfo("x"), 0, &at);
        for (at = 0; at < count; at++) {
            MUST(module.SetInput("x", value));
            MUST(module.Run(true));
        }
    };
}

int main() {
    std::string directory = std::filesystem::temp_directory_path() / "tcim-bench-XXXXXX";
    MUST(!mkdtemp(directory.data()) || chdir(directory.c_str()));
    compare("TCIM copy of 5,000 picked items", copy_items, 5000);
    compare("TCIM reorder of 5,000 in place", reorder_items, 5000);
    compare("TCIM pick from 5,000 picked", pick_again, 5000);
    compare("TCIM copy of 5,000 column parts", copy_columns, 5000);
    compare("TCIM load and set of 4,000 inputs", set_ports, 4000);
    compare("TCIM replay of 3,000 recordings", replay_recordings, 3000);
    std::filesystem::remove_all(directory);
}

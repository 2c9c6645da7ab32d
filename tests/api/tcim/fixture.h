// A small model in a directory of its own: y = 2x, for four INT32.
#ifndef TCIM_TEST_FIXTURE_H
#define TCIM_TEST_FIXTURE_H

#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "capture.h"
#include "npushim/tcim.h"

using tcim::Buffer;
using tcim::Module;
using tcim::Tensor;
using tcim::TensorInfo;
using Values = std::vector<int32_t>;

inline const std::string INPUT = "[[input]]\nname = 'x'\ntype = 'int32'\nshape = [2, 2]\n";
inline const std::string OUTPUT = "[[output]]\nname = 'y'\ntype = 'int32'\nshape = [2, 2]\n";
inline const std::string PADDED = "stride = [64, 4]\n";
inline const std::string DOUBLER = "function = 'double'\n";

// The current directory while it lives. It also registers the function.
struct Workspace {
    Workspace() {
        EXPECT(mkdtemp(path.data()) && chdir(path.c_str()) == 0);
        EXPECT_OK(npushim_register_model("double", twice, &runs));
    }
    ~Workspace() { std::filesystem::remove_all(path); }

    // Writes a model with its manifest beside it, and returns its path.
    std::string model(const std::string& manifest, const std::string& name = "m.hmm") const {
        std::ofstream(name) << "abc";
        std::ofstream(name + ".toml") << manifest;
        return name;
    }

    Module load(const std::string& manifest = DOUBLER + INPUT + OUTPUT,
                const Module::Option& option = Module::Option()) {
        Module module(model(manifest), option);
        EXPECT_OK(module.GetInitStatus());
        return module;
    }

    static tcim_status twice(const npushim_model_run* run) {
        for (int i = 0; i < 4; i++)
            static_cast<int32_t*>(run->outputs[0].data)[i] = 2 * static_cast<int32_t*>(run->inputs[0].data)[i];
        ++*static_cast<int*>(run->user);
        return TCIM_OK;
    }

    std::string path = std::filesystem::temp_directory_path() / "tcim-test-XXXXXX";
    int runs = 0;
};

inline TensorInfo square() { return TensorInfo::CreateNDInfo({2, 2}, tcim::INT32); }

inline Tensor host(const Values& values, const TensorInfo& info = square()) {
    Tensor tensor = Tensor::CreateHostTensor(info);
    EXPECT_OK(tensor.Buffer().CopyFromHost(values.data(), values.size() * sizeof values[0]));
    return tensor;
}

inline Values values(const Tensor& tensor) {
    const Tensor dense = tensor.ToHost(true);
    EXPECT_OK(dense.GetInitStatus());
    const auto* first = static_cast<const int32_t*>(dense.Data());
    return {first, first + dense.MemSize() / sizeof *first};
}

inline Values infer(Module& module, const Values& input) {
    EXPECT_OK(module.SetInput("x", host(input)));
    EXPECT_OK(module.Run(true));
    return values(module.GetOutput("y"));
}

inline uint32_t used_mib(int device) {
    tcim_mem_info memory;
    EXPECT_OK(tcim_dev_get_mem_info(device, nullptr, &memory));
    return memory.used;
}

inline Module::Option on(const std::vector<int>& devices) { return Module::Option(tcim::DevManager::Create(devices)); }

#define EXPECT_NOT_MADE(object, status, reason) EXPECT_REFUSED((object).GetInitStatus(), status, reason)

#endif

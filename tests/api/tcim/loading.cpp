#include <thread>

#include "fixture.h"

static const std::string HASH = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";

TEST(a_module_is_what_its_manifest_says) {
    Workspace here;
    Module module = here.load("cores = 2\nversion = '20260307'\ncustom_message = '{\"x\": 1}'\n" + INPUT + OUTPUT +
                              PADDED + "scale = 0.5\nzero_point = 3\n");
    EXPECT(module.GetInputNum() == 1 && module.GetOutputName(0) == "y" && module.GetCoreNum() == 2);
    EXPECT(module.GetModelVersion() == "20260307" && module.GetCustomMsg() == "{\"x\": 1}");
    EXPECT(module.GetBackendName() == "Xh2HalBackend" && module.GetInputInfo("x") == square());
    const TensorInfo output = module.GetOutputInfo("y");
    EXPECT(output.MemSize() == 128 && *output.AsContiguous().GetQuantInfo() == (tcim::QuantInfo{{3}, {0.5}, {}}));
    EXPECT(!module.GetInputInfo("x").GetQuantInfo());
    EXPECT_CONTAINS(Module::LoadModelInfo("m.hmm").c_str(), "\"version\":\"20260307\"");
    EXPECT(Module(module) == module && Module("m.hmm") != module);
}

TEST(without_a_manifest_the_log_says_what_to_create) {
    Workspace here;
    std::ofstream("bare.hmm") << "abc";
    EXPECT_NOT_MADE(Module("bare.hmm"), tcim::UNSUPPORTED,
                    ("Create bare.hmm.toml, or a .toml file with sha256 = \"" + HASH).c_str());
    EXPECT_NOT_MADE(Module::LoadFromMem("abc", 3), tcim::UNSUPPORTED, "onnx = ");
    EXPECT_NOT_MADE(Module("absent.hmm"), tcim::INVALID_ARGUMENT, "No such file");
    EXPECT_NOT_MADE(Module(here.model("cores = 'many'\n" + OUTPUT)), tcim::INVALID_ARGUMENT, "m.hmm.toml:1: cores");
    EXPECT_NOT_MADE(Module(here.model("product = 'm30'\n" + OUTPUT)), tcim::INVALID_ARGUMENT, "is for M30");
    EXPECT_NOT_MADE(Module(here.model("cores = 3\n" + OUTPUT)), tcim::INVALID_ARGUMENT, "needs 3 cores");
}

TEST(memory_and_byte_ranges_are_found_by_hash) {
    setenv("NPUSHIM_MODELS", "absent:fixtures", 1);
    Workspace here;
    std::filesystem::create_directory("fixtures");
    std::ofstream("fixtures/any-name.toml") << "sha256 = '" + HASH + "'\n" + DOUBLER + INPUT + OUTPUT;
    std::ofstream("bundle.gguf") << "GGUFabc...";
    Module::Option range;
    range.SetModelOffset(4, 3);
    for (Module module : {Module("abc", 3), Module("bundle.gguf", range), Module::LoadFromMem("----abc-", 8, range)})
        EXPECT(infer(module, {1, 2, 3, 4}) == (Values{2, 4, 6, 8}));
    EXPECT_NOT_MADE(Module("bundle.gguf", range.SetModelOffset(8, 3)), tcim::OUT_OF_RANGE, "does not fit in 10 bytes");
}

TEST(a_failed_load_keeps_the_model_before) {
    Workspace here;
    Module module = here.load();
    EXPECT_EQ(module.LoadModel("absent.hmm"), tcim::INVALID_ARGUMENT);
    EXPECT(infer(module, {1, 1, 1, 1}) == Values(4, 2));
}

TEST(shared_weights_count_once_and_go_with_the_last_module) {
    Workspace here;
    const std::string rest = "weights = '100MiB'\nworkspace = '10MiB'\n" + OUTPUT;
    const std::string paths[] = {here.model("weights_id = 'llm'\n" + rest, "prefill.hmm"),
                                 here.model("weights_id = 'llm'\n" + rest, "decode.hmm"),
                                 here.model(rest, "other.hmm")};
    std::vector<Module> modules(6);
    {
        Module::WeightManager manager = Module::WeightManager::CreateWeightManager(1);
        const Module::Option option(manager);
        EXPECT_EQ(option.device_id, 1);
        std::vector<std::thread> threads;
        for (int i = 0; i < 6; i++)
            threads.emplace_back([&, i] { EXPECT_OK(modules[i].LoadModel(paths[i % 3], option)); });
        for (auto& thread : threads) thread.join();
    }
    // The six outputs begin one more MiB.
    EXPECT_EQ(used_mib(1), 2 * 100 + 6 * 10 + 1);
    modules.resize(1);
    EXPECT_EQ(used_mib(1), 111);
    modules.emplace_back(paths[0], Module::Option(1));
    EXPECT_EQ(used_mib(1), 221);
    modules.clear();
    EXPECT(used_mib(1) == 0 && used_mib(0) == 0);
}

TEST(a_model_that_does_not_fit_leaves_nothing_behind) {
    Workspace here;
    EXPECT_NOT_MADE(Module(here.model("weights = '20GiB'\nworkspace = '4GiB'\n" + OUTPUT)), tcim::RESOURCE_EXHAUSTED,
                    "device 0 has");
    EXPECT_EQ(used_mib(0), 0);
}

TEST(lazy_tensors_get_memory_at_first_use) {
    Workspace here;
    Module module = here.load("weights = 0\n[[output]]\nname = 'y'\ntype = 'int8'\nshape = [64, 1048576]\n",
                              Module::Option().EnableIOLazyMode());
    EXPECT_EQ(used_mib(0), 0);
    EXPECT(module.GetDevOutput("y") == module.GetDevOutput("y"));
    EXPECT_EQ(used_mib(0), 64);
}

TEST(a_model_for_two_devices_needs_a_ctc_link) {
    setenv("NPUSHIM_MACHINE", HERE "/seven_chips.toml", 1);
    Workspace here;
    const std::string path = here.model("devices = 2\nweights = '200MiB'\n" + DOUBLER + INPUT + OUTPUT + "split = 1\n");
    EXPECT_NOT_MADE(Module(path, on({0, 2})), tcim::INVALID_ARGUMENT,
                    "device 0 (group 0, chip 0), device 2 (group 0, chip 2) cannot run one CTC inference");
    EXPECT_NOT_MADE(Module(path, on({0, 5})), tcim::INVALID_ARGUMENT, "not in one group");
    EXPECT_NOT_MADE(Module(path), tcim::INVALID_ARGUMENT, "devices = 2, and the load has 1");

    Module module(path, on({5, 4}));
    EXPECT(used_mib(4) == 101 && used_mib(5) == 101);
    EXPECT(infer(module, {1, 2, 3, 4}) == (Values{2, 4, 6, 8}));
    tcim::CompTensor copies(module.GetDevInput("x")), halves(module.GetDevOutput("y"));
    EXPECT(values(copies.SubTensors().at(1)) == (Values{1, 2, 3, 4}) && copies.SubTensors()[1].DeviceId() == 4);
    EXPECT(values(halves.SubTensors().at(1)) == (Values{4, 8}));

    Tensor other = halves.AsTensor().Clone(false);
    EXPECT_OK(module.SetDevOutput("y", other));
    infer(module, {5, 6, 7, 8});
    EXPECT(values(other) == (Values{10, 12, 14, 16}));
    EXPECT_REFUSED(module.SetDevInput("x", other), tcim::INVALID_ARGUMENT, "needs the model's layout");
    EXPECT_REFUSED(module.SetDevInput("x", copies.SubTensors()[0]), tcim::INVALID_ARGUMENT,
                   "needs a COMPND tensor on device 5 and device 4");
}

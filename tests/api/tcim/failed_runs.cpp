// No output of a failed run reads as good, however the run failed and however the output is read.
#include <functional>

#include "fixture.h"
#include "npushim.h"

static void on_m50() { setenv("NPUSHIM_MACHINE", "m50", 1); }

static tcim_status time_out(const npushim_model_run*) { return TCIM_TIMEOUT; }

static void expect_unreadable(Module& module, Tensor& fetched, tcim::Status status) {
    Tensor copy = Tensor::CreateHostTensor(square()), device = Tensor::CreateDeviceTensor(square());
    Buffer borrowed = Buffer::CreateDeviceBuffer(fetched.Data(), 4, 0, "");
    int32_t first;
    EXPECT_EQ(module.GetOutput("y").GetInitStatus(), status);
    EXPECT_EQ(module.GetOutput("y", copy), status);
    EXPECT_EQ(module.DumpInOut("dump"), status);
    EXPECT_EQ(fetched.CopyTo(device), status);
    EXPECT_EQ(fetched.Clone().GetInitStatus(), status);
    EXPECT_EQ(fetched.SelectBatch({1, 0}).ToHost().GetInitStatus(), status);
    EXPECT_EQ(borrowed.CopyToHost(&first, 4), status);
    EXPECT(!std::filesystem::exists("dump"));
}

TEST(every_way_to_fail_spoils_the_output_until_a_run_succeeds) {
    on_m50();
    Workspace here;
    const std::pair<std::function<int()>, tcim::Status> ways[] = {
        {[] { return npushim_register_model("double", time_out, nullptr); }, tcim::TIMEOUT},
        {[] { return npushim_register_model("double", nullptr, nullptr); }, tcim::UNSUPPORTED},
        {[] { return npushim_fault_arm("task:tcim_module_run"); }, tcim::ERR_KERNEL},
        {[] { return npushim_fault_arm("fail:tcim_module_run,code=14"); }, tcim::RECOVERING},
    };
    for (const auto& [arrange, status] : ways) {
        for (const std::string& layout : {std::string(), PADDED}) {
            Module module = here.load(DOUBLER + INPUT + OUTPUT + layout);
            Tensor fetched = module.GetDevOutput("y");
            // A good run that is still queued must not hide the failure behind it.
            EXPECT_OK(module.SetInput("x", host({1, 2, 3, 4})) || module.Run() || arrange());
            const tcim::Status queued = module.Run();
            EXPECT_EQ(queued | module.Sync(), status);
            expect_unreadable(module, fetched, status);

            EXPECT_OK(npushim_fault_clear() | npushim_register_model("double", Workspace::twice, &here.runs));
            EXPECT(infer(module, {5, 6, 7, 8}) == (Values{10, 12, 14, 16}));
            EXPECT_OK(fetched.Buffer().Clone().GetInitStatus());
        }
    }
}

TEST(a_run_on_a_failed_runs_output_fails_and_one_before_it_does_not) {
    on_m50();
    Workspace here;
    Module first = here.load(), second = here.load();
    Tensor early = Tensor::CreateDeviceTensor(square()), late = Tensor::CreateDeviceTensor(square());
    tcim::Stream stream;
    EXPECT_OK(first.SetStream(stream) | second.SetStream(stream) | second.SetDevInput("x", first.GetDevOutput("y")));
    EXPECT_OK(first.SetInput("x", host({1, 2, 3, 4})) | npushim_fault_arm("task:tcim_module_run,nth=3"));
    for (Tensor* result : {&early, &late}) {
        EXPECT_OK(second.SetDevOutput("y", *result));
        EXPECT_OK(first.Run());
        EXPECT_OK(second.Run());
    }
    EXPECT_EQ(stream.Sync(), tcim::ERR_KERNEL);
    EXPECT(values(early) == (Values{4, 8, 12, 16}));
    EXPECT_NOT_MADE(late.ToHost(), tcim::INVALID_ARGUMENT, "input \"x\" was to be written by a run");
}

TEST(a_queued_set_input_that_fails_fails_the_run_after_it) {
    on_m50();
    Workspace here;
    Module module = here.load();
    EXPECT_OK(module.Run() | npushim_fault_arm("task:tcim_module_set_input,nth=1"));
    EXPECT_OK(module.SetInput("x", host({1, 2, 3, 4})));
    EXPECT_EQ(module.Run(true), tcim::ERR_KERNEL);
    EXPECT_EQ(module.GetOutput("y").GetInitStatus(), tcim::INVALID_ARGUMENT);
    EXPECT(infer(module, {1, 2, 3, 4}) == (Values{2, 4, 6, 8}));
}

TEST(the_loss_of_either_device_spoils_the_part_on_the_other) {
    on_m50();
    Workspace here;
    for (const auto& [first, lost, spared] : {std::tuple(0, 0, 1), std::tuple(2, 3, 0)}) {
        Module module = here.load("devices = 2\n" + DOUBLER + INPUT + OUTPUT + "split = 0\n", on({first, first + 1}));
        Tensor part = tcim::CompTensor(module.GetDevOutput("y")).SubTensors()[spared];
        infer(module, {1, 2, 3, 4});
        EXPECT_OK(npushim_fault_arm(("lose:tcim_module_run,nth=1,device=" + std::to_string(lost)).c_str()));
        EXPECT_EQ(module.Run(true), tcim::ERR_FATAL);
        EXPECT_EQ(part.ToHost().GetInitStatus(), tcim::ERR_FATAL);
    }
}

TEST(only_the_bytes_that_are_written_again_become_readable) {
    Workspace here;
    Module module = here.load();
    Tensor output = module.GetDevOutput("y");
    Tensor left = output.SelectROI({0, 0}, {2, 1}), right = output.SelectROI({0, 1}, {2, 1});
    EXPECT_OK(npushim_register_model("double", time_out, nullptr));
    EXPECT_EQ(module.Run(true), tcim::TIMEOUT);
    EXPECT_OK(left.SetZero());
    EXPECT(values(left) == Values(2, 0));
    EXPECT_EQ(right.SelectBatch({0}).ToHost().GetInitStatus(), tcim::TIMEOUT);
    EXPECT_OK(right.SetZero());
    EXPECT(values(output) == Values(4, 0));
}

TEST(a_run_with_a_bad_option_spoils_the_output_too) {
    Workspace here;
    Module module = here.load();
    infer(module, {1, 2, 3, 4});
    Tensor fetched = module.GetDevOutput("y");
    EXPECT_EQ(module.Run(true, Module::RunOption().CoreMask(-1)), tcim::INVALID_ARGUMENT);
    expect_unreadable(module, fetched, tcim::INVALID_ARGUMENT);
}

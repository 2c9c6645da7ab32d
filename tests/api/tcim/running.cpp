#define TCIM_USE_DEPERATED_API
#include <thread>

#include "fixture.h"

TEST(padding_is_hidden_from_the_function_and_the_host) {
    Workspace here;
    Module module = here.load(DOUBLER + INPUT + PADDED + OUTPUT + PADDED + "scale = 0.5\nzero_point = 2\n");
    EXPECT(infer(module, {1, 2, 3, 4}) == (Values{2, 4, 6, 8}));
    int32_t second_row;
    EXPECT_OK(module.GetDevOutput("y").Buffer().CopyToHost(&second_row, 4, 64));
    EXPECT_EQ(second_row, 6);
    EXPECT(static_cast<float*>(module.GetOutput("y").AsType(tcim::FLOAT32).Data())[3] == 3);

    Tensor copy = Tensor::CreateHostTensor(square());
    EXPECT_OK(module.GetInput("x", copy));
    EXPECT(values(copy) == (Values{1, 2, 3, 4}));
    EXPECT(module.GetOutput("y", tcim::HDPL) == module.GetDevOutput("y"));
}

TEST(a_model_runs_with_inputs_that_were_never_set) {
    Workspace here;
    Module module = here.load();
    infer(module, {1, 2, 3, 4});
    module = Module();
    module = here.load();
    EXPECT_OK(module.Run(true, Module::RunOption().Rounds(5).CoreMask(3)));
    EXPECT(values(module.GetOutput("y")) == Values(4, 0) && here.runs == 6);
}

TEST(a_tensor_starts_as_zeros_whatever_was_freed_before) {
    setenv("NPUSHIM_CHECK", "api", 1);  // `all` reports the read
    Workspace here;
    for (const size_t count : {1 << 17, 1 << 18, 1 << 19, 1 << 22}) {
        EXPECT_OK(Buffer::CreateDeviceBuffer(3 * count).MemSet(7));
        Module module = here.load("[[output]]\nname = 'y'\ntype = 'int32'\nshape = [" + std::to_string(count) + "]\n");
        EXPECT(values(module.GetDevOutput("y")) == Values(count, 0));
    }
}

TEST(each_queued_run_keeps_the_input_that_it_was_given) {
    Workspace here;
    Module module = here.load();
    std::vector<Tensor> outputs;
    for (int i = 0; i < 50; i++) {
        EXPECT_OK(module.SetDevOutput("y", outputs.emplace_back(Tensor::CreateDeviceTensor(square()))));
        Tensor input = host(Values(4, i));
        if (i % 3 == 0) {
            Tensor device = Tensor::CreateDeviceTensor(square());
            EXPECT_OK(input.CopyTo(device));
            input = device;
        }
        EXPECT_OK(module.SetInput("x", input));
        EXPECT_OK(module.Run());
    }
    EXPECT_OK(module.Sync());
    for (int i = 0; i < 50; i++) EXPECT(values(outputs[i]) == Values(4, 2 * i));
}

TEST(set_input_takes_effect_at_the_call_whatever_is_queued) {
    Workspace here;
    for (const bool own_run : {false, true}) {
        Module module = here.load(), neighbour = here.load(), elsewhere = here.load();
        Tensor input = module.GetDevInput("x");
        tcim::Stream stream;
        EXPECT_OK(module.SetStream(stream) | neighbour.SetStream(stream) | elsewhere.SetDevInput("x", input));
        const auto set_behind_a_run = [&](int32_t value) {
            EXPECT_OK((own_run ? module : neighbour).Run());
            EXPECT_OK(module.SetInput("x", host(Values(4, value))));
        };
        set_behind_a_run(10);
        EXPECT(values(input) == Values(4, 10));
        set_behind_a_run(20);
        EXPECT_OK(elsewhere.Run(true));
        EXPECT(values(elsewhere.GetOutput("y")) == Values(4, 40));
        set_behind_a_run(30);
        EXPECT_OK(host(Values(4, 7)).CopyTo(input));
        EXPECT_OK(module.Run(true));
        EXPECT(values(module.GetOutput("y")) == Values(4, 14));
    }
}

TEST(modules_on_one_stream_form_a_pipeline) {
    Workspace here;
    std::vector<std::string> dummies = {"x"};
    Module first = here.load(), second = here.load(DOUBLER + INPUT + OUTPUT, Module::Option().SetDummyTensors(dummies));
    EXPECT_EQ(second.GetDevInput("x").GetInitStatus(), tcim::UNINITIALIZED);
    Tensor copy = Tensor::CreateHostTensor(square());
    EXPECT_REFUSED(second.GetInput("x", copy), tcim::INVALID_ARGUMENT, "is a dummy");
    EXPECT_REFUSED(second.Run(), tcim::INVALID_ARGUMENT, "input \"x\" is a dummy");

    tcim::Stream stream;
    EXPECT_OK(first.SetStream(stream) | second.SetStream(stream) | second.SetDevInput("x", first.GetDevOutput("y")));
    EXPECT_OK(first.SetInput("x", host({1, 2, 3, 4})));
    EXPECT_OK(first.Run());
    EXPECT_OK(second.Run());
    first = Module();
    EXPECT_OK(stream.Sync());
    EXPECT(values(second.GetOutput("y")) == (Values{4, 8, 12, 16}));
}

TEST(two_modules_share_state_that_the_model_updates) {
    Workspace here;
    const auto count = [](const npushim_model_run* run) {
        static_cast<int32_t*>(run->outputs[0].data)[0] = ++static_cast<int32_t*>(run->inputs[0].data)[3];
        return TCIM_OK;
    };
    EXPECT_OK(npushim_register_model("count", count, nullptr));
    const std::string manifest = "function = 'count'\n" + INPUT + PADDED + "state = true\n" + OUTPUT;
    Module prefill = here.load(manifest), decode = here.load(manifest);
    EXPECT_OK(decode.SetInput("x", prefill.GetDevInput("x")));
    EXPECT_OK(prefill.Run(true));
    EXPECT_OK(decode.Run(true));
    EXPECT_EQ(values(decode.GetOutput("y"))[0], 2);
}

TEST(a_module_that_goes_finishes_its_runs) {
    Workspace here;
    EXPECT_OK(here.load().Run());
    EXPECT(here.runs == 1 && used_mib(0) == 0);
}

TEST(a_function_comes_from_a_library) {
    setenv("NPUSHIM_KERNELS", STAND_IN, 1);
    Workspace here;
    for (const char* library : {"", "library = '" STAND_IN "'\n"}) {
        Module module = here.load(library + ("function = 'negate'\n" + INPUT + OUTPUT));
        EXPECT(infer(module, {1, 2, 3, 4}) == (Values{-1, -2, -3, -4}));
    }
    EXPECT_REFUSED(here.load("function = 'f'\nlibrary = 'absent.so'\n" + OUTPUT).Run(), tcim::INVALID_ARGUMENT,
                   "absent.so");
}

TEST(with_nothing_to_run_the_status_is_not_one_that_clients_retry) {
    Workspace here;
    EXPECT_REFUSED(here.load(OUTPUT).Run(), tcim::UNSUPPORTED, "add `onnx`");
    EXPECT_REFUSED(here.load("function = 'f'\n" + OUTPUT).Run(), tcim::UNSUPPORTED, "export npushim_model_f");
    EXPECT_OK(npushim_register_model("double", nullptr, nullptr));
    EXPECT_REFUSED(here.load().Run(), tcim::UNSUPPORTED, "npushim_register_model");
}

TEST(a_functions_failure_shows_at_the_next_sync_and_spoils_the_output) {
    Workspace here;
    Module module = here.load();
    EXPECT_OK(npushim_register_model("double", [](const npushim_model_run*) { return TCIM_TIMEOUT; }, nullptr));
    EXPECT_OK(module.Run());
    EXPECT_REFUSED(module.Sync(), tcim::TIMEOUT, "stand-in returned TIMEOUT");
    EXPECT_NOT_MADE(module.GetOutput("y"), tcim::TIMEOUT, "the latest run failed");
    EXPECT_REFUSED(here.load().Run(), tcim::OK, "nothing waited for a run that failed");

    EXPECT_OK(npushim_register_model("double", Workspace::twice, &here.runs));
    EXPECT(infer(module, {1, 1, 1, 1}) == Values(4, 2));
}

TEST(threads_share_a_stream) {
    Workspace here;
    tcim::Stream stream;
    std::vector<std::thread> threads;
    for (int id = 0; id < 4; id++) {
        threads.emplace_back([&stream, id, module = here.load()]() mutable {
            EXPECT_OK(module.SetStream(stream));
            for (int i = 0; i < 100; i++) EXPECT(infer(module, {id, i, 0, 0}) == (Values{2 * id, 2 * i, 0, 0}));
        });
    }
    for (auto& thread : threads) thread.join();
    EXPECT_EQ(here.runs, 400);
}

#include "fixture.h"

// Plays the card: two runs, each dumped.
static void record(Workspace& here) {
    Module card = here.load(DOUBLER + INPUT + OUTPUT + PADDED);
    infer(card, {1, 2, 3, 4});
    EXPECT_OK(card.DumpInOut("dumps/a"));
    infer(card, {5, 6, 7, 8});
    EXPECT_OK(card.DumpInOut("dumps/b"));
    here.runs = 0;
}

static const std::string RECORDED = "recordings = ['dumps/a', 'dumps/b']\n";

TEST(the_command_turns_dumps_into_a_fixture) {
    Workspace here;
    record(here);
    EXPECT(system("'" SDK "/bin/npushim' manifest m.hmm dumps/a dumps/b") != 0);
    EXPECT_OK(system("'" SDK "/bin/npushim' manifest m.hmm dumps/a dumps/b --force"));
    for (Module module : {Module("m.hmm"), Module("abc", 3)}) {
        EXPECT(infer(module, {5, 6, 7, 8}) == (Values{10, 12, 14, 16}));
        EXPECT(infer(module, {1, 2, 3, 4}) == (Values{2, 4, 6, 8}));
        EXPECT_EQ(module.GetOutputInfo("y").MemSize(), 128);
    }
    EXPECT_EQ(here.runs, 0);
}

TEST(inputs_that_were_never_recorded_fail_the_run) {
    Workspace here;
    record(here);
    Module module = here.load(RECORDED + INPUT + OUTPUT);
    EXPECT_OK(module.SetInput("x", host({5, 6, 0, 8})));
    EXPECT_REFUSED(module.Run(true), tcim::UNSUPPORTED,
                   "dumps/b, differs first at element 2 of input \"x\" (1 in all)");
    EXPECT_REFUSED(module.DumpInOut("dumps/c"), tcim::UNSUPPORTED, "no recording");
}

TEST(a_function_serves_what_was_not_recorded) {
    Workspace here;
    record(here);
    Module module = here.load(RECORDED + DOUBLER + INPUT + OUTPUT);
    EXPECT(infer(module, {1, 2, 3, 4}) == (Values{2, 4, 6, 8}) && here.runs == 0);
    EXPECT(infer(module, {9, 9, 9, 9}) == Values(4, 18) && here.runs == 1);
}

TEST(a_recorded_run_advances_the_state_that_the_function_computes_from) {
    Workspace here;
    record(here);
    const auto count = [](const npushim_model_run* run) {
        static_cast<int32_t*>(run->outputs[0].data)[0] = ++static_cast<int32_t*>(run->inputs[1].data)[0];
        return TCIM_OK;
    };
    EXPECT_OK(npushim_register_model("count", count, nullptr));
    const std::string steps = "[[input]]\nname = 'steps'\ntype = 'int32'\nshape = [1]\nstate = true\n";
    Module module = here.load(RECORDED + "function = 'count'\n" + INPUT + steps + OUTPUT);
    EXPECT(infer(module, {1, 2, 3, 4}) == (Values{2, 4, 6, 8}));
    EXPECT_EQ(infer(module, {9, 9, 9, 9})[0], 2);
}

TEST(a_dumps_inputs_can_be_loaded) {
    Workspace here;
    record(here);
    Module module = here.load();
    EXPECT_OK(module.LoadDumpInput("dumps/b"));
    EXPECT(values(module.GetDevInput("x")) == (Values{5, 6, 7, 8}));
    EXPECT_REFUSED(here.load(OUTPUT).LoadDumpInput("dumps/b"), tcim::OK, "the model has no input \"x\"");
    EXPECT_REFUSED(module.LoadDumpInput("absent"), tcim::INVALID_ARGUMENT, "absent: No such file");
    EXPECT_OK(module.Run(true));
    EXPECT_REFUSED(module.DumpInOut("m.hmm"), tcim::INVALID_ARGUMENT, "m.hmm: File exists");
}

TEST(a_damaged_recording_fails_the_load) {
    Workspace here;
    record(here);
    const std::string other = "[[output]]\nname = 'y'\ntype = 'int32'\nshape = [4]\n";
    EXPECT_NOT_MADE(Module(here.model(RECORDED + INPUT + other)), tcim::INVALID_ARGUMENT, "it holds int32 [2, 2]");
    std::filesystem::resize_file("dumps/b/output_y.npy", std::filesystem::file_size("dumps/b/output_y.npy") - 1);
    EXPECT_NOT_MADE(Module(here.model(RECORDED + INPUT + OUTPUT)), tcim::INVALID_ARGUMENT, "b/output_y.npy: truncated");
}

TEST(recordings_that_disagree_answer_neither_run) {
    Workspace here;
    record(here);
    Module stateful = here.load(RECORDED + INPUT + "state = true\n" + OUTPUT);
    EXPECT_REFUSED(stateful.Run(true), tcim::UNSUPPORTED, "dumps/b cannot be told apart");

    std::filesystem::copy("dumps/a", "dumps/twin");
    EXPECT_OK(here.load("recordings = ['dumps/a', 'dumps/twin']\n" + INPUT + "state = true\n" + OUTPUT).Run(true));

    std::filesystem::copy("dumps/b/output_y.npy", "dumps/twin", std::filesystem::copy_options::overwrite_existing);
    Module module = here.load("recordings = ['dumps/a', 'dumps/b', 'dumps/twin']\n" + INPUT + OUTPUT);
    EXPECT(infer(module, {5, 6, 7, 8}) == (Values{10, 12, 14, 16}));
    EXPECT_OK(module.SetInput("x", host({1, 2, 3, 4})));
    EXPECT_REFUSED(module.Run(true), tcim::UNSUPPORTED, "dumps/twin cannot be told apart");
    EXPECT(system("'" SDK "/bin/npushim' manifest m.hmm dumps/a dumps/twin --force") != 0);
}

static std::string content(const std::string& path) {
    std::ifstream file(path);
    return {std::istreambuf_iterator<char>(file), {}};
}

TEST(a_dump_replaces_only_a_dump_of_ours) {
    namespace fs = std::filesystem;
    Workspace here;
    record(here);
    for (const char* directory : {"bare", "indexed", "edited", "linked"}) fs::copy("dumps/a", directory);
    fs::remove("bare/model.json");
    std::ofstream("indexed/model.json") << R"({"Golden": {}, "Model": {}})";
    fs::copy("dumps/b/output_y.npy", "edited", fs::copy_options::overwrite_existing);
    fs::remove("linked/output_y.npy");
    fs::create_symlink("../bare/output_y.npy", "linked/output_y.npy");

    Module module = here.load();
    infer(module, {9, 9, 9, 9});
    for (const std::string directory : {"bare", "indexed", "edited", "linked"}) {
        const auto files = [&] {
            return content(directory + "/input_x.npy") + content(directory + "/output_y.npy") +
                   content(directory + "/model.json");
        };
        const std::string before = files();
        EXPECT_REFUSED(module.DumpInOut(directory), tcim::ALREADY_EXISTS, "may be a card's recording");
        EXPECT(files() == before);
    }
    EXPECT_OK(module.DumpInOut("dumps/a"));
    Module replay = here.load(RECORDED + INPUT + OUTPUT);
    EXPECT(infer(replay, {9, 9, 9, 9}) == Values(4, 18));

    // The program that made the recording, run again.
    infer(module, {1, 2, 3, 4});
    EXPECT_OK(module.DumpInOut("bare"));
    EXPECT(!fs::exists("bare/model.json"));
}

TEST(the_command_replaces_only_a_manifest) {
    Workspace here;
    record(here);
    std::ofstream("Cargo.toml") << "[package]\n";
    for (const std::string path : {"m.hmm", "dumps/a/output_y.npy", "dumps/a/model.json", "Cargo.toml"}) {
        const std::string before = content(path);
        EXPECT(system(("'" SDK "/bin/npushim' manifest m.hmm dumps/a --force --output " + path).c_str()) != 0);
        EXPECT(!before.empty() && content(path) == before);
    }
}

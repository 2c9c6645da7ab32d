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
    EXPECT_NOT_MADE(Module(here.model(RECORDED + INPUT + other)), tcim::INVALID_ARGUMENT, "it holds INT32 [2, 2]");
    std::filesystem::resize_file("dumps/b/output_y.npy", std::filesystem::file_size("dumps/b/output_y.npy") - 1);
    EXPECT_NOT_MADE(Module(here.model(RECORDED + INPUT + OUTPUT)), tcim::INVALID_ARGUMENT, "b/output_y.npy: truncated");
}

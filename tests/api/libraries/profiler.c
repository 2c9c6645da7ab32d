/* Marks and ranges, in a profile and in the trace. */
#include "acl/acl_prof.h"
#include "files.h"
#include "mstx/ms_tools_ext.h"

static aclprofConfig *start_profile(void) {
    EXPECT_OK(aclprofInit("profile", 7));
    aclprofConfig *config = aclprofCreateConfig((uint32_t[]){0}, 1, ACL_AICORE_NONE, NULL, ACL_PROF_MSPROFTX);
    EXPECT_OK(aclprofStart(config));
    return config;
}

static void *stamp_named(const char *name) {
    void *stamp = aclprofCreateStamp();
    EXPECT_OK(aclprofSetStampTraceMessage(stamp, name, (uint32_t)strlen(name)));
    return stamp;
}

static void stop_range(void *id) { EXPECT_OK(aclprofRangeStop(*(uint32_t *)id)); }

TEST(the_profilers_calls_come_in_order) {
    enter_scratch();
    open_device();
    aclprofConfig *early = aclprofCreateConfig((uint32_t[]){0}, 1, ACL_AICORE_NONE, NULL, 0);
    EXPECT(!aclprofCreateConfig((uint32_t[]){99}, 1, ACL_AICORE_NONE, NULL, 0) && !aclprofCreateStamp());
    EXPECT_ERROR(aclprofStart(early), PROF_NOT_RUN);
    EXPECT_ERROR(aclprofInit("/dev/null/below", 15), INVALID_FILE);
    aclprofConfig *config = start_profile();
    EXPECT_OK(aclprofSetConfig(ACL_PROF_STORAGE_LIMIT, "200MB", 5));
    EXPECT_ERROR(aclprofSetConfig(ACL_PROF_ARGS_MAX, "", 0), INVALID_PARAM);
    EXPECT_ERROR(aclprofInit("profile", 7), REPEAT_INITIALIZE);
    EXPECT_ERROR(aclprofStart(early), PROF_ALREADY_RUN);
    EXPECT_ERROR(aclprofPop(), INVALID_PARAM);
    EXPECT_OK(aclprofStop(config));
    EXPECT_ERROR(aclprofStop(config), PROF_NOT_RUN);
    EXPECT_OK(aclprofDestroyConfig(config));
    EXPECT_OK(aclprofFinalize());
    EXPECT_ERROR(aclprofFinalize(), PROF_NOT_RUN);
}

TEST(each_kind_of_range_is_in_the_profile_while_it_runs) {
    enter_scratch();
    aclrtStream stream = open_stream();
    mstxMarkA("too early", NULL);
    aclprofConfig *config = start_profile();
    uint32_t id = 0;
    void *stamp = stamp_named("a \"mark\"");
    EXPECT_OK(aclprofMark(stamp));
    aclprofDestroyStamp(stamp);
    EXPECT_OK(aclprofMarkEx("on a stream", 11, stream));
    EXPECT_OK(aclprofPush(stamp_named("pushed")));
    EXPECT_OK(aclprofRangeStart(stamp_named("shared"), &id));
    EXPECT_OK(aclprofPop());
    on_another_thread(stop_range, &id);
    aclprofTensorInfo info = {.opNameId = aclprofStr2Id("operator"), .opTypeId = aclprofStr2Id("Add")};
    EXPECT_OK(aclprofRangePushEx(&(aclprofEventAttributes){.message.tensorInfo = &info}));
    EXPECT_OK(aclprofRangePop());
    aclprofStepInfo *step = aclprofCreateStepInfo();
    EXPECT_OK(aclprofGetStepTimestamp(step, ACL_STEP_START, stream));
    EXPECT_OK(aclprofGetStepTimestamp(step, ACL_STEP_END, stream));
    aclprofDestroyStepInfo(step);
    mstxRangeEnd(mstxRangeStartA("by mstx", stream));
    EXPECT_OK(aclprofStop(config));
    mstxMarkA("too late", NULL);

    const char *profile = read_only_match("profile/npushim_*.json", NULL);
    const char *const ranges[] = {"\"pushed\"", "\"shared\"", "\"operator\"", "\"step\"", "\"by mstx\""};
    for (int i = 0; i < 5; i++) EXPECT_EQ(occurrences(profile, ranges[i]), 2);
    EXPECT(occurrences(profile, "\"ph\":\"b\"") == 5 && occurrences(profile, "\"ph\":\"e\"") == 5);
    EXPECT_CONTAINS(profile, "\"a \\\"mark\\\"\"");
    EXPECT_CONTAINS(profile, "\"on a stream\"");
    EXPECT_EQ(occurrences(profile, "\"too "), 0);
}

TEST(the_trace_has_ranges_with_no_profiler_started) {
    enter_scratch();
    setenv("NPUSHIM_TRACE", "trace.json", 1);
    mstxDomainHandle_t domain = mstxDomainCreateA("loader");
    EXPECT(domain && domain == mstxDomainCreateA("loader"));
    mstxDomainRangeEnd(domain, mstxDomainRangeStartA(domain, "batch", NULL));
    mstxDomainMarkA(domain, "epoch", NULL);
    mstxDomainDestroy(domain);
    EXPECT_OK(aclprofMark(stamp_named("stamped")));
    const char *trace = read_only_match("trace.json", NULL);
    EXPECT_EQ(occurrences(trace, "\"cat\":\"annotation\""), 4);
    EXPECT_EQ(occurrences(trace, "\"domain\":\"loader\""), 2);
}

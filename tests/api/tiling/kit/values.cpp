// The kit's value types, its log, and securec.h.
#include "../stderr_of.h"
#include "acl/acl.h"
#include "base/alog_pub.h"
#include "base/err_msg.h"
#include "register/tilingdata_base.h"
#include "tiling/tiling_api.h"

TEST(type_sizes_count_narrow_types_in_bits)
{
    EXPECT_EQ(ge::DT_BF16, 27);
    EXPECT_EQ(ge::GetSizeByDataType(ge::DT_BF16), 2);
    EXPECT_EQ(ge::GetSizeByDataType(ge::DT_COMPLEX128), 16);
    EXPECT_EQ(ge::GetSizeByDataType(ge::DT_FLOAT6_E2M3), 1006);
    for (int type : {5, 13, 28, 43, -7}) EXPECT_EQ(ge::GetSizeByDataType(ge::DataType(type)), -1);
    EXPECT_EQ(ge::GetPrimaryFormat(0x400 | ge::FORMAT_FRACTAL_NZ), 29);
}

TEST(strings_compare_as_text)
{
    using S = ge::AscendString;
    EXPECT(S("ab") == "ab" && S("ab") != "a" && S("a") < "ab" && S("z") < "\xE7" && S(nullptr) == "");
    EXPECT_EQ(S("abc").GetLength(), 3);
    EXPECT_EQ(*S().GetString(), 0);
}

TEST(shapes_keep_the_vendors_edge_cases)
{
    gert::Shape shape{2, 3, 4};
    EXPECT_EQ(shape.GetShapeSize(), 24);
    EXPECT_EQ(shape.GetDim(3), 0);
    EXPECT_EQ(shape.GetDim(25), INT64_MIN);
    shape.SetDimNum(2);
    EXPECT(shape == gert::Shape({2, 3}) && shape != gert::Shape({2, 3, 0}));
    EXPECT(gert::Shape().IsScalar() && gert::Shape().GetShapeSize() == 1);
    EXPECT_EQ(gert::Shape({1LL << 32, 1LL << 32}).GetShapeSize(), INT64_MIN);
    for (int i = 0; i < 30; i++) shape.AppendDim(1);
    EXPECT_EQ(shape.GetDimNum(), 25);
    EXPECT(gert::Shape({1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1}).IsScalar());
}

TEST(buffers_refuse_what_does_not_fit)
{
    const auto buffer = gert::ContinuousVector::Create<int32_t>(3);
    auto *vector = reinterpret_cast<gert::ContinuousVector *>(buffer.get());
    EXPECT_OK(vector->SetSize(3));
    EXPECT_EQ(vector->SetSize(4), 50331644);
    EXPECT_EQ(vector->GetSize(), 3);
    EXPECT(gert::ContinuousVector::Create<int64_t>(SIZE_MAX / 4) == nullptr);
    EXPECT(gert::TilingData::CreateCap(SIZE_MAX - 8) == nullptr);
}

TEST(cumsum_sizes)
{
    const auto sizes = [](std::vector<int64_t> dims, uint32_t typeSize, bool lastAxis) {
        std::pair<uint32_t, uint32_t> maxAndMin{7, 7};
        AscendC::GetCumSumMaxMinTmpSize(ge::Shape(dims), typeSize, lastAxis, false, maxAndMin.first, maxAndMin.second);
        return maxAndMin;
    };
    EXPECT(sizes({17, 16}, 2, true) == std::pair(32U * 16 * 6, 16U * 16 * 6));
    EXPECT(sizes({16, 8}, 4, true) == std::pair(16U * 8 * 8, 16U * 8 * 8));
    EXPECT(sizes({3, 16}, 2, false) == std::pair(4U * 3 * 16, 4U * 3 * 16));
    EXPECT(sizes({3, 16}, 4, false) == std::pair(0U, 0U));
    for (auto untouched : {sizes({3, 15}, 2, true), sizes({16}, 2, true),
                           sizes({3, 32}, 1, true), sizes({3, 0}, 2, true)})
        EXPECT(untouched == std::pair(7U, 7U));
}

TEST(the_log_follows_the_vendors_variable)
{
    unsetenv("ASCEND_GLOBAL_LOG_LEVEL");
    EXPECT(AlogCheckDebugLevel(OP, DLOG_ERROR) == 1 && AlogCheckDebugLevel(OP, DLOG_WARN) == 0);
    EXPECT_EQ(*STDERR_OF(AlogRecord(OP, DLOG_TYPE_DEBUG, DLOG_INFO, "hidden")), 0);
    setenv("ASCEND_GLOBAL_LOG_LEVEL", "1", 1);
    EXPECT_EQ(std::strcmp(STDERR_OF(AlogRecord(OP, DLOG_TYPE_RUN, DLOG_INFO, "m=%d\n", 5)), "[INFO] m=5\n"), 0);
    EXPECT_CONTAINS(STDERR_OF(AlogRecord(OP, 0, DLOG_ERROR, "%s", "\x1b[2J\xc2\x9b µ")), "\\u{1b}[2J\\u{9b} µ\n");
    EXPECT_CONTAINS(STDERR_OF(AlogRecord(OP, 0, DLOG_ERROR, "%s", "a\nb")), "[ERROR] a\n[ERROR]   b\n");
    for (int level : {-1, DLOG_NULL, 99}) EXPECT_EQ(*STDERR_OF(AlogRecord(OP, 0, level, "no such level")), 0);
    EXPECT_EQ(AlogRecord(OP, 0, DLOG_ERROR, nullptr), -1);
}

TEST(a_reported_error_reaches_the_runtimes_text)
{
    EXPECT_OK(REPORT_INNER_ERR_MSG("E89999", "no arguments"));
    EXPECT_OK(REPORT_INNER_ERR_MSG("E69999", "m is %d", 0));
    const char *text = aclGetRecentErrMsg();
    EXPECT_CONTAINS(text, "E89999: no arguments");
    EXPECT_CONTAINS(text, "E69999: m is 0");
}

TEST(secure_functions_stay_in_bounds)
{
    char text[8] = "1234567";
    EXPECT_OK(memcpy_s(text, 4, "ab", 2));
    EXPECT(memset_s(text, 1, 'x', 2) != EOK && std::strcmp(text, "xb34567") == 0);
    EXPECT(memcpy_s(text, 4, text + 1, 2) != EOK && std::memcmp(text, "\0\0\0\0" "567", 8) == 0);
    EXPECT(strcpy_s(text, 4, "abcd") != EOK && text[0] == 0 && text[4] == '5');
    EXPECT(strcpy_s(text, 4, nullptr) != EOK && memcpy_s(nullptr, 4, "a", 1) != EOK);
    EXPECT(strcpy_s(text, 4, "abc") == EOK && std::strcmp(text, "abc") == 0);
    EXPECT(snprintf_s(text, 8, 3, "%d", 123) == 3 && std::strcmp(text, "123") == 0);
    EXPECT(snprintf_s(text, 8, 3, "%d", 4567) == -1 && std::strcmp(text, "456") == 0);
    EXPECT(snprintf_s(text, 3, SIZE_MAX, "%d", 789) == -1 && std::strcmp(text, "78") == 0);
}

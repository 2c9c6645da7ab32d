// The classes of BEGIN_TILING_DATA_DEF, and template tiling keys.
#define ASCENDC_DEBUG
#include "../stderr_of.h"
#include "ascendc/host_api/tiling/template_argument.h"
#include "npushim/op_definition.h"
#include "register/tilingdata_base.h"

namespace optiling {

BEGIN_TILING_DATA_DEF(Inner)
TILING_DATA_FIELD_DEF(uint8_t, flag);
TILING_DATA_FIELD_DEF_ARR(uint16_t, 2, pair);
END_TILING_DATA_DEF;

BEGIN_TILING_DATA_DEF(Outer)
TILING_DATA_FIELD_DEF(uint8_t, first);
TILING_DATA_FIELD_DEF_STRUCT(Inner, inner);
TILING_DATA_FIELD_DEF(uint8_t, after);
TILING_DATA_FIELD_DEF(uint32_t, word);
TILING_DATA_FIELD_DEF_STRUCT(TCubeTiling, cube);
TILING_DATA_FIELD_DEF(uint8_t, last);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Nest_7, Outer)

}  // namespace optiling

namespace {

using Bytes = std::vector<uint8_t>;

// Sets each field, and gives the bytes that the vendor's rules then give.
Bytes Fill(optiling::Outer &tiling)
{
    const uint16_t pair[] = {3, 4};
    tiling.set_first(1), tiling.inner.set_flag(2), tiling.inner.set_pair(pair), tiling.inner.get_pair()[1] += 256;
    tiling.set_after(5), tiling.set_word(6), tiling.cube.set_M(7), tiling.set_last(8);
    Bytes bytes(232);
    bytes[0] = 1, bytes[8] = 2, bytes[10] = 3, bytes[12] = 4, bytes[13] = 1;
    bytes[16] = 5, bytes[20] = 6, bytes[28] = 7, bytes[224] = 8;
    return bytes;
}

ASCENDC_TPL_ARGS_DECL(Op, ASCENDC_TPL_BOOL_DECL(FLAG, 0, 1), ASCENDC_TPL_DTYPE_DECL(TYPE, 1, 27),
                      ASCENDC_TPL_UINT_DECL(LIST, ASCENDC_TPL_2_BW, ASCENDC_TPL_UI_LIST, 64, 16, 32),
                      ASCENDC_TPL_UINT_DECL(MIX, ASCENDC_TPL_4_BW, ASCENDC_TPL_UI_MIX, 2, 0, 2, 10, 11, 99));
ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_BOOL_SEL(FLAG, 0), ASCENDC_TPL_KERNEL_TYPE_SEL(ASCENDC_TPL_AIV_ONLY)),
                ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_DTYPE_SEL(TYPE, 27),
                                     ASCENDC_TPL_UINT_SEL(MIX, ASCENDC_TPL_UI_RANGE, 1, 10, 99),
                                     ASCENDC_TPL_TILING_STRUCT_SEL(Outer)));

}  // namespace

TEST(nested_structs_are_aligned_and_padded_to_eight)
{
    optiling::Outer tiling;
    const Bytes expected = Fill(tiling);
    optiling::Outer copy = tiling;
    tiling.inner.set_flag(9);
    Bytes saved(copy.GetDataSize(), 0xFF);
    copy.SaveToBuffer(saved.data(), saved.size());
    EXPECT(saved == expected && copy.get_word() == 6 && copy.cube.get_N() == 0);
    EXPECT_CONTAINS(STDERR_OF(tiling.SaveToBuffer(saved.data(), 231)), "Outer has 232 bytes and its buffer 231");
    EXPECT(saved == expected);
}

TEST(fields_can_live_in_the_callers_buffer)
{
    Bytes buffer(232);
    optiling::Outer tiling(buffer.data());
    EXPECT(Fill(tiling) == buffer);
}

TEST(a_registered_struct_lists_its_fields)
{
    EXPECT(npushim::host::FindTilingStruct("Nest") == nullptr);
    const auto &outer = *npushim::host::FindTilingStruct("Nest_7");
    EXPECT(outer.size == 232 && outer.place.line == 15 && outer.fields.size() == 6 && !outer.isLibrary);
    const auto &pair = outer.fields[1].nested->fields[1];
    EXPECT(pair.offset == 2 && pair.size == 4 && pair.count == 2 && std::strcmp(pair.type, "uint16_t") == 0);
    EXPECT(outer.fields[4].nested->isLibrary && outer.fields[4].size == sizeof(AscendC::tiling::TCubeTiling));
}

TEST(appended_data_stops_at_the_capacity)
{
    const auto buffer = gert::TilingData::CreateCap(6);
    auto &data = *reinterpret_cast<gert::TilingData *>(buffer.get());
    data << uint32_t{1} << uint8_t{2};
    EXPECT_CONTAINS(STDERR_OF(EXPECT_EQ(data.Append(uint16_t{3}), ge::GRAPH_FAILED)), "past the capacity of 6");
    EXPECT(data.GetDataSize() == 5 && std::memcmp(data.GetData(), "\1\0\0\0\2", 6) == 0);
}

TEST(a_key_packs_values_and_the_indices_of_uints)
{
    EXPECT_EQ(GET_TPL_TILING_KEY(0, 1, 64, 2), 1 << 1 | 2 << 11);
    EXPECT_EQ(GET_TPL_TILING_KEY(1, 27, 32, 99), 1 | 27 << 1 | 2 << 9 | 5 << 11);
}

TEST(a_bad_key_says_why)
{
    const auto refuses = [](auto encode, const char *why) {
        EXPECT_CONTAINS(STDERR_OF(EXPECT(encode() == INVALID_TILING_KEY)), why);
    };
    refuses([] { return GET_TPL_TILING_KEY(0, 1, 48, 0); }, "LIST is 48, which its ASCENDC_TPL_UINT_DECL lacks");
    refuses([] { return GET_TPL_TILING_KEY(1, 27, 64, 2); }, "no ASCENDC_TPL_ARGS_SEL has the arguments");
    refuses(
        [] {
            return AscendC::EncodeTilingKey(TilingDeclareParams(9, g_tilingDeclareParams[1]), {},
                                            std::vector<uint64_t>(9));
        },
        "past 64 bits");
    EXPECT_CONTAINS(STDERR_OF(GET_TPL_TILING_KEY(0, 1)), "it has 2 arguments, and ASCENDC_TPL_ARGS_DECL has 4");
    EXPECT_CONTAINS(STDERR_OF(GET_TPL_TILING_KEY(0, 256, 64, 0)), "spills out of its 8 bits");
    EXPECT_CONTAINS(STDERR_OF(ASCENDC_TPL_UINT_DECL(N, 8, ASCENDC_TPL_UI_RANGE, 2, 0, 1)),
                    "N needs UI_LIST and values");
}

// ops::OpDef: its combinations of types and formats, and its mistakes.
#include <random>

#include "npushim/op_definition.h"
#include "npushim/tiling_case.h"
#include "register/op_def_registry.h"
#include "test.h"

using namespace ge;
using namespace ops;
using npushim::host::Definition;

namespace {

using Types = std::vector<DataType>;
using Formats = std::vector<Format>;

OpDef Op()
{
    OpDef op("Op");
    op.AICore().AddConfig("ascend910b");
    return op;
}

Definition Described(const OpDef &op)
{
    npushim::host::AddDefinition("Op", op);
    Definition definition;
    EXPECT(npushim::host::Describe("Op", definition));
    return definition;
}

// `write` is on the line of the call.
void ExpectMistake(const char *text, void (*write)(OpDef &), int line = __builtin_LINE())
{
    OpDef op = Op();
    op.AICore().AddConfig("ascend910_93");
    op.Input("x").DataType({DT_FLOAT, DT_FLOAT16});
    write(op);
    const auto mistakes = Described(op).mistakes;
    EXPECT_EQ(mistakes.size(), 1);
    EXPECT_CONTAINS(mistakes[0].message.GetString(), text);
    EXPECT_CONTAINS(mistakes[0].place.file, "definitions.cpp");
    EXPECT_EQ(mistakes[0].place.line, line);
}

}  // namespace

TEST(lists_multiply_the_columns)
{
    OpDef op = Op();
    op.Input("x").DataType({DT_FLOAT16, DT_BF16}).FormatList({FORMAT_ND, FORMAT_FRACTAL_NZ});
    op.Input("index").DataTypeList({DT_INT32, DT_INT64}).FormatList({FORMAT_NCHW}).ValueDepend(REQUIRED);
    op.Input("like").Scalar().To("index");
    op.Input("fixed").ScalarList().To(DT_BOOL);
    op.Output("y").Follow("x").InitValue({{ScalarType::FLOAT16, 1}, {ScalarType::INT64, -2}});
    const Definition it = Described(op);
    EXPECT(it.mistakes.empty());
    const auto &inputs = it.configs.at(0).inputs;
    const auto &y = it.configs[0].outputs.at(0);
    const auto [h, b, i, l] = std::array{DT_FLOAT16, DT_BF16, DT_INT32, DT_INT64};
    const auto [nd, nz] = std::array{FORMAT_ND, FORMAT_FRACTAL_NZ};
    EXPECT(inputs[0].types == Types({h, h, h, h, b, b, b, b}) && y.types == inputs[0].types);
    EXPECT(inputs[0].formats == Formats({nd, nd, nz, nz, nd, nd, nz, nz}) && y.formats == inputs[0].formats);
    EXPECT(inputs[1].types == Types({i, l, i, l, i, l, i, l}) && inputs[2].types == inputs[1].types);
    EXPECT(inputs[1].formats == Formats(8, nd) && inputs[3].types == Types(8, DT_BOOL));
    EXPECT(y.initValues.at(3).scalar_num.value_f32 == 1 && y.initValues.at(4).scalar_num.value_i64 == -2);
}

TEST(random_lists_give_each_combination_once)
{
    std::mt19937 random(18);
    const Types all = {DT_FLOAT, DT_INT8, DT_BF16};
    for (int round = 0; round < 50; round++) {
        OpDef op = Op();
        size_t expected = 1;
        for (const char *name : {"a", "b", "c", "d"}) {
            const size_t count = 1 + random() % 3;
            op.Input(name).DataTypeList({all.begin(), all.begin() + count});
            expected *= count;
        }
        const auto inputs = Described(op).inputs;
        std::set<Types> seen;
        for (size_t i = 0; i < inputs[0].types.size(); i++) {
            seen.insert({inputs[0].types[i], inputs[1].types[i], inputs[2].types[i], inputs[3].types[i]});
        }
        EXPECT(seen.size() == expected && inputs[0].types.size() == expected);
    }
}

TEST(a_soc_overrides_parameters_and_settings)
{
    OpDef op = Op();
    op.Input("x").DataType({DT_FLOAT16, DT_BF16});
    op.Output("y").Follow("x");
    op.Attr("tp").String();
    op.Attr("ep").String();
    op.MC2().HcclGroup({"ep", "tp", "ep"}).HcclServerType(HcclServerType::AICORE, "ascend950");
    OpAICoreConfig small;
    small.Input("x").DataType({DT_FLOAT16});
    small.ExtendCfgInfo("opFile.value", "other");
    op.AICore().AddConfig("ascend310p", small);
    REGISTER_OP_AICORE_CONFIG(Op, ascend950, [] { return OpAICoreConfig("ascend950"); });
    const Definition it = Described(op);
    EXPECT(it.mistakes.empty() && it.configs.size() == 3 && it.hcclGroups == std::vector<AscendString>({"ep", "tp"}));
    EXPECT(it.configs[0].soc == "ascend310p" && it.configs[0].outputs[0].types == Types({DT_FLOAT16}));
    EXPECT(it.configs[0].settings.size() == 1 && it.configs[0].settings[0].second == "other");
    EXPECT(it.configs[1].outputs[0].types.size() == 2 && it.configs[1].settings.size() == 6);
    EXPECT(it.configs[1].server == HcclServerType::MAX && it.configs[2].server == HcclServerType::AICORE);
}

TEST(an_operator_may_have_no_output)
{
    OpDef op = Op();
    op.Input("cache").DataType({DT_FLOAT});
    op.AICore().SetTiling([](gert::TilingContext *it) { return it->SetTilingKey(7 + it->GetComputeNodeOutputNum()); });
    EXPECT(Described(op).mistakes.empty());
    const auto call = npushim::TilingCase("Op").Input(DT_FLOAT, {1});
    EXPECT(call.Run().tilingKey == 7 && call.Infer().status == GRAPH_SUCCESS);
}

TEST(a_mistake_is_told_once_with_its_line)
{
    ExpectMistake("has 1 in its DataType, and \"x\" has 2", [](OpDef &op) { op.Output("y").DataType({DT_INT8}); });
    ExpectMistake("has 1 in its Format", [](OpDef &op) { op.Input("z").DataTypeList({DT_INT8}).Format({FORMAT_ND}); });
    ExpectMistake("has no DataType", [](OpDef &op) { op.Output("y"); });
    ExpectMistake("has no DataType", [](OpDef &op) { op.Output("y").Follow("x", FollowType::SHAPE); });
    ExpectMistake("keep one", [](OpDef &op) { op.Input("z").DataType({DT_INT8}).DataTypeList({DT_INT8}); });
    ExpectMistake("repeats an entry", [](OpDef &op) { op.Input("z").DataTypeList({DT_INT8, DT_INT8}); });
    ExpectMistake("Follow(\"w\"), but no other input", [](OpDef &op) { op.Output("y").Follow("w"); });
    ExpectMistake("only a Scalar", [](OpDef &op) { op.Input("z").To(DT_INT8); });
    ExpectMistake("only an input", [](OpDef &op) { op.Output("y").Scalar().To(DT_INT8); });
    ExpectMistake("3 in its InitValue", [](OpDef &op) { op.Output("y").Follow("x").InitValue({{}, {}, {}}); });
    ExpectMistake("needs a name of letters", [](OpDef &op) { op.Attr("a);").Int(); });
    ExpectMistake("has no type", [](OpDef &op) { op.Attr("a").AttrType(OPTIONAL); });
    ExpectMistake("no String attribute", [](OpDef &op) { op.Attr("g").Int(), op.MC2().HcclGroup("g"); });
}

TEST(circles_explosions_and_missing_socs_are_mistakes)
{
    OpDef circle = Op(), huge = Op();
    circle.Input("a").Follow("b");
    circle.Input("b").Follow("a");
    EXPECT_CONTAINS(Described(circle).mistakes.at(0).message.GetString(), "in a circle");
    for (int i = 0; i < 70; i++) huge.Input(("x" + std::to_string(i)).c_str()).DataTypeList({DT_INT8, DT_FLOAT});
    EXPECT_CONTAINS(Described(huge).mistakes.at(0).message.GetString(), "past 65536 combinations");
    EXPECT_CONTAINS(Described(OpDef("Op")).mistakes.at(0).message.GetString(), "runs on no SoC");
    npushim::host::AddDefinition("Op", Op());
    EXPECT_CONTAINS(Described(Op()).mistakes.at(0).message.GetString(), "has another OP_ADD at ");
}

// The element types that each product takes. operator-types.tsv was read from the vendor's sources, mostly by following
// each first phase's checks ("code" in its column "how"). Its column "manual" says what the manual adds or leaves out.
#include <fstream>
#include <functional>
#include <map>
#include <sstream>
#include <string>

#include "aclnnop/aclnn_abs.h"
#include "aclnnop/aclnn_bitwise_and_tensor.h"
#include "aclnnop/aclnn_bitwise_not.h"
#include "aclnnop/aclnn_cat.h"
#include "aclnnop/aclnn_ceil.h"
#include "aclnnop/aclnn_cos.h"
#include "aclnnop/aclnn_div.h"
#include "aclnnop/aclnn_dot.h"
#include "aclnnop/aclnn_erf.h"
#include "aclnnop/aclnn_exp.h"
#include "aclnnop/aclnn_expm1.h"
#include "aclnnop/aclnn_floor.h"
#include "aclnnop/aclnn_floor_divide.h"
#include "aclnnop/aclnn_gelu.h"
#include "aclnnop/aclnn_hardsigmoid.h"
#include "aclnnop/aclnn_hardswish.h"
#include "aclnnop/aclnn_layer_norm.h"
#include "aclnnop/aclnn_log.h"
#include "aclnnop/aclnn_logical_not.h"
#include "aclnnop/aclnn_lt_tensor.h"
#include "aclnnop/aclnn_matmul.h"
#include "aclnnop/aclnn_maximum.h"
#include "aclnnop/aclnn_minimum.h"
#include "aclnnop/aclnn_mul.h"
#include "aclnnop/aclnn_neg.h"
#include "aclnnop/aclnn_reciprocal.h"
#include "aclnnop/aclnn_relu.h"
#include "aclnnop/aclnn_remainder.h"
#include "aclnnop/aclnn_round.h"
#include "aclnnop/aclnn_rsqrt.h"
#include "aclnnop/aclnn_sigmoid.h"
#include "aclnnop/aclnn_silu.h"
#include "aclnnop/aclnn_sin.h"
#include "aclnnop/aclnn_sqrt.h"
#include "aclnnop/aclnn_tanh.h"
#include "aclnnop/aclnn_trunc.h"
#include "calls.h"

using Words = std::vector<std::string>;

static const std::map<std::string, aclDataType> types = {
    {"BOOL", ACL_BOOL},     {"INT8", ACL_INT8},           {"UINT8", ACL_UINT8},          {"INT16", ACL_INT16},
    {"UINT16", ACL_UINT16}, {"INT32", ACL_INT32},         {"UINT32", ACL_UINT32},        {"INT64", ACL_INT64},
    {"UINT64", ACL_UINT64}, {"FLOAT16", ACL_FLOAT16},     {"BF16", ACL_BF16},            {"FLOAT", ACL_FLOAT},
    {"DOUBLE", ACL_DOUBLE}, {"COMPLEX64", ACL_COMPLEX64}, {"COMPLEX128", ACL_COMPLEX128}};

// The operator's first row, which is about its main input.
static Words row_of(const std::string &name) {
    std::ifstream table(TYPE_TABLE);
    for (std::string line; std::getline(table, line);) {
        Words row;
        std::istringstream cells(line);
        for (std::string cell; std::getline(cells, cell, '\t');) row.push_back(cell);
        if (row[0] == name) return row;
    }
    FAIL("the table lacks %s", name.c_str());
}

static void expect_table(const std::string &name, const std::function<int(aclTensor *, aclTensor *)> &plan) {
    enum { FIRST_PRODUCT = 2, MANUAL = 9 };
    const Words row = row_of(name);
    int product = 0;
    while (!product_is(1 << product)) product++;
    for (const auto &[type_name, type] : types) {
        if ((row[MANUAL] + " ").find(type_name + " ") != std::string::npos) continue;
        const bool is_listed = ("," + row[FIRST_PRODUCT + product] + ",").find("," + type_name + ",") != std::string::npos;
        bool is_taken = false;
        for (aclDataType out : {type, ACL_FLOAT}) is_taken |= plan(dense({4}, type), dense({4}, out)) != INVALID;
        if (is_taken != is_listed) FAIL("%s %s %s", name.c_str(), is_taken ? "takes" : "refuses", type_name.c_str());
    }
}

#define UNARY(name) expect_table("aclnn" #name, [](aclTensor *x, aclTensor *out) { return PLAN(aclnn##name, x, out); })
#define BINARY(name) expect_table("aclnn" #name, [](aclTensor *x, aclTensor *out) { return PLAN(aclnn##name, x, x, out); })

TEST(operators_take_the_types_of_the_table) {
    open_device();
    UNARY(Abs), UNARY(Neg), UNARY(Ceil), UNARY(Floor), UNARY(Round), UNARY(Trunc), UNARY(Exp), UNARY(Expm1), UNARY(Erf);
    UNARY(Log), UNARY(Sin), UNARY(Cos), UNARY(Tanh), UNARY(Sqrt), UNARY(Rsqrt), UNARY(Reciprocal), UNARY(Sigmoid);
    UNARY(Relu), UNARY(Gelu), UNARY(Silu), UNARY(Hardswish), UNARY(Hardsigmoid), UNARY(BitwiseNot), UNARY(LogicalNot);
    BINARY(Mul), BINARY(Div), BINARY(Maximum), BINARY(Minimum), BINARY(FloorDivide), BINARY(BitwiseAndTensor);
    BINARY(LtTensor), BINARY(RemainderTensorTensor);
}

TEST(a_null_is_refused_before_a_wrong_type) {
    open_device();
    EXPECT_EQ(PLAN(aclnnMul, dense({4}, ACL_UINT16), nullptr, dense({4})), NULL_PARAMETER);
}

TEST(a_type_that_no_product_takes_is_a_wrong_parameter) {
    open_device();
    for (aclDataType type : {ACL_DT_UNDEFINED, ACL_STRING, ACL_INT4, ACL_UINT1}) {
        const aclTensor *part = dense({8}, type);
        EXPECT_EQ(PLAN(aclnnCat, aclCreateTensorList(&part, 1), 0, dense({8}, type)), INVALID);
        EXPECT_EQ(PLAN(aclnnGelu, dense({8}), dense({8}, type)), INVALID);
    }
    EXPECT_EQ(PLAN(aclnnGelu, dense({8}), dense({8}, ACL_COMPLEX64)), INVALID);
}

TEST(a_remainder_is_held_only_to_the_promoted_type) {
    open_device();
    require_product(RECENT);
    EXPECT_OK(PLAN(aclnnRemainderTensorTensor, dense({4}, ACL_INT8), dense({4}, ACL_INT32), dense({4}, ACL_INT32)));
    EXPECT_OK(PLAN(aclnnRemainderTensorTensor, dense({4}, ACL_INT32), dense({4}, ACL_INT8), dense({4}, ACL_INT32)));
}

static int layer_norm(aclDataType input, aclDataType weight, aclDataType bias) {
    return PLAN(aclnnLayerNorm, dense({2, 4}, input), ints({4}), dense({4}, weight), dense({4}, bias), 1e-5,
                dense({2, 4}, input), nullptr, nullptr);
}

TEST(a_layer_norms_parameters_are_both_fp32_or_both_like_its_input) {
    open_device();
    EXPECT_OK(layer_norm(ACL_FLOAT16, ACL_FLOAT16, ACL_FLOAT16));
    EXPECT_OK(layer_norm(ACL_FLOAT16, ACL_FLOAT, ACL_FLOAT));
    EXPECT_EQ(layer_norm(ACL_FLOAT, ACL_FLOAT16, ACL_FLOAT16), INVALID);
    EXPECT_EQ(layer_norm(ACL_FLOAT16, ACL_FLOAT16, ACL_FLOAT), INVALID);
}

TEST(older_matrix_units_cannot_keep_fp32) {
    open_device();
    aclTensor *x = dense({16, 16}), *half = dense({16, 16}, ACL_FLOAT16);
    for (int8_t mode : {0, 3}) {
        EXPECT_EQ(PLAN(aclnnMatmul, x, x, dense({16, 16}), mode), product_is(RECENT) ? 0 : INVALID);
        EXPECT_OK(PLAN(aclnnMatmul, half, half, dense({16, 16}, ACL_FLOAT16), mode));
    }
    for (int8_t mode : {1, 2}) EXPECT_OK(PLAN(aclnnMatmul, x, x, dense({16, 16}), mode));
}

TEST(a_dot_product_takes_three_integer_types_unmixed) {
    open_device();
    for (aclDataType type : {ACL_INT8, ACL_UINT8, ACL_INT32})
        EXPECT_OK(PLAN(aclnnDot, dense({4}, type), dense({4}, type), dense({}, type)));
    EXPECT_EQ(PLAN(aclnnDot, dense({4}, ACL_INT64), dense({4}, ACL_INT64), dense({}, ACL_INT64)), INVALID);
    EXPECT_EQ(PLAN(aclnnDot, dense({4}, ACL_INT32), dense({4}), dense({}, ACL_INT32)), INVALID);
}

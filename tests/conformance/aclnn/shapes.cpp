// The shapes, ranks and views that a first phase refuses.
#include "aclnnop/aclnn_add.h"
#include "aclnnop/aclnn_argmax.h"
#include "aclnnop/aclnn_copy.h"
#include "aclnnop/aclnn_embedding.h"
#include "aclnnop/aclnn_flash_attention_score.h"
#include "aclnnop/aclnn_gt_scalar.h"
#include "aclnnop/aclnn_index_select.h"
#include "aclnnop/aclnn_layer_norm.h"
#include "aclnnop/aclnn_matmul.h"
#include "aclnnop/aclnn_max_dim.h"
#include "aclnnop/aclnn_neg.h"
#include "aclnnop/aclnn_reduce_sum.h"
#include "aclnnop/aclnn_s_where.h"
#include "calls.h"

TEST(an_output_has_no_extra_dimension_of_size_1) {
    open_device();
    aclTensor *x = dense({4, 4}), *index = dense({4}, ACL_INT64);
    for (const Sizes &shape : {Sizes{4, 4}, Sizes{1, 4, 4}}) {
        const int expected = shape.size() == 2 ? 0 : INVALID;
        EXPECT_EQ(PLAN(aclnnAdd, x, x, number(1), dense(shape)), expected);
        EXPECT_EQ(PLAN(aclnnNeg, x, dense(shape)), expected);
        EXPECT_EQ(PLAN(aclnnGtScalar, x, number(1), dense(shape, ACL_BOOL)), expected);
        EXPECT_EQ(PLAN(aclnnSWhere, dense({4}, ACL_BOOL), x, x, dense(shape)), expected);
        EXPECT_EQ(PLAN(aclnnIndexSelect, x, 0, index, dense(shape)), expected);
        EXPECT_EQ(PLAN(aclnnEmbedding, x, index, dense(shape)), expected);
        EXPECT_EQ(PLAN(aclnnInplaceAdd, x, dense(shape), number(1)), expected);
        EXPECT_EQ(PLAN(aclnnInplaceCopy, x, dense(shape)), expected);
    }
}

TEST(a_reduction_keeps_its_dimensions_just_when_it_is_told_to) {
    open_device();
    aclTensor *x = dense({3, 4});
    for (bool keeps : {false, true}) {
        for (const Sizes &shape : {Sizes{3}, Sizes{3, 1}}) {
            const int expected = keeps == (shape.size() == 2) ? 0 : INVALID;
            EXPECT_EQ(PLAN(aclnnReduceSum, x, ints({1}), keeps, ACL_FLOAT, dense(shape)), expected);
            EXPECT_EQ(PLAN(aclnnArgMax, x, 1, keeps, dense(shape, ACL_INT32)), expected);
            EXPECT_EQ(PLAN(aclnnMaxDim, x, 1, keeps, dense(shape), dense(shape, ACL_INT32)), expected);
        }
        EXPECT_OK(PLAN(aclnnReduceSum, x, ints({0, 1}), keeps, ACL_FLOAT, dense({1})));
    }
}

TEST(a_layer_norms_weight_has_the_normalized_shape) {
    open_device();
    aclTensor *x = dense({2, 4}), *out = dense({2, 4});
    EXPECT_EQ(PLAN(aclnnLayerNorm, x, ints({4}), dense({1, 4}), nullptr, 1e-5, out, nullptr, nullptr), INVALID);
}

TEST(a_matrix_product_has_at_most_six_dimensions) {
    open_device();
    const Sizes six = {1, 1, 1, 2, 4, 4}, seven = {1, 1, 1, 1, 2, 4, 4};
    EXPECT_OK(PLAN(aclnnMatmul, dense(six), dense(six), dense(six), 1));
    EXPECT_EQ(PLAN(aclnnMatmul, dense(seven), dense(seven), dense(seven), 1), INVALID);
}

TEST(a_strided_input_lies_inside_its_storage) {
    open_device();
    void *data = device_filled(KIB, 0);
    aclTensor *out = dense({4, 4}), *outside = strided({4, 4}, {8, 1}, {27}, ACL_FLOAT, data);
    EXPECT_OK(PLAN(aclnnNeg, strided({4, 4}, {8, 1}, {28}, ACL_FLOAT, data), out));
    EXPECT_EQ(PLAN(aclnnNeg, outside, out), INNER_NULL);
    EXPECT_EQ(PLAN(aclnnInplaceCopy, out, outside), INNER_NULL);
    EXPECT_OK(PLAN(aclnnNeg, strided({4, 4}, {4, 1}, {1}, ACL_FLOAT, data), out));
}

static int attend(const Sizes &mask, int64_t sparse_mode) {
    char layout[] = "BNSD";
    const Sizes queries = {2, 4, 16, 32}, keys = {2, 4, 32, 32}, statistics = {2, 4, 16, 8};
    return PLAN(aclnnFlashAttentionScore, dense(queries, ACL_FLOAT16), dense(keys, ACL_FLOAT16), dense(keys, ACL_FLOAT16),
                nullptr, nullptr, nullptr, dense(mask, ACL_BOOL, nullptr), nullptr, 1, 1, INT32_MAX, INT32_MAX, 4, layout, 0,
                sparse_mode, dense(statistics), dense(statistics), nullptr, dense(queries, ACL_FLOAT16));
}

// The code differs between versions of CANN.
TEST(attention_broadcasts_a_mask_only_over_whole_heads) {
    open_device();
    require_product(RECENT);
    for (const Sizes &mask : {Sizes{16, 32}, {1, 1, 16, 32}, {2, 1, 16, 32}, {2, 4, 16, 32}}) EXPECT_OK(attend(mask, 0));
    for (const Sizes &mask : {Sizes{1, 32}, {2, 1, 1, 32}, {1, 4, 16, 32}, {1, 16, 32}}) EXPECT(attend(mask, 0) != 0);
    for (int64_t mode : {2, 3, 4}) {
        EXPECT_OK(attend({2048, 2048}, mode));
        EXPECT(attend({16, 32}, mode) != 0);
    }
}

/* Attention and its caches, in ways that PyTorch does not call them or does not survive. */
#include <math.h>

#include "aclnnop/aclnn_fused_infer_attention_score_v2.h"
#include "aclnnop/aclnn_scatter_pa_kv_cache.h"
#include "tensors.h"

enum { SIZE = 16 };

/* fp16 rows of SIZE elements, each of which repeats one of `values`. */
static void *rows_of(const float *values, size_t count) {
    aclFloat16 rows[4 * SIZE];
    for (size_t i = 0; i < count * SIZE; i++) rows[i] = aclFloatToFloat16(values[i / SIZE]);
    return on_device(rows, count * SIZE * sizeof *rows);
}

static aclTensorList *list_of(const aclTensor *tensor) { return aclCreateTensorList(&tensor, 1); }

/* As ggml calls it. The output has two rows. */
static void *attend(aclTensor *query, aclTensorList *key, aclTensorList *value, aclTensor *bias, int64_t heads,
                    const int64_t *shape, size_t rank) {
    void *out = rows_of(ARRAY(float, 0, 0));
    char layout[] = "BSND";
    RUN(aclnnFusedInferAttentionScoreV2, query, key, value, bias, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL,
        NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, heads, 1.0 / SIZE, 65535, 65535, layout, 1, 0,
        0, 0, 0, false, 0, 0, dense(out, ACL_FLOAT16, shape, rank), NULL);
    return out;
}

static void expect_rows(void *device, double first, double second) {
    aclFloat16 rows[2 * SIZE];
    download(rows, device, sizeof rows);
    for (int i = 0; i < 2 * SIZE; i++) EXPECT(fabs(aclFloat16ToFloat(rows[i]) - (i < SIZE ? first : second)) < 1e-3);
}

TEST(a_bias_is_added_to_the_scaled_scores_of_heads_that_share_their_keys) {
    open_device();
    aclTensor *query = dense(rows_of(ARRAY(float, 0, 1)), ACL_FLOAT16, DIMS(1, 1, 2, SIZE));
    aclTensorList *key = list_of(dense(rows_of(ARRAY(float, 0, 1, 2)), ACL_FLOAT16, DIMS(1, 3, 1, SIZE)));
    aclTensorList *value = list_of(dense(rows_of(ARRAY(float, 0, 1, 100)), ACL_FLOAT16, DIMS(1, 3, 1, SIZE)));
    /* One row serves both heads. */
    void *terms = ON_DEVICE(aclFloat16, aclFloatToFloat16(0), aclFloatToFloat16(-1), aclFloatToFloat16(-INFINITY));
    aclTensor *bias = view(terms, ACL_FLOAT16, 0, (int64_t[]){3, 0, 3, 1}, DIMS(1, 2, 1, 3));
    void *out = attend(query, key, value, bias, 2, DIMS(1, 1, 2, SIZE));
    /* The scores that count are 0 and -1 in the first head, and 0 and 0 in the second. */
    expect_rows(out, 0.26894, 0.5);
}

TEST(each_sequence_may_have_a_tensor_of_its_own_length) {
    open_device();
    aclTensorList *lists[2];
    for (int i = 0; i < 2; i++) {
        const aclTensor *members[] = {dense(rows_of(ARRAY(float, 7)), ACL_FLOAT16, DIMS(1, 1, 1, SIZE)),
                                      dense(rows_of(ARRAY(float, 1, 2, 6)), ACL_FLOAT16, DIMS(1, 3, 1, SIZE))};
        lists[i] = aclCreateTensorList(members, 2);
    }
    /* A query of zeros takes the mean. */
    aclTensor *query = dense(rows_of(ARRAY(float, 0, 0)), ACL_FLOAT16, DIMS(2, 1, 1, SIZE));
    expect_rows(attend(query, lists[0], lists[1], NULL, 1, DIMS(2, 1, 1, SIZE)), 7, 3);
}

TEST(a_slot_beyond_the_cache_fails_the_task) {
    open_device();
    aclTensor *rows = dense(rows_of(ARRAY(float, 1)), ACL_FLOAT16, DIMS(1, 1, SIZE));
    aclTensor *keys = dense(rows_of(ARRAY(float, 0, 0)), ACL_FLOAT16, DIMS(1, 2, 1, SIZE));
    aclTensor *values = dense(rows_of(ARRAY(float, 0, 0)), ACL_FLOAT16, DIMS(1, 2, 1, SIZE));
    aclTensor *slots = dense(ON_DEVICE(int32_t, 2), ACL_INT32, DIMS(1));
    QUEUE(NULL, aclnnScatterPaKvCache, rows, keys, slots, rows, values, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
    EXPECT_EQ(aclrtSynchronizeStream(NULL), ACL_ERROR_RT_VECTOR_CORE_EXCEPTION);
    EXPECT_CONTAINS(aclGetRecentErrMsg(), "slotMapping holds 2, and there are 2 places");
}

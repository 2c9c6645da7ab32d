/* The version of fused attention that ggml calls, and PyTorch does not. */
#include <math.h>

#include "aclnnop/aclnn_fused_infer_attention_score_v2.h"
#include "tensors.h"

enum { SIZE = 16 };

/* fp16 rows of SIZE elements, each of which repeats one of `values`. */
static void *rows_of(const float *values, size_t count) {
    aclFloat16 rows[4 * SIZE];
    for (size_t i = 0; i < count * SIZE; i++) rows[i] = aclFloatToFloat16(values[i / SIZE]);
    return on_device(rows, count * SIZE * sizeof *rows);
}

static aclTensorList *list_of(const aclTensor *tensor) { return aclCreateTensorList(&tensor, 1); }

TEST(a_bias_is_added_to_the_scaled_scores_of_heads_that_share_their_keys) {
    open_device();
    aclTensor *query = dense(rows_of(ARRAY(float, 0, 1)), ACL_FLOAT16, DIMS(1, 1, 2, SIZE));
    aclTensorList *key = list_of(dense(rows_of(ARRAY(float, 0, 1, 2)), ACL_FLOAT16, DIMS(1, 3, 1, SIZE)));
    aclTensorList *value = list_of(dense(rows_of(ARRAY(float, 0, 1, 100)), ACL_FLOAT16, DIMS(1, 3, 1, SIZE)));
    /* One row serves both heads. */
    void *terms = ON_DEVICE(aclFloat16, aclFloatToFloat16(0), aclFloatToFloat16(-1), aclFloatToFloat16(-INFINITY));
    aclTensor *bias = view(terms, ACL_FLOAT16, 0, (int64_t[]){3, 0, 3, 1}, DIMS(1, 2, 1, 3));
    aclFloat16 result[2 * SIZE];
    void *out = device_filled(sizeof result, 0);
    char layout[] = "BSND";
    RUN(aclnnFusedInferAttentionScoreV2, query, key, value, bias, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL,
        NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 2, 1.0 / SIZE, 65535, 65535, layout, 1, 0, 0,
        0, 0, false, 0, 0, dense(out, ACL_FLOAT16, DIMS(1, 1, 2, SIZE)), NULL);
    download(result, out, sizeof result);
    /* The scores that count are 0 and -1 in the first head, and 0 and 0 in the second. */
    for (int i = 0; i < 2 * SIZE; i++) EXPECT(fabs(aclFloat16ToFloat(result[i]) - (i < SIZE ? 0.26894 : 0.5)) < 1e-3);
}

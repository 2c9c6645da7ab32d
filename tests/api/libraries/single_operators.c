/* The graph engine's single operators: the protocol, by Cast. tests/torch has the values of the others. */
#include "acl/acl_op_compiler.h"
#include "acl_fixture.h"

static const int64_t SHAPE[] = {2, 2};
static const float FLOATS[] = {1.5f, -2.75f, 0, 300};

typedef struct {
    const char *name;
    aclTensorDesc *from, *to;
    aclDataBuffer *input, *output;
    aclopAttr *attributes;
    aclrtStream stream;
} call;

static call cast_to_int32(void) {
    call it = {.name = "Cast", .stream = open_stream(), .attributes = aclopCreateAttr()};
    it.from = aclCreateTensorDesc(ACL_FLOAT, 2, SHAPE, ACL_FORMAT_ND);
    it.to = aclCreateTensorDesc(ACL_INT32, 2, SHAPE, ACL_FORMAT_ND);
    it.input = aclCreateDataBuffer(device_filled(16, 0), 16);
    it.output = aclCreateDataBuffer(device_filled(16, 0), 16);
    upload(aclGetDataBufferAddr(it.input), FLOATS, 16);
    EXPECT_OK(aclopSetAttrInt(it.attributes, "dst_type", ACL_INT32));
    return it;
}

static aclError execute(call it, int inputs) {
    return aclopCompileAndExecuteV2(it.name, inputs, &it.from, &it.input, 1, &it.to, &it.output, it.attributes,
                                    ACL_ENGINE_SYS, ACL_COMPILE_SYS, NULL, it.stream);
}

static void expect_refusal(call it, int inputs, const char *reason) {
    EXPECT(execute(it, inputs) != ACL_SUCCESS);
    EXPECT_CONTAINS(aclGetRecentErrMsg(), reason);
}

TEST(cast_truncates_in_its_streams_order) {
    static const int32_t expected[] = {1, -2, 0, 300};
    int32_t result[4];
    call it = cast_to_int32();
    queue_fill(aclGetDataBufferAddr(it.output), 16, 9, it.stream);
    EXPECT_OK(execute(it, 1));
    aclopDestroyAttr(it.attributes);
    aclDestroyTensorDesc(it.from);
    EXPECT_OK(aclrtSynchronizeStream(it.stream));
    download(result, aclGetDataBufferAddr(it.output), 16);
    EXPECT_EQ(memcmp(result, expected, 16), 0);
}

TEST(a_single_operator_is_refused_with_the_reason) {
    const call right = cast_to_int32();
    call it = right;
    expect_refusal(it, 0, "Cast has the inputs");
    it.name = "Add";
    expect_refusal(it, 1, "Add is an operator of the graph engine");
    it = right, it.attributes = NULL;
    expect_refusal(it, 1, "dst_type");
    it = right, it.to = aclCreateTensorDesc(ACL_INT32, 1, SHAPE, ACL_FORMAT_ND);
    expect_refusal(it, 1, "[2, 2]");
    it = right, it.output = aclCreateDataBuffer(aclGetDataBufferAddr(right.output), 12);
    expect_refusal(it, 1, "has 12 bytes, and needs 16");
    EXPECT_OK(aclSetTensorFormat(right.from, ACL_FORMAT_FRACTAL_NZ));
    expect_refusal(right, 1, "FRACTAL_NZ");
}

/* What every library that holds an OP_ADD exports, for tools in other languages. Find these with dlsym. They see the
 * operators of the whole process. A result lasts until the thread's next call of the same function. */
#ifndef NPUSHIM_OP_HOST_H
#define NPUSHIM_OP_HOST_H

#include <stddef.h>
#include <stdint.h>

/* Types and formats are the values of ge::DataType and ge::Format. */
typedef struct npushim_host_tensor {
    /* The declared input or output that this is an instance of. Tensors come in that order. */
    uint32_t parameter;
    uint32_t type, format, rank;
    const int64_t *dims;
    /* On the host, or NULL. */
    const void *data;
} npushim_host_tensor;

/* The type is a value of ops::AttrDataType. Bools are bytes, integers int64_t, and floats float; a string is `count`
 * characters; a list of lists is `count` of this struct, each a list of integers. */
typedef struct npushim_host_attribute {
    uint32_t type;
    size_t count;
    const void *values;
} npushim_host_attribute;

typedef struct npushim_host_call {
    const char *type;
    const npushim_host_tensor *inputs, *outputs;
    const npushim_host_attribute *attributes;
    size_t input_count, output_count, attribute_count;
    /* For tiling, on the SoC in use. */
    size_t capacity;
    int32_t deterministic;
} npushim_host_call;

/* In both results, `status` is the function's, and `error` is empty unless the function could not run. */
typedef struct npushim_host_tiling {
    const char *error;
    const size_t *workspaces;
    const uint8_t *data;
    size_t workspace_count, data_size;
    uint64_t key;
    uint32_t status, block_dim, need_atomic;
} npushim_host_tiling;

typedef struct npushim_host_inference {
    const char *error;
    /* One for each of the call's. What was not inferred has the type DT_UNDEFINED, or the one dimension -2. */
    const npushim_host_tensor *outputs;
    size_t output_count;
    uint32_t status;
} npushim_host_inference;

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* All definitions and tiling structs, as the JSON that docs/reference/op-host.md describes. */
const char *npushim_host_describe(void);
const npushim_host_tiling *npushim_host_tile(const npushim_host_call *call);
const npushim_host_inference *npushim_host_infer(const npushim_host_call *call);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif

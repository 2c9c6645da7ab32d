#include "om_blob.h"

#include "acl/acl.h"

#define NUMBER(value) INTEGERS(3, value)
#define LIST(...) nested(1, INTEGERS(3, __VA_ARGS__))
#define SHAPE(...) nested(3, INTEGERS(1, __VA_ARGS__))

enum { FP32 = 1, UINT8 = 4, INT32 = 7 };

static blob entry(int field, const char *key, blob value) {
    return nested(field, JOIN(text(1, key), nested(2, value)));
}

static blob tensor(int type, blob shape) { return nested(33, JOIN(INTEGERS(2, type), shape, text(4, "ND"))); }

static blob operator(const char *name, const char *type, blob rest) {
    return nested(6, JOIN(text(1, name), text(2, type), rest));
}

static blob result(blob shape, blob rest) {
    return operator("out", "NetOutput", JOIN(text(24, "double"), INTEGERS(25, 0), tensor(FP32, shape), rest));
}

static blob with_gears(blob open, blob largest, int values, blob choice, blob outputs) {
    return JOIN(operator("x", "Data", JOIN(tensor(FP32, largest), entry(10, "_mbatch_origin_input_dims", open))),
                operator(ACL_DYNAMIC_TENSOR_NAME, "Data", tensor(INT32, SHAPE(values))),
                operator("case", "Case", choice),
                result(largest, entry(10, "_dynamic_output_dims", nested(1, outputs))));
}

static blob graph_of(model_kind kind) {
    const blob range = nested(14, JOIN(nested(1, INTEGERS(1, 1, 4)), nested(1, INTEGERS(1, 32, 32))));
    const blob open = JOIN(SHAPE(-1, 32), kind == RANGED ? entry(5, "shape_range", range) : NOTHING);
    const blob aipp = nested(10, JOIN(entry(2, "aipp_mode", NUMBER(2)), entry(2, "max_src_image_size", NUMBER(96))));
    switch (kind) {
    case FIXED: return JOIN(operator("x", "Data", tensor(FP32, SHAPE(2, 32))), result(SHAPE(2, 32), NOTHING));
    case BATCHES:
        return with_gears(LIST(-1, 32), SHAPE(4, 32), 1,
                          JOIN(entry(10, "_batch_num", NUMBER(3)), entry(10, "_pred_value_0", LIST(1)),
                               entry(10, "_pred_value_1", LIST(2)), entry(10, "_pred_value_2", LIST(4))),
                          JOIN(text(2, "0,0,1,32"), text(2, "1,0,2,32"), text(2, "2,0,4,32")));
    case DIMS:
        return with_gears(LIST(-1, -1), SHAPE(2, 32), 2,
                          JOIN(entry(10, "_batch_num", NUMBER(2)), entry(10, "mbatch_dynamic_type", NUMBER(3)),
                               entry(10, "_pred_value_0", LIST(1, 8)), entry(10, "_pred_value_1", LIST(2, 32))),
                          JOIN(text(2, "0,0,1,8"), text(2, "1,0,2,32")));
    case IMAGE:
        return JOIN(operator("x", "Data",
                             JOIN(tensor(UINT8, SHAPE(1, 96)), entry(10, "aipp", aipp),
                                  entry(10, "_dynamic_aipp_input_dims", LIST(1, -1, -1, -1)),
                                  entry(10, "_data_aipp_data_name_map", text(2, ACL_DYNAMIC_AIPP_NAME)))),
                    operator(ACL_DYNAMIC_AIPP_NAME, "AippData", tensor(UINT8, SHAPE(160))), result(SHAPE(2), NOTHING));
    case NV12: {
        const blob keys = JOIN(entry(2, "aipp_mode", NUMBER(1)), entry(2, "input_format", NUMBER(1)),
                               entry(2, "src_image_size_w", NUMBER(8)), entry(2, "src_image_size_h", NUMBER(4)),
                               entry(2, "crop", INTEGERS(5, 1)), entry(2, "crop_size_w", NUMBER(6)),
                               entry(2, "crop_size_h", NUMBER(2)), entry(2, "csc_switch", INTEGERS(5, 1)));
        const blob image = JOIN(tensor(UINT8, SHAPE(1, 4, 8, 3)), entry(10, "aipp", nested(10, keys)));
        return JOIN(operator(LONG_NAME, "Data", image), result(SHAPE(2), NOTHING));
    }
    case FOUR: return JOIN(operator("x", "Data", tensor(FP32, open)), result(SHAPE(4, 32), NOTHING));
    default: return JOIN(operator("x", "Data", tensor(FP32, open)), result(open, NOTHING));
    }
}

blob om_of(model_kind kind) {
    const blob model = JOIN(nested(7, graph_of(kind)), entry(11, "memory_size", NUMBER(WORK_SIZE)),
                                entry(11, "weight_size", NUMBER(WEIGHT_SIZE)),
                                entry(11, "attr_model_out_nodes_name", nested(1, text(2, "double:0:y"))));
    const uint64_t table[] = {1, 0, 0, model.size}, length = sizeof table + model.size;
    blob file = {.bytes = {'I', 'M', 'O', 'D', [5] = 1, [11] = 0x20, [156] = 1}, .size = 256};
    memcpy(file.bytes + 184, &length, sizeof length);
    file.bytes[193] = kind == RANGED || kind == OPEN || kind == FOUR;
    put(&file, table, sizeof table);
    put(&file, model.bytes, model.size);
    return file;
}

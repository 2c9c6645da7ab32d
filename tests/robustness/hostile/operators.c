/* Operators with live tensors of odd shapes, strides, types and offsets.
 *
 * Operands that are drawn apart almost never fit together. So all vary one theme, and when a refusal says what an
 * operand must be, the same draws are made again with that operand amended. */
#include "hostile.h"

enum { MOST_RANK = 9, MOST_AMENDMENTS = 16, MOST_MADE = 256, THEMES = 12, MOST_ELEMENTS = 1 << 17 };

typedef struct {
    int64_t rank, sizes[MOST_RANK];
} shape;

typedef struct {
    char operand[64];
    enum { SHAPE, RANK, TYPE, ABSENT } what;
    shape shape;
    aclDataType type;
} amendment;

static const struct {
    const char *name;
    aclDataType type;
} types[] = {{"fp32", ACL_FLOAT},  {"fp16", ACL_FLOAT16},  {"bf16", ACL_BF16},     {"int64", ACL_INT64},
             {"fp64", ACL_DOUBLE}, {"bool", ACL_BOOL},     {"uint8", ACL_UINT8},   {"int8", ACL_INT8},
             {"int16", ACL_INT16}, {"uint16", ACL_UINT16}, {"uint32", ACL_UINT32}, {"int32", ACL_INT32}};

static _Thread_local struct {
    shape shape;
    aclDataType type;
    /* One operand in so many differs from the theme. */
    unsigned uniformity, list_length;
    bool has_options, is_broadcast;
    amendment amendments[MOST_AMENDMENTS];
    unsigned amendment_count;
} theme = {.uniformity = 1};

static _Thread_local struct {
    void *handle;
    const char *type;
} made[MOST_MADE];
static _Thread_local unsigned made_count;
static _Thread_local aclOpExecutor *executor;
static _Thread_local uint64_t workspace_size;

static void *note(const char *type, void *handle) {
    made[made_count].type = type;
    return made[made_count++].handle = handle;
}

/* Some stay, for the calls that ask about descriptors or move an executor's tensors. */
static void release_made(void) {
    for (unsigned i = 0; i < made_count; i++) {
        void *handle = made[i].handle;
        if (draw(8) == 0) {
            void **place = slot(made[i].type), *older = *place;
            *place = handle, handle = older;
        }
        if (strcmp(made[i].type, "aclTensor*") == 0) aclDestroyTensor(handle);
        else if (strcmp(made[i].type, "aclTensorList*") == 0) aclDestroyTensorList(handle);
        else if (strcmp(made[i].type, "aclScalar*") == 0) aclDestroyScalar(handle);
        else if (strcmp(made[i].type, "aclScalarList*") == 0) aclDestroyScalarList(handle);
        else if (strcmp(made[i].type, "aclIntArray*") == 0) aclDestroyIntArray(handle);
        else aclDestroyBoolArray(handle);
    }
    made_count = 0;
}

/* Between the sizes that are quick and those that no device holds lie the ones that are only slow. */
static int64_t any_size(void) {
    static const int64_t usual[] = {1, 1, 2, 2, 3, 4, 8}, odd[] = {0, 0, 0, 17, 300, 1030};
    static const int64_t impossible[] = {-1, 1ll << 40, (1ll << 47) + 1, INT64_MAX, INT64_MIN};
    const unsigned rarity = theme.is_broadcast ? 3 : 8;
    return draw(rarity) ? PICK(usual) : draw(rarity) ? PICK(odd) : PICK(impossible);
}

static bool is_slow(const shape *shape) {
    double count = 1;
    for (int i = 0; i < shape->rank; i++) count *= shape->sizes[i] ? (double)shape->sizes[i] : 1;
    return count > MOST_ELEMENTS && count < (double)(1ll << 40);
}

static aclDataType any_type(void) {
    return draw(40) ? types[draw(draw(2) ? 4 : COUNT(types))].type : (aclDataType)extreme();
}

static void choose_theme(void) {
    theme.is_broadcast = draw(10) == 0;
    const int64_t edge = any_size();
    const bool is_cube = draw(3) == 0;
    theme.shape.rank = draw(12) ? draw(5) : draw(MOST_RANK + 1);
    for (int i = 0; i < MOST_RANK; i++) theme.shape.sizes[i] = is_cube ? edge : any_size();
    while (is_slow(&theme.shape)) theme.shape.rank--;
    theme.type = any_type();
    theme.uniformity = draw(2) ? 40 : 3;
    theme.list_length = draw(4);
    theme.has_options = draw(2);
    theme.amendment_count = 0;
}

int64_t theme_size(unsigned dimension) { return theme.shape.sizes[dimension]; }

aclDataType any_element_type(void) { return draw(theme.uniformity) ? theme.type : any_type(); }

int64_t any_integer(void) { return usually(draw(4) ? (int64_t)draw(4) - (draw(4) == 0) : theme_size(draw(3))); }

static shape any_shape(void) {
    shape shape = theme.shape;
    if (draw(theme.uniformity)) return shape;
    const unsigned dimension = draw(shape.rank ? (unsigned)shape.rank : 1);
    switch (draw(5)) {
    case 0: shape.sizes[dimension] = 1; break;
    case 1: shape.sizes[dimension] = any_size(); break;
    case 2: shape.rank = dimension; break;
    case 3: shape.rank = 1, shape.sizes[0] = draw(4) ? shape.sizes[dimension] : 0; break;
    default: memmove(shape.sizes, shape.sizes + dimension, (size_t)(shape.rank -= dimension) * sizeof(int64_t));
    }
    return shape;
}

/* Row-major, or with gaps, transposed, reversed, broadcast or overlapping. */
static aclTensor *lay_out(shape shape, aclDataType type) {
    int64_t strides[MOST_RANK], offset = draw(4) ? 0 : usually(draw(9));
    const bool is_odd = draw(3) == 0, is_transposed = is_odd && draw(2);
    const bool is_broadcast = theme.is_broadcast || (is_odd && draw(8) == 0);
    uint64_t step = 1;
    for (int64_t k = 0; k < shape.rank; k++) {
        const int64_t i = is_transposed ? k : shape.rank - 1 - k;
        if (is_odd && draw(4) == 0) step *= 2;
        strides[i] = is_broadcast ? 0 : (int64_t)step;
        step *= (uint64_t)shape.sizes[i];
        if (is_odd && draw(6) == 0) strides[i] = usually((int64_t)draw(7) - 3);
    }
    const aclFormat format = draw(200) ? ACL_FORMAT_ND : (aclFormat)draw(60);
    void *data = draw(100) ? buffer() : any_handle("void*");
    const int64_t storage = usually(INT32_MAX);
    return aclCreateTensor(shape.sizes, (uint64_t)shape.rank, type, strides, offset, format, &storage, 1, data);
}

static aclTensor *amended(const char *name, shape shape, aclDataType type) {
    /* The later operands get the same draws, whatever is amended here. */
    const uint64_t before = random_state;
    bool is_absent = false;
    for (const amendment *it = theme.amendments; it < theme.amendments + theme.amendment_count; it++) {
        if (strcmp(it->operand, name)) continue;
        if (it->what == SHAPE) shape = it->shape;
        if (it->what == RANK) shape.rank = it->shape.rank;
        if (it->what == TYPE) type = it->type;
        is_absent |= it->what == ABSENT;
    }
    aclTensor *tensor = is_absent || is_slow(&shape) ? NULL : lay_out(shape, type);
    random_state = ~before;
    return tensor;
}

static aclTensor *new_operand(const char *name) {
    const shape shape = any_shape();
    return amended(name, shape, any_element_type());
}

aclTensor *any_operand(const char *name) {
    const bool is_option = strstr(name, "ptional") || strcmp(name, "bias") == 0;
    if (is_option && !theme.has_options) return NULL;
    return draw(300) ? note("aclTensor*", new_operand(name)) : any_handle("aclTensor*");
}

/* The fused operators take only long rows. */
aclTensor *any_factor(const char *name) {
    const int64_t outer = 4 * draw(3);
    const shape left = {2, {outer, 256}}, right = {2, {256, outer}};
    return draw(8) ? note("aclTensor*", amended(name, name[1] == '1' ? left : right, theme.type)) : any_operand(name);
}

aclTensorList *any_operands(const char *name) {
    const aclTensor *members[8];
    const unsigned count = draw(20) ? theme.list_length : draw(COUNT(members));
    for (unsigned i = 0; i < count; i++) members[i] = new_operand(name);
    return draw(100) ? note("aclTensorList*", aclCreateTensorList(members, count)) : any_handle("aclTensorList*");
}

static aclScalar *new_scalar(void) {
    int64_t integer = any_integer();
    double real = any_real();
    return draw(2) ? aclCreateScalar(&real, ACL_DOUBLE) : aclCreateScalar(&integer, draw(4) ? ACL_INT64 : any_type());
}

aclScalar *any_scalar(void) { return draw(50) ? note("aclScalar*", new_scalar()) : any_handle("aclScalar*"); }

aclScalarList *any_scalars(void) {
    const aclScalar *members[8];
    const unsigned count = draw(20) ? theme.list_length : draw(COUNT(members));
    for (unsigned i = 0; i < count; i++) members[i] = new_scalar();
    return note("aclScalarList*", aclCreateScalarList(members, count));
}

/* The end of the theme's shape, its dimensions in some order, or any integers. */
aclIntArray *any_integers(void) {
    int64_t values[MOST_RANK + 1];
    const unsigned rank = (unsigned)theme.shape.rank, kind = draw(3), turn = draw(MOST_RANK);
    const unsigned count = kind == 2 ? draw(5) : draw(2) ? rank : draw(rank + 1);
    for (unsigned i = 0; i < count; i++)
        values[i] = kind == 0 ? theme_size(rank - count + i) : kind == 1 ? (i + turn) % rank : any_integer();
    return draw(50) ? note("aclIntArray*", aclCreateIntArray(values, count)) : any_handle("aclIntArray*");
}

aclIntArray *any_sizes(int64_t least) {
    int64_t values[3];
    for (unsigned i = 0; i < COUNT(values); i++) values[i] = usually(least + (draw(3) ? 0 : draw(3)));
    return note("aclIntArray*", aclCreateIntArray(values, draw(4) ? 1 : draw(COUNT(values) + 1)));
}

aclBoolArray *any_mask(void) {
    bool values[4];
    for (unsigned i = 0; i < COUNT(values); i++) values[i] = draw(3);
    return note("aclBoolArray*", aclCreateBoolArray(values, draw(10) ? 3 : draw(COUNT(values) + 1)));
}

static bool read_shape(const char *text, shape *shape) {
    for (char *end; *text != ']' && shape->rank < MOST_RANK; text = end + strspn(end, ", ")) {
        shape->sizes[shape->rank++] = strtoll(text, &end, 10);
        if (end == text) return false;
    }
    return true;
}

static bool read_type(const char *text, aclDataType *type) {
    for (size_t i = 0; i < COUNT(types); i++)
        if (strstr(text, types[i].name)) return *type = types[i].type, true;
    return false;
}

static const char *after(const char *text, const char *part) {
    const char *found = text ? strstr(text, part) : NULL;
    return found ? found + strlen(part) : NULL;
}

/* Whether the latest refusal said what one operand must be. */
static bool amend(void) {
    const char *message = after(aclGetRecentErrMsg(), "GetWorkspaceSize returned "), *rest;
    if (!message || theme.amendment_count == MOST_AMENDMENTS) return false;
    amendment *next = memset(&theme.amendments[theme.amendment_count++], 0, sizeof *next);
    if (sscanf(message, "%*d: %63s", next->operand) != 1) return false;
    if ((rest = after(message, "attention with "))) return next->what = ABSENT, sscanf(rest, "%63s", next->operand);
    if ((rest = after(message, "must have ["))) return next->what = SHAPE, read_shape(rest, &next->shape);
    if ((rest = after(message, "must be "))) return next->what = TYPE, read_type(rest, &next->type);
    if (!(rest = after(message, "must have "))) return false;
    const int64_t number = atoll(rest);
    if (strstr(rest, "elements")) return next->what = SHAPE, next->shape = (shape){1, {number}}, true;
    return next->what = RANK, next->shape.rank = number, strstr(rest, "dimensions") && number <= MOST_RANK;
}

aclOpExecutor **plan_executor(void) { return draw(100) ? &executor : NULL; }
uint64_t *plan_workspace_size(void) { return draw(100) ? &workspace_size : NULL; }
aclOpExecutor *planned_executor(void) { return executor ? executor : any_handle("aclOpExecutor*"); }
uint64_t planned_workspace_size(void) { return (uint64_t)usually((int64_t)workspace_size); }

static bool plan(const function *first) {
    const uint64_t start = random_state;
    for (;;) {
        random_state = start;
        aclGetRecentErrMsg();
        if (attempt(first)) return true;
        const bool may_fit = amend();
        release_made();
        if (!may_fit) return false;
    }
}

bool attempt_operator(const function *first) {
    bool is_planned = false;
    for (int i = 0; i < (first->is_simulated ? THEMES : 1) && !is_planned; i++) {
        choose_theme();
        is_planned = plan(first);
    }
    if (!is_planned) return false;
    const bool is_kept = draw(8) == 0;
    if (is_kept) {
        void **place = slot("aclOpExecutor*");
        aclDestroyAclOpExecutor(*place);
        aclSetAclOpExecutorRepeatable(*place = executor);
        for (unsigned i = 0; i < made_count; i++)
            if (strncmp(made[i].type, "aclTensor", strlen("aclTensor")) == 0) keep(made[i].type, made[i].handle);
        attempt_each("TensorAddr");
    }
    /* A refused launch releases an executor that is not repeatable. */
    if (draw(4)) aclSetAclOpExecutorRepeatable(executor);
    if (draw(20) == 0) release_made();
    bool is_queued = false;
    for (int i = 0; i < 3 && !is_queued; i++) is_queued = attempt(first + 1);
    if (!is_kept) aclDestroyAclOpExecutor(executor);
    release_made();
    executor = NULL;
    return is_queued;
}

/* Operators against plain arithmetic. Each line gives a call, and a C expression for element i of its result. */
#include <math.h>

#include "operator_headers.h"
#include "tensors.h"

enum { ROWS = 2, COLUMNS = 3, COUNT = ROWS * COLUMNS };

/* The values of X, Y, P (positive), I and J (int32), and of MASK. */
static const float xs[COUNT] = {-2.5f, 0.75f, 0, 3.5f, -0.25f, 2}, ys[COUNT] = {1.5f, -2, 0.5f, 3.5f, 4, -0.75f};
static const float ps[COUNT] = {0.5f, 1, 2.25f, 7, 0.125f, 3};
static const int32_t is[COUNT] = {12, -7, 0, 5, 255, -1}, js[COUNT] = {10, 3, 6, 5, -16, 2};
static const bool masks[COUNT] = {true, false, false, true, true, false};

#define MATRIX DIMS(ROWS, COLUMNS)
#define X floats(on_device(xs, sizeof xs), MATRIX)
#define Y floats(on_device(ys, sizeof ys), MATRIX)
#define P floats(on_device(ps, sizeof ps), MATRIX)
#define I dense(on_device(is, sizeof is), ACL_INT32, MATRIX)
#define J dense(on_device(js, sizeof js), ACL_INT32, MATRIX)
#define MASK dense(on_device(masks, sizeof masks), ACL_BOOL, MATRIX)
#define INTS(...) aclCreateIntArray(DIMS(__VA_ARGS__))
#define WHOLE(value) aclCreateScalar(&(int32_t){value}, ACL_INT32)
#define INDICES(shape, ...) dense(ON_DEVICE(int64_t, __VA_ARGS__), ACL_INT64, shape)
#define LIST(...) aclCreateTensorList(ARRAY(const aclTensor *, __VA_ARGS__))
/* The values of Y, as a matrix of three rows; and their first three. */
#define Y_TALL floats(on_device(ys, sizeof ys), DIMS(COLUMNS, ROWS))
#define Y_ROW floats(on_device(ys, sizeof ys), DIMS(COLUMNS))

/* The tensor that a line checks. Each of these macros makes it. */
static struct {
    void *data;
    aclDataType type;
    int count;
} result;

#define OUT_AS(type, ...) checked(NULL, type, DIMS(__VA_ARGS__))
#define OUT OUT_AS(ACL_FLOAT, ROWS, COLUMNS)
#define OUT_I OUT_AS(ACL_INT32, ROWS, COLUMNS)
#define TRUTH OUT_AS(ACL_BOOL, ROWS, COLUMNS)
#define EACH_ROW OUT_AS(ACL_FLOAT, ROWS)
#define ONE OUT_AS(ACL_FLOAT, 1)
#define X_REF checked(xs, ACL_FLOAT, MATRIX)
#define P_REF checked(ps, ACL_FLOAT, MATRIX)
#define I_REF checked(is, ACL_INT32, MATRIX)
#define UNCHECKED(type, ...) dense(device_filled(KIB, 0), type, DIMS(__VA_ARGS__))

static aclTensor *checked(const void *values, aclDataType type, const int64_t *shape, size_t rank) {
    result.data = values ? on_device(values, sizeof xs) : device_filled(KIB, 0x55);
    result.type = type;
    result.count = 1;
    for (size_t dim = 0; dim < rank; dim++) result.count *= (int)shape[dim];
    return dense(result.data, type, shape, rank);
}

static void expect_element(int line, int i, double expected) {
    union { bool truth; int32_t int32; int64_t int64; float real; } element;
    const size_t size = aclDataTypeSize(result.type);
    download(&element, (char *)result.data + i * size, size);
    const double actual = result.type == ACL_FLOAT ? (double)element.real : result.type == ACL_INT32 ? (double)element.int32
                          : result.type == ACL_INT64 ? (double)element.int64 : (double)element.truth;
    if (!(fabs(actual - expected) <= 1e-5 * (1 + fabs(expected))))
        test_fail(__FILE__, line, "element %d is %.9g, not %.9g", i, actual, expected);
}

#define UNUSED __attribute__((unused))
/* In the expression, x, y, p, a (of I), b (of J) and mask are element i. r and c are its row and column in a MATRIX. */
#define CHECK(name, arguments, expression) \
    do { \
        APPLY(RUN, aclnn##name, SPREAD arguments); \
        for (int i = 0; i < result.count; i++) { \
            UNUSED const double x = xs[i % COUNT], y = ys[i % COUNT], p = ps[i % COUNT]; \
            UNUSED const int a = is[i % COUNT], b = js[i % COUNT], mask = masks[i % COUNT], r = i / COLUMNS, c = i % COLUMNS; \
            expect_element(__LINE__, i, expression); \
        } \
    } while (0)
#define SPREAD(...) __VA_ARGS__
#define APPLY(macro, ...) macro(__VA_ARGS__)

#define AT(values, row, column) ((double)values[(row) * COLUMNS + (column)])
/* The sum of an expression over k. */
#define SUM(count, term) __extension__({ double sum = 0; for (int k = 0; k < (count); k++) sum += (term); sum; })

static double sigmoid(double x) { return 1 / (1 + exp(-x)); }
static double clamp(double x, double low, double high) { return fmin(fmax(x, low), high); }
static double gelu(double x) { return x / 2 * (1 + erf(x / sqrt(2))); }
static double tanh_gelu(double x) { return x / 2 * (1 + tanh(sqrt(2 / acos(-1)) * (x + 0.044715 * x * x * x))); }
static double slope(double (*function)(double), double x) { return (function(x + 1e-6) - function(x - 1e-6)) / 2e-6; }
static double silu(double x) { return x * sigmoid(x); }
static double pick(int i, const double *values) { return values[i]; }
static double row_mean(int r) { return SUM(COLUMNS, AT(xs, r, k)) / COLUMNS; }
static double row_spread(int r) { return SUM(COLUMNS, pow(AT(xs, r, k) - row_mean(r), 2)); }
static double row_exps(int r) { return SUM(COLUMNS, exp(AT(xs, r, k))); }
/* Element i of X @ Y_TALL. */
static double product(int i) { return SUM(COLUMNS, AT(xs, i / ROWS, k) * ys[k * ROWS + i % ROWS]); }

/* For a result that is worked out by hand. */
#define THESE(...) pick(i, (const double[]){__VA_ARGS__})

TEST(functions_of_one_element) {
    open_device();
    CHECK(Abs, (X, OUT), fabs(x));
    CHECK(Neg, (X, OUT), -x);
    CHECK(Ceil, (X, OUT), ceil(x));
    CHECK(Floor, (X, OUT), floor(x));
    CHECK(Round, (X, OUT), rint(x));
    CHECK(Trunc, (X, OUT), trunc(x));
    CHECK(Sign, (X, OUT), (x > 0) - (x < 0));
    CHECK(Reciprocal, (P, OUT), 1 / p);
    CHECK(Sqrt, (P, OUT), sqrt(p));
    CHECK(Rsqrt, (P, OUT), 1 / sqrt(p));
    CHECK(Log, (P, OUT), log(p));
    CHECK(Log2, (P, OUT), log2(p));
    CHECK(Log10, (P, OUT), log10(p));
    CHECK(Log1p, (P, OUT), log1p(p));
    CHECK(Exp, (X, OUT), exp(x));
    CHECK(Expm1, (X, OUT), expm1(x));
    CHECK(Erf, (X, OUT), erf(x));
    CHECK(Tanh, (X, OUT), tanh(x));
    CHECK(Sin, (X, OUT), sin(x));
    CHECK(Cos, (X, OUT), cos(x));
    CHECK(InplaceReciprocal, (P_REF), 1 / p);
    CHECK(InplaceSqrt, (P_REF), sqrt(p));
    CHECK(InplaceRsqrt, (P_REF), 1 / sqrt(p));
    CHECK(InplaceLog, (P_REF), log(p));
    CHECK(InplaceExp, (X_REF), exp(x));
    CHECK(InplaceTanh, (X_REF), tanh(x));
    CHECK(InplaceSin, (X_REF), sin(x));
    CHECK(InplaceCos, (X_REF), cos(x));
}

TEST(activations_and_their_gradients) {
    open_device();
    CHECK(Relu, (X, OUT), fmax(x, 0));
    CHECK(InplaceRelu, (X_REF), fmax(x, 0));
    CHECK(LeakyRelu, (X, number(0.25f), OUT), x > 0 ? x : x / 4);
    CHECK(InplaceThreshold, (X_REF, number(0.75f), number(9)), x > 0.75 ? x : 9);
    CHECK(Elu, (X, number(2), number(3), number(0.5f), OUT), x > 0 ? 3 * x : 6 * expm1(x / 2));
    CHECK(Gelu, (X, OUT), tanh_gelu(x));
    CHECK(GeluV2, (X, 0, OUT), gelu(x));
    CHECK(Sigmoid, (X, OUT), sigmoid(x));
    CHECK(Silu, (X, OUT), silu(x));
    CHECK(Hardsigmoid, (X, OUT), clamp(x + 3, 0, 6) / 6);
    CHECK(Hardswish, (X, OUT), x * clamp(x + 3, 0, 6) / 6);
    CHECK(Softplus, (X, number(2), number(5), OUT), 2 * x > 5 ? x : log1p(exp(2 * x)) / 2);
    CHECK(SwiGlu, (X, 0, OUT_AS(ACL_FLOAT, 1, COLUMNS)), silu(x) * AT(xs, 1, c));
    CHECK(GeluBackward, (Y, X, OUT), y * slope(tanh_gelu, x));
    CHECK(GeluBackwardV2, (Y, X, "none", OUT), y * slope(gelu, x));
    CHECK(SiluBackward, (Y, X, OUT), y * slope(silu, x));
    CHECK(SigmoidBackward, (Y, X, OUT), y * x * (1 - x));
    CHECK(TanhBackward, (Y, X, OUT), y * (1 - x * x));
    CHECK(ThresholdBackward, (Y, X, number(0), OUT), x > 0 ? y : 0);
}

TEST(arithmetic) {
    open_device();
    CHECK(Add, (X, Y, number(2), OUT), x + 2 * y);
    CHECK(Adds, (X, number(3), number(2), OUT), x + 6);
    CHECK(InplaceAdd, (X_REF, Y_ROW, number(2)), x + 2 * ys[c]);
    CHECK(InplaceAdds, (X_REF, number(3), number(2)), x + 6);
    CHECK(Sub, (X, Y, number(2), OUT), x - 2 * y);
    CHECK(Subs, (X, number(3), number(2), OUT), x - 6);
    CHECK(InplaceSub, (X_REF, Y, number(2)), x - 2 * y);
    CHECK(InplaceSubs, (X_REF, number(3), number(2)), x - 6);
    CHECK(Rsub, (X, Y, number(2), OUT), y - 2 * x);
    CHECK(Rsubs, (X, number(3), number(2), OUT), 3 - 2 * x);
    CHECK(Mul, (X, I, OUT), x * a);
    CHECK(Muls, (X, number(3), OUT), x * 3);
    CHECK(InplaceMul, (X_REF, Y), x * y);
    CHECK(InplaceMuls, (I_REF, WHOLE(3)), a * 3);
    CHECK(Div, (I, J, OUT), (double)a / b);
    CHECK(Divs, (X, number(3), OUT), x / 3);
    CHECK(InplaceDiv, (X_REF, Y), x / y);
    CHECK(InplaceDivs, (X_REF, number(3)), x / 3);
    CHECK(DivMod, (I, J, 1, OUT_I), a / b);
    CHECK(DivMods, (X, number(2), 2, OUT), floor(x / 2));
    CHECK(FloorDivide, (I, J, OUT_I), floor((double)a / b));
    CHECK(FloorDivides, (X, number(-2), OUT), floor(x / -2));
    CHECK(RemainderTensorTensor, (I, J, OUT_I), a - b * floor((double)a / b));
    CHECK(RemainderTensorScalar, (X, number(2), OUT), x - 2 * floor(x / 2));
    CHECK(Addcmul, (X, Y, P, number(2), OUT), x + 2 * y * p);
    CHECK(InplaceAddcmul, (X_REF, Y, P, number(2)), x + 2 * y * p);
    CHECK(Addcdiv, (X, Y, P, number(2), OUT), x + 2 * y / p);
    CHECK(InplaceAddcdiv, (X_REF, Y, P, number(2)), x + 2 * y / p);
    CHECK(Lerps, (X, Y, number(0.25f), OUT), x + (y - x) / 4);
    CHECK(InplaceLerps, (X_REF, Y, number(0.75f)), x + (y - x) * 0.75);
    CHECK(PowTensorScalar, (X, number(3), OUT), x * x * x);
    CHECK(InplacePowTensorScalar, (P_REF, number(1.5f)), pow(p, 1.5));
    CHECK(PowScalarTensor, (number(3), X, OUT), pow(3, x));
    CHECK(PowTensorTensor, (P, X, OUT), pow(p, x));
    CHECK(InplacePowTensorTensor, (P_REF, X), pow(p, x));
    CHECK(Maximum, (X, Y, OUT), fmax(x, y));
    CHECK(Minimum, (X, Y, OUT), fmin(x, y));
    CHECK(Clamp, (X, number(-1), number(1), OUT), clamp(x, -1, 1));
    CHECK(ClampMin, (X, number(-1), OUT), fmax(x, -1));
    CHECK(ClampMax, (X, number(1), OUT), fmin(x, 1));
    CHECK(InplaceClampMax, (X_REF, number(1)), fmin(x, 1));
}

TEST(comparisons_and_logic) {
    open_device();
    CHECK(EqTensor, (X, Y, TRUTH), x == y);
    CHECK(NeTensor, (X, Y, TRUTH), x != y);
    CHECK(LtTensor, (X, Y, TRUTH), x < y);
    CHECK(LeTensor, (X, Y, TRUTH), x <= y);
    CHECK(GtTensor, (X, Y, TRUTH), x > y);
    CHECK(GeTensor, (X, Y, TRUTH), x >= y);
    CHECK(EqScalar, (X, number(2), TRUTH), x == 2);
    CHECK(NeScalar, (X, number(2), TRUTH), x != 2);
    CHECK(LtScalar, (X, number(2), TRUTH), x < 2);
    CHECK(LeScalar, (X, number(2), TRUTH), x <= 2);
    CHECK(GtScalar, (X, number(2), TRUTH), x > 2);
    CHECK(GeScalar, (X, number(2), TRUTH), x >= 2);
    CHECK(Equal, (X, X, OUT_AS(ACL_BOOL, 1)), true);
    CHECK(Equal, (X, Y, OUT_AS(ACL_BOOL, 1)), false);
    CHECK(IsInScalarTensor, (number(2), X, false, false, OUT_AS(ACL_BOOL, 1)), true);
    CHECK(IsInTensorScalar, (X, number(2), false, true, TRUTH), x != 2);
    CHECK(IsFinite, (floats(ON_DEVICE(float, 1, INFINITY, NAN), DIMS(3)), OUT_AS(ACL_BOOL, 3)), i == 0);
    CHECK(IsClose, (X, Y, 0.5, 0.25, false, TRUTH), fabs(x - y) <= 0.25 + 0.5 * fabs(y));
    CHECK(BitwiseAndTensor, (I, J, OUT_I), a & b);
    CHECK(BitwiseOrTensor, (I, J, OUT_I), a | b);
    CHECK(BitwiseXorTensor, (I, J, OUT_I), a ^ b);
    CHECK(BitwiseAndScalar, (I, WHOLE(6), OUT_I), a & 6);
    CHECK(BitwiseOrScalar, (I, WHOLE(6), OUT_I), a | 6);
    CHECK(BitwiseXorScalar, (I, WHOLE(6), OUT_I), a ^ 6);
    CHECK(InplaceBitwiseAndTensor, (I_REF, J), a & b);
    CHECK(InplaceBitwiseAndScalar, (I_REF, WHOLE(6)), a & 6);
    CHECK(BitwiseNot, (I, OUT_I), ~a);
    CHECK(LogicalAnd, (X, MASK, TRUTH), x && mask);
    CHECK(LogicalOr, (X, MASK, TRUTH), x || mask);
    CHECK(LogicalNot, (X, TRUTH), !x);
    CHECK(SWhere, (MASK, X, Y, OUT), mask ? x : y);
    CHECK(InplaceMaskedFillScalar, (X_REF, MASK, number(9)), mask ? 9 : x);
    CHECK(InplaceMaskedFillTensor, (X_REF, MASK, floats(ON_DEVICE(float, 9), DIMS(1))), mask ? 9 : x);
}

TEST(reductions_sorts_and_normalizations) {
    open_device();
    CHECK(ReduceSum, (X, INTS(1), false, ACL_FLOAT, EACH_ROW), COLUMNS * row_mean(i));
    CHECK(Mean, (X, INTS(-1), false, ACL_FLOAT, EACH_ROW), row_mean(i));
    CHECK(Prod, (P, ACL_FLOAT, ONE), exp(SUM(COUNT, log(ps[k]))));
    CHECK(ProdDim, (X, 0, false, ACL_FLOAT, OUT_AS(ACL_FLOAT, COLUMNS)), x * AT(xs, 1, c));
    CHECK(VarCorrection, (X, INTS(1), 1, false, EACH_ROW), row_spread(i) / 2);
    CHECK(Std, (X, INTS(1), 0, false, EACH_ROW), sqrt(row_spread(i) / 3));
    CHECK(Norm, (X, number(1), INTS(1), false, EACH_ROW), SUM(COLUMNS, fabs(AT(xs, i, k))));
    CHECK(LinalgVectorNorm, (X, number(2), INTS(0, 1), false, ACL_FLOAT, ONE), sqrt(SUM(COUNT, xs[k] * xs[k])));
    CHECK(All, (X, INTS(1), false, OUT_AS(ACL_BOOL, ROWS)), THESE(0, 1));
    CHECK(Any, (MASK, INTS(0), false, OUT_AS(ACL_BOOL, COLUMNS)), THESE(1, 1, 0));
    CHECK(Max, (X, ONE), 3.5);
    CHECK(Min, (X, ONE), -2.5);
    CHECK(Amax, (X, INTS(1), false, EACH_ROW), THESE(0.75, 3.5));
    CHECK(Amin, (X, INTS(1), false, EACH_ROW), THESE(-2.5, -0.25));
    CHECK(MaxDim, (X, 1, false, EACH_ROW, UNCHECKED(ACL_INT64, ROWS)), THESE(0.75, 3.5));
    CHECK(MinDim, (X, 1, false, UNCHECKED(ACL_FLOAT, ROWS), OUT_AS(ACL_INT64, ROWS)), THESE(0, 1));
    CHECK(ArgMax, (X, 1, false, OUT_AS(ACL_INT64, ROWS)), THESE(1, 0));
    CHECK(ArgMin, (X, 0, true, OUT_AS(ACL_INT32, 1, COLUMNS)), THESE(0, 1, 0));
    CHECK(Cumsum, (X, 1, ACL_FLOAT, OUT), SUM(c + 1, AT(xs, r, k)));
    CHECK(Sort, (X, true, 1, false, OUT, UNCHECKED(ACL_INT64, ROWS, COLUMNS)), THESE(-2.5, 0, 0.75, -0.25, 2, 3.5));
    CHECK(Topk, (X, 2, 1, true, true, UNCHECKED(ACL_FLOAT, ROWS, 2), OUT_AS(ACL_INT64, ROWS, 2)), THESE(1, 2, 0, 2));
    CHECK(Softmax, (X, 1, OUT), exp(x) / row_exps(r));
    CHECK(LogSoftmax, (X, 1, OUT), x - log(row_exps(r)));
    CHECK(SoftmaxBackward, (Y, X, 1, OUT), x * (y - SUM(COLUMNS, AT(xs, r, k) * AT(ys, r, k))));
    CHECK(LogSoftmaxBackward, (Y, X, 1, OUT), y - exp(x) * SUM(COLUMNS, AT(ys, r, k)));
    CHECK(LayerNorm, (X, INTS(COLUMNS), Y_ROW, Y_ROW, 0.5, OUT, NULL, NULL),
          ((x - row_mean(r)) / sqrt(row_spread(r) / COLUMNS + 0.5) + 1) * ys[c]);
    CHECK(GroupNorm, (X, NULL, NULL, ROWS, COLUMNS, 1, 1, 0.5, OUT, UNCHECKED(ACL_FLOAT, ROWS, 1), UNCHECKED(ACL_FLOAT, ROWS, 1)),
          (x - row_mean(r)) / sqrt(row_spread(r) / COLUMNS + 0.5));
    CHECK(RmsNorm, (X, Y_ROW, 0.5, OUT, UNCHECKED(ACL_FLOAT, ROWS, 1)),
          x * ys[c] / sqrt(SUM(COLUMNS, pow(AT(xs, r, k), 2)) / COLUMNS + 0.5));
    CHECK(MseLoss, (X, Y, 1, ONE), SUM(COUNT, pow(xs[k] - ys[k], 2)) / COUNT);
    CHECK(MseLossBackward, (P, X, Y, 0, OUT), 2 * (x - y) * p);
    CHECK(NLLLoss, (X, INDICES(DIMS(2), 1, 2), Y_ROW, 0, -100, EACH_ROW, UNCHECKED(ACL_FLOAT, 1)),
          -AT(xs, i, i + 1) * ys[i + 1]);
}

TEST(products) {
    open_device();
    aclTensor *left = floats(on_device(xs, sizeof xs), DIMS(1, ROWS, COLUMNS));
    aclTensor *right = floats(on_device(ys, sizeof ys), DIMS(1, COLUMNS, ROWS));
    aclTensor *addend = floats(on_device(ps, sizeof ps), DIMS(ROWS));
    aclTensor *row_i = dense(on_device(is, sizeof is), ACL_INT32, DIMS(COUNT));
    CHECK(Matmul, (left, Y_TALL, OUT_AS(ACL_FLOAT, 1, ROWS, ROWS), 0), product(i));
    CHECK(Mm, (X, Y_TALL, OUT_AS(ACL_FLOAT, ROWS, ROWS), 0), product(i));
    CHECK(BatchMatMul, (left, right, OUT_AS(ACL_FLOAT, 1, ROWS, ROWS), 0), product(i));
    CHECK(Addmm, (addend, X, Y_TALL, number(2), number(3), OUT_AS(ACL_FLOAT, ROWS, ROWS), 0), 2 * ps[i % ROWS] + 3 * product(i));
    CHECK(Baddbmm, (addend, left, right, number(2), number(3), OUT_AS(ACL_FLOAT, 1, ROWS, ROWS), 0),
          2 * ps[i % ROWS] + 3 * product(i));
    CHECK(Mv, (X, Y_ROW, EACH_ROW, 0), SUM(COLUMNS, AT(xs, i, k) * ys[k]));
    CHECK(Addmv, (addend, X, Y_ROW, number(3), number(2), EACH_ROW, 0), 2 * p + 3 * SUM(COLUMNS, AT(xs, i, k) * ys[k]));
    CHECK(Dot, (Y_ROW, Y_ROW, checked(NULL, ACL_FLOAT, NULL, 0)), SUM(COLUMNS, ys[k] * ys[k]));
    CHECK(Dot, (row_i, row_i, checked(NULL, ACL_INT32, NULL, 0)), SUM(COUNT, is[k] * is[k]));
    CHECK(Convolution, (left, floats(ON_DEVICE(float, 2, 3), DIMS(1, ROWS, 1)), NULL, INTS(1), INTS(0), INTS(1), false,
                        INTS(0), 1, OUT_AS(ACL_FLOAT, 1, 1, COLUMNS), 0), 2 * x + 3 * AT(xs, 1, c));
    CHECK(AvgPool2d, (left, INTS(2, 1), INTS(1, 1), INTS(0, 0), false, true, 0, 0, OUT_AS(ACL_FLOAT, 1, 1, COLUMNS)),
          (x + AT(xs, 1, c)) / 2);
}

TEST(fills_moves_and_indices) {
    open_device();
    CHECK(Cast, (X, ACL_INT32, OUT_I), trunc(x));
    CHECK(InplaceCopy, (OUT, Y_ROW), ys[c]);
    CHECK(InplaceFillScalar, (OUT, number(7)), 7);
    CHECK(InplaceFillTensor, (OUT, floats(ON_DEVICE(float, 7), DIMS(1))), 7);
    CHECK(InplaceZero, (OUT), 0);
    CHECK(InplaceOne, (OUT), 1);
    CHECK(Arange, (WHOLE(2), WHOLE(-8), WHOLE(-3), OUT_AS(ACL_INT64, 4)), 2 - 3 * i);
    CHECK(Linspace, (number(1), number(2), 5, OUT_AS(ACL_FLOAT, 5)), 1 + i / 4.0);
    CHECK(Eye, (ROWS, COLUMNS, OUT), r == c);
    CHECK(Cat, (LIST(X, Y), 0, OUT_AS(ACL_FLOAT, 2 * ROWS, COLUMNS)), i < COUNT ? x : y);
    CHECK(Stack, (LIST(X, Y), 2, OUT_AS(ACL_FLOAT, ROWS, COLUMNS, 2)), (i % 2 ? ys : xs)[i / 2]);
    CHECK(Flip, (X, INTS(1), OUT), AT(xs, r, 2 - c));
    CHECK(Roll, (X, INTS(1), INTS(1), OUT), AT(xs, r, (c + 2) % COLUMNS));
    CHECK(Repeat, (X, INTS(2, 1), OUT_AS(ACL_FLOAT, 2 * ROWS, COLUMNS)), x);
    CHECK(RepeatInterleaveIntWithDim, (X, 2, 1, 6, OUT_AS(ACL_FLOAT, ROWS, 2 * COLUMNS)), xs[i / 2]);
    CHECK(ConstantPadNd, (Y_ROW, INTS(2, -1), number(9), OUT_AS(ACL_FLOAT, 4)), i < 2 ? 9 : ys[i - 2]);
    CHECK(ReflectionPad1d, (X, INTS(1, 0), OUT_AS(ACL_FLOAT, ROWS, 4)), AT(xs, i / 4, abs(i % 4 - 1)));
    CHECK(Tril, (X, 0, OUT), c <= r ? x : 0);
    CHECK(Triu, (Y, 1, OUT), c > r ? y : 0);
    CHECK(InplaceTril, (P_REF, 1), c <= r + 1 ? p : 0);
    CHECK(InplaceTriu, (P_REF, 0), c >= r ? p : 0);
    CHECK(Index, (X, LIST(INDICES(DIMS(2), 1, 0)), OUT), AT(xs, 1 - r, c));
    CHECK(IndexSelect, (X, 1, INDICES(DIMS(3), 2, 1, 0), OUT), AT(xs, r, 2 - c));
    CHECK(Embedding, (X, INDICES(DIMS(2), 1, 1), OUT), AT(xs, 1, c));
    CHECK(EmbeddingDenseBackward, (X, INDICES(DIMS(2), 1, 1), ROWS, -1, false, OUT), r ? x + AT(xs, 0, c) : 0);
    CHECK(Gather, (X, 1, INDICES(DIMS(2, 1), 2, 0), OUT_AS(ACL_FLOAT, ROWS, 1)), AT(xs, i, 2 - 2 * i));
    CHECK(Scatter, (X, 1, INDICES(DIMS(2, 1), 0, 1), Y, 0, OUT), r == c ? AT(ys, r, 0) : x);
    CHECK(ScatterAdd, (X, 1, INDICES(DIMS(2, 1), 0, 1), Y, OUT), r == c ? x + AT(ys, r, 0) : x);
    CHECK(ScatterValue, (X, 1, INDICES(DIMS(2, 1), 0, 1), number(9), 0, OUT), r == c ? 9 : x);
    CHECK(InplaceScatter, (X_REF, 1, INDICES(DIMS(2, 1), 0, 1), Y, 2), r == c ? x * AT(ys, r, 0) : x);
    CHECK(InplaceScatterValue, (X_REF, 1, INDICES(DIMS(2, 1), 0, 1), number(9), 1), r == c ? x + 9 : x);
    CHECK(InplaceIndexCopy, (X_REF, 0, INDICES(DIMS(2), 1, 0), Y), AT(ys, 1 - r, c));
    CHECK(InplaceIndexFillTensor, (X_REF, 1, INTS(1), number(9)), c == 1 ? 9 : x);
    CHECK(IndexPutImpl, (X_REF, LIST(INDICES(DIMS(1), 1)), Y_ROW, true, false), r ? x + ys[c] : x);
    CHECK(DropoutDoMask, (X, dense(device_filled(16, 0x19), ACL_UINT8, DIMS(16)), 0.75, OUT), mask ? 4 * x : 0);
}

TEST(lists_of_tensors) {
    open_device();
    CHECK(ForeachAddListV2, (LIST(X), LIST(Y), number(2), LIST(OUT)), x + 2 * y);
    CHECK(ForeachAddScalarV2, (LIST(X), number(2), LIST(OUT)), x + 2);
    CHECK(ForeachAddcmulScalarV2, (LIST(X), LIST(Y), LIST(P), number(2), LIST(OUT)), x + 2 * y * p);
    CHECK(ForeachAddcdivScalarList, (LIST(X), LIST(Y), LIST(P), floats(ON_DEVICE(float, 2), DIMS(1)), LIST(OUT)), x + 2 * y / p);
    CHECK(ForeachDivScalarList, (LIST(X), aclCreateScalarList(ARRAY(const aclScalar *, number(4))), LIST(OUT)), x / 4);
    CHECK(ForeachLerpScalar, (LIST(X), LIST(Y), number(0.25f), LIST(OUT)), x + (y - x) / 4);
    CHECK(ForeachMulList, (LIST(X), LIST(Y), LIST(OUT)), x * y);
    CHECK(ForeachMulScalarV2, (LIST(X), number(3), LIST(OUT)), 3 * x);
    CHECK(ForeachNorm, (LIST(X), number(1), LIST(ONE)), SUM(COUNT, fabs(xs[k])));
    CHECK(ForeachSqrt, (LIST(P), LIST(OUT)), sqrt(p));
    CHECK(ForeachCopy, (LIST(X), LIST(OUT)), x);
    CHECK(ForeachZeroInplace, (LIST(OUT)), 0);
}

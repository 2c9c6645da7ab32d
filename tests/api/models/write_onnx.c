/* Writes an ONNX model to stdout. It pools `image`, [n, 3, h, w], by 2, flattens that, and takes the Relu of `extra`,
 * [1, 4]. It declares no shape of an output. */
#include <stdio.h>

#include "wire.h"

static blob input(const char *name, blob dims) {
    return nested(11, JOIN(text(1, name), nested(2, nested(1, JOIN(INTEGERS(1, 1), nested(2, dims))))));
}

static blob node(const char *name, const char *type, const char *from, const char *to, blob attributes) {
    return nested(1, JOIN(text(1, from), text(2, to), text(3, name), text(4, type), attributes));
}

static blob twos(const char *name) { return nested(5, JOIN(text(1, name), INTEGERS(8, 2, 2), INTEGERS(20, 7))); }
static blob fixed(int size) { return nested(1, INTEGERS(1, size)); }
static blob named(const char *name) { return nested(1, text(2, name)); }

int main(void) {
    const blob graph = JOIN(input("image", JOIN(named("n"), fixed(3), named("h"), named("w"))),
                            input("extra", JOIN(fixed(1), fixed(4))),
                            node("pool", "MaxPool", "image", "pooled", JOIN(twos("kernel_shape"), twos("strides"))),
                            node("", "Flatten", "pooled", "flat", NOTHING),
                            node("", "Relu", "extra", "positive", NOTHING),
                            nested(12, text(1, "flat")), nested(12, text(1, "positive")));
    const blob model = JOIN(INTEGERS(1, 8), nested(7, graph), nested(8, INTEGERS(2, 13)));
    return fwrite(model.bytes, 1, model.size, stdout) != model.size;
}

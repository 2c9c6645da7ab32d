/* The kernels' arithmetic as plain loops. */
#include <math.h>

void plain_add(const float *x, const float *y, float *z, int count) {
    for (int i = 0; i < count; i++) z[i] = x[i] + y[i];
}

void plain_softmax(const float *x, float *y, int rows, int width) {
    for (int row = 0; row < rows; row++, x += width, y += width) {
        float most = x[0], sum = 0;
        for (int i = 1; i < width; i++) most = x[i] > most ? x[i] : most;
        for (int i = 0; i < width; i++) sum += y[i] = expf(x[i] - most);
        for (int i = 0; i < width; i++) y[i] /= sum;
    }
}

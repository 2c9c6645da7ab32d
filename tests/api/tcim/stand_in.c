/* A stand-in that is supplied in a library, and so needs no edit to the program. */
#include "npushim/tcim.h"

tcim_status npushim_model_negate(const npushim_model_run *run) {
    for (size_t i = 0; i < run->outputs[0].size / sizeof(int32_t); i++)
        ((int32_t *)run->outputs[0].data)[i] = -((const int32_t *)run->inputs[0].data)[i];
    return TCIM_OK;
}

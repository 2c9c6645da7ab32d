/* What bisheng joins to each object. Every object has a copy, so all but the hooks is weak. */
#ifndef NPUSHIM_DEVICE_H
#define NPUSHIM_DEVICE_H

#include "npushim/kernel_abi.h"

/* Null in host code. The loader makes one variable of all modules', as it does with their inline functions. */
extern __thread const npushim_core *npushim_current_core __attribute__((visibility("default")));

void npushim_issue(npushim_instruction *instruction);

#endif

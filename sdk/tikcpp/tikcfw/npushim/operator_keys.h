// A kernel's side of ascendc/host_api/tiling/template_argument.h.
#pragma once

#include <graph/c_types.h>

// An operator's kernel has these from operator.h. For one that is launched directly they say nothing.
#ifndef ASCENDC_TPL_ARGS_DECL
#define ASCENDC_TPL_ARGS_DECL(...)
#define ASCENDC_TPL_SEL(...)
#endif

#pragma once

#include "ascendc/host_api/tiling/template_argument.h"

ASCENDC_TPL_ARGS_DECL(Mix, ASCENDC_TPL_DATATYPE_DECL(T, C_DT_FLOAT, C_DT_INT32, ASCENDC_TPL_INPUT(0)),
                      ASCENDC_TPL_UINT_DECL(terms, 3, ASCENDC_TPL_UI_MIX, 1, 1, 3, 7), ASCENDC_TPL_BOOL_DECL(hasBase, 0, 1));
ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_DATATYPE_SEL(T, C_DT_FLOAT, C_DT_INT32),
                                     ASCENDC_TPL_UINT_SEL(terms, ASCENDC_TPL_UI_RANGE, 1, 2, 3),
                                     ASCENDC_TPL_BOOL_SEL(hasBase, 0, 1)));

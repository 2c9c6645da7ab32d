// The vendor has this under op_common/ alone, so a project's own file of this name wins.
#pragma GCC system_header
#if __has_include_next(<util/math_util.h>)
#include_next <util/math_util.h>
#else
#include "../op_common/op_host/util/math_util.h"
#endif

// The vendor has this under op_common/ alone, so a project's own file of this name wins.
#pragma GCC system_header
#if __has_include_next(<log/error_code.h>)
#include_next <log/error_code.h>
#else
#include "../op_common/log/error_code.h"
#endif

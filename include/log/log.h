// The vendor has this under op_common/ alone, so a project's own file of this name wins.
#pragma GCC system_header
#if __has_include_next(<log/log.h>)
#include_next <log/log.h>
#else
#include "../op_common/log/log.h"
#endif

/* The vendor's log levels and module ids. */
#ifndef NPUSHIM_TOOLCHAIN_SLOG_H
#define NPUSHIM_TOOLCHAIN_SLOG_H

#include "../base/log_types.h"

#endif

/* The vendor's log, by its older name. */
#ifndef NPUSHIM_TOOLCHAIN_SLOG_H
#define NPUSHIM_TOOLCHAIN_SLOG_H

#include "../base/dlog_pub.h"

#endif

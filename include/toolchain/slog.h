/* The vendor's log levels and module ids. */
#ifndef NPUSHIM_TOOLCHAIN_SLOG_H
#define NPUSHIM_TOOLCHAIN_SLOG_H

#define DLOG_DEBUG 0
#define DLOG_INFO 1
#define DLOG_WARN 2
#define DLOG_ERROR 3
#define DLOG_NULL 4

#define MSG_LENGTH 1024

enum { DLOG_TYPE_DEBUG = 0, DLOG_TYPE_RUN = 1 };
enum { OP = 63 };

#endif

/* Captures what npushim says. */
#ifndef TILING_STDERR_OF_H
#define TILING_STDERR_OF_H

#include <stdio.h>
#include <unistd.h>

#include "test.h"

/* Runs `action`, and gives what it wrote to stderr. The text lasts until the next use. */
#define STDERR_OF(action) (begin_capture(), (void)(action), end_capture())

static FILE *capture_file;
static int real_stderr;

static inline void begin_capture(void) {
    EXPECT((capture_file = tmpfile()) != NULL);
    real_stderr = dup(STDERR_FILENO);
    dup2(fileno(capture_file), STDERR_FILENO);
}

static inline const char *end_capture(void) {
    static char text[16384];
    dup2(real_stderr, STDERR_FILENO);
    close(real_stderr);
    rewind(capture_file);
    text[fread(text, 1, sizeof text - 1, capture_file)] = '\0';
    fclose(capture_file);
    return text;
}

#endif

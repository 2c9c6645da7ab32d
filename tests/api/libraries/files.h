/* The files that a test's calls write. */
#ifndef FILES_H
#define FILES_H

#include <glob.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "acl_fixture.h"

static char scratch[] = "/tmp/npushim-test-XXXXXX";

static void remove_scratch(void) {
    char command[64];
    snprintf(command, sizeof command, "rm -rf %s", scratch);
    EXPECT_OK(system(command));
}

static inline void enter_scratch(void) {
    EXPECT(mkdtemp(scratch) && chdir(scratch) == 0);
    atexit(remove_scratch);
}

static inline size_t count_files(const char *pattern) {
    glob_t found = {0};
    return glob(pattern, 0, NULL, &found) == 0 ? found.gl_pathc : 0;
}

/* The one file that matches, terminated. `size` may be null. */
static inline char *read_only_match(const char *pattern, size_t *size) {
    static char content[1 << 16];
    glob_t found = {0};
    if (glob(pattern, 0, NULL, &found) != 0 || found.gl_pathc != 1) FAIL("%zu files match %s", found.gl_pathc, pattern);
    FILE *file = fopen(found.gl_pathv[0], "r");
    const size_t length = fread(content, 1, sizeof content - 1, file);
    content[length] = '\0';
    if (size) *size = length;
    fclose(file);
    return content;
}

#endif

/* What this process holds of the system. */
#ifndef FOOTPRINT_H
#define FOOTPRINT_H

#include <dirent.h>
#include <stdio.h>
#include <unistd.h>

#include "test.h"

static inline long entries(const char *path) {
    long count = -2;
    DIR *directory = opendir(path);
    EXPECT(directory);
    while (readdir(directory)) count++;
    closedir(directory);
    return count;
}

static inline long mappings(void) {
    long count = 0;
    FILE *file = fopen("/proc/self/maps", "r");
    EXPECT(file);
    for (int c; (c = fgetc(file)) != EOF;) count += c == '\n';
    fclose(file);
    return count;
}

/* Without the pages of files: the system maps and drops those of our code as it likes. */
static inline long resident_bytes(void) {
    long total = 0, kib;
    char line[256];
    FILE *file = fopen("/proc/self/status", "r");
    EXPECT(file);
    while (fgets(line, sizeof line, file))
        if (sscanf(line, "RssAnon: %ld", &kib) == 1 || sscanf(line, "RssShmem: %ld", &kib) == 1) total += kib;
    fclose(file);
    EXPECT(total > 0);
    return total * 1024;
}

#endif

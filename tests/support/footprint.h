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

static inline long resident_bytes(void) {
    long size, resident;
    FILE *file = fopen("/proc/self/statm", "r");
    EXPECT(file && fscanf(file, "%ld %ld", &size, &resident) == 2);
    fclose(file);
    return resident * sysconf(_SC_PAGESIZE);
}

#endif

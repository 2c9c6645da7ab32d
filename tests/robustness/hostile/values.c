/* Numbers, strings and host memory. */
#include <math.h>
#include <sys/mman.h>

#include "hostile.h"

enum { ROOM = 256 * MIB, ROOMS = 16, CLEARED = 4096 };

_Thread_local uint64_t random_state;

unsigned draw(unsigned bound) {
    random_state = random_state * 6364136223846793005u + 1442695040888963407u;
    return (unsigned)(random_state >> 33) % bound;
}

static uint64_t impossible(void) {
    static const uint64_t values[] = {1ull << 48, INT64_MAX / 4 + 1, 1ull << 63, SIZE_MAX - 31, SIZE_MAX - 1, SIZE_MAX};
    return PICK(values);
}

uint64_t any_number(void) {
    static const uint64_t usual[] = {0, 0, 0, 0, 0, 1, 1, 1, 2, 4, 8, 4096, 2 * MIB};
    static const uint64_t odd[] = {3, 5, 6, 9, 10, 13, 17, 32, 96, 101};
    return draw(5) ? PICK(usual) : draw(3) ? PICK(odd) : impossible();
}

uint64_t any_length(void) { return draw(4) ? draw(3) : draw(4) ? draw(10) : impossible(); }

int64_t extreme(void) {
    static const int64_t values[] = {-1, INT32_MIN, INT32_MAX, 1ll << 32, (1ll << 35) - 1, 1ll << 40, (1ll << 47) + 1,
                                     1ll << 62, INT64_MAX, INT64_MIN, INT64_MIN + 1};
    return PICK(values);
}

int64_t usually(int64_t value) { return draw(16) ? value : draw(2) ? extreme() : (int64_t)draw(20) - 2; }

double any_real(void) {
    static const double usual[] = {0, 1e-5, 0.5, 1, 1, 1}, odd[] = {-1, 2, 1e300, -1e300, 5e-324, INFINITY, NAN};
    return draw(8) ? PICK(usual) : PICK(odd);
}

static char *room(void) {
    void *start = mmap(NULL, ROOM, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED) perror("hostile: mmap"), abort();
    return start;
}

void *scratch(void) {
    static _Thread_local char *rooms[ROOMS];
    static _Thread_local unsigned next;
    char **chosen = &rooms[next++ % ROOMS];
    if (!*chosen) *chosen = room();
    return memset(*chosen, 0, CLEARED);
}

void *any_zeros(void) { return draw(4) ? scratch() : NULL; }

void *words(void) {
    uint32_t *values = scratch();
    for (int i = 0; i < 40; i++) values[i] = draw(3) ? 0 : draw(6);
    return values;
}

void *any_words(void) { return draw(20) ? words() : NULL; }

int64_t *dimensions(void) {
    int64_t *values = scratch();
    for (int i = 0; i < 10; i++) values[i] = draw(30) ? (draw(2) ? 2 : draw(5)) : impossible();
    return values;
}

int64_t *any_dimensions(void) { return draw(20) ? dimensions() : NULL; }

/* Objects keep pointers to it, so it is not scratch. */
void *any_host_memory(void) {
    static _Thread_local char *memory;
    if (!memory) memory = room();
    return draw(4) ? memory : NULL;
}

char *writable(const char *text) { return text ? strcpy(scratch(), text) : NULL; }

char *any_text(void) {
    /* It may still hold the key that an export wrote. */
    static _Thread_local char *earlier;
    if (!earlier) earlier = room();
    if (draw(3) == 0) return earlier;
    return ONE_OF(NULL, "", "kernel", "kernel", "kernel", "runtime", "/dev/zero", "/", "\377\376%s%n\n", "npushim-0");
}

static long do_nothing(void) { return 0; }

void (*any_callback(void))(void) { return draw(4) ? (void (*)(void))do_nothing : NULL; }

void write_file(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    if (!file || fputs(text, file) < 0 || fclose(file)) perror(path), exit(1);
}

/* The handles and addresses that calls have given out. */
#include <stdatomic.h>

#include "hostile.h"

/* A call may take a slot for the start of an array of `any_number` handles. */
enum { TYPES = 96, LONGEST_ARRAY = 2 * MIB };

_Thread_local unsigned owner;
static const char *_Atomic types[TYPES];
static void **_Atomic tables[MOST_THREADS][TYPES];

static void **table(unsigned whose, unsigned type) {
    if (!tables[whose][type]) {
        void **none = NULL, **made = calloc(SLOTS + LONGEST_ARRAY, sizeof *made);
        if (!atomic_compare_exchange_strong(&tables[whose][type], &none, made)) free(made);
    }
    return tables[whose][type];
}

void **slots_of(unsigned whose, const char *type) {
    for (unsigned i = 0; i < TYPES; i++) {
        if (!types[i]) {
            const char *none = NULL;
            atomic_compare_exchange_strong(&types[i], &none, strdup(type));
        }
        if (strcmp(types[i], type) == 0) return table(whose, i);
    }
    fprintf(stderr, "hostile: there are more than %d types of handle\n", TYPES);
    abort();
}

void **slot(const char *type) { return slots_of(owner, type) + draw(SLOTS); }

void *any_slot(const char *type) { return draw(20) ? slot(type) : NULL; }

bool keep(const char *type, void *handle) { return (*slot(type) = handle) != NULL; }

void *any_handle(const char *type) {
    switch (draw(20)) {
    case 0: return NULL;
    case 1: return any_host_memory();
    case 2: {
        void **other = table(owner, draw(TYPES));
        /* As an address, a handle would be a wild pointer. */
        return strcmp(type, "void*") == 0 || strcmp(type, "reservation") == 0 ? NULL : other[draw(SLOTS)];
    }
    default: return *slot(type);
    }
}

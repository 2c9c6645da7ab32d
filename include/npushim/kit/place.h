// Where something was written in an operator's source, and how the kit speaks of a mistake there.
#ifndef NPUSHIM_KIT_PLACE_H
#define NPUSHIM_KIT_PLACE_H

namespace npushim_host {

struct Place {
    // As a default argument, this is the caller's place.
    static Place Here(const char *file = __builtin_FILE(), int line = __builtin_LINE()) { return {file, line}; }

    const char *file;
    int line;
};

// Says on stderr, once, why a call failed. Takes a printf format.
__attribute__((format(printf, 2, 3))) void Explain(const char *call, const char *format, ...);

}  // namespace npushim_host

#endif

// The status that TCIM calls return.
#ifndef NPUSHIM_TCIM_TCIM_STATUS_H
#define NPUSHIM_TCIM_TCIM_STATUS_H

#include <iosfwd>

#ifndef TCIM_API
#define TCIM_API __attribute__((visibility("default")))
#endif

namespace tcim {

enum Status : int {
    ERR_UNDEFINED = -1,
    OK = 0,
    UNINITIALIZED = 1,
    OUT_OF_RANGE = 2,
    UNSUPPORTED = 3,
    INVALID_ARGUMENT = 4,
    ALREADY_EXISTS = 5,
    PERMISSION_DENIED = 6,
    UNAVAILABLE = 7,
    UNAUTHENTICATED = 8,
    RESOURCE_EXHAUSTED = 9,
    TIMEOUT = 10,
    ERR_KERNEL = 11,
    ERR_FATAL = 12,
    SESSION_EXPIRED = 13,
    RECOVERING = 14,
};

// Prints the enumerator's name, or the number if there is none.
TCIM_API std::ostream& operator<<(std::ostream& os, const Status& status);

}  // namespace tcim

#endif

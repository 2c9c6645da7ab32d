// Both libraries have this, since either can be used alone.
#include <ostream>

#include "support.h"

std::ostream& tcim::operator<<(std::ostream& os, const Status& status) {
    return os << fetch_text(tcim_status_name, static_cast<tcim_status>(status));
}

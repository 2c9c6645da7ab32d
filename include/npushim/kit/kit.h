// What each of the vendor's graph and registry headers stands for. Operators say `using namespace ge` and define
// their own logging macros, so the kit has no name that the vendor's headers lack.
#ifndef NPUSHIM_KIT_KIT_H
#define NPUSHIM_KIT_KIT_H

// Operators rely on the standard headers that the vendor's bring in.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <initializer_list>
#include <iostream>
#include <limits>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <sstream>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "../../securec.h"
#include "contexts.h"
#include "registry.h"

// Operators say `using namespace AscendC` with no header of it.
namespace AscendC {}

#endif

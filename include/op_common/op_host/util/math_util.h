// Rounded division of integers. With a zero second value, a division gives the first, and an alignment gives 0.
#ifndef NPUSHIM_OP_COMMON_OP_HOST_UTIL_MATH_UTIL_H
#define NPUSHIM_OP_COMMON_OP_HOST_UTIL_MATH_UTIL_H

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "opbase_export.h"

#define NPUSHIM_INTEGER typename std::enable_if<std::is_integral<T>::value, T>::type

namespace Ops {
namespace Base {

// Despite their names, these two round toward zero.
template <class T> NPUSHIM_INTEGER FloorDiv(T value, T unit) { return unit == 0 ? value : value / unit; }
template <class T> NPUSHIM_INTEGER FloorAlign(T value, T unit) { return FloorDiv(value, unit) * unit; }

template <class T> NPUSHIM_INTEGER CeilDiv(T value, T unit)
{
    return FloorDiv(value, unit) + (unit != 0 && value % unit != 0 && (value > 0) == (unit > 0));
}

// The type's greatest value if the result does not fit.
template <class T> NPUSHIM_INTEGER CeilAlign(T value, T unit)
{
    T aligned = 0;
    return __builtin_mul_overflow(CeilDiv(value, unit), unit, &aligned) ? std::numeric_limits<T>::max() : aligned;
}

template <class T> bool IsFloatEqual(T one, T other)
{
    return one == other || std::fabs(one - other) <= std::numeric_limits<T>::epsilon();
}

}  // namespace Base
}  // namespace Ops

#undef NPUSHIM_INTEGER

#endif

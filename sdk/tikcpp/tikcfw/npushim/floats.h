// half and bfloat16_t. They are classes, since the compilers' own types differ in what they allow.
#pragma once

#include <stdint.h>

#include <type_traits>

namespace npushim::device {

// A float of 16 bits with this many in its fraction. Arithmetic on it is done in float.
template <int fraction>
class SmallFloat {
public:
    SmallFloat() = default;
    template <class T, std::enable_if_t<std::is_arithmetic_v<T> || std::is_enum_v<T>, bool> = true>
    constexpr SmallFloat(T value) : bits_(Round(static_cast<double>(value))) {}
    template <int other>
    constexpr explicit SmallFloat(SmallFloat<other> value) : bits_(Round(value)) {}

    constexpr operator float() const
    {
        const int exponent = (bits_ & 0x7fff) >> fraction, rest = bits_ & (kOne - 1);
        const double size = exponent == 2 * kBias + 1
                                ? (rest == 0 ? __builtin_inf() : __builtin_nan(""))
                                : (exponent == 0 ? 2 * rest : kOne + rest) * Power(exponent - kBias - fraction);
        return static_cast<float>(bits_ >> 15 ? -size : size);
    }
    constexpr SmallFloat operator-() const { return -static_cast<float>(*this); }
    constexpr SmallFloat &operator+=(float other) { return *this = *this + other; }
    constexpr SmallFloat &operator-=(float other) { return *this = *this - other; }
    constexpr SmallFloat &operator*=(float other) { return *this = *this * other; }
    constexpr SmallFloat &operator/=(float other) { return *this = *this / other; }

private:
    static constexpr int kOne = 1 << fraction, kBias = (1 << (14 - fraction)) - 1,
                         kInfinity = (2 * kBias + 1) << fraction;

    static constexpr double Power(int exponent)
    {
        double power = 1, factor = exponent < 0 ? 0.5 : 2;
        for (int rest = exponent < 0 ? -exponent : exponent; rest != 0; rest /= 2, factor *= factor)
            power *= rest % 2 ? factor : 1;
        return power;
    }

    // To the nearest, and of two to the even one.
    static constexpr uint16_t Round(double value)
    {
        const int sign = __builtin_copysign(1, value) < 0 ? 0x8000 : 0;
        const double size = sign ? -value : value;
        if (!(size < Power(kBias + 1))) return sign | kInfinity | (size != size ? kOne / 2 : 0);
        int exponent = 1 - kBias;
        for (int step = 128; step != 0; step /= 2) exponent += size >= Power(exponent + step) ? step : 0;
        const double scaled = size * Power(fraction - exponent);
        const int whole = static_cast<int>(scaled);
        const bool isUp = scaled - whole > 0.5 || (scaled - whole == 0.5 && whole % 2 == 1);
        return sign | (((exponent + kBias - 1) << fraction) + whole + isUp);
    }

    uint16_t bits_;
};

}  // namespace npushim::device

using half = npushim::device::SmallFloat<10>;
using bfloat16_t = npushim::device::SmallFloat<7>;
#define __bf16 bfloat16_t
using float16_t = half;
using float32_t = float;

// What bisheng turns a __global__ function, and <<<...>>>, into.
#pragma once

#include <npushim/floats.h>
#include <npushim/kernel_abi.h>

#include <initializer_list>
#include <utility>

// In the library that bisheng joins to each object.
extern "C" {
[[noreturn]] void npushim_fail(const char *reason);
void npushim_issue(npushim_instruction *instruction);
void npushim_enter(const npushim_device_kernel *kernel, const npushim_core *core, const void *arguments);
void npushim_configure(uint32_t blocks, void *stream);
void npushim_submit(const npushim_device_kernel *kernel, const void *arguments, size_t size);
int32_t npushim_launched();
}

// Keeps the hooks out of a function that touches only its own variables.
#define NPUSHIM_UNCHECKED __attribute__((no_sanitize("thread")))

namespace npushim::device {

template <class Function>
struct Parameters;

// A card's block of arguments: each at its own alignment, and at least at 4 bytes.
template <class... Given>
struct Parameters<void (*)(Given...)> {
    static constexpr struct Layout {
        uint32_t places[2 * sizeof...(Given) + 2] = {};
        uint32_t size = 0;

        constexpr Layout()
        {
            const uint32_t sizes[] = {sizeof(Given)..., 0}, units[] = {(alignof(Given) < 4 ? 4 : alignof(Given))..., 0};
            for (size_t index = 0; index != sizeof...(Given); index++) {
                places[2 * index] = (size + units[index] - 1) / units[index] * units[index];
                places[2 * index + 1] = sizes[index];
                size = places[2 * index] + sizes[index];
            }
        }
    } layout{};
    static constexpr uint32_t count = sizeof...(Given);

    template <class T>
    struct Copy {
        alignas(T) char bytes[sizeof(T)];

        NPUSHIM_UNCHECKED Copy(const char *from)
        {
            for (size_t index = 0; index < sizeof(T); index++)
                bytes[index] = static_cast<const volatile char *>(from)[index];
        }
        T &Value() { return *reinterpret_cast<T *>(bytes); }
    };

    template <class Kernel, size_t... index>
    static void Call([[maybe_unused]] const char *block, std::index_sequence<index...>)
    {
        Kernel::NpushimBody()(Copy<std::decay_t<Given>>(block + layout.places[2 * index]).Value()...);
    }

    template <class Kernel>
    static void Run(const void *block)
    {
        Call<Kernel>(static_cast<const char *>(block), std::index_sequence_for<Given...>());
    }
};

// Kernel::NpushimBody() is the function that the cores run.
template <class Kernel>
constexpr npushim_device_kernel Describe(const char *name, const char *signature, uint64_t source, uint8_t cubes,
                                         uint8_t vectors, bool hasAutoSync, bool isCubeHalf, int32_t workspace)
{
    using Known = Parameters<decltype(Kernel::NpushimBody())>;
    return {NPUSHIM_KERNEL_ABI, cubes, vectors, hasAutoSync, isCubeHalf, name, source, signature, Known::layout.places,
            Known::count, workspace, &Known::template Run<Kernel>, &npushim_enter};
}

template <class... Given>
void Submit(const npushim_device_kernel &kernel, const Given &...arguments)
{
    char block[Parameters<void (*)(Given...)>::layout.size + 1] = {};
    [[maybe_unused]] const uint32_t *place = kernel.layout;
    ((__builtin_memcpy(block + *place, const_cast<const std::remove_cv_t<Given> *>(&arguments), sizeof arguments),
      place += 2),
     ...);
    npushim_submit(&kernel, block, sizeof block - 1);
}

template <class Unused = int>
void Configure(uint32_t blocks, Unused = 0, void *stream = nullptr)
{
    npushim_configure(blocks, stream);
}

// A launch may give a void * for any pointer.
struct AnyPointer {
    void *value;

    template <class T>
    operator T *() const { return static_cast<T *>(value); }
};

template <class T>
decltype(auto) Pass(const T &value)
{
    if constexpr (std::is_same_v<T, void *>) return AnyPointer{value};
    else return (std::decay_t<T>)value;
}

inline int32_t Launched() { return npushim_launched(); }

// The host passes a pointer as void *, a struct by its address, and a half as its bits.
template <class Wanted, class Passed>
Wanted FromHost(Passed value)
{
    if constexpr (std::is_pointer_v<Passed> && !std::is_pointer_v<Wanted>) return *static_cast<const Wanted *>(value);
    else if constexpr (std::is_class_v<Wanted>) return *reinterpret_cast<const Wanted *>(&value);
    else return (Wanted)value;
}

template <class... Wanted, class... Passed>
uint32_t LaunchForHost(void (*kernel)(Wanted...), uint32_t blocks, void *stream, Passed... arguments)
{
    return Configure(blocks, 0, stream), kernel(FromHost<std::decay_t<Wanted>>(arguments)...), Launched();
}

// One of an instruction's numbers.
struct Number {
    int64_t value;

    template <class T, std::enable_if_t<!std::is_floating_point_v<T>, bool> = true>
    __attribute__((always_inline)) constexpr Number(T given) : value((int64_t)given) {}
};

struct Results {
    int64_t values[4];

    int64_t operator[](int index) const { return values[index]; }
};

NPUSHIM_UNCHECKED inline Results Issue(const char *name, const npushim_operand *tensors, size_t tensorCount,
                                       const Number *numbers, size_t count)
{
    npushim_instruction it{
        name, tensors, reinterpret_cast<const int64_t *>(numbers), uint32_t(tensorCount), uint32_t(count), {}};
    npushim_issue(&it);
    return {it.results[0], it.results[1], it.results[2], it.results[3]};
}

using Tensors = std::initializer_list<npushim_operand>;

NPUSHIM_UNCHECKED inline Results Issue(const char *name, Tensors tensors = {},
                                       std::initializer_list<Number> numbers = {})
{
    return Issue(name, tensors.begin(), tensors.size(), numbers.begin(), numbers.size());
}

inline void Trap() { Issue("Trap"); }

// What a C function's `...` can take, whichever length its format names.
template <class T>
auto Widened(const T &value)
{
    if constexpr (std::is_same_v<T, half> || std::is_same_v<T, bfloat16_t>) return static_cast<double>(value);
    else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) return static_cast<long long>(value);
    else if constexpr (std::is_convertible_v<T, int64_t> && std::is_class_v<T>) return static_cast<long long>(value);
    else return value;
}

// Fails the launch, or in host code ends the process as the C library's assert does.
template <class... Values>
[[noreturn]] void Fail(const char *condition, const char *file, int line, const char *format = "",
                       const Values &...values)
{
    char detail[400], text[1000];
    __builtin_snprintf(detail, sizeof detail, format, Widened(values)..., 0);
    __builtin_snprintf(text, sizeof text, "the assertion `%s' of %s:%d is false. %s", condition, file, line, detail);
    npushim_fail(text);
}

}  // namespace npushim::device

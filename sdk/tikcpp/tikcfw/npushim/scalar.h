// The core's own numbers, the workspace, caches, and functions of single values.
#pragma once

#include <npushim/tensors.h>

namespace npushim::device {

inline bool IsCube() { return Issue("GetBlockIdx")[2] < 0; }

// A variable of the language, which a kernel reads as a number.
template <int index>
struct Register {
    operator int64_t() const { return Issue("GetBlockIdx")[index]; }
};

}  // namespace npushim::device

inline constexpr npushim::device::Register<0> block_idx;
inline constexpr npushim::device::Register<1> block_num;
inline int64_t get_block_idx() { return block_idx; }
inline int64_t get_block_num() { return block_num; }
inline int64_t get_subblockid() { return npushim::device::IsCube() ? 0 : npushim::device::Register<2>(); }
inline int64_t get_subblockdim() { return npushim::device::IsCube() ? 1 : npushim::device::Register<3>(); }
inline uint8_t *GetSysWorkSpacePtr()
{
    return reinterpret_cast<uint8_t *>(npushim::device::Issue("GetSysWorkSpacePtr")[0]);
}

// The raw pointer to an address in UB.
inline uint64_t get_imm(uint32_t address)
{
    return AscendC::LocalTensor<uint8_t>(AscendC::TPosition::VECCALC, address, 0).GetPhyAddr();
}
inline void icache_preload(int64_t) {}

// The pack makes these less specialized than a library's own, which wins where both are visible.
template <class T, class... U, class Both = std::common_type_t<T, U...>, class = decltype(float(Both()))>
constexpr Both min(const T &a, const U &...b) { return ((Both(b) < Both(a) ? Both(b) : Both(a)), ...); }
template <class T, class... U, class Both = std::common_type_t<T, U...>, class = decltype(float(Both()))>
constexpr Both max(const T &a, const U &...b) { return ((Both(a) < Both(b) ? Both(b) : Both(a)), ...); }

inline int64_t clz(uint64_t value) { return value == 0 ? 64 : __builtin_clzll(value); }
extern "C" double sqrt(double) noexcept;

namespace AscendC {

enum class CacheLine : uint64_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum class DcciDst : uint64_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };

inline int64_t GetBlockNum() { return block_num; }
inline int64_t GetSubBlockIdx() { return get_subblockid(); }
inline int64_t GetSubBlockNum() { return get_subblockdim(); }
inline int64_t GetTaskRatio() { return get_subblockdim(); }
inline int64_t GetTaskRation() { return get_subblockdim(); }
inline int64_t GetBlockIdx()
{
    const shim_::Results core = shim_::Issue("GetBlockIdx");
    return core[2] < 0 ? core[0] : core[0] * core[3] + core[2];
}
inline int64_t GetSystemCycle() { return shim_::Issue("GetSystemCycle")[0]; }
inline void GetArchVersion(uint32_t &version) { version = __CCE_AICORE__; }
using shim_::Trap;

using ::GetSysWorkSpacePtr;
inline void SetSysWorkspace(GM_ADDR workspace)
{
    if (GetSysWorkSpacePtr() == nullptr) shim_::Issue("SetSysWorkspace", {}, {workspace});
}
inline void SetSysWorkspaceForce(GM_ADDR workspace) { shim_::Issue("SetSysWorkspace", {}, {workspace}); }
inline uint8_t *GetUserWorkspace(GM_ADDR workspace)
{
    return (GetSysWorkSpacePtr() == nullptr ? workspace : GetSysWorkSpacePtr()) + RESERVED_WORKSPACE;
}

// There is no cache here. This tells the checks that the next read may be the poll of a flag.
template <class T, CacheLine lines, DcciDst = DcciDst::CACHELINE_OUT>
void DataCacheCleanAndInvalid(const shim_::TensorBase<T> &tensor)
{
    shim_::Issue("DataCacheCleanAndInvalid", {}, {tensor.operand_.address, lines});
}
template <class T>
void DataCachePreload(shim_::Global<uint64_t>, T) {}
inline void ICachePreLoad(int64_t) {}
inline int64_t GetICachePreloadStatus() { return 0; }
template <int = 1>
void Nop() {}

template <class T>
T ReadGmByPassDCache(T *pointer)
{
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(pointer);
    T value;
    shim_::Issue("ReadGmByPassDCache", {tensor}, {sizeof value, &value});
    return value;
}
template <class T>
void WriteGmByPassDCache(T *pointer, shim_::Same<T> value)
{
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(pointer);
    shim_::Issue("WriteGmByPassDCache", {tensor}, {sizeof value, &value});
}

template <int bit>
int64_t GetBitCount(uint64_t value) { return __builtin_popcountll(bit ? value : ~value); }
template <int bit>
int64_t GetSFFValue(uint64_t value) { return __builtin_ffsll(bit ? value : ~value) - 1; }
inline int64_t CountLeadingZero(uint64_t value) { return clz(value); }
inline int64_t CountBitsCntSameAsSignBit(int64_t value)
{
    return value == 0 || value == -1 ? -1 : __builtin_clrsbll(value);
}
template <int bit>
int64_t ScalarGetCountOfValue(uint64_t value) { return GetBitCount<bit>(value); }
template <int bit>
int64_t ScalarGetSFFValue(uint64_t value) { return GetSFFValue<bit>(value); }
inline int64_t ScalarCountLeadingZero(uint64_t value) { return CountLeadingZero(value); }

template <class From, class To, RoundMode mode>
To Cast(From value)
{
    return shim_::FromBits<To>(
        shim_::Issue("Cast.scalar", {}, {shim_::Scalar(value), shim_::ElementCode<To>(), mode})[0]);
}
template <class From, class To, RoundMode mode>
To ScalarCast(From value) { return Cast<From, To, mode>(value); }
template <class T>
float ToFloat(const T &value) { return value; }
inline bfloat16_t ToBfloat16(float value) { return value; }
inline bfloat16_t Cast(const float &value) { return value; }
inline float Cast(const bfloat16_t &value) { return value; }

}  // namespace AscendC

// The vector pipe's reductions and sorts.
#pragma once

#include <npushim/vector.h>

namespace AscendC {

enum class ReduceOrder : uint8_t { ORDER_VALUE_INDEX, ORDER_INDEX_VALUE, ORDER_ONLY_VALUE, ORDER_ONLY_INDEX };
enum class ReduceType { SUM, MAX, MIN };

#define NPUSHIM_REDUCING(kind) \
    template <class T, bool = true> \
    void Reduce##kind(shim_::Local<T> to, shim_::Local<T> from, shim_::Local<T>, int32_t count, \
                      bool givesIndex = false) \
    { \
        shim_::Vector("Reduce" #kind, {to, from}, shim_::First(count), givesIndex); \
    } \
    template <class T> \
    void Reduce##kind(shim_::Local<T> to, shim_::Local<T> from, shim_::Local<T>, shim_::Mask mask, int32_t repeats, \
                      int32_t repeatStride, bool givesIndex = false) \
    { \
        shim_::Vector("Reduce" #kind, {to, from}, mask.Repeated(true, repeats), givesIndex, 0, \
                      {0, 0, 1, repeatStride}); \
    } \
    template <class T, bool setsMask = true> \
    void WholeReduce##kind(shim_::Local<T> to, shim_::Local<T> from, shim_::Mask mask, int32_t repeats, \
                           int32_t toStride, int32_t blockStride, int32_t repeatStride, \
                           ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX) \
    { \
        shim_::Vector("WholeReduce" #kind, {to, from}, mask.Repeated(setsMask, repeats), toStride, order, \
                      {0, 0, blockStride, repeatStride}); \
    } \
    NPUSHIM_IN_GROUPS(BlockReduce##kind)
#define NPUSHIM_IN_GROUPS(name) \
    template <class T, bool setsMask = true> \
    void name(shim_::Local<T> to, shim_::Local<T> from, int32_t repeats, shim_::Mask mask, int32_t toStride, \
              int32_t blockStride, int32_t repeatStride) \
    { \
        shim_::Vector(#name, {to, from}, mask.Repeated(setsMask, repeats), toStride, 0, \
                      {0, 0, blockStride, repeatStride}); \
    }
NPUSHIM_REDUCING(Sum) NPUSHIM_REDUCING(Max) NPUSHIM_REDUCING(Min) NPUSHIM_IN_GROUPS(PairReduceSum)
#undef NPUSHIM_IN_GROUPS
#undef NPUSHIM_REDUCING

#define NPUSHIM_BY_TYPE(name, family) \
    template <ReduceType type, class T, class U, bool setsMask = true> \
    void name(shim_::Local<T> to, shim_::Local<U> from, shim_::Mask mask, int32_t repeats, int32_t toStride, \
              int32_t blockStride, int32_t repeatStride, ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX) \
    { \
        shim_::Vector(type == ReduceType::SUM   ? family "Sum" \
                      : type == ReduceType::MAX ? family "Max" \
                                                : family "Min", \
                      {to, from}, mask.Repeated(setsMask, repeats), toStride, order, \
                      {0, 0, blockStride, repeatStride}); \
    }
NPUSHIM_BY_TYPE(ReduceRepeat, "WholeReduce")
NPUSHIM_BY_TYPE(ReduceDataBlock, "BlockReduce")
NPUSHIM_BY_TYPE(ReducePairElem, "PairReduce")
#undef NPUSHIM_BY_TYPE

template <class T, bool setsMask = true>
void RepeatReduceSum(shim_::Local<T> to, shim_::Local<T> from, int32_t repeats, int32_t mask, int32_t,
                     int32_t blockStride, int32_t toStride, int32_t repeatStride)
{
    WholeReduceSum<T, setsMask>(to, from, mask, repeats, toStride, blockStride, repeatStride);
}

template <class T>
T GetAccVal() { return shim_::FromBits<T>(shim_::Issue("GetAccVal")[0]); }
template <class T>
T GetReduceRepeatSumSpr() { return GetAccVal<T>(); }
template <class T>
void GetReduceMaxMinCount(T &value) { value = GetAccVal<T>(); }
template <class T>
void GetReduceMaxMinCount(T &value, T &index)
{
    value = GetAccVal<T>(), index = shim_::FromBits<T>(shim_::Issue("GetAccVal")[1]);
}
template <class T, class... Index>
void GetReduceRepeatMaxMinSpr(T &value, Index &...index) { GetReduceMaxMinCount(value, index...); }

struct MrgSort4Info {
    MrgSort4Info() {}
    MrgSort4Info(const uint16_t lengths[4], bool stopsEarly, uint16_t used, uint16_t repeats)
        : elementLengths{lengths[0], lengths[1], lengths[2], lengths[3]},
          ifExhaustedSuspension(stopsEarly),
          validBit(used),
          repeatTimes(repeats)
    {
    }
    uint16_t elementLengths[4] = {};
    bool ifExhaustedSuspension = false;
    uint16_t validBit = 0;
    uint8_t repeatTimes = 1;
};

template <class T>
struct MrgSortSrcList {
    MrgSortSrcList() {}
    MrgSortSrcList(shim_::Local<T> a, shim_::Local<T> b, shim_::Local<T> c, shim_::Local<T> d)
        : src1(a), src2(b), src3(c), src4(d)
    {
    }
    LocalTensor<T> src1, src2, src3, src4;
};

template <class T>
void Sort32(shim_::Local<T> to, shim_::Local<T> scores, shim_::Local<uint32_t> indices, int32_t repeats)
{
    shim_::Issue("Sort32", {to, scores, indices}, {repeats});
}
template <class T, bool isWhole>
void Sort(shim_::Local<T> to, shim_::Local<T> scores, shim_::Local<uint32_t> indices, shim_::Local<T>, int32_t repeats)
{
    shim_::Issue(isWhole ? "Sort" : "Sort32", {to, scores, indices}, {repeats});
}
template <class T>
void MrgSort(shim_::Local<T> to, const MrgSortSrcList<T> &lists, const MrgSort4Info &it)
{
    const uint16_t *lengths = it.elementLengths;
    shim_::Issue(
        "MrgSort", {to, lists.src1, lists.src2, lists.src3, lists.src4},
        {lengths[0], lengths[1], lengths[2], lengths[3], it.ifExhaustedSuspension, it.validBit, it.repeatTimes});
}
inline void GetMrgSortResult(uint16_t &a, uint16_t &b, uint16_t &c, uint16_t &d)
{
    const shim_::Results taken = shim_::Issue("GetMrgSortResult");
    a = taken[0], b = taken[1], c = taken[2], d = taken[3];
}
template <class T, bool stopsEarly = false>
void MrgSort(shim_::Local<T> to, const MrgSortSrcList<T> &lists, const uint16_t lengths[4], uint32_t taken[4],
             uint16_t used, int32_t repeats)
{
    MrgSort(to, lists, MrgSort4Info(lengths, stopsEarly, used, repeats));
    for (int list = 0; stopsEarly && list < 4; list++) taken[list] = shim_::Issue("GetMrgSortResult")[list];
}
// Atlas A2 and A3 sort the scores as they are.
template <class T>
void Concat(LocalTensor<T> &to, shim_::Local<T> from, shim_::Local<T>, int32_t) { to = from; }
template <class T>
void Extract(shim_::Local<T> scores, shim_::Local<uint32_t> indices, shim_::Local<T> records, int32_t repeats)
{
    shim_::Issue("Extract", {scores, indices, records}, {repeats});
}
template <class T>
constexpr uint32_t GetSortLen(uint32_t count) { return count * 8 / sizeof(T); }
template <class T>
constexpr uint32_t GetSortOffset(uint32_t index) { return GetSortLen<T>(index); }

}  // namespace AscendC

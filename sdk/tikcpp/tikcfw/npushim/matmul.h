// The Matmul class. It walks the tiles of a core's share; the simulator multiplies and stores each.
#pragma once

#include <npushim/debug.h>
#include <npushim/matmul_operands.h>
#include <npushim/queues.h>

namespace AscendC {

template <class A, class B, class C, class Bias = C, const auto &declared = CFG_NORM,
          class Callbacks = MatmulCallBackFunc<>,
          template <const auto &, class...> class Policy = Impl::Detail::MatmulPolicy>
class MatmulImpl {
    static constexpr MatmulConfig config = shim_::ConfigOf(declared);
    using Result = typename C::T;
    using Target = const shim_::TensorBase<Result> &;

public:
    using AType = A;
    using BType = B;
    using CType = C;
    using BiasType = Bias;
    static constexpr bool isDualMaster = config.enableMixDualMaster;

    void Init(const TCubeTiling *tiling, TPipe * = nullptr)
    {
        if (tiling != nullptr) tiling_ = *tiling;
        if constexpr (!std::is_same_v<std::decay_t<decltype(declared)>, MatmulConfig>) {
            // The sizes that were compiled in win, but for the whole matrices.
            const int32_t *known = &declared.usedCoreNum;
            for (int field = tiling == nullptr ? 0 : 5; field < 11; field++) {
                if (known[field] > 0) (&tiling_.usedCoreNum)[field] = known[field];
            }
        }
        SetOrgShape(tiling_.M, tiling_.N, tiling_.Ka, tiling_.Kb);
        SetSingleShape(tiling_.singleCoreM, tiling_.singleCoreN, tiling_.singleCoreK);
    }
    void SetOrgShape(int m, int n, int k) { SetOrgShape(m, n, k, k); }
    void SetOrgShape(int m, int n, int ka, int kb, int kc = 0)
    {
        tiling_.M = m, tiling_.N = n, tiling_.Ka = ka, tiling_.Kb = kb, kc_ = kc;
    }
    void SetSingleShape(int m, int n, int k) { SetTail(m, n, k); }
    void SetTail(int m = -1, int n = -1, int k = -1)
    {
        m_ = m < 0 ? m_ : m, n_ = n < 0 ? n_ : n, k_ = k < 0 ? k_ : k, Rewind();
    }
    void SetTensorA(const shim_::TensorBase<typename A::T> &tensor, bool isTransposed = false)
    {
        a_ = {tensor, isTransposed}, Rewind();
    }
    void SetTensorB(const shim_::TensorBase<typename B::T> &tensor, bool isTransposed = false)
    {
        b_ = {tensor, isTransposed}, Rewind();
    }
    void SetBias(const shim_::TensorBase<typename Bias::T> &tensor) { bias_ = tensor, Rewind(); }
    void DisableBias() { bias_ = shim_::kNoTensor; }
    void ClearBias() { DisableBias(); }
    void SetSparseIndex(const shim_::TensorBase<uint8_t> &tensor) { index_ = tensor; }
    void SetQuantScalar(uint64_t scale) { scaling_ = 1, scale_ = scale; }
    void SetQuantVector(const shim_::TensorBase<uint64_t> &tensor) { scaling_ = 2, scales_ = tensor; }
    void SetBatchNum(int32_t ofA, int32_t ofB) { batchA_ = ofA, batchB_ = ofB; }
    void SetUserDefInfo(uint64_t info) { info_ = info; }
    template <class T>
    void SetSelfDefineData(T data) { data_ = (uint64_t)data; }

    // It is the target of IterateNBatch. Any other product goes straight to its own.
    template <class T>
    void SetWorkspace(const GlobalTensor<T> &tensor) { SetWorkspace(tensor.GetPhyAddr(), 0); }
    template <class T>
    void SetWorkspace(const T *address, int) { workspace_.SetGlobalBuffer((Result *)address); }
    void SetLocalWorkspace(shim_::Scratch) {}
    void SetHF32(bool = false, int32_t = 0) {}
    void SetSubBlockIdx(uint8_t) {}
    void WaitIterateAll() { shim_::Issue("End"); }
    void WaitIterateBatch() { WaitIterateAll(); }
    void WaitGetTensorC() { WaitIterateAll(); }
    void End() { WaitIterateAll(), Rewind(); }

    // If it does not wait, it stands for all tiles, and each GetTensorC takes the next.
    template <bool waits = true>
    bool Iterate(bool adds = false)
    {
        static_assert(waits || !config.isPartialOutput, "npushim lacks isPartialOutput for Iterate<false>");
        if (!waits && !shim_::IsCube()) return Rewind(), isAhead_ = true;
        if (config.isPartialOutput && bias_.address != 0) shim_::Lacks("isPartialOutput with a bias");
        const bool hasTermsLeft = config.isPartialOutput && next_ > 0 && term_ + tiling_.baseK < k_;
        term_ = hasTermsLeft ? term_ + tiling_.baseK : 0;
        if (!hasTermsLeft && !Advance()) return false;
        return Multiply(tile_, adds), true;
    }
    template <bool = true, class T>
    bool Iterate(bool adds, shim_::Local<T> l0c)
    {
        if (!Iterate(adds)) return false;
        return Store(l0c, {0, 0, tile_.height, tile_.width}, true, Padded(tile_.height, 16), 0, true), true;
    }
    template <bool waits = true, bool = false>
    void GetTensorC(Target c, uint8_t atomic = 0, bool isDense = false)
    {
        if (isAhead_ && Advance()) Multiply(tile_, false);
        // What was computed ahead comes through a workspace, tile by tile.
        StoreTile({c}, tile_, atomic, isDense || (isAhead_ && C::pos != TPosition::GM), true);
    }
    void AsyncGetTensorC(Target c) { GetTensorC<false>(c, 0, true); }

    template <bool waits = true>
    void IterateAll(Target c, uint8_t atomic = 0, bool isDense = false, bool = false, bool isFake = false)
    {
        if (isFake) return;
        Shared([&] { All({c}, atomic, isDense, waits); });
    }

    template <bool waits = true, bool = false>
    void IterateBatch(Target c, uint32_t ofA, uint32_t ofB, bool isDense, uint32_t strideA = 0, uint32_t strideB = 0,
                      uint32_t strideC = 0, bool = false, uint8_t atomic = 0)
    {
        const shim_::Operand a = a_, b = b_;
        const npushim_operand bias = bias_;
        const uint32_t count = Std::max(ofA, ofB);
        if (tiling_.CLayoutInfoG == 1 && Std::max(tiling_.ALayoutInfoG, tiling_.BLayoutInfoG) > 1)
            shim_::Lacks("a batch whose products are summed over G");
        for (uint32_t index = 0; index < count; index++, a_ = a, b_ = b, bias_ = bias) {
            shim_::Operand target = {c};
            shim_::PlaceInBatch(a_, kBitsOf<A>, A::layout, &tiling_.ALayoutInfoB, Size<A>(m_, k_), strideA,
                                index / (count / ofA));
            shim_::PlaceInBatch(b_, kBitsOf<B>, B::layout, &tiling_.BLayoutInfoB, Size<B>(k_, n_), strideB,
                                index / (count / ofB));
            shim_::PlaceInBatch(target, kBitsOf<C>, isDense ? LayoutMode::NORMAL : C::layout, &tiling_.CLayoutInfoB,
                                Size<C>(m_, n_), strideC, index);
            if (a_.pitch == 0 && A::format != CubeFormat::NZ) a_.pitch = a_.isTransposed ? m_ : k_;
            if (b_.pitch == 0 && B::format != CubeFormat::NZ) b_.pitch = b_.isTransposed ? k_ : n_;
            if (target.pitch == 0) target.pitch = n_;
            bias_.address += config.isBiasBatch ? shim_::Bytes<typename Bias::T>(int64_t(index) * n_) : 0;
            All(target, atomic, false, waits);
        }
    }
    // The form of the cube core's own class.
    template <class Flag, std::enable_if_t<std::is_same_v<Flag, bool>, bool> = true>
    void IterateBatch(Target c, Flag, uint8_t atomic, bool isDense, uint32_t strideA = 0, uint32_t strideB = 0,
                      uint32_t strideC = 0)
    {
        IterateBatch<true>(c, batchA_ ? batchA_ : tiling_.BatchNum, batchB_ ? batchB_ : tiling_.BatchNum, isDense,
                           strideA, strideB, strideC, false, atomic);
    }

    template <bool waits = true, bool = false>
    void IterateNBatch(uint32_t loops, uint32_t ofA, uint32_t ofB, bool isDense, uint32_t strideA = 0,
                       uint32_t strideB = 0, uint32_t strideC = 0, bool adds = false, uint8_t atomic = 0)
    {
        if (adds) shim_::Lacks("enPartialSum in IterateNBatch");
        const shim_::Operand a = a_, b = b_;
        const npushim_operand bias = bias_;
        const uint32_t count = Std::max(ofA, ofB);
        for (uint32_t loop = 0; config.isNBatch && loop < loops; loop++, a_ = a, b_ = b, bias_ = bias) {
            shim_::Operand start;
            shim_::PlaceInBatch(a_, kBitsOf<A>, A::layout, &tiling_.ALayoutInfoB, Size<A>(m_, k_), 0, loop * ofA);
            shim_::PlaceInBatch(b_, kBitsOf<B>, B::layout, &tiling_.BLayoutInfoB, Size<B>(k_, n_), 0, loop * ofB);
            shim_::PlaceInBatch(start, kBitsOf<C>, C::layout, &tiling_.CLayoutInfoB, Size<C>(m_, n_), 0, loop * count);
            bias_.address += shim_::Bytes<typename Bias::T>(int64_t(loop) * count * n_);
            IterateBatch<waits>(workspace_[start.tensor.address * 8 / kBitsOf<C>], ofA, ofB, isDense, strideA, strideB,
                                strideC, false, atomic);
        }
        taken_ = 0;
    }
    template <bool = true>
    GlobalTensor<Result> GetBatchTensorC(uint32_t ofA, uint32_t ofB, bool = false)
    {
        const int64_t size = int64_t(Std::max(ofA, ofB)) * m_ * n_;
        return WaitIterateAll(), workspace_[size * taken_++];
    }

private:
    template <class Type>
    static constexpr int kBitsOf = shim_::kBits<typename Type::T>;
    static constexpr bool kLoadsTiles = Callbacks::CopyA1Ptr != nullptr || Callbacks::CopyB1Ptr != nullptr;

    static int Padded(int size, int unit) { return (size + unit - 1) / unit * unit; }
    template <class Type>
    static int64_t Size(int rows, int columns)
    {
        const int unit = 256 / kBitsOf<Type>;
        if (Type::format == CubeFormat::NZ) return int64_t(Padded(rows, 16)) * Padded(columns, Std::max(unit, 16));
        return int64_t(rows) * (Type::format == CubeFormat::ND_ALIGN ? Padded(columns, unit) : columns);
    }
    void Rewind() { next_ = 0, isAhead_ = false; }

    // Where both operands are shared, or the cube core runs the kernel too, one core of the block computes for all.
    template <class Work>
    void Shared(Work work)
    {
        const bool hasCube = isDualMaster && shim_::Register<3>() > 0;
        if (!hasCube && !(A::ibShare && B::ibShare && !shim_::IsCube())) return work();
        const auto meet = [&] {
            shim_::Issue("Matmul.arrive", {}, {hasCube}), shim_::Issue("Matmul.leave", {}, {hasCube});
        };
        meet();
        if (shim_::Register<2>() == (hasCube ? -1 : 0)) work();
        meet();
    }

    // Steps to the next tile. M comes first unless the order says N.
    bool Advance()
    {
        const int height = tiling_.baseM > 0 ? tiling_.baseM : m_, width = tiling_.baseN > 0 ? tiling_.baseN : n_;
        const int rows = CeilDivision(m_, height), columns = CeilDivision(n_, width);
        const bool isNFirst = config.iterateOrder == IterateOrder::UNDEF ? tiling_.iterateOrder == 1
                                                                         : config.iterateOrder == IterateOrder::ORDER_N;
        while (next_ < rows * columns) {
            const int row = isNFirst ? next_ / columns : next_ % rows,
                      column = isNFirst ? next_ % columns : next_ / rows;
            next_++;
            tile_ = {row * height, column * width, Std::min(height, m_ - row * height),
                     Std::min(width, n_ - column * width)};
            if (Policy<declared>::Computes(row, column)) return true;
        }
        return Rewind(), false;
    }

    void All(const shim_::Operand &c, uint8_t atomic, bool isDense, bool waits)
    {
        static_assert(!config.isPartialOutput, "npushim lacks isPartialOutput for any call but Iterate");
        constexpr bool isWhole = Policy<declared>::Computes(0, 1) && Policy<declared>::Computes(1, 0) && !kLoadsTiles;
        Rewind();
        if (isWhole && Callbacks::DataCopyOutPtr == nullptr && !isDense) {
            Multiply({0, 0, m_, n_}, false);
            return StoreTile(c, {0, 0, m_, n_}, atomic, false, waits);
        }
        for (shim_::Operand place = c; Advance();) {
            Multiply(tile_, false);
            StoreTile(place, tile_, atomic, isDense, waits);
            place.tensor.address += isDense ? shim_::Bytes<Result>(tiling_.baseM * tiling_.baseN) : 0;
        }
    }

    // The pitch of a matrix by rows, or the padded height of one in fractals. A local one holds just the core's share.
    template <class Type>
    static int Extent(const shim_::Operand &operand, int height, int width, int ownHeight, int ownWidth)
    {
        const bool isLocal = operand.tensor.position != uint8_t(TPosition::GM);
        if (Type::format == CubeFormat::NZ) return Padded(isLocal ? ownHeight : height, 16);
        return operand.pitch != 0 ? operand.pitch : isLocal ? Padded(ownWidth, 256 / kBitsOf<Type>) : width;
    }

    // Has the kernel's own function load a tile into the end of L1, and gives that as a matrix in fractals.
    template <class Type>
    npushim_operand Load(MatmulCopyIn copy, const shim_::Operand &from, uint32_t address, int row, int column,
                         int height, int width)
    {
        const LocalTensor<int8_t> tile(TPosition::TSCM, address, 64 << 10);
        PipeBarrier<PIPE_ALL>();
        copy(tile, reinterpret_cast<const void *>(from.tensor.address), row, column, height, width, info_, data_);
        return tile.ReinterpretCast<typename Type::T>();
    }

    void Multiply(shim_::Tile tile, bool adds)
    {
        npushim_operand bias = config.enableSetBias ? bias_ : shim_::kNoTensor;
        bias.address += shim_::Bytes<typename Bias::T>(tile.column);
        const TCubeTiling &all = tiling_;
        const int step = kLoadsTiles || config.isPartialOutput ? all.baseK : k_;
        const int end = config.isPartialOutput ? term_ + 1 : Std::max(k_, 1);
        for (int term = term_; term < end; term += Std::max(step, 1)) {
            const int k = Std::min(step, k_ - term);
            npushim_operand a = a_.tensor, b = b_.tensor;
            int64_t ofA[] = {
                A::format == CubeFormat::NZ, a_.isTransposed,
                a_.isTransposed ? Extent<A>(a_, all.Ka, all.M, k_, m_) : Extent<A>(a_, all.M, all.Ka, m_, k_), tile.row,
                term};
            int64_t ofB[] = {
                B::format == CubeFormat::NZ, b_.isTransposed,
                b_.isTransposed ? Extent<B>(b_, all.N, all.Kb, n_, k_) : Extent<B>(b_, all.Kb, all.N, k_, n_),
                tile.column, term};
            if constexpr (Callbacks::CopyA1Ptr != nullptr) {
                a = Load<A>(Callbacks::CopyA1Ptr, a_, 384 << 10, tile.row / all.baseM, term / step, tile.height, k);
                ofA[0] = 1, ofA[2] = Padded(a_.isTransposed ? k : tile.height, 16), ofA[3] = ofA[4] = 0;
            }
            if constexpr (Callbacks::CopyB1Ptr != nullptr) {
                b = Load<B>(Callbacks::CopyB1Ptr, b_, 448 << 10, term / step, tile.column / all.baseN, k, tile.width);
                ofB[0] = 1, ofB[2] = Padded(b_.isTransposed ? tile.width : k, 16), ofB[3] = ofB[4] = 0;
            }
            shim_::Issue("Iterate", {a, b, bias, index_},
                         {this, tile.height, tile.width, k, adds || term > term_, ofA[0], ofA[1], ofA[2], ofA[3],
                          ofA[4], ofB[0], ofB[1], ofB[2], ofB[3], ofB[4], all.N});
        }
    }

    void StoreTile(const shim_::Operand &c, shim_::Tile tile, uint8_t atomic, bool isDense, bool waits)
    {
        static_assert(Callbacks::DataCopyOutPtr == nullptr, "npushim lacks the DataCopyOut callback of Matmul");
        static_assert(!config.intraBlockPartSum, "npushim lacks intraBlockPartSum");
        const bool isLocal = c.tensor.position != uint8_t(TPosition::GM);
        const int unit = C::format == CubeFormat::ND_ALIGN || (isLocal && isDense) ? 256 / kBitsOf<C> : 1;
        const int height = isDense ? tile.height : isLocal ? m_ : tiling_.M;
        const int width = isDense ? tile.width : c.pitch != 0 ? c.pitch : kc_ != 0 ? kc_ : isLocal ? n_ : tiling_.N;
        const int extent = C::format == CubeFormat::NZ ? (isDense ? Padded(height, 16) : height) : Padded(width, unit);
        Store(c.tensor, isDense ? shim_::Tile{0, 0, 0, 0} : tile, C::format == CubeFormat::NZ, extent, atomic, waits,
              unit, tile.column);
    }

    void Store(npushim_operand c, shim_::Tile at, bool isFractal, int extent, uint8_t atomic, bool waits, int unit = 1,
               int firstScale = 0)
    {
        npushim_operand scales = scales_;
        scales.address += 8 * firstScale;
        shim_::Issue("GetTensorC", {c, scales},
                     {this, isFractal, extent, at.row, at.column, unit, config.isEnableChannelSplit, config.enableRelu,
                      atomic, waits, scaling_, scale_});
    }

    TCubeTiling tiling_;
    shim_::Operand a_, b_;
    npushim_operand bias_ = shim_::kNoTensor, index_ = shim_::kNoTensor, scales_ = shim_::kNoTensor;
    GlobalTensor<Result> workspace_;
    shim_::Tile tile_ = {};
    // The first term of a partial output, and how many batches GetBatchTensorC has given.
    int term_ = 0, taken_ = 0;
    int m_ = 0, n_ = 0, k_ = 0, kc_ = 0, next_ = 0, scaling_ = 0, batchA_ = 0, batchB_ = 0;
    uint64_t scale_ = 0, info_ = 0, data_ = 0;
    bool isAhead_ = false;
};

template <class A, class B, class C, class Bias = C, const auto &config = CFG_NORM,
          class Callbacks = MatmulCallBackFunc<>,
          template <const auto &, class...> class Policy = Impl::Detail::MatmulPolicy>
using Matmul = MatmulImpl<A, B, C, Bias, config, Callbacks, Policy>;

}  // namespace AscendC

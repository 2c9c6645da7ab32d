// ContinuousVector and TilingData: headers that are followed by their bytes.
#include "npushim/kit/buffers.h"

#include <algorithm>
#include <new>

#include "support.h"

namespace gert {
namespace {

// Follows the tiling data, so that writing past the capacity is seen and does no harm.
constexpr size_t kGuardSize = 16 << 10;
constexpr uint8_t kGuardByte = 0xA5;

std::unique_ptr<uint8_t[]> Zeroed(size_t count, size_t elementSize, size_t more)
{
    size_t size;
    if (__builtin_mul_overflow(count, elementSize, &size) || size > PTRDIFF_MAX - more) return nullptr;
    return std::unique_ptr<uint8_t[]>(new (std::nothrow) uint8_t[size + more]());
}

}  // namespace

std::unique_ptr<uint8_t[]> ContinuousVector::Create(size_t capacity, size_t elementSize)
{
    auto buffer = Zeroed(capacity, elementSize, sizeof(ContinuousVector));
    if (buffer != nullptr) new (buffer.get()) ContinuousVector(capacity);
    return buffer;
}

ge::graphStatus ContinuousVector::SetSize(size_t size)
{
    if (size > capacity_) return ge::GRAPH_PARAM_OUT_OF_RANGE;
    size_ = size;
    return ge::GRAPH_SUCCESS;
}

const void *ContinuousVector::GetData() const { return this + 1; }
void *ContinuousVector::MutableData() { return this + 1; }

std::unique_ptr<uint8_t[]> TilingData::CreateCap(size_t capacity)
{
    auto buffer = Zeroed(capacity, 1, sizeof(TilingData) + kGuardSize);
    if (buffer != nullptr) {
        new (buffer.get()) TilingData(capacity);
        std::fill_n(&buffer[sizeof(TilingData) + capacity], kGuardSize, kGuardByte);
    }
    return buffer;
}

const void *TilingData::GetData() const { return this + 1; }
void *TilingData::GetData() { return this + 1; }

size_t TilingData::GetDataSize() const
{
    CheckOverrun();
    return size_;
}

void TilingData::SetDataSize(size_t size)
{
    size_ = size;
    CheckOverrun();
}

void *TilingData::Expand(size_t size)
{
    if (size_ > capacity_ || size > capacity_ - size_) {
        npushim_host::Explain("TilingData::Append", "%zu bytes after %zu are past the capacity of %zu", size, size_,
                              capacity_);
        return nullptr;
    }
    size_ += size;
    return static_cast<uint8_t *>(GetData()) + size_ - size;
}

void TilingData::CheckOverrun() const
{
    const uint8_t *guard = static_cast<const uint8_t *>(GetData()) + capacity_;
    const bool intact = guard[0] == kGuardByte && std::equal(guard + 1, guard + kGuardSize, guard);
    if (reported_ || (intact && size_ <= capacity_)) return;
    size_t written = kGuardSize;
    while (written > 0 && guard[written - 1] == kGuardByte) written--;
    reported_ = true;
    NPUSHIM_CORE(npushim_kit_report_overrun, std::max(size_, capacity_ + written), capacity_);
}

}  // namespace gert

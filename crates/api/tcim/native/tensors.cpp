// Buffer, TensorInfo, Tensor and CompTensor, apart from the members that carry strings.
#include <algorithm>
#include <ostream>

#include "state.h"

namespace tcim {

using shim::Facade;
using shim::handle;

namespace {

std::ostream& print(std::ostream& os, int value, std::initializer_list<const char*> names) {
    const char* name = static_cast<size_t>(value) < names.size() ? names.begin()[value] : nullptr;
    return name ? os << name : os << value;
}

// For Facade::make, when the handle exists already.
tcim_status adopt(tcim_object made, tcim_object* handle) {
    *handle = made;
    return TCIM_OK;
}

}  // namespace

std::ostream& operator<<(std::ostream& os, const DataType& type) {
    return print(os, type, {"INT8", "UINT8", "INT16", "UINT16", "INT32", "UINT32", "FLOAT16", "FLOAT32"});
}
std::ostream& operator<<(std::ostream& os, const DataFmt& format) {
    return print(os, format, {"YUV420SP", "YUV422SP", "YUV444SP", nullptr, nullptr, "ND"});
}
std::ostream& operator<<(std::ostream& os, const Device& device) {
    return print(os, device, {"CPU", "HDPL", nullptr, "DEV_INNER", nullptr, "COMPND", "BLOCK_ND"});
}
std::ostream& operator<<(std::ostream& os, const TensorInfo& info) {
    if (!handle(info)) return os << "TensorInfo: " << info.GetInitStatus();
    return os << fetch_text(tcim_info_text, handle(info));
}

// Buffer

tcim_status shim::describe(BufferState& state) { return tcim_buffer_describe(state.handle, &state.description); }

Buffer Buffer::CreateHostBuffer(size_t size, void* ptr) {
    return Facade::make<Buffer>(tcim_buffer_create_host, size, ptr);
}
Buffer Buffer::GetSubBuffer(size_t size, size_t offset) const {
    return Facade::make<Buffer>(tcim_buffer_get_sub_buffer, handle(*this), size, offset);
}
Buffer Buffer::Clone(bool auto_copy) const { return Facade::make<Buffer>(tcim_buffer_clone, handle(*this), auto_copy); }
Status Buffer::CopyFromHost(const void* src, size_t size, size_t offset) {
    return to_status(tcim_buffer_copy_from_host(handle(*this), src, size, offset));
}
Status Buffer::CopyToHost(void* dst, size_t size, size_t offset) {
    return to_status(tcim_buffer_copy_to_host(handle(*this), dst, size, offset));
}
Status Buffer::CopyTo(Buffer& dst, size_t size, size_t src_off, size_t dst_off) const {
    return to_status(tcim_buffer_copy_to(handle(*this), handle(dst), size, src_off, dst_off));
}
Status Buffer::MemSet(int8_t value, size_t size, size_t offset) {
    return to_status(tcim_buffer_mem_set(handle(*this), value, size, offset));
}
void* Buffer::Data() const { return Facade::state(*this).description.data; }
size_t Buffer::Size() const { return Facade::state(*this).description.size; }
Device Buffer::Device() const { return static_cast<tcim::Device>(Facade::state(*this).description.device); }
int Buffer::DeviceId() const { return Facade::state(*this).description.device_id; }
Status Buffer::GetInitStatus() const { return Facade::state(*this).status; }

// TensorInfo

tcim_status shim::describe(InfoState& state) {
    const tcim_status status = tcim_info_describe(state.handle, &state.description);
    const tcim_info_description& info = state.description;
    state.shape.assign(info.shape, info.shape + info.rank);
    state.strides.assign(info.strides, info.strides + info.stride_count);
    if (info.scale_count > 0) {
        state.quant = std::make_shared<QuantInfo>();
        state.quant->zero_points.assign(info.zero_points, info.zero_points + info.scale_count);
        state.quant->scales.assign(info.scales, info.scales + info.scale_count);
        state.quant->block_shape.assign(info.block_shape, info.block_shape + info.block_rank);
    }
    return status;
}

bool QuantInfo::operator==(const QuantInfo& other) const noexcept {
    return zero_points == other.zero_points && scales == other.scales && block_shape == other.block_shape;
}

TensorInfo TensorInfo::CreateNDInfo(const std::vector<int64_t>& shape, const tcim::DataType type,
                                    const std::vector<int64_t>& stride, const size_t span_size) {
    return Facade::make<TensorInfo>(tcim_info_create_nd, shape.data(), shape.size(), static_cast<tcim_data_type>(type),
                                    stride.data(), stride.size(), span_size);
}
TensorInfo TensorInfo::CreateYUVInfo(int64_t w, int64_t h, DataFmt fmt) { return CreateYUVInfo(1, w, h, fmt); }
TensorInfo TensorInfo::CreateYUVInfo(int64_t n, int64_t w, int64_t h, DataFmt fmt) {
    return Facade::make<TensorInfo>(tcim_info_create_yuv, n, w, h, static_cast<tcim_format>(fmt));
}
TensorInfo TensorInfo::MergeYUV(const TensorInfo& y, const TensorInfo& uv) {
    return Facade::make<TensorInfo>(tcim_info_merge_yuv, handle(y), handle(uv));
}

const std::vector<int64_t>& TensorInfo::Shape() const { return Facade::state(*this).shape; }
const std::vector<int64_t>& TensorInfo::Stride() const { return Facade::state(*this).strides; }
DataType TensorInfo::DataType() const {
    return static_cast<tcim::DataType>(Facade::state(*this).description.data_type);
}
DataFmt TensorInfo::Format() const { return handle(*this) ? static_cast<DataFmt>(state_->description.format) : ND; }
Status TensorInfo::GetInitStatus() const { return Facade::state(*this).status; }
size_t TensorInfo::MemSize() const { return Facade::state(*this).description.mem_size; }
size_t TensorInfo::SpanSize() const { return Facade::state(*this).description.span_size; }
size_t TensorInfo::DataTypeSize() const { return Facade::state(*this).description.element_size; }
bool TensorInfo::IsContiguous() const { return Facade::state(*this).description.contiguous; }
std::shared_ptr<QuantInfo> TensorInfo::GetQuantInfo() const { return Facade::state(*this).quant; }

TensorInfo TensorInfo::AsContiguous() const { return Facade::make<TensorInfo>(tcim_info_as_contiguous, handle(*this)); }
TensorInfo TensorInfo::AsType(tcim::DataType type) const {
    return Facade::make<TensorInfo>(tcim_info_as_type, handle(*this), static_cast<tcim_data_type>(type));
}
TensorInfo TensorInfo::AsFormular() const { return Facade::make<TensorInfo>(tcim_info_as_formular, handle(*this)); }
// An info never changes, so a handle is as good as a copy.
TensorInfo TensorInfo::Clone() const { return *this; }

bool TensorInfo::IsMatch(TensorInfo& other) const {
    bool matching = false;
    if (handle(*this) && handle(other)) tcim_info_compare(handle(*this), handle(other), &matching, nullptr);
    return matching;
}
bool TensorInfo::operator==(const TensorInfo& other) const noexcept {
    bool equal = handle(*this) == handle(other);
    if (handle(*this) && handle(other)) tcim_info_compare(handle(*this), handle(other), nullptr, &equal);
    return equal;
}
bool TensorInfo::operator!=(const TensorInfo& other) const noexcept { return !(*this == other); }

// Tensor

tcim_status shim::describe(TensorState& state) {
    if (const tcim_status status = tcim_tensor_describe(state.handle, &state.description)) return status;
    state.info = Facade::make<TensorInfo>(tcim_tensor_get_info, state.handle);
    Status status = state.info.GetInitStatus();
    if (status == OK && state.description.device <= TCIM_HDPL) {
        state.buffer = Facade::make<Buffer>(tcim_tensor_get_buffer, state.handle);
        state.buffer_in_use = state.buffer;
        status = state.buffer.GetInitStatus();
    }
    for (size_t i = 0; status == OK && i < state.description.part_count; i++) {
        int64_t* offset = state.offsets.emplace_back(state.info.Shape().size()).data();
        state.parts.push_back(Facade::make<Tensor>(tcim_tensor_get_part, state.handle, i, offset));
        status = state.parts.back().GetInitStatus();
    }
    return static_cast<tcim_status>(status);
}

// Makes the handle anew if the program has assigned to the tensor's buffer.
tcim_object shim::handle(const Tensor& tensor) noexcept {
    TensorState& state = Facade::state(tensor);
    if (handle(state.info) && state.parts.empty() && !Facade::same(state.buffer, state.buffer_in_use)) {
        state.release();
        state.buffer_in_use = state.buffer;
        state.status = to_status(tcim_tensor_create(handle(state.info), handle(state.buffer), &state.handle));
    }
    return state.handle;
}

Tensor::Tensor(const TensorInfo& info, const tcim::Buffer& buffer)
    : Tensor(Facade::make<Tensor>(tcim_tensor_create, handle(info), handle(buffer))) {}
Tensor Tensor::CreateHostTensor(const TensorInfo& info, size_t mem_size, void* ptr) {
    return Facade::make<Tensor>(tcim_tensor_create_host, handle(info), mem_size, ptr);
}

const TensorInfo& Tensor::Info() const { return Facade::state(*this).info; }
Buffer& Tensor::Buffer() const {
    shim::TensorState& state = Facade::state(*this);
    // What was assigned to one empty tensor's buffer must not show in another's.
    if (!state_) state.buffer = {};
    return state.buffer;
}
void* Tensor::Data() const { return Buffer().Data(); }
size_t Tensor::MemSize() const { return Info().MemSize(); }
Device Tensor::Device() const {
    return handle(Buffer()) ? Buffer().Device() : static_cast<tcim::Device>(Facade::state(*this).description.device);
}
int Tensor::DeviceId() const {
    return handle(Buffer()) ? Buffer().DeviceId() : Facade::state(*this).description.device_id;
}
Status Tensor::GetInitStatus() const {
    handle(*this);  // brings the status up to date
    return Facade::state(*this).status;
}

bool Tensor::operator==(const Tensor& other) const noexcept {
    const shim::TensorState& ours = Facade::state(*this);
    const shim::TensorState& theirs = Facade::state(other);
    return Data() == other.Data() && Info() == other.Info() && ours.parts == theirs.parts &&
           ours.offsets == theirs.offsets;
}
bool Tensor::operator!=(const Tensor& other) const noexcept { return !(*this == other); }

Status Tensor::CopyTo(Tensor& dst) const { return to_status(tcim_tensor_copy_to(handle(*this), handle(dst))); }
Tensor Tensor::ToHost(bool to_contiguous) const {
    return Facade::make<Tensor>(tcim_tensor_to_host, handle(*this), to_contiguous);
}
Status Tensor::CastTo(Tensor& dst) const { return to_status(tcim_tensor_cast_to(handle(*this), handle(dst))); }
Tensor Tensor::AsType(tcim::DataType type, bool auto_cast) const {
    return Facade::make<Tensor>(tcim_tensor_as_type, handle(*this), static_cast<tcim_data_type>(type), auto_cast);
}
Tensor Tensor::Clone(bool auto_copy) { return Facade::make<Tensor>(tcim_tensor_clone, handle(*this), auto_copy); }
Status Tensor::SetZero() { return to_status(tcim_tensor_set_zero(handle(*this))); }
Tensor Tensor::AsFormular() const { return Facade::make<Tensor>(tcim_tensor_as_formular, handle(*this)); }

Status Tensor::SplitYUV(Tensor& y, Tensor& uv) const {
    tcim_tensor luma;
    tcim_tensor chroma;
    if (const tcim_status status = tcim_tensor_split_yuv(handle(*this), &luma, &chroma)) return to_status(status);
    y = Facade::make<Tensor>(adopt, luma);
    uv = Facade::make<Tensor>(adopt, chroma);
    return y.GetInitStatus() != OK ? y.GetInitStatus() : uv.GetInitStatus();
}
Tensor Tensor::SelectBatch(const std::vector<int64_t>& indices) const {
    return Facade::make<Tensor>(tcim_tensor_select_batch, handle(*this), indices.data(), indices.size());
}
Tensor Tensor::SelectROI(const std::vector<int64_t>& start, const std::vector<int64_t>& shape) const {
    return Facade::make<Tensor>(tcim_tensor_select_roi, handle(*this), start.data(), start.size(), shape.data(),
                                shape.size());
}

// CompTensor

CompTensor::CompTensor(Tensor& tensor) : tensor_(tensor.Device() == COMPND ? tensor : Tensor()) {}
CompTensor::CompTensor(Tensor&& tensor) : CompTensor(tensor) {}
Status CompTensor::GetInitStatus() const { return tensor_.GetInitStatus(); }
Tensor& CompTensor::AsTensor() { return tensor_; }
std::vector<Tensor>& CompTensor::SubTensors() const { return Facade::state(tensor_).parts; }
std::vector<std::vector<int64_t>>& CompTensor::SubTensorOffsets() const { return Facade::state(tensor_).offsets; }

Tensor CompTensor::MergeCompNd(const std::vector<Tensor>& parts, const std::vector<std::vector<int64_t>>& offsets) {
    return guarded([&] {
        std::vector<tcim_tensor_part> placed;
        for (size_t i = 0; i < std::max(parts.size(), offsets.size()); i++) {
            tcim_tensor_part& part = placed.emplace_back();
            if (i < parts.size()) part.tensor = handle(parts[i]);
            if (i < offsets.size()) {
                part.offset = offsets[i].data();
                part.rank = offsets[i].size();
            }
        }
        return Facade::make<Tensor>(tcim_tensor_merge, placed.data(), placed.size());
    });
}

}  // namespace tcim

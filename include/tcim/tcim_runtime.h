// Houmo's TCIM inference runtime. Needs C++17; link with -ltcim_runtime_lite.
//
// A call that fails logs why, and nothing throws. A factory reports failure through its result's GetInitStatus().
// A copy of an object is another handle to it. Sizes, offsets and strides count bytes.
// An empty backend name is the default backend.
#ifndef NPUSHIM_TCIM_TCIM_RUNTIME_H
#define NPUSHIM_TCIM_TCIM_RUNTIME_H

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tcim_status.h"

#ifdef TCIM_USE_DEPERATED_API
#define TCIM_DEPERATED
#else
#define TCIM_DEPERATED [[deprecated]]
#endif

// The classes' symbols differ from the vendor's, whose library calls its own when it is loaded beside ours.
#define TCIM_SHIM TCIM_API __attribute__((abi_tag("npushim")))

namespace tcim {

namespace shim {
struct Facade;
struct StreamState;
struct BufferState;
struct InfoState;
struct TensorState;
struct DevicesState;
struct WeightsState;
struct OptionState;
struct RunState;
struct ModuleState;
}  // namespace shim

enum DataType : int { INT8 = 0, UINT8 = 1, INT16 = 2, UINT16 = 3, INT32 = 4, UINT32 = 5, FLOAT16 = 6, FLOAT32 = 7 };
enum DataFmt : int { YUV420SP = 0, YUV422SP = 1, YUV444SP = 2, ND = 5 };
// HDPL is one device's memory, and COMPND is spread over several.
enum Device : int { CPU = 0, HDPL = 1, DEV_INNER = 3, COMPND = 5, BLOCK_ND = 6 };

TCIM_API std::ostream& operator<<(std::ostream& os, const DataType& type);
TCIM_API std::ostream& operator<<(std::ostream& os, const DataFmt& format);
TCIM_API std::ostream& operator<<(std::ostream& os, const Device& device);

class TCIM_API LogHandler {
public:
    virtual ~LogHandler() = default;
    // Takes one formatted line, from any thread. Levels go from 0 (trace) to 5 (critical).
    virtual void OnLog(std::string_view msg, int level) = 0;
    virtual void Flush() {}
};

// Takes ownership of the handler, and destroys the one before.
TCIM_API Status RegisterLogHandler(std::unique_ptr<LogHandler>&& handler);

// The device's place in its card or CTC group. Negative for a bad id or backend.
TCIM_API int GetDeviceChipId(int device_id, const std::string& backend_name = "");
// What the devices of one CTC group share. Negative for a bad id or backend.
TCIM_API int GetDeviceGroupId(int device_id, const std::string& backend_name = "");
TCIM_API int64_t GetDeviceNum(const std::string& backend_name = "");
TCIM_API const std::vector<std::string>& GetSupportedBackend();
TCIM_API const std::string& GetVersion();

class Stream {
public:
    TCIM_SHIM explicit Stream(bool auto_yield = true);
    TCIM_SHIM Status GetInitStatus() const;
    // Waits for the runs of the modules that use this stream, and reports the first that failed.
    TCIM_SHIM Status Sync();
    TCIM_SHIM Status SyncYield();

private:
    friend shim::Facade;
    std::shared_ptr<shim::StreamState> state_;
};

class Buffer {
public:
    Buffer() = default;
    // Allocates, or uses the caller's memory.
    TCIM_SHIM static Buffer CreateHostBuffer(size_t size, void* ptr = nullptr);
    TCIM_SHIM static Buffer CreateDeviceBuffer(size_t size, int device_id = 0, const std::string& backend_name = "",
                                               const std::string& mem_type = "");
    // Uses device memory that the caller keeps alive.
    TCIM_SHIM static Buffer CreateDeviceBuffer(void* dev_ptr, size_t size, int device_id,
                                               const std::string& backend_name);
    TCIM_SHIM Buffer GetSubBuffer(size_t size, size_t offset = 0) const;
    TCIM_SHIM Buffer Clone(bool auto_copy = true) const;

    TCIM_SHIM Status CopyFromHost(const void* src, size_t size, size_t offset = 0);
    TCIM_SHIM Status CopyToHost(void* dst, size_t size, size_t offset = 0);
    // In these two, a size of 0 is as much as fits.
    TCIM_SHIM Status CopyTo(tcim::Buffer& dst, size_t size = 0, size_t src_off = 0, size_t dst_off = 0) const;
    TCIM_SHIM Status MemSet(int8_t value = 0, size_t size = 0, size_t offset = 0);

    TCIM_SHIM void* Data() const;
    TCIM_SHIM size_t Size() const;
    TCIM_SHIM tcim::Device Device() const;
    TCIM_SHIM int DeviceId() const;
    TCIM_SHIM Status GetInitStatus() const;

private:
    friend shim::Facade;
    std::shared_ptr<shim::BufferState> state_;
};

// real = (stored - zero point) x scale, with one pair for each block.
struct QuantInfo {
    std::vector<float> zero_points;
    std::vector<float> scales;
    std::vector<int64_t> block_shape;

    TCIM_SHIM bool operator==(const QuantInfo& other) const noexcept;
};

class TensorInfo {
public:
    TensorInfo() = default;
    // No strides mean dense. `span_size` is padding after the last element.
    TCIM_SHIM static TensorInfo CreateNDInfo(const std::vector<int64_t>& shape, const tcim::DataType type,
                                             const std::vector<int64_t>& stride = {}, const size_t span_size = 0);
    TCIM_SHIM static TensorInfo CreateYUVInfo(int64_t w, int64_t h, DataFmt fmt);
    TCIM_SHIM static TensorInfo CreateYUVInfo(int64_t n, int64_t w, int64_t h, DataFmt fmt);
    TCIM_SHIM static TensorInfo MergeYUV(const TensorInfo& y, const TensorInfo& uv);

    TCIM_SHIM const std::vector<int64_t>& Shape() const;
    TCIM_SHIM const std::vector<int64_t>& Stride() const;
    TCIM_SHIM tcim::DataType DataType() const;
    TCIM_SHIM tcim::DataFmt Format() const;
    // Null unless the tensor is quantised.
    TCIM_SHIM std::shared_ptr<QuantInfo> GetQuantInfo() const;
    TCIM_SHIM Status GetInitStatus() const;
    // With all padding.
    TCIM_SHIM size_t MemSize() const;
    TCIM_SHIM size_t SpanSize() const;
    TCIM_SHIM size_t DataTypeSize() const;
    TCIM_SHIM bool IsContiguous() const;

    TCIM_SHIM TensorInfo AsContiguous() const;
    TCIM_SHIM TensorInfo AsType(tcim::DataType type) const;
    // With strides filled in, and rank 0 made [1].
    TCIM_SHIM TensorInfo AsFormular() const;
    TCIM_SHIM TensorInfo Clone() const;

    // Whether format, type and shape agree, so that data can be copied.
    TCIM_SHIM bool IsMatch(TensorInfo& other) const;
    TCIM_SHIM bool operator==(const TensorInfo& other) const noexcept;
    TCIM_SHIM bool operator!=(const TensorInfo& other) const noexcept;

private:
    friend shim::Facade;
    std::shared_ptr<shim::InfoState> state_;
};

TCIM_SHIM std::ostream& operator<<(std::ostream& os, const TensorInfo& info);

class Tensor {
public:
    Tensor() = default;
    TCIM_SHIM Tensor(const TensorInfo& info, const tcim::Buffer& buffer);
    // Allocates, or uses the caller's memory. A `mem_size` of 0 is the info's.
    TCIM_SHIM static Tensor CreateHostTensor(const TensorInfo& info, size_t mem_size = 0, void* ptr = nullptr);
    TCIM_SHIM static Tensor CreateDeviceTensor(const TensorInfo& info, size_t mem_size = 0, int device_id = 0,
                                               const std::string& backend_name = "");

    TCIM_SHIM const TensorInfo& Info() const;
    // Empty for a tensor that has parts.
    TCIM_SHIM tcim::Buffer& Buffer() const;
    TCIM_SHIM void* Data() const;
    TCIM_SHIM size_t MemSize() const;
    TCIM_SHIM tcim::Device Device() const;
    TCIM_SHIM int DeviceId() const;
    TCIM_SHIM Status GetInitStatus() const;
    // Whether they describe the same memory in the same way.
    TCIM_SHIM bool operator==(const Tensor& other) const noexcept;
    TCIM_SHIM bool operator!=(const Tensor& other) const noexcept;

    // Between any layouts and places.
    TCIM_SHIM Status CopyTo(Tensor& dst) const;
    TCIM_SHIM Tensor ToHost(bool to_contiguous = false) const;
    // Between contiguous host tensors: floats to floats, or to and from signed integers.
    TCIM_SHIM Status CastTo(Tensor& dst) const;
    TCIM_SHIM Tensor AsType(tcim::DataType type, bool auto_cast = true) const;
    TCIM_SHIM Tensor Clone(bool auto_copy = true);
    TCIM_SHIM Status SetZero();

    // Views of the same memory.
    TCIM_SHIM Tensor AsFormular() const;
    TCIM_SHIM Status SplitYUV(Tensor& y, Tensor& uv) const;
    TCIM_SHIM Tensor SelectBatch(const std::vector<int64_t>& indices) const;
    TCIM_SHIM Tensor SelectROI(const std::vector<int64_t>& start, const std::vector<int64_t>& shape) const;

private:
    friend shim::Facade;
    std::shared_ptr<shim::TensorState> state_;
};

// The parts of a COMPND tensor. They last as long as the tensor does.
class CompTensor {
public:
    TCIM_SHIM CompTensor(Tensor& tensor);
    TCIM_SHIM CompTensor(Tensor&& tensor);
    TCIM_SHIM static Tensor MergeCompNd(const std::vector<Tensor>& parts,
                                        const std::vector<std::vector<int64_t>>& offsets);

    TCIM_SHIM Status GetInitStatus() const;
    TCIM_SHIM Tensor& AsTensor();
    TCIM_SHIM std::vector<Tensor>& SubTensors() const;
    TCIM_SHIM std::vector<std::vector<int64_t>>& SubTensorOffsets() const;

private:
    Tensor tensor_;
};

// The devices that a model runs on.
class DevManager {
public:
    DevManager() = default;
    DevManager(const DevManager&) = default;
    DevManager(DevManager&&) = default;
    DevManager& operator=(const DevManager&) = default;
    DevManager& operator=(DevManager&&) = default;
    virtual ~DevManager() = default;

    TCIM_SHIM static DevManager Create(int device_id = 0, const std::string& backend_name = "");
    TCIM_SHIM static DevManager Create(const std::vector<int>& device_ids, const std::string& backend_name = "");
    TCIM_SHIM static DevManager Create(const std::vector<std::pair<std::string, int>>& devices);

    TCIM_SHIM int DevCount() const;
    TCIM_SHIM Status GetInitStatus() const;
    TCIM_SHIM Status Verify() const;
    TCIM_SHIM bool operator==(const DevManager& other) const;
    TCIM_SHIM bool operator!=(const DevManager& other) const;

private:
    friend shim::Facade;
    std::shared_ptr<shim::DevicesState> state_;
};

// A loaded model. npushim runs what the model's manifest names in its place.
class Module {
public:
    // Modules that are loaded through one manager share equal weights.
    class WeightManager {
    public:
        WeightManager() = default;
        TCIM_SHIM static WeightManager CreateWeightManager(int device_id = 0);
        TCIM_SHIM static WeightManager CreateWeightManager(const DevManager& devices);
        TCIM_SHIM Status GetInitStatus() const;

    private:
        friend shim::Facade;
        std::shared_ptr<shim::WeightsState> state_;
    };

    class Option {
    public:
        TCIM_SHIM explicit Option(int device_id = 0);
        TCIM_SHIM explicit Option(const DevManager& devices);
        TCIM_SHIM explicit Option(WeightManager& weights);

        // These tensors get no memory until some is bound.
        TCIM_SHIM Option& SetDummyTensors(std::vector<std::string>& names);
        // The model is this range of the file or memory.
        TCIM_SHIM Option& SetModelOffset(size_t offset, size_t size);
        // Inputs and outputs get their memory at first use.
        TCIM_SHIM Option& EnableIOLazyMode(bool lazy = true);
        TCIM_SHIM Option& EnableLazyMode(bool lazy);
        // These three change nothing on the simulator.
        TCIM_SHIM Option& EnableHostLazyLoading(bool lazy = false);
        TCIM_SHIM Option& EnableProfile(size_t size = 1 << 25);
        TCIM_SHIM Option& SetInOutDftMemType(const std::string& mem_type);

        int device_id;

    private:
        friend shim::Facade;
        std::shared_ptr<shim::OptionState> state_;
    };

    class RunOption {
    public:
        TCIM_SHIM RunOption();
        TCIM_SHIM RunOption& Rounds(const int64_t rounds);
        TCIM_SHIM int64_t GetRounds() const;
        // Bit i selects core i, and 0 is the default. M50 only.
        TCIM_SHIM RunOption& CoreMask(const int64_t mask);
        TCIM_SHIM int64_t GetCoreMask() const;

    private:
        friend shim::Facade;
        std::shared_ptr<shim::RunState> state_;
    };

    Module() = default;
    TCIM_SHIM Module(const std::string& file, const Option& option = Option());
    TCIM_SHIM Module(const void* data, uint64_t len, const Option& option = Option());
    TCIM_SHIM static Module LoadFromFile(const std::string& file, const Option& option = Option());
    TCIM_SHIM static Module LoadFromMem(const void* data, uint64_t len, const Option& option = Option());
    // If these fail, a model that was loaded before stays.
    TCIM_SHIM Status LoadModel(const std::string& file, const Option& option = Option());
    TCIM_SHIM Status LoadModel(const void* data, uint64_t len, const Option& option = Option());
    TCIM_SHIM static std::string LoadModelInfo(const std::string& file);
    TCIM_SHIM static std::string LoadModelInfo(const void* data, size_t size);

    TCIM_SHIM Status GetInitStatus() const;
    TCIM_SHIM explicit operator bool() const noexcept;
    TCIM_SHIM bool operator!() const noexcept;
    TCIM_SHIM bool operator==(const Module& other) const noexcept;
    TCIM_SHIM bool operator!=(const Module& other) const noexcept;

    TCIM_SHIM size_t GetInputNum() const;
    TCIM_SHIM size_t GetOutputNum() const;
    TCIM_SHIM std::string GetInputName(int index) const;
    TCIM_SHIM std::string GetOutputName(int index) const;
    // The layout on the device, which may be padded.
    TCIM_SHIM TensorInfo GetInputInfo(const std::string& name) const;
    TCIM_SHIM TensorInfo GetOutputInfo(const std::string& name) const;
    TCIM_SHIM std::string GetCustomMsg() const;
    TCIM_SHIM int64_t GetCoreNum() const;
    TCIM_SHIM const std::string& GetModelVersion();
    TCIM_SHIM const std::string& GetBackendName();

    // Copies a host tensor before it returns, or binds a device tensor.
    TCIM_SHIM Status SetInput(const std::string& name, const Tensor& tensor);
    // Bind device memory that has the model's layout and devices.
    TCIM_SHIM Status SetDevInput(const std::string& name, const Tensor& tensor);
    TCIM_SHIM Status SetDevOutput(const std::string& name, Tensor& tensor);
    // The module's own tensors, not copies.
    TCIM_SHIM Tensor GetDevInput(const std::string& name);
    TCIM_SHIM Tensor GetDevOutput(const std::string& name);
    // Copies. They do not wait: call Sync first.
    TCIM_SHIM Tensor GetOutput(const std::string& name);
    TCIM_SHIM Status GetOutput(const std::string& name, Tensor& dst);

    TCIM_DEPERATED TCIM_SHIM Tensor GetInput(const std::string& name);
    TCIM_DEPERATED TCIM_SHIM Status GetInput(const std::string& name, Tensor& dst);
    TCIM_DEPERATED TCIM_SHIM Tensor GetOutput(const std::string& name, tcim::Device where);
    TCIM_DEPERATED TCIM_SHIM Status SetOutput(const std::string& name, Tensor& tensor);

    // Only queues the run, unless `sync`.
    TCIM_SHIM Status Run(bool sync = false, const RunOption& option = RunOption());
    TCIM_SHIM Status Sync();
    TCIM_SHIM Status SetStream(Stream& stream);

    // Writes input_NAME.npy, output_NAME.npy and model.json.
    TCIM_SHIM Status DumpInOut(const std::string& dir);
    TCIM_SHIM Status LoadDumpInput(const std::string& dir);

    // Not supported: both are empty.
    TCIM_SHIM const std::vector<size_t>& GetMemSize();
    TCIM_SHIM std::vector<Buffer>& GetWorkspaces();

private:
    friend shim::Facade;
    std::shared_ptr<shim::ModuleState> state_;
};

}  // namespace tcim

#undef TCIM_SHIM

#endif

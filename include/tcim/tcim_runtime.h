// Houmo's TCIM inference runtime. Needs C++17; link with -ltcim_runtime_lite.
// An empty backend name is the default backend. A call that fails logs why.
#ifndef NPUSHIM_TCIM_TCIM_RUNTIME_H
#define NPUSHIM_TCIM_TCIM_RUNTIME_H

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "tcim_status.h"

namespace tcim {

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

}  // namespace tcim

#endif

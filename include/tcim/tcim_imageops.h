// The resizer of Houmo's TCIM runtime, as far as public programs use it. Needs C++17; link with -ltcim_runtime_lite.
#ifndef NPUSHIM_TCIM_TCIM_IMAGEOPS_H
#define NPUSHIM_TCIM_TCIM_IMAGEOPS_H

#include "tcim_runtime.h"

#define TCIM_SHIM TCIM_API __attribute__((abi_tag("npushim")))

namespace tcim::ImageOps {

// A part of an image, in pixels.
struct RectRoi {
    RectRoi() = default;
    RectRoi(int64_t left, int64_t top, int64_t width, int64_t height) : x(left), y(top), w(width), h(height) {}

    int64_t x = 0;
    int64_t y = 0;
    int64_t w = 0;
    int64_t h = 0;
};

// Crops and scales YUV images.
class Resizer {
public:
    enum EnInterpMode : int { Nearest, Bilinear };

    struct Option {
        explicit Option(DataFmt format = YUV420SP, int device = 0) : fmt(format), device_id(device) {}
        // Of every source and result. At most 3840 by 2160.
        Option& SetMaxSize(int64_t width, int64_t height) {
            max_w = width;
            max_h = height;
            return *this;
        }

        DataFmt fmt;
        int device_id;
        int64_t max_w = 3840;
        int64_t max_h = 2160;
    };

    struct RunOption {
        explicit RunOption(const RectRoi& region) : roi(region) {}

        RectRoi roi;
        EnInterpMode interp_mode = Bilinear;
    };

    TCIM_SHIM Status Init(const Option& option);
    // Scales the option's region of `src` to the whole of `dst`. It is done on return, even without `sync`.
    TCIM_SHIM Status Run(const Tensor& src, Tensor& dst, const RunOption& option, bool sync = true);

private:
    Option option_;
    bool is_ready_ = false;
};

}  // namespace tcim::ImageOps

#undef TCIM_SHIM

#endif

// ImageOps::Resizer.
#include "state.h"
#include "tcim/tcim_imageops.h"

namespace tcim::ImageOps {

namespace {

tcim_resizer resizer_of(const Resizer::Option& option) {
    return {static_cast<tcim_format>(option.fmt), option.device_id, option.max_w, option.max_h};
}

}  // namespace

Status Resizer::Init(const Option& option) {
    const tcim_resizer resizer = resizer_of(option);
    const Status status = to_status(tcim_resizer_check(&resizer));
    option_ = option;
    is_ready_ = status == OK;
    return status;
}

Status Resizer::Run(const Tensor& src, Tensor& dst, const RunOption& option, bool) {
    if (!is_ready_) {
        tcim_log(ERROR_LEVEL, "Resizer::Run needs an Init that succeeded");
        return UNINITIALIZED;
    }
    const tcim_resizer resizer = resizer_of(option_);
    const RectRoi& roi = option.roi;
    const tcim_resize_options options = {roi.x, roi.y, roi.w, roi.h, option.interp_mode == Nearest};
    return to_status(tcim_resizer_run(&resizer, shim::handle(src), shim::handle(dst), &options));
}

}  // namespace tcim::ImageOps

// Shapes that are not wholly known: a dimension of -1, or the one dimension -2 for an unknown rank.
#ifndef NPUSHIM_OP_COMMON_OP_HOST_UTIL_SHAPE_UTIL_H
#define NPUSHIM_OP_COMMON_OP_HOST_UTIL_SHAPE_UTIL_H

#include "../../../npushim/kit/kit.h"
#include "opbase_export.h"

namespace Ops {
namespace Base {

inline void SetUnknownRank(gert::Shape &shape) { shape = {ge::UNKNOWN_DIM_NUM}; }
inline bool IsUnknownRank(const gert::Shape &shape) { return shape == gert::Shape{ge::UNKNOWN_DIM_NUM}; }

inline void SetUnknownShape(int64_t rank, gert::Shape &shape)
{
    shape.SetScalar();
    while (static_cast<int64_t>(shape.GetDimNum()) < std::min(rank, int64_t{gert::Shape::kMaxDimNum}))
        shape.AppendDim(ge::UNKNOWN_DIM);
}

inline bool IsUnknownShape(const gert::Shape &shape)
{
    for (size_t i = 0; i < shape.GetDimNum(); i++) {
        if (shape.GetDim(i) == ge::UNKNOWN_DIM) return true;
    }
    return false;
}

// A negative axis counts from the end. A scalar has the axis 0.
inline bool CheckAxisBounds(int64_t rank, int64_t axis) { return axis == 0 || (-rank <= axis && axis < rank); }

}  // namespace Base
}  // namespace Ops

#endif

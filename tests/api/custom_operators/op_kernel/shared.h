#pragma once

#include <cstdint>

// What an attribute asks tiling or the kernel to get wrong.
enum Mistake {
    kNone, kUnknownKey, kNoBlocks, kSmallWorkspace, kSkippedTail, kShortTiling, kFailure, kCrashingInference,
    kAssertingInference, kLargeWorkspace
};

struct MixTiling {
    uint32_t count;
    int64_t firstWeight;
};

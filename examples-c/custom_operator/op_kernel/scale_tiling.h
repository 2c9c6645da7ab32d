// What tiling tells the kernel. Both include this, so they agree on its layout.
#pragma once

#include <cstdint>

struct ScaleTiling {
    uint32_t count;
    float factor;
};

constexpr uint32_t kTile = 2048;

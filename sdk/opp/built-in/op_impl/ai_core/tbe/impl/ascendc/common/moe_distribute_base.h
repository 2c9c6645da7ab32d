// The A3's communication context, for a kernel that has no declaration of its own. It names the fields that npushim fills.
#pragma once

#include <cstddef>
#include <cstdint>

constexpr uint32_t AICPU_MAX_RANK_NUM = 128 << 10;

struct HcclRankRelationResV2 {
    uint32_t remoteUsrRankId, unused;
    uint64_t windowsIn, windowsOut, windowsExp;
};

// nextDevicePtr is the address of a rank's HcclRankRelationResV2.
struct RemoteResPtr {
    uint64_t nextHostPtr, nextDevicePtr;
};

struct HcclOpResParam {
    uint8_t unused[16];
    uint32_t localUsrRankId, rankSize;
    uint64_t winSize, localWindowsIn, localWindowsOut;
    char hcomId[128];
    uint64_t winExpSize, localWindowsExp;
    uint32_t rWinStart, rWinOffset;
    uint8_t reserved[2780];
    uint32_t remoteResNum;
    RemoteResPtr remoteRes[AICPU_MAX_RANK_NUM];
};

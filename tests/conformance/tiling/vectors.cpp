// Mc2CcTilingConfig gives the vendor's bytes and return codes.
#include "vectors.h"

#include <algorithm>
#include <cstdio>
#include <memory>

#include "acl/acl.h"
#include "tiling/hccl/hccl_tiling.h"

using AscendC::Mc2CcTilingConfig;

static_assert(sizeof(Mc2InitTiling) == 64 && sizeof(Mc2CcTiling) == 512);
static_assert(alignof(Mc2InitTiling) == 1 && alignof(Mc2CcTiling) == 1);

namespace {

// The SoC that stands for this machine's family in the rows.
std::string RecordedSoc()
{
    const char *name = aclrtGetSocName();
    EXPECT(name != nullptr);
    auto starts = [&](const char *prefix) { return std::string(name).rfind(prefix, 0) == 0; };
    if (name == std::string("Ascend910B")) test_skip("no rows were recorded for this chip");
    if (starts("Ascend910B")) return "Ascend910B3";
    if (starts("Ascend910_93")) return "Ascend910_9391";
    return starts("Ascend950") || starts("Ascend350") ? "Ascend950PR_9599" : "Ascend310P3";
}

uint32_t Set(Mc2CcTilingConfig &config, const Call &call)
{
    if (call.name == "SetOpType") return config.SetOpType(call.Number());
    if (call.name == "SetGroupName") return config.SetGroupName(call.Text());
    if (call.name == "SetAlgConfig") return config.SetAlgConfig(call.Text());
    if (call.name == "SetReduceType" && call.arguments.find(',') == std::string::npos)
        return config.SetReduceType(call.Number());
    if (call.name == "SetReduceType") return config.SetReduceType(call.Number(), call.Number(1), call.Number(2));
    if (call.name == "SetStepSize") return config.SetStepSize(call.Number());
    if (call.name == "SetSkipLocalRankCopy") return config.SetSkipLocalRankCopy(call.Number());
    if (call.name == "SetSkipBufferWindowCopy") return config.SetSkipBufferWindowCopy(call.Number());
    if (call.name == "SetCommEngine") return config.SetCommEngine(call.Number());
    if (call.name == "SetDebugMode") return config.SetDebugMode(call.Number());
    if (call.name == "SetQueueNum") return config.SetQueueNum(call.Number());
    if (call.name == "SetCommBlockNum") return config.SetCommBlockNum(call.Number());
    FAIL("unknown call %s", call.name.c_str());
}

void Append(std::string &list, const std::string &item)
{
    list += (list.empty() ? "" : ",") + item;
}

struct Arena {
    uint8_t fill = 0;
    std::vector<uint8_t> bytes = std::vector<uint8_t>(8192);

    template <class Blob> Blob &Use(std::vector<size_t> &used, size_t offset)
    {
        if (std::count(used.begin(), used.end(), offset) == 0) used.push_back(offset);
        return *reinterpret_cast<Blob *>(&bytes.at(offset));
    }

    std::string Hex(const std::vector<size_t> &offsets, size_t size) const
    {
        std::string list;
        for (size_t offset : offsets) {
            size_t end = offset + size;
            while (end > offset && bytes[end - 1] == fill) end--;
            std::string hex;
            const char *digits = "0123456789abcdef";
            for (size_t i = offset; i < end; i++) hex += {digits[bytes[i] >> 4], digits[bytes[i] & 15]};
            Append(list, hex.empty() ? "-" : hex);
        }
        return list;
    }

    void Erase(const std::vector<size_t> &offsets, size_t size)
    {
        for (size_t offset : offsets) std::fill_n(&bytes[offset], size, fill);
    }
};

void Run(const Row &row)
{
    auto make = [&] {
        return std::make_unique<Mc2CcTilingConfig>(row.group, row.opType, row.algConfig, row.reduceType, row.dstType,
                                                   row.srcType, row.commEngine);
    };
    auto config = make();
    Arena arena;
    std::vector<size_t> inits, ccs;
    std::string setterCodes, initCodes, ccCodes;
    for (const Call &call : row.calls) {
        if (call.name == "Init")
            Append(initCodes, std::to_string(config->GetTiling(arena.Use<Mc2InitTiling>(inits, call.Number()))));
        else if (call.name == "Cc")
            Append(ccCodes, std::to_string(config->GetTiling(arena.Use<Mc2CcTiling>(ccs, call.Number()))));
        else if (call.name == "Fill") arena.bytes.assign(arena.bytes.size(), arena.fill = call.Number());
        else if (call.name == "Copy") config = std::make_unique<Mc2CcTilingConfig>(*config);
        else if (call.name == "New") config = make();
        else Append(setterCodes, std::to_string(Set(*config, call)));
    }

    auto expect = [&](const char *column, const std::string &actual, const std::string &expected) {
        if ((actual.empty() ? "-" : actual) != expected)
            FAIL("line %d: %s is %s, not %s", row.line, column, actual.c_str(), expected.c_str());
    };
    expect("setter_rcs", setterCodes, row.setterCodes);
    expect("init_rc", initCodes, row.initCodes);
    expect("cc_rc", ccCodes, row.ccCodes);
    expect("init_hex", arena.Hex(inits, 64), row.initHex);
    expect("cc_hex", arena.Hex(ccs, 280), row.ccHex);
    arena.Erase(inits, 64);
    arena.Erase(ccs, 280);
    expect("the rest of the arena", arena.Hex({0}, arena.bytes.size()), "-");
}

}  // namespace

TEST(every_row_of_this_product)
{
    const std::string soc = RecordedSoc();
    int count = 0;
    for (const Row &row : ReadRows())
        if (row.soc == soc) Run(row), count++;
    EXPECT(count > 0);
}

// Linked with files of the newer string ABI: both meet in one process.
#include "tcim/tcim_runtime.h"
#include "test.h"

static_assert(sizeof(std::string) == sizeof(char*));

TEST(the_older_string_abi_works_beside_the_newer) {
    EXPECT_EQ(tcim::GetDeviceNum("Xh2HalBackend"), 4);
    EXPECT_EQ(tcim::GetDeviceChipId(3, "Xh2HalBackend"), 1);
    EXPECT_CONTAINS(tcim::GetVersion().c_str(), "Build Time");
    EXPECT_CONTAINS(tcim::GetSupportedBackend()[0].c_str(), "Xh2HalBackend");
}

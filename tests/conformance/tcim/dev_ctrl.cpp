// Device control that changes nothing, on any Houmo host.
#include "tcim/tcim_dev_ctrl.h"

#include "tcim/tcim_runtime.h"
#include "test.h"

using namespace tcim::dev_ctrl;

TEST(the_factory_knows_the_machines_backend) {
    const std::shared_ptr<HalDevice> hal = HalDeviceFactory::Create();
    EXPECT(hal && hal->GetBackendName() == tcim::GetSupportedBackend()[0]);
    EXPECT_EQ(hal->GetDeviceCount(), tcim::GetDeviceNum());
    EXPECT(!HalDeviceFactory::Create("NoSuchBackend") && !HalDeviceFactory::GetSupportedBackends().empty());
}

TEST(a_buffer_shows_in_the_memory_in_use) {
    const std::shared_ptr<HalDevice> hal = HalDeviceFactory::Create();
    MemInfo before, during;
    EXPECT_OK(hal->GetMemInfo(0, &before));
    const tcim::Buffer buffer = tcim::Buffer::CreateDeviceBuffer(256 << 20);
    EXPECT_OK(hal->GetMemInfo(0, &during));
    EXPECT(during.mem_used >= before.mem_used + 256 && during.mem_avail + 256 <= before.mem_avail);
}

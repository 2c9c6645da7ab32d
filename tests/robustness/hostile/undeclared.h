/* The exports that no header of the SDK declares. */
#include "acl/acl.h"

aclError aclrtSetDeviceWithoutTsdVXX(int32_t deviceId);
aclError aclrtResetDeviceWithoutTsdVXX(int32_t deviceId);
uint64_t MsprofGetHashId(const char *hashInfo, size_t length);
int32_t MsprofRegisterCallback(uint32_t moduleId, void *handle);
int32_t MsprofReportAdditionalInfo(uint32_t flag, void *data, uint32_t length);
int32_t MsprofReportApi(uint32_t flag, const void *api);
int32_t MsprofReportCompactInfo(uint32_t flag, void *data, uint32_t length);
uint64_t MsprofSysCycleTime(void);
int32_t rtDevBinaryRegister(const void *binary, void **handle);
int32_t rtFunctionRegister(void *binary, const void *stub, const char *name, const void *info, uint32_t mode);
int32_t rtGetC2cCtrlAddr(uint64_t *address, uint32_t *length);
int32_t rtKernelLaunch(const void *stub, uint32_t blocks, void *args, uint32_t size, void *shared, void *stream);

/* C needs a constant expression for the length of an array. */
#ifndef __cplusplus
#define HCCL_ROOT_INFO_BYTES ((uint32_t)sizeof(HcclRootInfo))
#define NPUSHIM_HCCL_CONFIG_FIELD_SIZE(field) ((uint32_t)sizeof(((HcclCommConfig *)0)->field))
#define HCCL_COMM_CONFIG_INFO_BYTES NPUSHIM_HCCL_CONFIG_FIELD_SIZE(reserved)
#define COMM_NAME_MAX_LENGTH NPUSHIM_HCCL_CONFIG_FIELD_SIZE(hcclCommName)
#define UDI_MAX_LENGTH NPUSHIM_HCCL_CONFIG_FIELD_SIZE(hcclUdi)
#define BUFFER_NAME_MAX_LENGTH NPUSHIM_HCCL_CONFIG_FIELD_SIZE(hcclBufferName)
#define HCCL_COMM_ALGO_MAX_LENGTH NPUSHIM_HCCL_CONFIG_FIELD_SIZE(hcclAlgo)
#define HCCL_COMM_RETRY_ENABLE_MAX_LENGTH NPUSHIM_HCCL_CONFIG_FIELD_SIZE(hcclRetryEnable)
#define HCCL_COMM_RETRY_PARAMS_MAX_LENGTH NPUSHIM_HCCL_CONFIG_FIELD_SIZE(hcclRetryParams)
#endif

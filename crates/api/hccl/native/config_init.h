/**
 * Stamps `config` with this header's size and version, and marks each setting as unset. NULL is ignored.
 */
static inline void HcclCommConfigInit(HcclCommConfig *config) {
    const struct {
        size_t size;
        uint32_t magic_and_version[2];
        uint64_t zero;
    } stamp = {sizeof *config, {HCCL_COMM_CONFIG_MAGIC_WORD, HCCL_COMM_CONFIG_VERSION}, 0};
    if (!config) return;
    memcpy(config->reserved, &stamp, sizeof stamp);

    config->hcclCommName[0] = config->hcclUdi[0] = config->hcclBufferName[0] = '\0';
    config->hcclAlgo[0] = config->hcclRetryEnable[0] = config->hcclRetryParams[0] = '\0';
    config->hcclJobID = config->hcclWorldRankID = config->aclGraphZeroCopyEnable = 0;

    config->hcclBufferSize = HCCL_COMM_BUFFSIZE_CONFIG_NOT_SET;
    config->hcclDeterministic = HCCL_COMM_DETERMINISTIC_CONFIG_NOT_SET;
    config->hcclExecTimeOut = HCCL_COMM_EXECTIMEOUT_CONFIG_NOT_SET;
    config->hcclQos = HCCL_COMM_QOS_CONFIG_NOT_SET;
    config->hcclRdmaServiceLevel = HCCL_COMM_SERVICE_LEVEL_CONFIG_NOT_SET;
    config->hcclRdmaTrafficClass = HCCL_COMM_TRAFFIC_CLASS_CONFIG_NOT_SET;

    config->hcclOpExpansionMode = HCCL_COMM_DEFAULT_OP_EXPANSION_MODE;
    config->hcclSymWinMaxMemSizePerRank = HCCL_DEFAULT_SYMMETRIC_MEMORY_STRIDE;
}

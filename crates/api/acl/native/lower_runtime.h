#ifdef __cplusplus
extern "C"
#endif
rtError_t rtGetC2cCtrlAddr(uint64_t *addr, uint32_t *len);

/* Stands in for the vendor's runtime. One function calls another, as the real ones do. */
int aclrtSetDevice(int device) { return device; }
int aclInit(const char *config) { return aclrtSetDevice(config != 0); }
int aclrtMalloc(void **pointer, unsigned long size, int policy) { return *pointer = (void *)0xabc000, policy + !size; }
int aclrtMemset(void) { return 42; }

/* Kernels for tests of launching. */
#ifndef KERNEL_FIXTURE_H
#define KERNEL_FIXTURE_H

#include "acl_fixture.h"
#include "npushim.h"

/* Any ELF file will do as a binary. This one names the kernel "unregistered". */
#define BINARY_IMAGE "\177ELF unregistered"

aclrtBinHandle new_binary(void);
/* Looks `name` up in a new binary. */
aclrtFuncHandle function_named(const char *name);
aclrtFuncHandle new_kernel(const char *name, npushim_kernel stand_in, void *user_data);
aclError launch(aclrtFuncHandle function, uint32_t blocks, aclrtStream stream, void *arguments, size_t size);

/* Block i of "stamp" stores first + i in word i of the output. */
struct stamp_arguments {
    uint64_t *output, first;
};
aclrtFuncHandle new_stamp(void);
aclError launch_stamp(aclrtFuncHandle function, uint32_t blocks, aclrtStream stream, void *output, uint64_t first);

#endif

/* It links with no flag from glibc 2.34 on, which has taken libdl in. */
#include <dlfcn.h>

int main(void) { return !dlopen(0, RTLD_NOW); }

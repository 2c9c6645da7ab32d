/* Stands in for the vendor's libnnopbase.so. */
#include "aclnn/acl_meta.h"

aclScalar *aclCreateScalar(void *value, aclDataType dataType) { return (aclScalar *)((char *)value + dataType); }

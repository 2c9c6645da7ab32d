// A file and not a link, since the examples are compiled before the tree has its links.
#include <npushim/matmul_intf.h>

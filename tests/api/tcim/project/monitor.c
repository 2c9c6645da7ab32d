#include "hm_sys.h"

int main(void) {
    struct hm_device_info info;
    return hm_sys_get_device_info(&info) != 4;
}

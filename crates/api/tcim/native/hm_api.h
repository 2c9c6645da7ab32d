#define HM_HAL_API __attribute__((visibility("default")))

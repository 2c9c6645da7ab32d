#ifndef ENABLE_DVPP_INTERFACE
#error "define ENABLE_DVPP_INTERFACE before including acl_dvpp.h, as the vendor's header requires"
#endif

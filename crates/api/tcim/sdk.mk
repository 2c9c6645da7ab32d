$(call library,lib64/libtcim_runtime_lite.so)
libtcim_runtime_lite.so.sources := native/status.cpp native/logging.cpp native/tensors.cpp native/modules.cpp \
    native/image_ops.cpp
libtcim_runtime_lite.so.dual_abi_sources := native/with_strings.cpp
libtcim_runtime_lite.so.compile_flags := -fvisibility=hidden

$(call library,lib64/libtcim_dev_ctrl.so)
libtcim_dev_ctrl.so.sources := native/status.cpp
libtcim_dev_ctrl.so.dual_abi_sources := native/dev_ctrl.cpp
libtcim_dev_ctrl.so.compile_flags := -fvisibility=hidden

# Only the vendor backend loads this, so the core itself needs no C++ runtime.
$(call library,lib64/libnpushim_tcim_bridge.so)
libnpushim_tcim_bridge.so.dual_abi_sources := native/vendor_bridge.cpp
libnpushim_tcim_bridge.so.compile_flags := -fvisibility=hidden

$(call library,hal/lib/libhal_xh2a.so)
libhal_xh2a.so.forwards := hal_xh2a

links += hal/export/include/hm_api.h=../../../include/hm_api.h
links += hal/export/include/hm_sys.h=../../../include/hm_sys.h

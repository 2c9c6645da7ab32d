$(call library,lib64/libascendcl.so)
# The vendor's needs the other two, so a lookup through it finds their functions.
libascendcl.so.forwards := ascendcl ascend_dump msprofiler
libascendcl.so.sources := native/app_log.c

$(call library,lib64/libacl_rt.so)
libacl_rt.so.forwards := ascendcl
libacl_rt.so.sources := native/app_log.c

# torch_npu looks for some of the runtime's functions through this library.
$(call library,lib64/libacl_op_compiler.so)
libacl_op_compiler.so.forwards := acl_op_compiler
libacl_op_compiler.so.link_flags := -Wl,--no-as-needed -lascendcl
$(OUT)/lib64/libacl_op_compiler.so: $(OUT)/lib64/libascendcl.so

# The shares of libascendcl.so that have libraries of their own.
$(call library,lib64/libacl_mdl.so)
libacl_mdl.so.forwards := acl/acl_base_mdl.h acl/acl_mdl.h
$(call library,lib64/libacl_op_executor.so)
libacl_op_executor.so.forwards := acl/acl_op.h

$(foreach name,acl_cblas acl_dvpp acl_tdt_channel acl_tdt_queue ascend_dump ascend_hal dcmi ms_tools_ext, \
    $(call library,lib64/lib$(name).so)$(eval lib$(name).so.forwards := $(name)))

$(call library,lib64/libmsprofiler.so)
libmsprofiler.so.forwards := msprofiler Msprof.*
$(call library,lib64/libprofapi.so)
libprofapi.so.forwards := Msprof.*
$(call library,lib64/libruntime.so)
libruntime.so.forwards := rt[A-Z].*

$(foreach name,ascendalog slog unified_dlog,$(call library,lib64/lib$(name).so) \
    $(eval lib$(name).so.forwards := unified_dlog)$(eval lib$(name).so.sources := native/log.c))

$(call library,lib64/libc_sec.so)
libc_sec.so.sources := native/securec.c

# Builds name these, and torch_npu loads the first two. They are empty.
$(foreach name,ge_runner graph acl_rt_impl error_manager exe_graph ge_common_base ge_compiler graph_base \
    llm_datadist metadef mmpa opp_registry register,$(call library,lib64/lib$(name).so))

# Empty too. torch_npu declares its tensors if it finds this name in LD_PRELOAD.
$(call library,lib64/libascend_kernel_hook.so)

aliases += $(patsubst %,runtime/%.h=runtime/rt.h,base dev kernel mem rt_external rt_ffts stream)
aliases += experiment/runtime/runtime/rt.h=runtime/rt.h
aliases += base/acl_log.h=base/dlog_pub.h toolchain/dlog_pub.h=base/dlog_pub.h
aliases += $(patsubst %,driver/ascend_hal_%.h=driver/ascend_hal.h,base define error)

# The driver's own tree, which `npushim link` puts beside the SDK. A library finds the core beside the link to it.
links += driver/include=../include/driver
links += $(foreach name,ascend_hal dcmi npushim,driver/lib64/driver/lib$(name).so=../../../lib64/lib$(name).so)
links += $(foreach name,ms_tools_ext npushim,tools/mstx/lib64/lib$(name).so=../../../lib64/lib$(name).so)

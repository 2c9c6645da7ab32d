# bisheng joins this to each object that it compiles.
$(call library,lib64/libnpushim_device.a)
libnpushim_device.a.sources := native/device.c native/hooks.c
libnpushim_device.a.compile_flags := -O2 -fvisibility=hidden -fno-omit-frame-pointer -fno-optimize-sibling-calls

# Where projects look for the compiler, its CMake files and its headers.
links += bin/ccec=bisheng
links += $(foreach top,$(CPU)-linux compiler tools,$(top)/tikcpp=../tikcpp $(top)/ccec_compiler/bin=../../bin)

# Each of the vendor's headers of kernels has the whole API, but for Matmul, which only its own have.
kernel_headers := basic_intf common event log macros tensor tpipe type utils operator_intf vec_intf cube_intf
kernel_headers += $(patsubst %,operator_%_intf,block_sync common data_copy dump_tensor list_tensor mm sys_var vec_binary)
links += $(foreach folder,basic_api interface,$(kernel_headers:%=tikcpp/tikcfw/$(folder)/kernel_%.h=../kernel_operator.h))
links += $(patsubst %,tikcpp/tikcfw/%.h=../kernel_operator.h,lib/kernel_api adv_api/kernel_api)
links += tikcpp/tikcfw/adv_api/matmul_intf.h=../npushim/matmul_intf.h
links += tikcpp/tikcfw/impl/dav_c220/kernel_operator_reg_others_impl.h=../../kernel_operator.h
links += $(patsubst %,tikcpp/tikcfw/%.h=../../kernel_operator.h,utils/debug/asc_printf utils/debug/asc_dump utils/debug/asc_assert)
links += $(foreach top,lib adv_api,$(patsubst %,tikcpp/tikcfw/$(top)/matmul/%.h=../../npushim/matmul_intf.h,matmul matmul_intf tiling))
links += $(patsubst %,tikcpp/tikcfw/lib/matrix/matmul/%.h=../../../npushim/matmul_intf.h,matmul tiling)
library_headers := pad/broadcast activation/softmax activation/softmaxflashv2 activation/sigmoid activation/gelu reduce/reduce reduce/sum
links += $(foreach top,lib adv_api,$(library_headers:%=tikcpp/tikcfw/$(top)/%.h=../../kernel_operator.h))
# Not under tikcfw/lib, where they would hide the hccl/hccl.h of hosts.
aliases += lib/hccl/hccl.h=adv_api/hccl/hccl.h lib/hccl/hccl_common.h=adv_api/hccl/hccl_common.h

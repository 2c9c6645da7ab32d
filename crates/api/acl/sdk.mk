$(call library,lib64/libascendcl.so)
libascendcl.so.forwards := ascendcl
libascendcl.so.sources := native/app_log.c

$(call library,lib64/libacl_rt.so)
libacl_rt.so.forwards := ascendcl
libacl_rt.so.sources := native/app_log.c

# torch_npu looks for some of the runtime's functions through this library.
$(call library,lib64/libacl_op_compiler.so)
libacl_op_compiler.so.forwards := acl_op_compiler
libacl_op_compiler.so.link_flags := -Wl,--no-as-needed -lascendcl
$(OUT)/lib64/libacl_op_compiler.so: $(OUT)/lib64/libascendcl.so

# torch_npu does not load without these three, and binds nothing in them.
$(call library,lib64/libacl_tdt_channel.so)
$(call library,lib64/libge_runner.so)
$(call library,lib64/libgraph.so)

$(call library,lib64/libnnopbase.so)
libnnopbase.so.forwards := nnopbase

# PyTorch looks the base functions up through this library too.
$(call library,lib64/libopapi.so)
libopapi.so.forwards := opapi nnopbase

# The vendor splits its operators between these. Here each has all.
$(foreach part,cv math nn transformer,$(call library,lib64/libopapi_$(part).so)$(eval libopapi_$(part).so.forwards := opapi))

operator_headers := $(sort $(notdir $(wildcard include/aclnnop/*.h)))
aliases += $(foreach name,$(operator_headers),aclnnop/level2/$(name)=aclnnop/$(name))
aliases += $(operator_headers:%=aclnnop/aclnn_ops_math.h=aclnnop/%)
aliases += $(patsubst %,aclnnop/aclnn_ops_%.h=aclnnop/aclnn_ops_math.h,cv nn transformer)

# The generated functions of custom operators link only the vendor's libraries.
libnnopbase.so.forwards += npushim_open_operator

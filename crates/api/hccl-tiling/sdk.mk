# Static and hidden, as the vendor's is. On the vendor backend, a shared library's fe::, ge:: and gert:: symbols
# would capture the calls between the vendor's own libraries.
$(call library,lib64/libtiling_api.a)
libtiling_api.a.sources := native/core.cpp native/config.cpp
libtiling_api.a.sources += $(patsubst %,native/kit/%.cpp,buffers builder combinations context definition groups host_calls host_json logging)
libtiling_api.a.sources += $(patsubst %,native/kit/%.cpp,matmul platform platform_manager registry template_keys tiling_data type_names)
libtiling_api.a.dual_abi_sources := native/config_strings.cpp native/kit/platform_info.cpp native/kit/platform_strings.cpp native/kit/tiling_case.cpp
libtiling_api.a.compile_flags := -fvisibility=hidden
libtiling_api.a.link_flags := -ldl

# Operators' builds also link the names below, as empty archives.
$(call library,lib64/libregister.a)
links += $(patsubst %,lib64/lib%.a=libregister.a,ascendalog c_sec error_manager exe_graph graph graph_base mmpa platform)
links += $(patsubst %,lib64/lib%.a=libregister.a,ascendc_runtime rt2_registry rt2_registry_static)

$(call library,lib64/libplatform.so)
libplatform.so.forwards := platform

aliases += graph/ascend_string.h=npushim/kit/types.h
aliases += $(patsubst %,exe_graph/runtime/%.h=npushim/kit/kit.h,compute_node_info continuous_vector infer_shape_range_context runtime_attrs)
aliases += $(patsubst %,exe_graph/runtime/%.h=npushim/kit/kit.h,runtime_tensor shape storage_format storage_shape tensor tiling_data)
aliases += graph/ge_error_codes.h=npushim/kit/types.h graph/error_codes.h=npushim/kit/types.h
aliases += platform/platform_ascendc.h=tiling/platform/platform_ascendc.h
aliases += $(patsubst %,base/context_builder/op_infer_%_context_builder.h=npushim/kit/inference_builders.h,datatype shape)

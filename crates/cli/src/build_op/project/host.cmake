aux_source_directory("${CMAKE_CURRENT_SOURCE_DIR}" ops_srcs)
npu_op_code_gen(SRC ${ops_srcs} PACKAGE ${package_name} OUT_DIR "${ASCEND_AUTOGEN_PATH}"
                COMPILE_OPTIONS "-I${CMAKE_SOURCE_DIR}/op_kernel")

file(GLOB aclnn_srcs "${ASCEND_AUTOGEN_PATH}/aclnn*.cpp")
npu_op_library(cust_opapi ACLNN ${aclnn_srcs})
npu_op_library(cust_optiling TILING ${ops_srcs})
npu_op_package_add(${package_name} LIBRARY cust_opapi cust_optiling)

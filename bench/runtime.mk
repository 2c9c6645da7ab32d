OPENCL := $(shell printf '\043define CL_TARGET_OPENCL_VERSION 200\n\043include <CL/cl.h>\n' | $(CC) -E - >/dev/null 2>&1 && echo yes)

runtime:
	$(BUILD_C) runtime.c -o $(OUT)/runtime -lascendcl
	$(OUT)/runtime
ifdef OPENCL
	$(BUILD_C) runtime_start.c -o $(OUT)/start_acl -lascendcl
	$(BUILD_C) -DON_OPENCL runtime_start.c -o $(OUT)/start_opencl -lOpenCL
	$(BUILD_C) runtime_opencl.c -o $(OUT)/runtime_opencl -lascendcl -lOpenCL
	$(OUT)/runtime_opencl $(OUT)/start_acl $(OUT)/start_opencl
else
	echo "Two rows need OpenCL on PoCL: install pocl-opencl-icd and ocl-icd-opencl-dev."
endif

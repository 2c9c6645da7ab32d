MODELS_PYTHON ?= ../build/models-env/bin/python
# Takes a label, and the command of a program that uses resnet50.h.
COMPARE_RESNET50 = "$(MODELS_PYTHON)" resnet50.py compare $(OUT)/resnet50.onnx

$(OUT)/resnet50.onnx: resnet50.py | $(OUT)
	"$(MODELS_PYTHON)" resnet50.py write $@

resnet50: $(OUT)/resnet50.onnx
	$(BUILD_CXX) resnet50_tcim.cpp -o $(OUT)/resnet50_tcim -ltcim_runtime_lite
	touch $(OUT)/resnet50.hmm
	printf 'onnx = "resnet50.onnx"\nfloat_type = "float16"\n' >$(OUT)/resnet50.hmm.toml
	$(COMPARE_RESNET50) Module::Run $(OUT)/resnet50_tcim $(OUT)/resnet50.hmm

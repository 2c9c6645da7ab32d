resnet50_acl: $(OUT)/resnet50.onnx
	$(BUILD_C) resnet50_acl.c -o $(OUT)/resnet50_acl -lascendcl
	"$(SDK)/bin/atc" --model=$< --framework=5 --output=$(OUT)/resnet50 --soc_version=Ascend310 >/dev/null
	$(COMPARE_RESNET50) aclmdlExecute $(OUT)/resnet50_acl $(OUT)/resnet50.om

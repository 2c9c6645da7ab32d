tcim:
	$(BUILD_CXX) tcim.cpp -o $(OUT)/tcim -ltcim_runtime_lite
	$(OUT)/tcim
	$(BUILD_CXX) tcim_scale.cpp -o $(OUT)/tcim_scale -ltcim_runtime_lite
	for level in off api all; do echo "With --check $$level:"; NPUSHIM_CHECK=$$level $(OUT)/tcim_scale || exit; done

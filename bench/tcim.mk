tcim:
	$(BUILD_CXX) tcim.cpp -o $(OUT)/tcim -ltcim_runtime_lite
	$(OUT)/tcim

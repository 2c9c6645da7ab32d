forwarding:
	mkdir -p $(OUT)/vendor
	$(BUILD_C) -DAS_VENDOR -shared -fPIC forwarding.c -o $(OUT)/vendor/libascendcl.so -Wl,-soname,libascendcl.so
	$(BUILD_C) forwarding.c -o $(OUT)/forwarding -lascendcl -ldl
	NPUSHIM_BACKEND=vendor NPUSHIM_VENDOR_PATH=$(OUT)/vendor $(OUT)/forwarding $(OUT)/vendor/libascendcl.so

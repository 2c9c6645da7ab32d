checks:
	$(BUILD_C) checks.c -o $(OUT)/checks -lascendcl
	$(OUT)/checks

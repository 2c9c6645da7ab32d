checks:
	$(BUILD_C) checks.c -o $(OUT)/checks -lascendcl
	$(OUT)/checks
	$(BUILD_C) checks_scale.c -o $(OUT)/checks_scale -lascendcl -lnnopbase -lopapi
	$(OUT)/checks_scale

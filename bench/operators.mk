operators:
	$(BUILD_C) operators.c -o $(OUT)/operators -lascendcl -lnnopbase -lopapi
	$(OUT)/operators
	for level in off api all; do NPUSHIM_CHECK=$$level $(OUT)/operators $$level || exit; done

kernels:
	$(CC) -O2 -c kernels_plain.c -o $(OUT)/kernels_plain.o
	$(SDK)/bin/bisheng -O2 kernels.asc $(OUT)/kernels_plain.o -o $(OUT)/kernels -lnnopbase -lopapi -lm
	for level in api all; do echo "--check $$level"; NPUSHIM_CHECK=$$level $(OUT)/kernels $$level || exit; done

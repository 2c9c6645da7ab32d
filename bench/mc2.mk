mc2:
	$(SDK)/bin/bisheng -O2 mc2.asc -o $(OUT)/mc2 -lhccl -lnnopbase -lopapi -pthread
	for level in api all; do echo "--check $$level"; NPUSHIM_CHECK=$$level $(OUT)/mc2 $$level || exit; done

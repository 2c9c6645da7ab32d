MPICC ?= mpicc
MPIRUN ?= mpirun
OPEN_MPI := $(shell $(MPICC) --showme:version >/dev/null 2>&1 && command -v $(MPIRUN))
ON_SHARED_MEMORY := $(MPIRUN) --allow-run-as-root --oversubscribe --mca pml ob1 --mca btl self,vader -x LD_LIBRARY_PATH

collectives:
ifdef OPEN_MPI
	$(BUILD_C) collectives.c -o $(OUT)/collectives $$($(MPICC) --showme:compile) $$($(MPICC) --showme:link) -lascendcl -lhccl
	for ranks in 2 8; do $(ON_SHARED_MEMORY) -np $$ranks $(OUT)/collectives || exit; done
else
	echo "The collectives are not compared with Open MPI, which is missing: install libopenmpi-dev and openmpi-bin."
endif
	$(BUILD_C) collectives_scale.c -o $(OUT)/collectives_scale -lascendcl -lhccl
	for ranks in 8 16 32 64; do "$(SDK)/bin/npushim" run -n $$ranks -- $(OUT)/collectives_scale || exit; done | cut -d ' ' -f 3-
	$(BUILD_C) collectives_batch.c -o $(OUT)/collectives_batch -lascendcl -lhccl
	$(OUT)/collectives_batch

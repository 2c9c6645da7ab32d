MPICC ?= mpicc
MPIRUN ?= mpirun
OPEN_MPI := $(shell $(MPICC) --showme:version >/dev/null 2>&1 && command -v $(MPIRUN))
ON_SHARED_MEMORY := $(MPIRUN) --allow-run-as-root --oversubscribe --mca pml ob1 --mca btl self,vader -x LD_LIBRARY_PATH
# Two hosts of two ranks. They share this machine's cores, of which Open MPI cannot know.
ON_TWO_HOSTS := bash ../tests/support/hosts.sh 2 $(MPIRUN) --allow-run-as-root --host 192.0.2.1:2,192.0.2.2:2 --bind-to none \
    --mca plm_rsh_agent $(CURDIR)/collectives_hosts.sh --mca pml ob1 --mca btl self,vader,tcp --mca btl_tcp_if_include eth0 \
    --mca mpi_yield_when_idle $$(($$(nproc) < 4)) -x LD_LIBRARY_PATH -x NPUSHIM_NETWORK

collectives:
ifdef OPEN_MPI
	$(BUILD_C) collectives.c -o $(OUT)/collectives $$($(MPICC) --showme:compile) $$($(MPICC) --showme:link) -lascendcl -lhccl
	for ranks in 2 8; do $(ON_SHARED_MEMORY) -np $$ranks $(OUT)/collectives || exit; done
	echo "Two hosts, with this machine's TCP congestion control, $$(cat /proc/sys/net/ipv4/tcp_congestion_control):"
	$(ON_TWO_HOSTS) -np 4 $(abspath $(OUT))/collectives || [ $$? = 77 ]
	echo "With reno, which does not pace its packets:"
	TEST_CONGESTION=reno $(ON_TWO_HOSTS) -np 4 $(abspath $(OUT))/collectives AllReduce || [ $$? = 77 ]
else
	echo "The collectives are not compared with Open MPI, which is missing: install libopenmpi-dev and openmpi-bin."
endif
	$(BUILD_C) collectives_scale.c -o $(OUT)/collectives_scale -lascendcl -lhccl
	for ranks in 8 16 32 64; do "$(SDK)/bin/npushim" run -n $$ranks -- $(OUT)/collectives_scale || exit; done | cut -d ' ' -f 3-
	$(BUILD_C) collectives_batch.c -o $(OUT)/collectives_batch -lascendcl -lhccl
	$(OUT)/collectives_batch

SLURM_PACKAGES := slurmctld slurmd slurm-client munge

# Not among the default tests, as it starts daemons.
.PHONY: test-slurm
test-slurm: all test-programs
	@tests/install-packages $(SLURM_PACKAGES)
	@tests/slurm/run

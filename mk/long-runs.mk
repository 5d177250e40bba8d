# Runs of the locks in CKB-VM that take too long for `make test`.

TRANSACTIONS := 100000
SEED := 0

.PHONY: differential memory

differential: ## tuned against ref in CKB-VM, at length [TRANSACTIONS=100000] [SEED=0]
	@$(MAKE) -s $(PARALLEL) $(SPHINCS_LOCKS)
	@$(call test_program,differential) seeded $(TRANSACTIONS) $(SEED)
	@$(call test_program,differential) every-byte $(SEED)

memory: ## the peak stack and the static memory of every SPHINCS+ lock
	@$(MAKE) -s $(PARALLEL) $(TUNED_LOCKS)
	@$(call test_program,memory)

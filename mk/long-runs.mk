# Runs of the locks in CKB-VM that take too long for `make test`.

ASSURE := $(call test_program,assure)
TRANSACTIONS := 100000
SEED := 0

.PHONY: differential memory

differential: ## tuned against ref in CKB-VM, at length [TRANSACTIONS=100000] [SEED=0]
	@$(MAKE) -s $(PARALLEL) $(ALL_LOCKS)
	@$(ASSURE) differential $(TRANSACTIONS) $(SEED)
	@$(ASSURE) every-byte $(SEED)

memory: ## the peak stack and the static memory of every lock
	@$(MAKE) -s $(PARALLEL) $(TUNED_LOCKS)
	@$(ASSURE) memory

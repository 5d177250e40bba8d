# The evidence of docs/security.md, beyond `make test`.

ASSURE := cargo run -q --locked -p ckb-sphincs-tests --bin assure --
TRANSACTIONS := 100000
SEED := 0
STRIDE := 1
ONLY :=

.PHONY: coverage differential memory mutate mutate-c mutate-kernels

coverage: coverage-c coverage-rust ## lines and branches; fails below 100% of C lines or 95% of Rust's

differential: ## tuned against ref in CKB-VM, at length [TRANSACTIONS=100000] [SEED=0]
	@$(MAKE) -s $(PARALLEL) $(ALL_LOCKS)
	@$(ASSURE) differential $(TRANSACTIONS) $(SEED)
	@$(ASSURE) every-byte $(SEED)

memory: ## the peak stack and the static memory of every lock
	@$(MAKE) -s $(PARALLEL) $(TUNED_LOCKS)
	@$(ASSURE) memory

mutate: mutate-c mutate-kernels mutate-rust ## all three kinds of mutants

mutate-c: ## break each check in the C in turn; the tests must notice [ONLY=<regex>]
	@$(SETUP) need-packages clang-19
	@$(MAKE) -s $(PARALLEL) test-programs
	@python3 -B tests/mutants '$(value ONLY)' --target=riscv64 $(VM_CFLAGS) \
	  $(call tuned_flags,sphincs-sha2-256f-robust) -DCKB_SPHINCS_FIPS205=1

GENERATED = $(basename $(notdir $(filter $(BUILD)/kernels/%,\
  $(sort $(HASH_OBJECTS_tuned) $(foreach set,$(SETS),$(call objects_tuned,$(set)))))))

mutate-kernels: ## the same for each instruction of the kernels [STRIDE=1]
	@$(MAKE) -s $(PARALLEL) $(VM_TEST_PROGRAMS)
	@$(ASSURE) kernel-mutants $(STRIDE) $(GENERATED)

include tests/fuzz/fuzz.mk

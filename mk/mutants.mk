# How much the tests notice: each target breaks the code in many small ways, one at a time.

STRIDE := 1
ONLY :=

.PHONY: mutate mutate-c mutate-kernels mutate-rust mutate-engine

mutate: mutate-c mutate-kernels mutate-rust mutate-engine ## all four kinds of mutants

mutate-c: ## break each check in the C in turn; the tests must notice [ONLY=<regex>]
	@$(SETUP) need-packages clang-19
	@$(MAKE) -s $(PARALLEL) test-programs
	@python3 -B tests/mutants/c '$(value ONLY)' --target=riscv64 $(VM_CFLAGS) \
	  $(call tuned_flags,sphincs-sha2-256f-robust) -DCKB_SPHINCS_FIPS205=1

GENERATED = $(basename $(notdir $(filter $(BUILD)/kernels/%,\
  $(sort $(BLAKE2B_OBJECTS_tuned) $(foreach set,$(EVERY_SET),$(call verifier_objects,tuned,$(set)))))))

mutate-kernels: ## the same for each instruction of the kernels [STRIDE=1]
	@$(MAKE) -s $(PARALLEL) $(VM_TEST_PROGRAMS)
	@$(call test_program,kernel-mutants) $(STRIDE) $(GENERATED)

# The exclusions in tests/mutants/rust/mutants.toml match this version's names for mutants.
MUTANTS_VERSION := 27.1.0
MUTANTS_ROOT := $(PROGRAM_CACHE)/cargo-mutants-$(MUTANTS_VERSION)

$(MUTANTS_ROOT)/bin/cargo-mutants:
	@echo "installing cargo-mutants $(MUTANTS_VERSION) into $(PROGRAM_CACHE), which takes a few minutes"
	@$(SETUP) need-packages gcc
	CARGO_PROFILE_RELEASE_OPT_LEVEL=0 CARGO_PROFILE_RELEASE_LTO=off \
	  cargo install cargo-mutants --version $(MUTANTS_VERSION) --locked --root $(MUTANTS_ROOT)

mutate-rust: toolchain $(MUTANTS_ROOT)/bin/cargo-mutants ## mutate the libraries' messages, fees, coin selection and key files [MUTANTS_FLAGS='-f fee.rs']
	@$(SETUP) need-packages git perl
	mk/mutate-rust.sh $(MUTANTS_ROOT)/bin/cargo-mutants $(BUILD)/mutants-rust $(MUTANTS_FLAGS)

mutate-engine: toolchain $(MUTANTS_ROOT)/bin/cargo-mutants ## mutate the payment engine [ONLY=<regex>]
	@$(SETUP) need-packages git
	mk/mutate-engine.sh $(MUTANTS_ROOT)/bin/cargo-mutants $(BUILD)/mutants-engine '$(value ONLY)'

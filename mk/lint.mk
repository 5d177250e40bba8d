# Linters and formatters, for all code of ours and none of upstream's.

C_FILES := $(wildcard c/*.[ch] c/*/*.[ch] tests/c/*/*.[ch] tests/fuzz/c/*.[ch] examples/scripts/*.c \
  tests/mcu/peers/*.c)
PYTHON_TOOLS := build/python-tools
TIDY := clang-tidy-19 --quiet

.PHONY: lint lint-c lint-python lint-rust lint-mcu lint-docs format

lint: lint-c lint-python lint-rust lint-mcu lint-docs ## clang-format, clang-tidy, ruff, mypy, rustfmt, clippy and the links

$(PYTHON_TOOLS)/installed: mk/lint.mk | toolchain
	python3 -m venv $(@D) && $(@D)/bin/pip install -q ruff==0.14.0 mypy==1.18.2 rumdl==0.3.5
	@touch $@

# Each file is checked for the machine that it runs on, and with each family that it serves.
tidy_vm = $(TIDY) $1 -- --target=riscv64 $(VM_CFLAGS) $(WARNINGS) $(call tuned_flags,$2) \
  -DCKB_SPHINCS_FIPS205=$(call is_fips205,$2)
tidy_family = $(call tidy_vm,c/tuned/seams.c c/tuned/$(call family_of,$1).c \
  tests/c/vm/backend-test.c,$1)
FAMILY_FILES := $(patsubst %,c/tuned/%.c,seams shake sha2 haraka) tests/c/vm/backend-test.c
LIMITED_USE_FILES := c/limited-use.c tests/c/host/limited-use-test.c
PLAIN_FILES := $(filter-out $(FAMILY_FILES) $(LIMITED_USE_FILES),\
  $(filter c/%.c tests/c/vm/%.c,$(C_FILES)))

lint-c: $(DEPS) $(BUILD)/fuzz/sets.inc
	@$(SETUP) need-packages clang-format-19 clang-tidy-19
	clang-format-19 --dry-run --Werror $(C_FILES)
	@echo "$(TIDY)"
	@$(call tidy_vm,$(PLAIN_FILES),slh-dsa-sha2-256f)
	@$(TIDY) examples/scripts/*.c -- --target=riscv64 $(VM_CFLAGS) $(WARNINGS) \
	  $(call own_lock_flags,spawn,all-in-one)
	@$(foreach set,sphincs-shake-128f-robust sphincs-sha2-128f-simple sphincs-sha2-256f-robust \
	  sphincs-haraka-192f-robust $(LIMITED_USE_SETS),$(call tidy_family,$(set)) &&) true
	@$(foreach set,$(LIMITED_USE_SETS),\
	  $(TIDY) $(LIMITED_USE_FILES) -- $(INCLUDES) $(WARNINGS) $(call layer_flags,$(set)) &&) true
	@$(TIDY) c/ckb-sphincsplus.c $(wildcard tests/c/host/layer-*.c) -- \
	  $(INCLUDES) $(WARNINGS) $(call layer_flags,$(DEFAULT_SET))
	@$(TIDY) $(MCU_PEERS)/ref.c -- --target=thumbv6m-none-eabi -ffreestanding \
	  -isystem $(SPHINCSPLUS)/ref $(WARNINGS) -DPARAMS=$(call params_of,$(DEFAULT_SET))
	@$(TIDY) $(wildcard tests/fuzz/c/*.c) -- $(FUZZ_INCLUDES) $(WARNINGS) \
	  $(call layer_flags,$(DEFAULT_SET)) -DSET_NAME='""' -DALL_IN_ONE=0

lint-python: $(PYTHON_TOOLS)/installed
	$(PYTHON_TOOLS)/bin/ruff format --check --no-cache
	$(PYTHON_TOOLS)/bin/ruff check --no-cache
	$(PYTHON_TOOLS)/bin/mypy --strict --cache-dir build/mypy c/tuned/gen docker

lint-rust: toolchain lint-timing
	cargo fmt --all --check
	cargo clippy --locked --workspace --all-targets --features ckb-sphincs-fuzz/fuzzing \
	  --features ckb-sphincs-python/extension,ckb-sphincs-bindgen/generate -- -D warnings
	cargo fmt --check --manifest-path $(SIGNER_BENCH)/Cargo.toml
	cargo clippy --locked --all-targets --manifest-path $(SIGNER_BENCH)/Cargo.toml \
	  --target-dir target/signer-bench -- -D warnings

# On a bare core the signer is other code, which differs by family.
lint-mcu:
	cargo fmt --check --manifest-path $(FIRMWARE)/Cargo.toml
	mk/mcu-cargo.sh clippy -- -D warnings
	for sets in slh-dsa-sha2-128s slh-dsa-shake-128s sphincs-haraka-128s-robust all-sets; do \
	  mk/mcu-cargo.sh clippy --manifest-path $(CURDIR)/crates/signer/Cargo.toml \
	    --no-default-features --features $$sets -- -D warnings || exit; \
	done

# MD057 checks the file that a relative link names, and MD051 its anchor.
lint-docs: $(PYTHON_TOOLS)/installed ## fail on a relative link or an anchor that leads nowhere
	$(PYTHON_TOOLS)/bin/rumdl check --no-cache --enable MD051,MD057 *.md docs bindings/*/README.md

format: $(PYTHON_TOOLS)/installed ## apply the formatters
	@$(SETUP) need-packages clang-format-19
	clang-format-19 -i $(C_FILES)
	$(PYTHON_TOOLS)/bin/ruff format --no-cache
	cargo fmt --all
	cargo fmt --manifest-path $(SIGNER_BENCH)/Cargo.toml
	cargo fmt --manifest-path $(FIRMWARE)/Cargo.toml

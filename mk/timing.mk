# `make check-timing`: no secret steers the signer's release code, and none stays behind.

TIMING_CARGO := --locked -p ckb-sphincs-timing
TIMING_TARGET := $(or $(CARGO_TARGET_DIR),target)/timing

# $(call build_timing,FEATURE,RUSTFLAGS): the release profile as it ships.
build_timing = RUSTFLAGS='$2' cargo build --release $(TIMING_CARGO) --features $1 --target-dir $(TIMING_TARGET)/$1

.PHONY: check-timing timing-host timing-one-lane lint-timing
check-timing: ## check the signer for leaks through timing, and for secrets left behind [TIMING_SETS=<names>]
	$(if $(filter-out Linux x86_64,$(shell uname -sm)),$(error check-timing needs Linux on x86-64))
	@$(SETUP) need-packages gcc libc6-dev binutils valgrind
	@$(MAKE) -s $(PARALLEL) timing-host timing-one-lane
	mk/check-timing.sh $(patsubst %,$(TIMING_TARGET)/%/release/timing,host one-lane) $(TIMING_SETS)

timing-host:
	$(call build_timing,host)

# The `aes` and `sha2` crates find the CPU's instructions by themselves. This build has them compute
# in software, as they do on a CPU that has none.
timing-one-lane:
	$(call build_timing,one-lane,--cfg aes_force_soft)

lint-timing:
	$(if $(filter-out Linux x86_64,$(shell uname -sm)),@echo "SKIPPED clippy on tests/timing: it needs Linux on x86-64",\
	  $(foreach build,host one-lane,cargo clippy $(TIMING_CARGO) --features $(build) -- -D warnings &&) true)

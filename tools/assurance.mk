# How much the tool's tests notice: mutation and coverage.

.PHONY: mutate-rust coverage-rust

# The exclusions in assurance/mutants.toml match this version's names for mutants.
MUTANTS_VERSION := 27.1.0
MUTANTS_ROOT := $(PROGRAM_CACHE)/cargo-mutants-$(MUTANTS_VERSION)

$(MUTANTS_ROOT)/bin/cargo-mutants:
	@echo "installing cargo-mutants $(MUTANTS_VERSION) into $(PROGRAM_CACHE), which takes a few minutes"
	@$(SETUP) need-packages gcc
	CARGO_PROFILE_RELEASE_OPT_LEVEL=0 CARGO_PROFILE_RELEASE_LTO=off \
	  cargo install cargo-mutants --version $(MUTANTS_VERSION) --locked --root $(MUTANTS_ROOT)

mutate-rust: toolchain $(MUTANTS_ROOT)/bin/cargo-mutants ## mutate the tool's messages, fees, coin selection and key files [MUTANTS_FLAGS='-f fee.rs']
	@$(SETUP) need-packages git perl
	tools/assurance/mutate.sh $(MUTANTS_ROOT)/bin/cargo-mutants $(BUILD)/mutants-rust $(MUTANTS_FLAGS)

# The format of raw profiles changes with LLVM's major version.
RUST_LLVM = $(shell rustc -vV | sed -n 's/^LLVM version: \([0-9]*\).*/\1/p')
MIN_RUST_LINES := 95

coverage-rust: toolchain ## line and branch coverage of the Rust library; fails below 95% of lines
	@$(SETUP) need-packages llvm-$(RUST_LLVM)
	tools/assurance/coverage.sh $(BUILD)/coverage-rust $(RUST_LLVM) $(MIN_RUST_LINES)

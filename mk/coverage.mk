# Which lines the tests run. The C is measured under the fuzz targets of fuzz.mk.

.PHONY: coverage coverage-c coverage-rust

coverage: coverage-c coverage-rust ## lines and branches; fails below 100% of C lines or 95% of Rust's

# --- C

# Everything of ours that also builds for the host. runtime.c has no code of its own.
PORTABLE_C := $(filter-out c/ckb/runtime.c,$(wildcard c/*.c c/ckb/*.c))
COVERAGE := $(FUZZ)/coverage
COVERED_FUZZERS := $(C_TARGETS:%=$(COVERAGE)/%.fuzzer)

$(COVERAGE)/signing-layer.o: c/ckb-sphincsplus.c $(FUZZ_INPUTS)
	$(call compile_ours,-c $(call layer_flags,$(DEFAULT_SET)))
$(COVERAGE)/layer-tool: tests/c/host/layer-tool.c $(TEST_HEADERS) $(COVERAGE)/signing-layer.o \
    $(call fuzz_upstream,$(DEFAULT_SET))
	$(call compile_ours,$(call layer_flags,$(DEFAULT_SET)) -Xlinker --wrap=thash)

coverage-c:
	@$(MAKE) -s $(PARALLEL) $(COVERED_FUZZERS) $(COVERAGE)/layer-tool $(FUZZ)/seeds/genuine \
	  $(addprefix $(HOST)/$(DEFAULT_SET)/,signed.in layer-test)
	@$(WITH_SEEDS) mk/coverage-c.sh $(FUZZ) $(HOST)/$(DEFAULT_SET) $(PORTABLE_C)

# --- Rust

# The format of raw profiles changes with LLVM's major version.
RUST_LLVM = $(shell rustc -vV | sed -n 's/^LLVM version: \([0-9]*\).*/\1/p')
MIN_RUST_LINES := 95

coverage-rust: toolchain ## line and branch coverage of the Rust crates; fails below 95% of lines
	@$(SETUP) need-packages llvm-$(RUST_LLVM)
	mk/coverage-rust.sh $(BUILD)/coverage-rust $(RUST_LLVM) $(MIN_RUST_LINES)

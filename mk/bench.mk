# Benchmarks, profiles and the cycle gate.

BENCH := $(call test_program,bench)
BASELINE := tests/bench/cycles-baseline.json
RESULTS := build/bench

.PHONY: bench bench-delegate bench-variants bench-docs check-cycles update-cycles ppref bench-checks

bench: ## cycles, VM time and size of every lock; writes build/bench/locks.json
	@$(MAKE) -s $(PARALLEL) $(ALL_LOCKS) $(EVERY_SET:%=$(HOST)/%/layer-tool) \
	  $(foreach backend,$(BACKENDS),$(EVERY_SET:%=build/$(backend)/%/verify-probe))
	@mkdir -p $(RESULTS) && $(BENCH) locks $(RESULTS)/locks.json

SWEEP_LOCKS := delegate all-in-one slh-dsa-sha2-128s slh-dsa-sha2-128-24 $(DEFAULT_SET)

bench-delegate: ## of those, only the sweep of 1,000 addresses, beside secp256k1's
	@$(MAKE) -s $(PARALLEL) $(SWEEP_LOCKS:%=$(BUILD)/tuned/%/sphincsplus_lock)
	@$(BENCH) sweeps

# Other ways to build, each in its own folder under build/variants.
VARIANT_SETS := $(foreach family,shake sha2 haraka,sphincs-$(family)-128f-simple)
VARIANT_no-b := MARCH=rv64imc
VARIANT_Os := OPT=-Os
VARIANT_O2 := OPT=-O2
VARIANT_O3 := OPT=-O3
# ld 2.40 crashes on the relocations of clang's DWARF 5.
VARIANT_clang := OPT=-O3 VM_CC='clang-19 --target=riscv64 -gdwarf-4'
VARIANT_BUILDS := ref variants/no-b/ref $(patsubst %,variants/%/ref,Os O2 clang) \
  tuned $(patsubst %,variants/%/tuned,Os O2 O3 clang)
# For a folder $1 of VARIANT_BUILDS.
variant_name = $(word 2,$(subst /, ,$1))
variant_settings = $(if $(variant_name),BUILD=build/variants/$(variant_name) $(VARIANT_$(variant_name)))

bench-variants: ## the same for -Os, -O2, -O3, clang and no B extension, on three sets
	@$(SETUP) need-packages clang-19
	@$(foreach build,$(VARIANT_BUILDS),$(MAKE) -s $(PARALLEL) $(call variant_settings,$(build)) \
	  $(VARIANT_SETS:%=build/$(build)/%/sphincsplus_lock) &&) mkdir -p $(RESULTS)
	@$(BENCH) variants $(RESULTS)/variants.json $(VARIANT_SETS:%=--set %) $(VARIANT_BUILDS:%=--build %)

bench-docs: ## run both, and rewrite the tables and chart of docs/reference/benchmarks/locks.md
	@$(MAKE) bench-variants
	@$(MAKE) bench
	@$(BENCH) docs $(RESULTS)/locks.json $(RESULTS)/variants.json

check-cycles: ## fail if a lock got slower or larger than the baseline
	@$(MAKE) -s $(PARALLEL) $(TUNED_LOCKS) $(DELEGATE_LOCK)
	@$(call with_pinned_compiler,$(BENCH) check $(BASELINE))

update-cycles: ## rewrite that baseline
	@$(MAKE) -s $(PARALLEL) $(TUNED_LOCKS) $(DELEGATE_LOCK)
	@$(require_pinned_compiler)
	@$(BENCH) update $(BASELINE)

bench-checks: toolchain ## time the signing checks for 100 inputs, and fail if they take over 5 ms
	@cargo run -q --locked --release -p ckb-sphincs-bindings-tests --example checks

DEBUGGER := $(PROGRAM_CACHE)/bin/ckb-debugger

$(DEBUGGER):
	@echo "installing ckb-debugger 1.1.1 into $(PROGRAM_CACHE), which takes a few minutes"
	@$(SETUP) need-packages gcc protobuf-compiler
	CARGO_PROFILE_RELEASE_OPT_LEVEL=1 CARGO_PROFILE_RELEASE_LTO=off \
	  cargo install ckb-debugger --version 1.1.1 --locked --root $(PROGRAM_CACHE)

ppref: lock $(DEBUGGER) ## a flame graph in build/ppref.svg [SET=<name>] [BACKEND=tuned|ref]
	@$(BENCH) flame $(DEBUGGER) $(CHOSEN_BACKEND) $(CHOSEN_SET) build/ppref.svg

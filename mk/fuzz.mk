# The fuzz targets. coverage.mk builds them again, to replay their seeds. Under $(FUZZ):
#   guided/, coverage/   our code, built for each purpose; upstream/ and harness/ serve both
#   seeds/               generated; corpus/ and findings/ are what the fuzzer adds

FUZZ := $(BUILD)/fuzz
FUZZ_SECONDS := 60
C_TARGETS := verify single-key all-in-one delegate
RUST_TARGETS := values files
FUZZ_INPUTS := $(C_INPUTS) mk/fuzz.mk $(wildcard tests/fuzz/c/*.h) $(FUZZ)/sets.inc

.PHONY: fuzz fuzz-toolchain

fuzz-toolchain: toolchain
	@$(SETUP) need-packages clang-19 libclang-rt-19-dev libstdc++-12-dev llvm-19

# --- C

FUZZ_INCLUDES := $(INCLUDES) -I$(FUZZ) -isystem $(CKB_C_STDLIB)
compile_fuzz = $(QUIET)mkdir -p $(@D) && \
  clang-19 -std=gnu11 -O2 -g $(SANITIZERS) $(FUZZ_INCLUDES) $1 $(filter %.c %.o,$^) -o $@

# Only our code guides the fuzzer. The branches of a hash function would tell it nothing.
instrument_guided := -fsanitize=fuzzer-no-link
instrument_coverage := -fprofile-instr-generate -fcoverage-mapping
flavour = $(word 1,$(subst /, ,$(@:$(FUZZ)/%=%)))
compile_ours = $(call compile_fuzz,$(WARNINGS) $(instrument_$(flavour)) $1)

$(FUZZ)/sets.inc: mk/sets.mk | fuzz-toolchain
	$(QUIET)mkdir -p $(@D) && printf 'SET(%s, "%s")\n' $(foreach set,$(EVERY_SET),$(subst -,_,$(set)) $(set)) >$@

$(FUZZ)/upstream/%.o: $(RULES) | fuzz-toolchain
	$(call compile_fuzz,-c $(call upstream_flags,ref,$(*D),$(*F)))
fuzz_upstream = $(call upstream_objects,$(FUZZ)/upstream,$1,$(call upstream_files_host,$1))

$(FUZZ)/harness/%.o: tests/fuzz/c/%.c $(FUZZ_INPUTS)
	$(call compile_fuzz,-c $(WARNINGS) $(HARNESS_FLAGS))
$(FUZZ)/harness/transaction.o $(FUZZ)/harness/delegate.o: HARNESS_FLAGS := $(instrument_guided)
# molecule's reader loads numbers at any alignment.
$(FUZZ)/harness/model.o: HARNESS_FLAGS := $(instrument_guided) -fno-sanitize=alignment
$(FUZZ)/harness/%/spy.o: tests/fuzz/c/spy.c $(FUZZ_INPUTS)
	$(call compile_fuzz,-c $(WARNINGS) $(call layer_flags,$*) -DSET_NAME='"$*"')
$(FUZZ)/harness/single-key.o $(FUZZ)/harness/all-in-one.o: tests/fuzz/c/lock.c $(FUZZ_INPUTS)
	$(call compile_fuzz,-c $(WARNINGS) -DALL_IN_ONE=$(if $(findstring all-in-one,$(@F)),1,0))

# For the stem <flavour>/<set>: as in the all-in-one lock, a set keeps one global symbol.
$(FUZZ)/%/layer.o: c/ckb-sphincsplus.c $(FUZZ_INPUTS)
	$(call compile_ours,-c $(call layer_flags,$(*F)) -Dcrypto_sign_verify=spied_verify)
$(FUZZ)/%/limited-use.o: c/limited-use.c $(FUZZ_INPUTS)
	$(call compile_ours,-c $(call layer_flags,$(*F)))
$(FUZZ)/%/set.o: $(FUZZ)/%/layer.o $$(call if_limited_use,$$*,$(FUZZ)/$$*/limited-use.o) \
    $(FUZZ)/harness/$$(*F)/spy.o $$(call fuzz_upstream,$$(*F))
	$(QUIET)ld -r --force-group-allocation $^ -o $@
	$(QUIET)objcopy $(call seal_as,$(*F)) $@

# For the stem <flavour>/<file>. The single-key lock takes its set from the input.
$(FUZZ)/%.ckb.o: c/ckb/$$(*F).c $(FUZZ_INPUTS)
	$(call compile_ours,-c $(if $(filter guided/hash,$*),-fno-sanitize=fuzzer-no-link))
$(FUZZ)/%.lock.o: c/ckb-$$(*F)-lock.c $(FUZZ_INPUTS)
	$(call compile_ours,-c -Dmain=lock_main '-Dckb_sphincs=(*chosen_scheme)')

whole_lock = $(patsubst %,$(FUZZ)/harness/%.o,transaction load syscalls model) \
  $(patsubst %,$(FUZZ)/$1/%.o,args.ckb witness.ckb message.ckb $2.lock)
objects_single-key = $(call whole_lock,$1,sphincsplus)
objects_all-in-one = $(call whole_lock,$1,all-in-one)

# For the stem <flavour>/<target>.
$(FUZZ)/%.fuzzer: $$(addprefix $(FUZZ)/harness/,fuzz.o bytes.o $$(*F).o) $(FUZZ)/$$(*D)/hash.ckb.o \
    $$(call objects_$$(*F),$$(*D)) $$(addprefix $(FUZZ)/$$(*D)/,$(EVERY_SET:%=%/set.o))
	$(call compile_ours,-fsanitize=fuzzer)

# It needs no set.
$(FUZZ)/guided/delegate.fuzzer $(FUZZ)/coverage/delegate.fuzzer: %.fuzzer: %.lock.o \
    $(addprefix $(FUZZ)/harness/,delegate.o bytes.o load.o)
	$(call compile_ours,-fsanitize=fuzzer)

$(FUZZ)/seeds/genuine: $(wildcard tests/harness/*.rs tests/harness/*/*.rs tests/fuzz/seeds/*.rs) \
    mk/sets.mk | toolchain
	@rm -rf $(C_TARGETS:%=$(@D)/%)
	@$(call test_program,fuzz-seeds) $(@D) $(EVERY_SET)

WITH_SEEDS := FUZZ_GENUINE=$(FUZZ)/seeds/genuine

# --- Rust

# Naming the tool gives the dependencies the features of its build, so that they are not built again.
.PHONY: rust-fuzzers
rust-fuzzers: | fuzz-toolchain
	@CARGO_BUILD_BUILD_DIR=$(or $(CARGO_TARGET_DIR),target) CARGO_TARGET_DIR=$(FUZZ)/cargo \
	  RUSTC_WORKSPACE_WRAPPER="$(CURDIR)/mk/fuzz-rustc.sh" \
	  cargo build -q --locked -p ckb-sphincs-fuzz -p $(TOOL) --features ckb-sphincs-fuzz/fuzzing \
	  $(RUST_TARGETS:%=--bin %)
	@python3 tests/fuzz/rust/seeds.py $(FUZZ)/seeds

$(RUST_TARGETS:%=$(FUZZ)/guided/%.fuzzer): $(FUZZ)/guided/%.fuzzer: rust-fuzzers
	@install -D $(FUZZ)/cargo/debug/$* $@

# --- Running

FUZZ_TARGETS := $(C_TARGETS) $(RUST_TARGETS)
CHOSEN_TARGETS = $(foreach name,$(FUZZ_TARGETS),\
  $(call one_of,$(name),$(C_TARGETS) $(RUST_TARGETS),fuzz target))

fuzz: ## run each fuzz target [FUZZ_SECONDS=60] [FUZZ_TARGETS=<names>]
	@$(MAKE) -s $(PARALLEL) $(CHOSEN_TARGETS:%=$(FUZZ)/guided/%.fuzzer) $(FUZZ)/seeds/genuine
	@$(MAKE) -s $(PARALLEL) $(CHOSEN_TARGETS:%=fuzz-run-%)

fuzz-run-%: always
	@$(WITH_SEEDS) mk/fuzz-run.sh $(FUZZ) $* '$(FUZZ_SECONDS)'

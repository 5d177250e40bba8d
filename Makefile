# The entry points. `make help` lists them; the rules are in the included files.

.DEFAULT_GOAL := all
MAKEFLAGS += --no-builtin-rules --no-print-directory

include c/build.mk tests/c/tests.mk tests/bench.mk tests/lint.mk
include tools/tool.mk tests/signer-bench/bench.mk tests/assurance.mk docker/reproduce.mk

# Targets with many files to build use every core, while their steps stay in order.
PARALLEL = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell getconf _NPROCESSORS_ONLN))
# Two goals at once would each start a make on the same files.
ifeq ($(MAKELEVEL),0)
.NOTPARALLEL:
endif

ifneq ($(and $(SET),$(PARAMS)$(THASH)),)
$(error give either SET, or PARAMS and THASH)
endif
BACKEND ?= tuned
PARAMS ?= sphincs-shake-128f
THASH ?= simple
SET ?= $(PARAMS)$(if $(filter slh-dsa-%,$(call typed,PARAMS)),$(filter-out -simple,-$(call typed,THASH)),-$(THASH))

# A variable's value without spaces or capitals.
typed = $(shell echo '$(subst ',,$($1))' | tr -d '[:space:]' | tr '[:upper:]' '[:lower:]')
one_of = $(or $(strip $(foreach known,$2,$(if $(subst x$(known)x,,x$1x),,$(known)))),\
  $(error unknown $3 "$1"; the known ones are: $2))
CHOSEN_BACKEND = $(call one_of,$(call typed,BACKEND),$(BACKENDS),back end)
CHOSEN_SET = $(call one_of,$(call typed,SET),$(SETS),set)
CHOSEN_LOCK = $(BUILD)/$(CHOSEN_BACKEND)/$(CHOSEN_SET)/sphincsplus_lock

locks_of = $(SETS:%=$(BUILD)/$1/%/sphincsplus_lock)
ALL_LOCKS := $(foreach backend,$(BACKENDS),\
  $(call locks_of,$(backend)) $(BUILD)/$(backend)/all-in-one/sphincsplus_lock)

.PHONY: all lock locks all-in-one demo test test-programs check-released release-locks clean help

all: lock ## build/sphincsplus_lock [PARAMS=sphincs-shake-256f THASH=robust]
	@cp $(CHOSEN_LOCK) $(BUILD)/sphincsplus_lock
	@echo "$(BUILD)/sphincsplus_lock is $(CHOSEN_SET) on the $(CHOSEN_BACKEND) back end"

lock: ## build/<backend>/<set>/sphincsplus_lock [SET=<name>] [BACKEND=tuned|ref]
	@$(MAKE) -s $(PARALLEL) $(CHOSEN_LOCK)

locks: ## the locks of all 48 sets [BACKEND=tuned|ref]
	@$(MAKE) -s $(PARALLEL) $(call locks_of,$(CHOSEN_BACKEND))

all-in-one: ## build/<backend>/all-in-one/sphincsplus_lock [BACKEND=tuned|ref]
	@$(MAKE) -s $(PARALLEL) $(BUILD)/$(CHOSEN_BACKEND)/all-in-one/sphincsplus_lock

demo: lock ## convert a cell and spend it on an embedded chain [SET=<name>]
	cargo run --locked -p ckb-sphincs-tools -- demo --bin $(CHOSEN_LOCK) --set $(CHOSEN_SET)

test: ## every test that needs no node
	@$(MAKE) -s $(PARALLEL) test-programs $(HOST_TESTS) check-released
	tests/make-test.sh
	@$(is_pinned) || export SPHINCS_OTHER_COMPILER=1; cargo test --locked --workspace

test-programs: $(ALL_LOCKS) $(VM_TEST_PROGRAMS) $(SETS:%=$(HOST)/%/signed.out)

# The locks that the tool embeds, as <file>:<build>.
RELEASED := sphincsplus_lock:$(DEFAULT_SET) all_in_one_lock:all-in-one
released_build = $(BUILD)/tuned/$(lastword $(subst :, ,$1))/sphincsplus_lock
released_copy = tools/ckb-sphincs-tools/locks/$(firstword $(subst :, ,$1))
for_released = $(foreach lock,$(RELEASED),$1 $(call released_build,$(lock)) $(call released_copy,$(lock)) &&) true

check-released release-locks: $(foreach lock,$(RELEASED),$(call released_build,$(lock)))

check-released: ## fail if the tool's embedded locks differ from a fresh build
	@$(call with_pinned_compiler,$(call for_released,cmp) && echo "test embedded locks ... ok" || \
	  { echo "run 'make release-locks' if the change is meant" >&2; false; })

release-locks: ## copy fresh builds into the tool
	@$(require_pinned_compiler)
	$(call for_released,install -D -m 644)

clean: ## remove build/
	rm -rf build

help: ## this list
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' $(filter Makefile %.mk,$(MAKEFILE_LIST)) | expand -t 22

# The entry points. `make help` lists them; the rules are in mk/.

.DEFAULT_GOAL := all
MAKEFLAGS += --no-builtin-rules --no-print-directory
# With an empty list of endpoints, nothing that make runs can reach a node that it did not name.
export CKB_SPHINCS_ENDPOINTS :=

# Building the locks.
include mk/sets.mk mk/deps.mk mk/compile.mk mk/verifier.mk mk/locks.mk mk/choice.mk mk/release.mk
# Checking and measuring.
include mk/c-tests.mk mk/tool.mk mk/examples.mk mk/lint.mk mk/bench.mk mk/bench-signer.mk
include mk/long-runs.mk mk/fuzz.mk mk/coverage.mk mk/mutants.mk mk/proofs.mk mk/timing.mk
# The signer on a microcontroller.
include mk/mcu.mk
# The packages for JavaScript and Python.
include mk/bindings.mk
# The wallet in the browser, and the download.
include mk/app.mk mk/dist.mk

# Targets with many files to build use every core, while their steps stay in order.
PARALLEL = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell getconf _NPROCESSORS_ONLN))
# Two goals at once would each start a make on the same files.
ifeq ($(MAKELEVEL),0)
.NOTPARALLEL:
endif

.PHONY: all lock locks all-in-one delegate demo test test-programs clean help

all: lock ## build/sphincsplus_lock [PARAMS=sphincs-shake-256f THASH=robust]
	@cp $(CHOSEN_LOCK) $(BUILD)/sphincsplus_lock
	@echo "$(BUILD)/sphincsplus_lock is $(CHOSEN_SET) on the $(CHOSEN_BACKEND) back end"

lock: ## build/<backend>/<set>/sphincsplus_lock [SET=<name>] [BACKEND=tuned|ref]
	@$(MAKE) -s $(PARALLEL) $(CHOSEN_LOCK)

locks: ## the locks of the 48 sets that have no limit on use [BACKEND=tuned|ref]
	@$(MAKE) -s $(PARALLEL) $(call locks_of,$(CHOSEN_BACKEND))

all-in-one: ## build/<backend>/all-in-one/sphincsplus_lock [BACKEND=tuned|ref]
	@$(MAKE) -s $(PARALLEL) $(BUILD)/$(CHOSEN_BACKEND)/all-in-one/sphincsplus_lock

delegate: ## build/tuned/delegate/sphincsplus_lock
	@$(MAKE) -s $(DELEGATE_LOCK)

demo: lock ## convert a cell and spend it on an embedded chain [SET=<name>]
	cargo run --locked -p ckb-sphincs-tools -- demo --bin $(CHOSEN_LOCK) --set $(CHOSEN_SET)

test: ## every test that needs no node
	@$(MAKE) -s $(PARALLEL) test-programs $(HOST_TESTS) $(LIMITED_USE_HOST_TESTS) check-released
	mk/test-make.sh
	@if $(is_pinned); then mk/test-rust.sh; else \
	  echo "skipped the limits on size and cycles: $(NOT_PINNED)"; mk/test-rust.sh --skip are_within_their_; fi

test-programs: $(ALL_LOCKS) $(VM_TEST_PROGRAMS) $(HOST_TEST_PROGRAMS)

clean: ## remove build/
	rm -rf build

help: ## this list
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' $(filter Makefile %.mk,$(MAKEFILE_LIST)) | expand -t 22

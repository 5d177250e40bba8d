# The checks of the Rust crates that need more than Cargo: a real node, the two ways to install,
# and a toolchain for the browser.

TOOL := ckb-sphincs-tools
WITH_NODE := PATH="$$PATH:$(PROGRAM_CACHE)/bin"
TOOL_TESTS := cargo test --locked -p $(TOOL) --test tool --

# The sets that tests/tool/node/payments.rs deploys.
NODE_SETS := sphincs-shake-128f-simple sphincs-sha2-192f-robust sphincs-haraka-128s-simple \
  slh-dsa-shake-256f

.PHONY: test-limited-use test-faults test-node test-node-if-present test-install check-core
.PHONY: docs bench-sweep bench-migrate bench-treasury bench-deposits bench-store bench-remote node-programs old-homes

node-programs:
	@$(WITH_NODE) mk/install-node.sh "$(PROGRAM_CACHE)"

# Writes keystores as Neuron does.
LUMOS := $(BUILD)/lumos/node_modules/@ckb-lumos/hd

$(LUMOS):
	@command -v npm >/dev/null || $(SETUP) need-packages nodejs npm
	npm install --silent --ignore-scripts --prefix $(BUILD)/lumos @ckb-lumos/hd@0.23.0

test-node: node-programs examples $(LUMOS) $(NODE_SETS:%=$(BUILD)/tuned/%/sphincsplus_lock) ## the tool on a ckb dev chain; builds ckb if need be
	$(WITH_NODE) $(TOOL_TESTS) --ignored --skip benchmark_ $(NODE_TEST_FLAGS) node::
	$(WITH_NODE) cargo test --locked -p ckb-sphincs-ckb-sdk --test node -- --ignored

test-node-if-present: ## test-node without the long payment scenarios, where ckb and ckb-cli are installed
	@export $(WITH_NODE); if command -v ckb >/dev/null && command -v ckb-cli >/dev/null; \
	  then $(MAKE) test-node NODE_TEST_FLAGS='--skip once::'; \
	  else echo "SKIPPED the node tests: ckb and ckb-cli are not installed; 'make test-node' builds them" >&2; fi

test-limited-use: ## the tool with real limited-use keys, which take minutes
	$(TOOL_TESTS) --ignored --test-threads 1 limited_use::full_size

test-faults: ## fail file system calls of each command that writes; FAULT_CALLS=all fails every one
	@$(SETUP) need-packages strace
	@if strace -qq -o /dev/null --inject=fsync:error=EIO true; then $(TOOL_TESTS) --ignored faults::; \
	  else echo "SKIPPED the fault tests: strace may not trace programs here" >&2; fi

RELEASES := ffae296 5d56ba8

old-homes: ## have the earlier releases write the fixtures anew, and fail on an imported home
	mk/build-releases.sh $(BUILD)/releases $(RELEASES)
	export OLD_PROGRAMS="$$(realpath $(BUILD)/releases)"; \
	  $(TOOL_TESTS) --ignored old_homes::making::write_ && \
	  $(TOOL_TESTS) --ignored old_homes::making::earlier_

bench-sweep: node-programs ## time and memory of sweeping 2,000 cells on a ckb dev chain
	@$(SETUP) need-packages time
	$(WITH_NODE) $(TOOL_TESTS) --ignored --nocapture node::sweeps::benchmark_sweep

bench-migrate: node-programs ## CPU time and memory of planning a migration of 5,000 and 50,000 cells
	@$(SETUP) need-packages time
	cargo build --locked --release -p $(TOOL)
	BENCHED_PROGRAM="$$(realpath "$${CARGO_TARGET_DIR:-target}")/release/$(TOOL)" $(WITH_NODE) \
	  $(TOOL_TESTS) --ignored --nocapture node::migration::benchmark_migration

bench-treasury: node-programs ## CPU time and memory of 1,000 recipients and 1,000 accounts
	@$(SETUP) need-packages time
	cargo build --locked --release -p $(TOOL)
	BENCHED_PROGRAM="$$(realpath "$${CARGO_TARGET_DIR:-target}")/release/$(TOOL)" $(WITH_NODE) \
	  $(TOOL_TESTS) --ignored --nocapture node::treasury::benchmark_treasury

bench-deposits: node-programs ## time and memory of writing, polling and sweeping a million deposit addresses
	@$(SETUP) need-packages time
	cargo build --locked --release -p $(TOOL)
	BENCHED_PROGRAM="$$(realpath "$${CARGO_TARGET_DIR:-target}")/release/$(TOOL)" $(WITH_NODE) \
	  $(TOOL_TESTS) --ignored --nocapture node::deposits::benchmark_deposits

bench-remote: node-programs ## time and requests of five jobs through two relays with 100 ms of delay
	$(if $(BENCHED_PROGRAM),,cargo build --locked --release -p $(TOOL))
	BENCHED_PROGRAM="$$(realpath "$(or $(BENCHED_PROGRAM),$${CARGO_TARGET_DIR:-target}/release/$(TOOL))")" \
	  $(WITH_NODE) $(TOOL_TESTS) --ignored --nocapture node::remote::benchmark_remote

docs: toolchain ## rewrite docs/reference/commands.md from the tool's help
	REWRITE_DOCS=1 cargo test --locked -p $(TOOL) --bin $(TOOL) reference::

bench-store: ## CPU time and memory of a payment among a million ids, and of importing 100,000
	@$(SETUP) need-packages time
	cargo build --locked --release -p $(TOOL)
	BENCHED_PROGRAM="$$(realpath "$${CARGO_TARGET_DIR:-target}")/release/$(TOOL)" \
	  $(TOOL_TESTS) --ignored --nocapture --test-threads 1 many_ids::

test-install: toolchain ## install the tool from git and from its packages, and run each demo
	mk/test-install.sh

check-core: host-tools ## fail unless crates/core compiles for wasm32, without ckb-sdk, tokio or reqwest
	@mk/check-core.sh ckb-sphincs-core

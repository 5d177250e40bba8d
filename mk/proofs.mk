# The proofs of the locks. docs/design/proofs.md says what they show.

PROVER := cargo run --quiet --locked -p ckb-sphincs-proofs --
C_FILES += $(wildcard proofs/*.c)

.PHONY: prove prove-sample prove-verifiers prove-mutants prove-faults prove-branches prove-doors

# $(call named,LOCKS): each after the name of its set, as the prover wants them
named = $(foreach lock,$1,$(notdir $(patsubst %/,%,$(dir $(lock)))) $(lock))
tuned_lock = $(BUILD)/tuned/$1/sphincsplus_lock

NAMES_A_SET := $(filter-out file undefined,$(origin SET) $(origin PARAMS) $(origin THASH))
PROVED_SET = $(or $(filter all-in-one delegate,$(call typed,SET)),$(CHOSEN_SET))

# $(call released_pairs,LOCKS): the same for the copies that the tool embeds
released_pairs = $(foreach lock,$1,$(lastword $(subst :, ,$(lock))) $(call released_copy,$(lock)))

prove: ## prove each lock whole, or one [SET=<name> [BIN=<file>]]
prove: PROOF = locks
prove: PROVED_LOCKS = $(TUNED_LOCKS) $(DELEGATE_LOCK)
prove: PROVED_COPIES = $(RELEASED)
prove: solver

prove-verifiers: ## the same for the verifiers and kernels alone
prove-verifiers: PROOF = verifiers
prove-verifiers: PROVED_LOCKS = $(TUNED_LOCKS)
prove-verifiers: PROVED_COPIES = $(RELEASED_SPHINCS)

# The shell gets the file's name from here, whatever characters it has.
prove prove-verifiers: export PROVED_FILE = $(or $(value BIN),$(call tuned_lock,$(PROVED_SET)))
prove prove-verifiers:
ifeq ($(origin BIN)$(value BIN),command line)
	$(error BIN is empty)
else ifneq ($(NAMES_A_SET),)
	@$(if $(value BIN),$(SETUP) need-packages gcc,$(MAKE) -s $(PARALLEL) "$$PROVED_FILE")
	@$(PROVER) $(PROOF) $(PROVED_SET) "$$PROVED_FILE"
else ifneq ($(value BIN),)
	$(error BIN needs SET, which is the name of the file's set, all-in-one or delegate)
else
	@$(MAKE) -s $(PARALLEL) $(PROVED_LOCKS)
	@$(PROVER) $(PROOF) $(call named,$(PROVED_LOCKS)) $(call released_pairs,$(PROVED_COPIES))
endif

.PHONY: solver
solver:
	@$(SETUP) need-packages z3

SAMPLE := $(foreach set,slh-dsa-sha2-128s $(DEFAULT_SET) sphincs-haraka-128s-robust all-in-one delegate,\
  $(call tuned_lock,$(set)))

prove-sample: solver ## prove a lock of each family, the all-in-one lock and the delegate lock, whole
	cargo test --quiet --locked --workspace --bin prove -- --ignored the_solver_never_rules_out
	@$(MAKE) -s $(PARALLEL) $(SAMPLE)
	@$(PROVER) locks $(call named,$(SAMPLE))

# --- The prover can fail

# A kernel, a set that has it, and the `at` and `victim` of proofs/plant.awk.
FAULT_result := sha256 slh-dsa-sha2-128s load watched
FAULT_permutation := keccak slh-dsa-shake-128s load watched
FAULT_table := haraka sphincs-haraka-128s-simple load watched
FAULT_first-step := sha2_128_w4_chains slh-dsa-sha2-128-24 2 watched
FAULT_first-height := shake_128_w4_path slh-dsa-shake-128-24 1 watched
# The other kernels save gp and restore it, which would mend the fault.
FAULT_register := haraka sphincs-haraka-128s-simple load gp
FAULT_frame := sha512 slh-dsa-sha2-192s load sp
FAULTS := result permutation table first-step first-height register frame

PLANTED := $(BUILD)/planted
# $(call fault,NAME,N): its Nth word
fault = $(word $2,$(FAULT_$1))
# The objects of its lock, with the kernel replaced. Like the stems below, $1 is <fault>/<flips>.
planted_objects = $(patsubst $(call kernels,$(call fault,$2,1)),$(PLANTED)/$1/kernel.o,\
  $(call lock_objects,tuned,$(call fault,$2,2)))

$(PLANTED)/%/kernel.s: $(BUILD)/kernels/$$(call fault,$$(*D),1).s proofs/plant.awk mk/proofs.mk
	$(QUIET)mkdir -p $(@D) && awk -f proofs/plant.awk -v flips=$(*F) \
	  -v at=$(call fault,$(*D),3) -v victim=$(call fault,$(*D),4) $< >$@
$(PLANTED)/%/kernel.o: $(PLANTED)/%/kernel.s
	$(assemble_vm)
$(PLANTED)/%/lock: c/lock.ld $$(call planted_objects,$$*,$$(*D))
	$(link_vm) --strip-all

# The values of DOOR in proofs/back-doors.c. The first must be proved.
DOORS := none magic_signature skipped_byte frozen_key stray_store
DOOR_LOCKS := $(DOORS:%=$(BUILD)/doors/%/$(DEFAULT_SET)/lock)
WRAP_VERIFIER := --wrap=memcmp --wrap=crypto_sign_verify

# The stem of a lock is <door>/<name>.
$(BUILD)/doors/%/door.o: proofs/back-doors.c $(VM_INPUTS)
	$(call compile_vm,ours,$(WARNINGS) -DDOOR=$*)
$(BUILD)/doors/%/lock: c/lock.ld $(BUILD)/doors/$$(*D)/door.o $$(call lock_objects,tuned,$$(*F))
	$(link_vm) --strip-all $(WRAP_VERIFIER)

# The same for proofs/envelope-doors.c.
ENVELOPE_DOORS := none witness_length unsigned_witness skipped_key_byte endless_loop
ENVELOPE_DOOR_LOCKS := $(ENVELOPE_DOORS:%=$(BUILD)/envelope-doors/%/$(DEFAULT_SET)/lock)
KEY_WALK_DOOR_LOCKS := $(patsubst %,$(BUILD)/envelope-doors/%/all-in-one/lock,none repeated_key)
WRAP_ENVELOPE := $(addprefix --wrap=,lock_witness_parse lock_witness_take ckb_load_witness lock_args_match)

$(BUILD)/envelope-doors/%/door.o: proofs/envelope-doors.c $(VM_INPUTS)
	$(call compile_vm,ours,$(WARNINGS) -DDOOR=$*)
$(BUILD)/envelope-doors/%/lock: c/lock.ld $(BUILD)/envelope-doors/$$(*D)/door.o \
  $$(call lock_objects,tuned,$$(*F))
	$(link_vm) --strip-all $(WRAP_ENVELOPE)

# Locks with every door at once, for the tests. The all-in-one lock's verifiers are sealed against
# --wrap, so it has only the doors around them.
ALL_DOORS := $(BUILD)/all-doors
ALL_DOOR_LOCKS := $(patsubst %,$(ALL_DOORS)/%/sphincsplus_lock,$(DEFAULT_SET) all-in-one)

$(ALL_DOORS)/$(DEFAULT_SET)/sphincsplus_lock.debug: c/lock.ld $(BUILD)/doors/all/door.o \
  $(BUILD)/envelope-doors/all/door.o $(call lock_objects,tuned,$(DEFAULT_SET))
	$(link_vm) $(WRAP_VERIFIER) $(WRAP_ENVELOPE)
$(ALL_DOORS)/all-in-one/sphincsplus_lock.debug: c/lock.ld $(BUILD)/envelope-doors/all/door.o \
  $(call lock_objects,tuned,all-in-one)
	$(link_vm) $(WRAP_ENVELOPE)

# A verifier of each family. The limited-use sets would take minutes to sign with.
MUTATED := $(foreach set,slh-dsa-sha2-128s $(DEFAULT_SET) sphincs-haraka-128s-robust,\
  $(call tuned_lock,$(set)))

# Between them these have every sort of kernel.
TAMPERED := $(foreach set,slh-dsa-sha2-192s sphincs-haraka-128s-simple slh-dsa-shake-128s \
  slh-dsa-sha2-128-24,$(call tuned_lock,$(set)))

prove-mutants: ## the prover must refuse each mutant of the kernels [STRIDE=1]
	@$(MAKE) -s $(PARALLEL) $(TUNED_LOCKS)
	@$(PROVER) mutants $(STRIDE) $(call named,$(TUNED_LOCKS))

prove-faults: solver ## it must refuse mutated verifiers, back doors, rare faults and tampered locks
	@$(MAKE) -s $(PARALLEL) $(TAMPERED) $(MUTATED) $(DOOR_LOCKS) $(ENVELOPE_DOOR_LOCKS) $(DELEGATE_LOCK) \
	  $(foreach flips,1 2,$(FAULTS:%=$(PLANTED)/%/$(flips)/lock))
	@$(PROVER) verifier-mutants $(call named,$(MUTATED))
	@$(PROVER) back-doors $(call named,$(DOOR_LOCKS))
	@$(PROVER) envelope-mutants 1 delegate $(DELEGATE_LOCK)
	@$(PROVER) envelope-doors $(call named,$(ENVELOPE_DOOR_LOCKS))
	@$(PROVER) tampered $(call named,$(TAMPERED))
	@$(foreach name,$(FAULTS),$(PROVER) planted $(wordlist 1,2,$(FAULT_$(name))) \
	  $(PLANTED)/$(name)/2/lock $(PLANTED)/$(name)/1/lock &&) true

BRANCHING := $(call tuned_lock,$(DEFAULT_SET)) $(call tuned_lock,all-in-one)

prove-branches: solver ## and each inverted branch and ignored result around the verifiers [STRIDE=1]
	@$(MAKE) -s $(PARALLEL) $(BRANCHING)
	@$(PROVER) envelope-mutants $(STRIDE) $(call named,$(BRANCHING))

# A build folder for the tests: links to the usual files, and the locks with doors in place of theirs.
WITH_DOORS := $(BUILD)/with-doors
# These tests run neither of those locks.
BLIND_TESTS := $(addprefix --skip ,delegate kernels:: limited_use:: upstream::)

prove-doors: solver ## and a back door in the walk over keys, while the locks' tests pass with every door
	@$(MAKE) -s $(PARALLEL) test-programs $(ALL_DOOR_LOCKS) $(KEY_WALK_DOOR_LOCKS)
	@$(PROVER) envelope-doors $(call named,$(KEY_WALK_DOOR_LOCKS))
	@rm -rf $(WITH_DOORS) && mkdir $(WITH_DOORS)
	@cp -r --symbolic-link $(abspath $(addprefix $(BUILD)/,$(BACKENDS) host)) $(WITH_DOORS)
	@cp -r --remove-destination $(dir $(ALL_DOOR_LOCKS)) $(WITH_DOORS)/tuned
	SPHINCS_BUILD=$(WITH_DOORS) cargo test --locked --workspace --test locks -- $(BLIND_TESTS) \
	  $(if $(SPHINCS_VECTORS),--include-ignored)

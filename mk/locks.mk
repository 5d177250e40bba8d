# Links the locks. A lock is the code that reads a transaction, a main program, and one verifier
# from verifier.mk or, in the all-in-one lock, twelve. The delegate lock is a main program alone.

# $(call lock_objects,BACKEND,NAME), where NAME is a set or all-in-one
lock_objects = $(CKB_OBJECTS) $(BLAKE2B_OBJECTS_$1) \
  $(if $(filter all-in-one,$2),$(call all_in_one_objects,$1),$(call single_key_objects,$1,$2))

# The stem is <backend>/<name>.
$(BUILD)/%/sphincsplus_lock.debug: c/lock.ld $$(call lock_objects,$$(*D),$$(*F))
	$(link_vm)
$(BUILD)/%/sphincsplus_lock: $(BUILD)/%/sphincsplus_lock.debug
	$(QUIET)$(CROSS)objcopy --strip-all -R .riscv.attributes $< $@
	@echo "built $@ ($$(wc -c <$@) bytes)"

# $(call locks_of,BACKEND): its 48 single-key locks
locks_of = $(SETS:%=$(BUILD)/$1/%/sphincsplus_lock)
SPHINCS_LOCKS := $(foreach backend,$(BACKENDS),$(call locks_of,$(backend)) \
  $(patsubst %,$(BUILD)/$(backend)/%/sphincsplus_lock,all-in-one $(LIMITED_USE_SETS)))
TUNED_LOCKS := $(filter $(BUILD)/tuned/%,$(SPHINCS_LOCKS))
# It hashes nothing, so it has one build.
DELEGATE_LOCK := $(BUILD)/tuned/delegate/sphincsplus_lock
ALL_LOCKS := $(SPHINCS_LOCKS) $(DELEGATE_LOCK)

# --- Code that is the same for every set

RUNTIME := $(VM)/ckb/runtime.o
CKB_OBJECTS := $(RUNTIME) $(VM)/ckb/args.o $(VM)/ckb/witness.o $(VM)/ckb/message.o
BLAKE2B_OBJECTS_ref := $(VM)/ckb/hash.o
BLAKE2B_OBJECTS_tuned := $(VM)/tuned/blake2b.o $(call kernels,blake2b blake2b_zeros)

$(VM)/%.o: c/%.c $(VM_INPUTS)
	$(call compile_vm,ours,$(WARNINGS))
# This is ckb-c-stdlib's BLAKE2b, built for speed like the rest of `ref`.
$(VM)/ckb/hash.o: c/ckb/hash.c $(VM_INPUTS)
	$(call compile_vm,ref,$(WARNINGS))
# Unless freestanding, the compiler may turn memcpy's own loop into a call to memcpy.
$(RUNTIME): c/ckb/runtime.c $(VM_INPUTS)
	$(call compile_vm,ours,$(WARNINGS) -ffreestanding)

# --- The single-key lock

# $(call single_key_objects,BACKEND,SET)
single_key_objects = $(VM)/ckb-sphincsplus-lock.o $(call verifier_objects,$1,$2)

# --- The delegate lock

$(DELEGATE_LOCK).debug: c/delegate-lock.ld $(RUNTIME) $(VM)/ckb-delegate-lock.o
	$(link_vm)

# --- The all-in-one lock
#
# Upstream's functions have the same names in every set, so twelve verifiers would clash in one
# link. Each is therefore sealed first: linked on its own, with all its symbols made local but its
# entry, `ckb_sphincs`, which is renamed after the set. Bulky code whose names cannot clash stays
# outside the seals, so that the sets share one copy.

# The kernels, the tuned C that is compiled for a whole variant, and upstream's Keccak.
SHAREABLE := $(BUILD)/kernels/% $(VM)/backend/sphincs-% %/fips202.o
# These would add 34 KB to save under 1% of the cycles. c/tuned/sha2.c does without them.
TOO_LARGE := $(call kernels,sha2_%_node)

# $(call seal_as,SET): objcopy's flags
seal_as = --redefine-sym ckb_sphincs=$(subst -,_,$1) -G $(subst -,_,$1)

# The stem is <backend>/<set>.
$(VM)/sets/%.o: $$(filter-out $$(SHAREABLE),$$(call verifier_objects,$$(*D),$$(*F)))
	$(link_partly)
	$(QUIET)$(CROSS)objcopy $(call seal_as,$(*F)) $@

# Each of these takes a back end. `sort` also drops duplicates.
sealed_verifiers = $(FIPS205_SETS:%=$(VM)/sets/$1/%.o)
shared_objects = $(sort $(filter $(SHAREABLE),\
  $(foreach set,$(FIPS205_SETS),$(call verifier_objects,$1,$(set)))))
all_in_one_objects = $(VM)/ckb-all-in-one-lock.o $(call sealed_verifiers,$1) \
  $(filter-out $(TOO_LARGE),$(call shared_objects,$1))

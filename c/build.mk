# How the locks are built. Everything lands under $(BUILD):
#   <backend>/<set>/sphincsplus_lock   a lock; its .debug twin keeps the symbols
#   vm/, kernels/                      objects for CKB-VM, and generated assembly

include c/sets.mk c/deps.mk

BUILD ?= build
BACKENDS := tuned ref
OPT ?= -O3
MARCH ?= rv64imc_zba_zbb_zbc_zbs
CROSS ?= riscv64-unknown-elf-
VM_CC ?= $(CROSS)gcc
UPSTREAM := $(SPHINCSPLUS)/ref
VM := $(BUILD)/vm

# Upstream's headers count as system headers: its warnings are not ours.
WARNINGS := -Wall -Wextra -Werror
INCLUDES := -Ic -isystem $(UPSTREAM)
VM_INCLUDES := $(INCLUDES) -nostdinc -isystem $(CKB_C_STDLIB)/libc -isystem $(CKB_C_STDLIB) \
  -DCKB_VM -DCKB_DECLARATION_ONLY
VM_TARGET := -march=$(MARCH) -mabi=lp64
VM_CFLAGS := -std=gnu11 $(OPT) $(VM_TARGET) -g -ffunction-sections -fdata-sections $(VM_INCLUDES)
VM_LD := $(CROSS)ld

# Objects are rebuilt when the flags, these rules or any header of ours change.
VM_SETTINGS := $(VM_CC) $(VM_CFLAGS)
ifneq ($(file <$(VM)/settings),$(VM_SETTINGS))
.PHONY: $(VM)/settings
endif
$(VM)/settings:
	@mkdir -p $(@D) && echo '$(VM_SETTINGS)' >$@
C_INPUTS := $(DEPS) c/build.mk c/sets.mk $(wildcard c/*.h c/*/*.h)
VM_INPUTS := $(C_INPUTS) $(VM)/settings

QUIET := $(if $(V),,@)
compile_vm = $(QUIET)mkdir -p $(@D) && $(VM_CC) $(VM_CFLAGS) $1 $(EXTRA_FLAGS) \
  -c $(filter %.c,$^) -o $@
# Relaxation would address data through gp, which a kernel may have borrowed.
assemble_vm = $(QUIET)mkdir -p $(@D) && $(CROSS)as $(VM_TARGET) -g -mno-relax $< -o $@

.SECONDARY:
.SECONDEXPANSION:
.DELETE_ON_ERROR:

# --- Code that is the same for every set

$(VM)/%.o: c/%.c $(VM_INPUTS)
	$(call compile_vm,$(WARNINGS))
# Without this the compiler may turn memcpy's own loop into a call to memcpy.
$(VM)/ckb/runtime.o: EXTRA_FLAGS := -ffreestanding

$(BUILD)/kernels/%.s: $(wildcard c/tuned/gen/*.py) | toolchain
	$(QUIET)mkdir -p $(@D) && python3 -B c/tuned/gen $* >$@
$(BUILD)/kernels/%.o: $(BUILD)/kernels/%.s $(VM)/settings
	$(assemble_vm)
kernels = $(patsubst %,$(BUILD)/kernels/%.o,$1)

CKB_OBJECTS := $(patsubst %,$(VM)/ckb/%.o,runtime args witness message)
HASH_OBJECTS_ref := $(VM)/ckb/hash.o
HASH_OBJECTS_tuned := $(VM)/tuned/blake2b.o $(call kernels,blake2b blake2b_zeros)

# --- Upstream, compiled as it is. Seams are made by renaming, never by editing.

RENAMES_sign := -Dhash_message=ckb_sphincs_hash_message -Drandombytes=ckb_sphincs_randombytes
# The tuned back end defines the first name in each pair. The lock's link drops the second.
RENAMES_wots-rest := -Dwots_pk_from_sig=upstream_wots_pk_from_sig
RENAMES_utils-rest := -Dcompute_root=upstream_compute_root

# For the stem <params>/<file>.
upstream_source = $(UPSTREAM)/$(patsubst %-rest,%,$(*F)).c
upstream_flags = -DPARAMS=$(*D) $(RENAMES_$(*F)) $(upstream_source)

# Under the folder $1, the set $2's object of the file $3. The two hash functions
# that take longest to compile depend on no parameter, or on n alone.
object_params = $(if $(filter fips202,$2),sphincs-shake-128f,\
  $(if $(filter $(family),$2),sphincs-$(family)-$(bits)f,$(params)))
upstream_object = $1/upstream/$(strip $(call object_params,$2,$3))/$3.o

$(VM)/upstream/%.o: $(DEPS) c/build.mk $(VM)/settings
	$(call compile_vm,$(upstream_flags))

# The files of upstream that verification needs, on each back end.
upstream_common = sign address fors hash_$(family)
upstream_ref = $(upstream_common) wots utils thash_$(family)_$(thash) $(primitive)
upstream_tuned = $(upstream_common) wots-rest utils-rest $(filter fips202,$(primitive))

# --- The thin layer and the tuned back end, for the stem <set>/<file>

layer_flags = -DPARAMS=$(params) -DCKB_SPHINCS_FIPS205=$(is_fips205)
tuned_flags = -DPARAMS=$(params) -DTUNED_PREFIX=tuned_$(variant) \
  -DTUNED_ROBUST=$(if $(filter robust,$(thash)),1,0)

$(VM)/layer/%.o: c/ckb-sphincsplus.c $(VM_INPUTS)
	$(call compile_vm,$(WARNINGS) $(call layer_flags,$*))
$(VM)/backend/%.o: c/tuned/$$(*F).c $(VM_INPUTS)
	$(call compile_vm,$(WARNINGS) $(call tuned_flags,$(*D)))

kernels_shake = keccak keccak_rounds $(variant)_node
kernels_sha2 = sha256 sha512
kernels_haraka = haraka

# Everything that verifies for the set $1.
layer_objects = $(VM)/layer/$1.o $(foreach file,$2,$(call upstream_object,$(VM),$1,$(file)))
objects_ref = $(call layer_objects,$1,$(upstream_ref))
objects_tuned = $(call layer_objects,$1,$(upstream_tuned)) \
  $(patsubst %,$(VM)/backend/$1/%.o,seams $(family) $(if $(filter sha2,$(family)),sha2-messages)) \
  $(call kernels,$(variant)_chains $(kernels_$(family)))

# --- Several sets in one program

# Upstream's symbols have no prefixes. For the all-in-one lock each set is linked
# on its own first, and keeps one global symbol: its `ckb_sphincs`, renamed after
# the set. The bulky code that is the same for several sets stays outside.
is_shared = $(filter $(BUILD)/kernels/% %/fips202.o %/sha2-messages.o,$1)
own_objects = $(filter-out $(call is_shared,$1),$1)
one_of_each = $(foreach name,$(sort $(notdir $1)),$(firstword $(filter %/$(name),$1)))
all_in_one_objects = $(FIPS205_SETS:%=$(VM)/sets/$1/%.o) \
  $(call one_of_each,$(call is_shared,$(foreach set,$(FIPS205_SETS),$(call objects_$1,$(set)))))

# For the stem <backend>/<set>, here and below.
$(VM)/sets/%.o: $$(call own_objects,$$(call objects_$$(*D),$$(*F)))
	$(QUIET)mkdir -p $(@D) && $(VM_LD) -r --unique $^ -o $@
	$(QUIET)$(CROSS)objcopy --redefine-sym ckb_sphincs=$(subst -,_,$(*F)) -G $(subst -,_,$(*F)) $@

# --- Locks

link_vm = $(QUIET)mkdir -p $(@D) && \
  $(VM_LD) -T c/lock.ld -n --gc-sections $(filter %.o,$^) -o $@

lock_objects = $(CKB_OBJECTS) $(HASH_OBJECTS_$1) $(if $(filter all-in-one,$2),\
  $(VM)/ckb-all-in-one-lock.o $(call all_in_one_objects,$1),\
  $(VM)/ckb-sphincsplus-lock.o $(call objects_$1,$2))

$(BUILD)/%/sphincsplus_lock.debug: c/lock.ld $$(call lock_objects,$$(*D),$$(*F))
	$(link_vm)
$(BUILD)/%/sphincsplus_lock: $(BUILD)/%/sphincsplus_lock.debug
	$(QUIET)$(CROSS)objcopy --strip-all -R .riscv.attributes $< $@
	@echo "built $@ ($$(wc -c <$@) bytes)"

# How the locks are built. Everything lands under $(BUILD):
#   <backend>/<set>/sphincsplus_lock   a lock; its .debug twin keeps the symbols
#   kernels/                           generated assembly
#   vm/                                objects for CKB-VM

include c/sets.mk c/deps.mk

BUILD := build
BACKENDS := tuned ref
DEFAULT_MARCH := rv64imc_zba_zbb_zbc_zbs
MARCH := $(DEFAULT_MARCH)
OPT :=
CROSS := riscv64-unknown-elf-
VM_CC := $(CROSS)gcc
VM_LD := $(CROSS)ld
UPSTREAM := $(SPHINCSPLUS)/ref
VM := $(BUILD)/vm

# `ref` is built for speed. What a tuned lock still takes from upstream runs
# seldom, and is built for size. OPT overrides all three.
OPT_ref := -O3
OPT_tuned := -Os
OPT_ours := -O2

# Upstream's headers count as system headers: its warnings are not ours.
WARNINGS := -Wall -Wextra -Werror
INCLUDES := -Ic -isystem $(UPSTREAM)
VM_INCLUDES := $(INCLUDES) -nostdinc -isystem $(CKB_C_STDLIB)/libc -isystem $(CKB_C_STDLIB) \
  -DCKB_VM -DCKB_DECLARATION_ONLY
VM_TARGET := -march=$(MARCH) -mabi=lp64
VM_CFLAGS := -std=gnu11 $(VM_TARGET) -g -ffunction-sections -fdata-sections $(VM_INCLUDES)

# Objects are rebuilt when the settings, these rules or any header of ours change.
.PHONY: always
$(VM)/settings: always | toolchain
	@mkdir -p $(@D) && echo "$(VM_CC) $$($(VM_CC) -dumpversion) $(OPT) $(VM_CFLAGS)" >$@.new
	@if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi
RULES := $(DEPS) c/build.mk c/sets.mk
C_INPUTS := $(RULES) $(wildcard c/*.h c/*/*.h)
VM_INPUTS := $(C_INPUTS) $(VM)/settings

QUIET := $(if $(V),,@)
compile_vm = $(QUIET)mkdir -p $(@D) && \
  $(VM_CC) $(or $(OPT),$(OPT_$1)) $(VM_CFLAGS) $2 -c $(filter %.c,$^) -o $@
# Relaxation would address data through gp, which a kernel may have borrowed.
assemble_vm = $(QUIET)mkdir -p $(@D) && $(CROSS)as $(VM_TARGET) -g -mno-relax $< -o $@
link_vm = $(QUIET)mkdir -p $(@D) && $(VM_LD) -T c/lock.ld -n --gc-sections $(filter %.o,$^) -o $@
link_partly = $(QUIET)mkdir -p $(@D) && $(VM_LD) -r --unique $^ -o $@

.SECONDARY:
.SECONDEXPANSION:
.DELETE_ON_ERROR:

# --- Code that is the same for every set

$(VM)/%.o: c/%.c $(VM_INPUTS)
	$(call compile_vm,ours,$(WARNINGS))
$(VM)/ckb/hash.o: c/ckb/hash.c $(VM_INPUTS)
	$(call compile_vm,ref,$(WARNINGS))
# Unless freestanding, the compiler may turn memcpy's own loop into a call to memcpy.
RUNTIME := $(VM)/ckb/runtime.o
$(RUNTIME): c/ckb/runtime.c $(VM_INPUTS)
	$(call compile_vm,ours,$(WARNINGS) -ffreestanding)

kernels = $(patsubst %,$(BUILD)/kernels/%.o,$1)
$(BUILD)/kernels/%.s: $(wildcard c/tuned/gen/*.py) | toolchain
	$(QUIET)mkdir -p $(@D) && python3 -B c/tuned/gen $* >$@
$(BUILD)/kernels/%.o: $(BUILD)/kernels/%.s $(RULES) $(VM)/settings
	$(assemble_vm)

CKB_OBJECTS := $(RUNTIME) $(patsubst %,$(VM)/ckb/%.o,args witness message)
HASH_OBJECTS_ref := $(VM)/ckb/hash.o
HASH_OBJECTS_tuned := $(VM)/tuned/blake2b.o $(call kernels,blake2b blake2b_zeros)

# --- Upstream, for the stem <params>/<file>. Seams are made by renaming, never by editing.

# These two calls go to the thin layer.
REDIRECTED := $(foreach name,hash_message randombytes,-D$(name)=ckb_sphincs_$(name))
# c/tuned/seams.c defines these, and the link drops upstream's.
REPLACED := $(foreach name,initialize_hash_function wots_pk_from_sig compute_root,\
  -D$(name)=upstream_$(name))
upstream_flags = -DPARAMS=$(*D) $(UPSTREAM)/$(*F).c $(if $(filter sign,$(*F)),$(REDIRECTED)) \
  $(if $(filter tuned,$1),$(if $(filter hash_% wots utils,$(*F)),$(REPLACED)))

$(VM)/upstream-ref/%.o: $(RULES) $(VM)/settings
	$(call compile_vm,ref,$(call upstream_flags,ref))
$(VM)/upstream-tuned/%.o: $(RULES) $(VM)/settings
	$(call compile_vm,tuned,$(call upstream_flags,tuned))

# The files that verification needs.
upstream_common = sign address fors wots utils hash_$(family)
upstream_ref = $(upstream_common) thash_$(family)_$(thash) $(primitive)
upstream_tuned = $(upstream_common) $(filter fips202,$(primitive))

# In the folder $1, the set $2's object of the file $3. Sets share the hash
# functions, which are slow to compile and depend on no parameter or on n alone.
object_params = $(if $(filter fips202,$2),sphincs-shake-128f,\
  $(if $(filter $(family),$2),$(call params,$(variant_set)),$(params)))
upstream_object = $1/$(strip $(call object_params,$2,$3))/$3.o

# --- The thin layer and the tuned back end

layer_flags = -DPARAMS=$(params) -DCKB_SPHINCS_FIPS205=$(is_fips205)
tuned_flags = -DPARAMS=$(params) -DTUNED_PREFIX=tuned_$(variant) \
  -DTUNED_ROBUST=$(if $(filter robust,$(thash)),1,0)

$(VM)/layer/%.o: c/ckb-sphincsplus.c $(VM_INPUTS)
	$(call compile_vm,tuned,$(WARNINGS) $(call layer_flags,$*))
# For the stem <set>/<file>.
$(VM)/backend/%.o: c/tuned/$$(*F).c $(VM_INPUTS)
	$(call compile_vm,ours,$(WARNINGS) $(call tuned_flags,$(*D)))

# Each family's code beside its chains kernel.
family_shake = $(call kernels,keccak keccak_rounds $(variant)_node)
family_sha2 = $(VM)/backend/sphincs-sha2-128f-simple/sha2-messages.o \
  $(call kernels,sha256 sha512 $(if $(filter simple,$(thash)),$(variant)_node))
family_haraka = $(call kernels,haraka)

# Everything that verifies for the set $1.
layer_objects = $(VM)/layer/$1.o \
  $(foreach file,$(upstream_$2),$(call upstream_object,$(VM)/upstream-$2,$1,$(file)))
objects_ref = $(call layer_objects,$1,ref)
objects_tuned = $(call layer_objects,$1,tuned) $(VM)/backend/$1/seams.o \
  $(VM)/backend/$(variant_set)/$(family).o $(call kernels,$(variant)_chains) $(family_$(family))

# --- Several sets in one program

# Upstream's symbols have no prefixes. For the all-in-one lock each set is linked
# on its own first, and keeps one global symbol: its `ckb_sphincs`, renamed after
# the set. The bulky code that several sets can share stays outside.
shared_among = $(filter $(BUILD)/kernels/% $(VM)/backend/sphincs-% %/fips202.o,$1)
own_among = $(filter-out $(call shared_among,$1),$1)
# These would add 34 KB to save under 1% of the cycles.
TOO_LARGE := $(call kernels,sha2_%_node)
all_in_one_objects = $(FIPS205_SETS:%=$(VM)/sets/$1/%.o) $(filter-out $(TOO_LARGE),\
  $(sort $(call shared_among,$(foreach set,$(FIPS205_SETS),$(call objects_$1,$(set))))))

# For the stem <backend>/<set>, here and below.
$(VM)/sets/%.o: $$(call own_among,$$(call objects_$$(*D),$$(*F)))
	$(link_partly)
	$(QUIET)$(CROSS)objcopy --redefine-sym ckb_sphincs=$(subst -,_,$(*F)) -G $(subst -,_,$(*F)) $@

# --- Locks

lock_objects = $(CKB_OBJECTS) $(HASH_OBJECTS_$1) $(if $(filter all-in-one,$2),\
  $(VM)/ckb-all-in-one-lock.o $(call all_in_one_objects,$1),\
  $(VM)/ckb-sphincsplus-lock.o $(call objects_$1,$2))

$(BUILD)/%/sphincsplus_lock.debug: c/lock.ld $$(call lock_objects,$$(*D),$$(*F))
	$(link_vm)
$(BUILD)/%/sphincsplus_lock: $(BUILD)/%/sphincsplus_lock.debug
	$(QUIET)$(CROSS)objcopy --strip-all -R .riscv.attributes $< $@
	@echo "built $@ ($$(wc -c <$@) bytes)"

# The cross compiler's settings, and the recipes that build for CKB-VM.
#
# Building a lock takes four files, best read in this order: sets.mk, this one, verifier.mk and
# locks.mk. Everything lands under $(BUILD):
#
#   <backend>/<set>/sphincsplus_lock   a lock; its .debug twin keeps the symbols
#   kernels/                           generated assembly
#   vm/                                objects for CKB-VM

BUILD := build
VM := $(BUILD)/vm
UPSTREAM := $(SPHINCSPLUS)/ref

# `ref` hashes with upstream's code alone. `tuned` replaces its hot spots with c/tuned/.
BACKENDS := tuned ref

DEFAULT_MARCH := rv64imc_zba_zbb_zbc_zbs
MARCH := $(DEFAULT_MARCH)
CROSS := riscv64-unknown-elf-
VM_CC := $(CROSS)gcc
VM_LD := $(CROSS)ld

# `ref` is built for speed. What a tuned lock still takes from upstream runs seldom, and is built
# for size. A limited-use lock hashes so little that the rest of its verifier shows too. Its
# -mtune tells gcc that unaligned words are cheap, as they are in CKB-VM. OPT overrides all four.
OPT_ref := -O3
OPT_tuned := -Os
OPT_ours := -O2
OPT_limited_use := -O3 -mtune=size
OPT :=

# Upstream's headers count as system headers: its warnings are not ours.
WARNINGS := -Wall -Wextra -Werror
INCLUDES := -Ic -isystem $(UPSTREAM)
VM_INCLUDES := $(INCLUDES) -nostdinc -isystem $(CKB_C_STDLIB)/libc -isystem $(CKB_C_STDLIB) \
  -DCKB_VM -DCKB_DECLARATION_ONLY
VM_TARGET := -march=$(MARCH) -mabi=lp64
VM_CFLAGS := -std=gnu11 $(VM_TARGET) -g -ffunction-sections -fdata-sections $(VM_INCLUDES)

# --- When to rebuild: after a change to the settings, to these rules or to any header of ours

# This file is replaced only when its content changes, so its date says when the settings did.
.PHONY: always
$(VM)/settings: always | toolchain
	@mkdir -p $(@D) && echo "$(VM_CC) $$($(VM_CC) -dumpversion) $(OPT) $(VM_CFLAGS)" >$@.new
	@if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi

RULES := $(DEPS) mk/sets.mk mk/compile.mk mk/verifier.mk mk/locks.mk $(wildcard c/params/*.h)
C_INPUTS := $(RULES) $(wildcard c/*.h c/*/*.h)
VM_INPUTS := $(C_INPUTS) $(VM)/settings

# --- Recipes. V=1 shows their commands.

QUIET := $(if $(V),,@)

# $(call compile_vm,LEVEL,FLAGS), where LEVEL chooses one of the OPT_ settings
compile_vm = $(QUIET)mkdir -p $(@D) && \
  $(VM_CC) $(or $(OPT),$(OPT_$1)) $(VM_CFLAGS) $2 -c $(filter %.c,$^) -o $@
# Relaxation would address data through gp, which a kernel may have borrowed.
assemble_vm = $(QUIET)mkdir -p $(@D) && $(CROSS)as $(VM_TARGET) -g -mno-relax $< -o $@
link_vm = $(QUIET)mkdir -p $(@D) && $(VM_LD) -T $(filter %.ld,$^) -n --gc-sections $(filter %.o,$^) -o $@
# Joins objects into one object, not into a program.
link_partly = $(QUIET)mkdir -p $(@D) && $(VM_LD) -r --unique $^ -o $@

# --- How the pattern rules are written
#
# The stem, `$*`, is what the % of a rule matched. Many stems have two parts, such as
# <backend>/<set>. Then `$(*D)` is the first and `$(*F)` the second, and a comment names them.
# Among prerequisites these are written with `$$`, which makes make wait until it knows the stem.
.SECONDEXPANSION:

# Objects outlive the link, and a recipe that fails leaves no half-written file.
.SECONDARY:
.DELETE_ON_ERROR:

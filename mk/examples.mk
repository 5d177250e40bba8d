# The scripts of docs/guide/scripts.md.

EXAMPLES := $(BUILD)/examples

# The data hash of the current release of a set's lock, or of `all-in-one`, as a list of C bytes.
released_bytes = $(shell awk '$$2 == "tuned/$1" && $$3 == "current" { print substr($$1, 3) }' \
  crates/core/released-locks.txt | sed 's/../0x&,/g')
# $(call own_lock_flags,exec or spawn,LOCK)
own_lock_flags = -DUSE_SPAWN=$(if $(filter spawn,$1),1,0) -DLOCK_CODE_HASH=$(call released_bytes,$2)

$(VM)/examples/owner-input.o: examples/scripts/owner-input.c $(VM_INPUTS)
	$(call compile_vm,ours,$(WARNINGS))
# <exec or spawn>/<lock>
$(VM)/examples/%/own-lock.o: examples/scripts/own-lock.c crates/core/released-locks.txt $(VM_INPUTS)
	$(if $(call released_bytes,$(*F)),,$(error no released lock is called $(*F)))
	$(call compile_vm,ours,$(WARNINGS) $(call own_lock_flags,$(*D),$(*F)))

EXAMPLE_SCRIPTS := $(EXAMPLES)/owner-input $(foreach way,exec spawn,\
  $(foreach lock,$(DEFAULT_SET) all-in-one,$(EXAMPLES)/$(way)/$(lock)/own-lock))

$(EXAMPLES)/%: c/lock.ld $(RUNTIME) $(VM)/examples/%.o
	$(link_vm)
	$(QUIET)$(CROSS)strip $@

.PHONY: examples test-examples
examples: $(EXAMPLE_SCRIPTS) ## the example scripts, into build/examples/

test-examples: examples ## run them in the node's verifier
	$(TOOL_TESTS) --ignored example_scripts::embedded

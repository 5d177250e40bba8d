# The C test programs: for the host under $(HOST), for CKB-VM beside the locks.

HOST := $(BUILD)/host
TEST_HEADERS := $(wildcard tests/c/*/*.h)

# --- The host, under ASan and UBSan

SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all
compile_host = $(QUIET)mkdir -p $(@D) && \
  $(CC) -std=gnu11 -O2 $(SANITIZERS) $(INCLUDES) $1 $(filter %.c %.o,$^) -o $@

# Each of these takes a set. The host also signs, which takes three more of upstream's files.
upstream_files_host = $(call upstream_files_ref,$1) merkle utilsx1 wotsx1
host_objects = $(HOST)/$1/layer.o $(call if_limited_use,$1,$(HOST)/$1/limited-use.o) \
  $(call upstream_objects,$(HOST)/upstream,$1,$(call upstream_files_host,$1))

$(HOST)/upstream/%.o: $(RULES)
	$(call compile_host,-c $(call upstream_flags,ref,$(*D),$(*F)))
$(HOST)/%/layer.o: c/ckb-sphincsplus.c $(C_INPUTS)
	$(call compile_host,-c $(WARNINGS) $(call layer_flags,$*))
$(HOST)/%/limited-use.o: c/limited-use.c $(C_INPUTS)
	$(call compile_host,-c $(WARNINGS) $(call layer_flags,$*))
$(HOST)/%/limited-use-test: tests/c/host/limited-use-test.c $$(call host_objects,$$*)
	$(call compile_host,$(WARNINGS) $(call layer_flags,$*) -Xlinker --wrap=thash)
$(HOST)/%/layer-test: tests/c/host/layer-test.c $(TEST_HEADERS) $$(call host_objects,$$*)
	$(call compile_host,$(WARNINGS) $(call layer_flags,$*))
$(HOST)/%/layer-tool: tests/c/host/layer-tool.c $(TEST_HEADERS) $$(call host_objects,$$*)
	$(call compile_host,$(WARNINGS) $(call layer_flags,$*) -Xlinker --wrap=thash)

# Upstream's signature of a seed, a message and randomness: 4n + 32 bytes. An `s`
# set takes many seconds under the sanitizers, so it is kept like any other output.
$(HOST)/%/signed.in: | toolchain
	$(QUIET)mkdir -p $(@D) && python3 -c \
	  'import random, sys; sys.stdout.buffer.write(random.Random("$*").randbytes($(call bits_of,$*) // 2 + 32))' >$@
$(HOST)/%/signed.out: $(HOST)/%/signed.in $(HOST)/%/layer-tool
	$(QUIET)$(@D)/layer-tool sign <$< >$@
	@echo "signed with upstream's $*"

HOST_TESTS := $(SETS:%=test-host-%)
.PHONY: $(HOST_TESTS)
$(HOST_TESTS): test-host-%: $(HOST)/%/layer-test $(HOST)/%/signed.out
	@$< <$(HOST)/$*/signed.out
	@echo "test thin layer, $* ... ok"

# Upstream would take hours to sign with these, so tests/locks/limited_use.rs feeds their layer-test.
LIMITED_USE_HOST_TESTS := $(LIMITED_USE_SETS:%=test-host-%)
.PHONY: $(LIMITED_USE_HOST_TESTS)
$(LIMITED_USE_HOST_TESTS): test-host-%: $(HOST)/%/limited-use-test
	@$<
	@echo "test upstream's addresses, $* ... ok"

HOST_TEST_PROGRAMS := $(SETS:%=$(HOST)/%/signed.out) \
  $(foreach program,layer-test layer-tool,$(LIMITED_USE_SETS:%=$(HOST)/%/$(program)))

# --- CKB-VM

VM_TESTS := $(VM)/tests
$(VM_TESTS)/%.o: tests/c/vm/$$(*F).c $(VM_INPUTS) $(TEST_HEADERS)
	$(call compile_vm,ref,$(WARNINGS) $(if $(filter $(EVERY_SET),$(*D)),$(call tuned_flags,$(*D))))
$(VM_TESTS)/registers.o: tests/c/vm/registers.s $(VM_INPUTS)
	$(assemble_vm)

# The `ref` back end under other names, so that it links beside the tuned one.
$(VM_TESTS)/oracle-%.o: $(RUNTIME) $(BLAKE2B_OBJECTS_ref) $$(call verifier_objects,ref,$$*)
	$(link_partly)
	$(QUIET)$(CROSS)objcopy --prefix-symbols=oracle_ $@

$(BUILD)/%/verify-probe: c/lock.ld $(RUNTIME) $(VM_TESTS)/verify-probe.o \
    $$(call verifier_objects,$$(*D),$$(*F))
	$(link_vm)
backend_test_inputs = c/lock.ld $(RUNTIME) $(VM_TESTS)/$1/backend-test.o \
  $(VM_TESTS)/registers.o $(VM_TESTS)/oracle-$1.o $(call verifier_objects,tuned,$1)
$(BUILD)/tuned/%/backend-test: $$(call backend_test_inputs,$$*)
	$(link_vm)
# The back end as the all-in-one lock has it.
$(BUILD)/tuned/%/small-backend-test: $$(filter-out $$(TOO_LARGE),$$(call backend_test_inputs,$$*))
	$(link_vm)
$(BUILD)/tuned/%/blake2b-test: c/lock.ld $(RUNTIME) $(VM_TESTS)/blake2b-test.o \
    $(VM_TESTS)/registers.o $(VM_TESTS)/oracle-%.o $(BLAKE2B_OBJECTS_tuned)
	$(link_vm)

# A set's kernels depend on its family, n and thash, so the round 3.1 `f` sets have them all,
# but for those of the limited-use sets.
VM_TEST_PROGRAMS := $(EVERY_SET:%=$(BUILD)/tuned/%/verify-probe) \
  $(LIMITED_USE_SETS:%=$(BUILD)/tuned/%/backend-test) \
  $(patsubst %,$(BUILD)/tuned/%/backend-test,$(filter %f-simple %f-robust,$(ROUND3_SETS))) \
  $(patsubst %,$(BUILD)/tuned/sphincs-sha2-%f-simple/small-backend-test,128 192 256) \
  $(BUILD)/tuned/$(DEFAULT_SET)/blake2b-test

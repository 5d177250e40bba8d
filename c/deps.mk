# The toolchain and the two C dependencies. A submodule that is checked out is
# used; otherwise a package with the same files is unpacked under build/deps.

SETUP := c/setup.sh
dependency = $(if $(wildcard deps/$1/$2),deps/$1,build/deps/$1)
SPHINCSPLUS := $(call dependency,sphincsplus,ref/sign.c)
CKB_C_STDLIB := $(call dependency,ckb-c-stdlib,ckb_syscalls.h)

# One stamp for each location, so that moving to the submodule checks it too.
stamp = build/deps/$(subst /,-,$1).checked
DEPS := $(call stamp,$(SPHINCSPLUS)) $(call stamp,$(CKB_C_STDLIB))

.PHONY: deps toolchain
deps: $(DEPS)

toolchain:
	@$(SETUP) need-packages gcc gcc-riscv64-unknown-elf python3 python3-venv

build/deps/sphincsplus build/deps/ckb-c-stdlib: | toolchain
	@$(SETUP) fetch $(@F) $@

# This is what proves that upstream is unmodified. Touching a file repeats it.
define check_dependency
$(call stamp,$1): deps/$(notdir $1).sha256 \
    $(wildcard $(addprefix $1/,$(shell cut -c67- deps/$(notdir $1).sha256))) | $1 toolchain
	@cd $1 && sha256sum --check --quiet "$(CURDIR)/$$<" || \
	  { echo "$1 differs from $$<" >&2; exit 1; }
	@mkdir -p $$(@D) && touch $$@
endef
$(foreach folder,$(SPHINCSPLUS) $(CKB_C_STDLIB),$(eval $(call check_dependency,$(folder))))

# Exact bytes and cycles hold for one compiler. With another, the command $1 is skipped.
PINNED_GCC := 12.2.0
with_pinned_compiler = if [ "$$($(VM_CC) -dumpversion)" = $(PINNED_GCC) ]; then $1; \
  else echo "skipped $@: it needs $(CROSS)gcc $(PINNED_GCC)"; fi

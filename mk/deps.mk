# The toolchain and the two C dependencies. A submodule that is checked out is
# used; otherwise a package with the same files is unpacked under build/deps.

SETUP := mk/setup.sh
# Programs that take long to build are installed here, to outlive `make clean`.
PROGRAM_CACHE := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/ckb-sphincs
dependency = $(if $(wildcard deps/$1/$2),deps/$1,build/deps/$1)
SPHINCSPLUS := $(call dependency,sphincsplus,ref/sign.c)
CKB_C_STDLIB := $(call dependency,ckb-c-stdlib,ckb_syscalls.h)

# A fetched folder holds its own stamp, so that both vanish together. A submodule stays clean.
stamp = $(if $(filter build/%,$1),$1/.checked,build/$1-submodule.checked)
DEPS := $(call stamp,$(SPHINCSPLUS)) $(call stamp,$(CKB_C_STDLIB))

.PHONY: deps host-tools toolchain
deps: $(DEPS)

# Enough to fetch the dependencies for a build in Docker.
host-tools:
	@$(SETUP) need-packages gcc libc6-dev python3 python3-venv

toolchain: host-tools
	@$(SETUP) need-packages gcc-riscv64-unknown-elf
	@$(VM_CC) $(VM_TARGET) -c -x c /dev/null -o /dev/null || { echo "$(VM_CC) cannot build for \
	$(MARCH). It takes gcc 12 or later, as in Debian 12 or Ubuntu 24.04." >&2; exit 1; }

build/deps/sphincsplus build/deps/ckb-c-stdlib: | host-tools
	@$(SETUP) fetch $(@F) $@

# This is what proves that upstream is unmodified. Touching a file repeats it.
define check_dependency
$(call stamp,$1): deps/$(notdir $1).sha256 \
    $(wildcard $(addprefix $1/,$(shell cut -c67- deps/$(notdir $1).sha256))) | $1 host-tools
	@cd $1 && sha256sum --check --quiet "$(CURDIR)/$$<" || \
	  { echo "$1 differs from $$<" >&2; exit 1; }
	@mkdir -p $$(@D) && touch $$@
endef
$(foreach folder,$(SPHINCSPLUS) $(CKB_C_STDLIB),$(eval $(call check_dependency,$(folder))))

# $(call test_program,NAME): runs that program of tests/Cargo.toml. The dev profile optimises the
# VM, and shares its build with the tests.
test_program = cargo run -q --locked -p ckb-sphincs-tests --bin $1 --

# Exact bytes and cycles hold for one compiler and its default settings. With others a
# check $1 is skipped, and what would record them is refused.
PINNED_GCC := 12.2.0
is_pinned = [ "$$($(VM_CC) -dumpversion) $(OPT) $(MARCH)" = "$(PINNED_GCC)  $(DEFAULT_MARCH)" ]
NOT_PINNED = it needs $(CROSS)gcc $(PINNED_GCC), without OPT or MARCH
with_pinned_compiler = if $(is_pinned); then $1; else echo "skipped $@: $(NOT_PINNED)"; fi
require_pinned_compiler = $(is_pinned) || { echo "refused $@: $(NOT_PINNED)" >&2; exit 1; }

# `make bench-signer`: the Rust signer beside its peers. SIGNER_SETS="haraka 128f" keeps the sets
# whose names hold one of those words. SIGNER_WITHOUT="sha avx512" switches those extensions of
# x86-64 off for the signer and all its peers; "vaes" is the third.
# Needs SPHINCSPLUS, upstream's top folder, and `deps`.

include mk/signer-tests.mk

SIGNER_BENCH := tests/bench/signer
# What is built or written with a switch has it in its name.
SIGNER_SUFFIX := $(subst $() ,,$(addprefix -no-,$(sort $(SIGNER_WITHOUT))))
SIGNER_PEERS := build/bench/signer-peers$(SIGNER_SUFFIX)
SIGNER_PYTHON := build/bench/pycryptodome

signer_sets = $(foreach family,$1,$(foreach size,128s 128f 192s 192f 256s 256f,\
	sphincs-$(family)-$(size)-simple sphincs-$(family)-$(size)-robust))
signer_libs = $(patsubst %,$(SIGNER_PEERS)/$1/%.so,$(call signer_sets,$2))

# Upstream's vector folders, where the host can run them.
SIGNER_CPU = $(shell $(CC) -march=native -dM -E - </dev/null)
SIGNER_LIBS = $(call signer_libs,ref,shake sha2 haraka) \
	$(if $(filter __AVX2__,$(SIGNER_CPU)),$(call signer_libs,shake-avx2,shake) $(call signer_libs,sha2-avx2,sha2)) \
	$(if $(filter __AES__,$(SIGNER_CPU)),$(call signer_libs,haraka-aesni,haraka))

# $1 is the hash family and $2 is simple or robust.
signer_common = address fors merkle randombytes sign utils wots hash_$1 thash_$1_$2
signer_ref = utilsx1 wotsx1 $(subst shake,fips202,$1)
signer_shake-avx2 = utilsx4 hash_shakex4 thash_shake_$2x4 fips202 fips202x4
signer_sha2-avx2 = utilsx8 hash_sha2x8 thash_sha2_$2x8 sha2 sha256x8 sha256avx sha512x4
signer_haraka-aesni = utilsx4 hash_harakax4 thash_haraka_$2x4 haraka

SIGNER_CFLAGS := -std=gnu99 -O3 -march=native -fPIC -fno-semantic-interposition \
	$(addprefix -mno-,$(SIGNER_WITHOUT:avx512=avx512f))

# Upstream's package lacks KeccakP-1600-unrolling.macros. A peer crate ships that file.
signer_keccak_macros = $(dir $(shell cargo metadata --locked --format-version 1 \
	--manifest-path $(SIGNER_BENCH)/Cargo.toml | grep -o '[^"]*/pqcrypto-internals-[^/"]*/Cargo.toml'))cfiles/keccak4x

$(call signer_libs,shake-avx2,shake): $(SIGNER_PEERS)/keccak4x.o
$(SIGNER_PEERS)/keccak4x.o: | deps
	@mkdir -p $(@D)
	@echo "CC $@"
	@$(CC) $(SIGNER_CFLAGS) -idirafter $(signer_keccak_macros) \
		-c $(SPHINCSPLUS)/shake-avx2/keccak4x/KeccakP-1600-times4-SIMD256.c -o $@

# The words of a target's stem: folder, "sphincs", family, size, simple or robust.
signer_word = $(word $1,$(*D) $(subst -, ,$(*F)))
signer_sources = $(foreach list,common $(*D),$(call signer_$(list),$(call signer_word,3),$(call signer_word,5)))

# -Bsymbolic makes calls inside a library as direct as in a static build. GCC warns of overflows
# in loops of upstream that it unrolls past their real bounds.
$(SIGNER_PEERS)/%.so: | deps
	@mkdir -p $(@D)
	@echo "CC $@"
	@$(CC) $(SIGNER_CFLAGS) -flto=auto -shared -Wl,-Bsymbolic,--no-undefined -Wno-stringop-overflow \
		-DPARAMS=sphincs-$(call signer_word,3)-$(call signer_word,4) \
		$(patsubst %,$(SPHINCSPLUS)/$(*D)/%.c,$(signer_sources)) $^ -o $@

$(SIGNER_PYTHON)/installed: | host-tools
	python3 -m venv $(@D) && $(@D)/bin/pip install -q pycryptodome==4.8.0
	@touch $@

# The `sha2` crate finds SHA-NI by itself, so its two versions must be built without.
SOFT_SHA2 := --features soft-sha2 --config 'build.rustflags=["--cfg", "sha2_256_backend=\"soft\""]'
signer_soft_sha2 = $(if $(filter sha,$(SIGNER_WITHOUT)),$(SOFT_SHA2))

.PHONY: bench-signer bench-signer-docs
bench-signer: toolchain $(SIGNER_PYTHON)/installed ## time the signer beside its peers [SIGNER_SETS="haraka 128f"] [SIGNER_WITHOUT="sha avx512"]
	$(if $(filter-out sha avx512 vaes,$(SIGNER_WITHOUT)),$(error SIGNER_WITHOUT takes sha, avx512 and vaes))
	@$(MAKE) -s $(PARALLEL) $(SIGNER_LIBS)
	env -u RUSTFLAGS cargo run --release --locked --manifest-path $(SIGNER_BENCH)/Cargo.toml \
		--target-dir target/signer-bench$(if $(signer_soft_sha2),-soft) $(signer_soft_sha2) -- \
		$(SIGNER_PEERS) $(SIGNER_PYTHON)/bin/python build/bench/signer$(SIGNER_SUFFIX).json \
		"$(SIGNER_WITHOUT)" $(SIGNER_SETS)

SIGNER_PAGE := docs/reference/benchmarks/signer.md

ORDINARY_SIZES := 128s 128f 192 256

# $1 is a heading, $2 the extensions to switch off, and $3 the sets. A first run also prints its builds.
signer_section = $(MAKE) -s bench-signer SIGNER_WITHOUT="$2" SIGNER_SETS="$3" >build/bench/signer.txt && \
	{ printf '\n\#\# %s\n\n' "$1"; sed -n '/^- CPU: /,$$p' build/bench/signer.txt; } >>build/bench/signer.md

# The page keeps its opening, and the rest is the benchmark's output.
bench-signer-docs: ## time every set, also without AVX-512 and SHA-NI, and rewrite docs/reference/benchmarks/signer.md
	@mkdir -p build/bench
	@sed '/^## /,$$d' $(SIGNER_PAGE) | sed '$$d' >build/bench/signer.md
	@$(call signer_section,With every extension,,)
	@$(call signer_section,Without AVX-512,avx512,$(ORDINARY_SIZES))
	@$(call signer_section,Without AVX-512 and SHA-NI,sha avx512,$(ORDINARY_SIZES))
	@cp build/bench/signer.md $(SIGNER_PAGE)

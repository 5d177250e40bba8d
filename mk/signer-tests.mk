# The signer's tests that `make test` leaves out.

FULL_SIZE ?= sha2

.PHONY: test-no-std test-full-size test-aarch64
test-no-std: ## the signer's tests in its build without std, on this machine
	cargo test --locked -p ckb-sphincs-signer --no-default-features --features all-sets --test stream

test-full-size: ## make a real limited-use key and signature [FULL_SIZE="sha2 shake"]
	$(if $(filter-out sha2 shake,$(FULL_SIZE))$(if $(FULL_SIZE),,none),$(error FULL_SIZE takes sha2, shake or both))
	$(if $(SPHINCS_VECTORS),SPHINCS_VECTORS="$$(realpath "$(SPHINCS_VECTORS)")",env -u SPHINCS_VECTORS) \
		cargo test --locked -p ckb-sphincs-signer --features threads --test signer -- \
		--ignored --nocapture --exact $(FULL_SIZE:%=vectors::full_size_%)

test-aarch64: ## the signer's tests on 64-bit ARM, under qemu
	@mk/signer-aarch64.sh

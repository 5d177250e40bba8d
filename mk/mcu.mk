# The signer on a Cortex-M0 under qemu. tests/mcu asks for the images below as it needs them.

MCU := build/mcu
FIRMWARE := examples/firmware
MCU_PEERS := tests/mcu/peers
MCU_CC := arm-none-eabi-gcc -mcpu=cortex-m0 -mthumb -nostartfiles -T $(MCU_PEERS)/link.ld
MCU_TESTS := cargo run -q --locked -p ckb-sphincs-mcu --
MCU_PAGE := docs/guide/devices.md

.PHONY: mcu-tools test-mcu bench-mcu always
mcu-tools:
	@$(SETUP) need-packages qemu-system-arm gcc-arm-none-eabi libnewlib-arm-none-eabi

test-mcu: mcu-tools deps ## run the example firmware under qemu, and hold it to its limits [MCU_SETS="128f"]
	$(MCU_TESTS) test $(MCU_SETS)

bench-mcu: mcu-tools deps ## measure size against speed, and rewrite the table of docs/guide/devices.md
	$(MCU_TESTS) table $(MCU_PAGE)

# The words of a target's stem.
mcu_word = $(word $1,$(subst /, ,$*))

# <set>/<opt-level>/<bytes lent for the top tree>. Cargo knows whether there is work to do.
$(MCU)/ours/%.elf: always
	@mkdir -p $(@D)
	@SET=$(call mcu_word,1) CARGO_PROFILE_RELEASE_OPT_LEVEL=$(call mcu_word,2) TOP_BYTES=$(call mcu_word,3) \
	  mk/mcu-cargo.sh build --quiet --release --no-default-features \
	  --features ckb-sphincs-signer/$(call mcu_word,1)
	@cp target/firmware/thumbv6m-none-eabi/release/firmware $@

# <set>/<O2, O3 or Os>. Warnings are off, as they are of upstream's code.
mcu_ref_sources = $(filter-out randombytes,$(call signer_common,$1,$2)) $(call signer_ref,$1)
$(MCU)/ref/%.elf: $(MCU_PEERS)/ref.c $(MCU_PEERS)/link.ld mk/mcu.mk $(DEPS)
	@mkdir -p $(@D)
	@$(MCU_CC) -$(call mcu_word,2) -flto -ffunction-sections -fdata-sections -Wl,--gc-sections \
	  -w -I$(SPHINCSPLUS)/ref -DPARAMS=$(call params_of,$(call mcu_word,1)) $< \
	  $(patsubst %,$(SPHINCSPLUS)/ref/%.c,\
	    $(call mcu_ref_sources,$(call family_of,$(call mcu_word,1)),$(call thash_of,$(call mcu_word,1)))) -o $@

$(MCU)/loop.elf: $(MCU_PEERS)/loop.S $(MCU_PEERS)/link.ld
	@mkdir -p $(@D)
	@$(MCU_CC) $< -o $@

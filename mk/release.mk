# What is released: the list of code hashes, the pinned toolchain that must give them, and the
# binaries that the tool embeds.

DOCKER := docker
DOCKER_FLAGS :=
EVERY_LOCK = $(ALL_LOCKS:$(BUILD)/%/sphincsplus_lock=%)
LOCKS = $(EVERY_LOCK)
CHOSEN_LOCKS = $(foreach lock,$(LOCKS),\
  $(call one_of,$(call typed,lock),$(EVERY_LOCK),lock))

.PHONY: all-via-docker reproduce update-code-hashes check-released release-locks

all-via-docker: deps ## `make all all-in-one delegate`, on the pinned toolchain [DOCKER=buildah]
	@rm -rf $(BUILD)/docker && mk/copy-sources.sh $(BUILD)/docker/context
	$(DOCKER) build $(DOCKER_FLAGS) --build-arg BACKEND=$(CHOSEN_BACKEND) --build-arg SET=$(CHOSEN_SET) \
	  --file docker/Dockerfile --output type=local,dest=$(BUILD)/docker $(BUILD)/docker/context
	@cp $(BUILD)/docker/sphincsplus_lock $(BUILD)
	@echo "$(BUILD)/sphincsplus_lock is $(CHOSEN_SET) on the $(CHOSEN_BACKEND) back end"
	@echo "$(BUILD)/docker/all_in_one_lock is the all-in-one lock"
	@echo "$(BUILD)/docker/delegate_lock is the delegate lock"

reproduce: deps toolchain ## build twice and compare with crates/core/released-locks.txt [LOCKS=tuned/all-in-one]
	@$(require_pinned_compiler)
	@mk/reproduce.sh $(CHOSEN_LOCKS)

update-code-hashes: ## add changed locks to that list, and mark their old lines superseded [LOCKS=...]
	@$(MAKE) -s $(PARALLEL) $(CHOSEN_LOCKS:%=$(BUILD)/%/sphincsplus_lock)
	@$(require_pinned_compiler)
	@python3 docker/code_hashes.py write $(BUILD) $(CHOSEN_LOCKS)

# The locks that the tool embeds, as <file>:<build>.
RELEASED_SPHINCS := sphincsplus_lock:$(DEFAULT_SET) all_in_one_lock:all-in-one \
  standard_lock:slh-dsa-sha2-128s limited_use_lock:slh-dsa-sha2-128-24
RELEASED := $(RELEASED_SPHINCS) delegate_lock:delegate
released_build = $(BUILD)/tuned/$(lastword $(subst :, ,$1))/sphincsplus_lock
released_copy = crates/wallet/locks/$(firstword $(subst :, ,$1))
for_released = $(foreach lock,$(RELEASED),$1 $(call released_build,$(lock)) $(call released_copy,$(lock)) &&) true

check-released release-locks: $(foreach lock,$(RELEASED),$(call released_build,$(lock)))

check-released: ## fail if the tool's embedded locks differ from a fresh build
	@$(call with_pinned_compiler,$(call for_released,cmp) && echo "test embedded locks ... ok" || \
	  { echo "run 'make release-locks' if the change is meant" >&2; false; })

release-locks: ## copy fresh builds into crates/wallet/locks
	@$(require_pinned_compiler)
	$(call for_released,install -D -m 644)

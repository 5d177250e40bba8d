# The pinned toolchain, and the list of code hashes that it must give.

DOCKER := docker
DOCKER_FLAGS :=
EVERY_LOCK = $(ALL_LOCKS:$(BUILD)/%/sphincsplus_lock=%)
LOCKS = $(EVERY_LOCK)
CHOSEN_LOCKS = $(foreach lock,$(LOCKS),\
  $(call one_of,$(call typed,lock),$(EVERY_LOCK),lock))

.PHONY: all-via-docker reproduce update-code-hashes

all-via-docker: deps ## `make all` and the all-in-one lock, on the pinned toolchain [DOCKER=buildah]
	@rm -rf $(BUILD)/docker && docker/copy-sources.sh $(BUILD)/docker/context
	$(DOCKER) build $(DOCKER_FLAGS) --build-arg BACKEND=$(CHOSEN_BACKEND) --build-arg SET=$(CHOSEN_SET) \
	  --file docker/Dockerfile --output type=local,dest=$(BUILD)/docker $(BUILD)/docker/context
	@cp $(BUILD)/docker/sphincsplus_lock $(BUILD)
	@echo "$(BUILD)/sphincsplus_lock is $(CHOSEN_SET) on the $(CHOSEN_BACKEND) back end"
	@echo "$(BUILD)/docker/all_in_one_lock is the all-in-one lock"

reproduce: deps toolchain ## build twice and compare with docker/code-hashes.txt [LOCKS=tuned/all-in-one]
	@$(require_pinned_compiler)
	@docker/reproduce.sh $(CHOSEN_LOCKS)

update-code-hashes: ## rewrite that list
	@$(MAKE) -s $(PARALLEL) $(ALL_LOCKS)
	@$(require_pinned_compiler)
	@python3 docker/code_hashes.py write $(BUILD) $(EVERY_LOCK)

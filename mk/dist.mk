# The download: one file that needs nothing installed.

.PHONY: dist test-dist

dist: ## build/dist/: the tool for this system as one file, static on Linux, with its checksum
	mk/dist.sh $(BUILD)/dist

DEBIAN_ROOT := $(BUILD)/debian-root
AS_ROOT = $(if $(filter 0,$(shell id -u)),,sudo)

$(DEBIAN_ROOT).tar:
	@$(SETUP) need-packages debootstrap
	$(AS_ROOT) mk/debian-root.sh $@

test-dist: dist $(DEBIAN_ROOT).tar ## run that file's app in an empty Debian root; needs root or sudo
	@$(SETUP) need-packages curl file iproute2
	$(AS_ROOT) mk/test-dist.sh $(BUILD)/dist $(DEBIAN_ROOT).tar

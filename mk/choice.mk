# Which lock the user asked for: BACKEND, and either SET or upstream's PARAMS and THASH.

ifneq ($(and $(SET),$(PARAMS)$(THASH)),)
$(error give either SET, or PARAMS and THASH)
endif

# $(call typed,VARIABLE): its value without spaces or capitals
typed = $(shell echo '$(subst ',,$($1))' | tr -d '[:space:]' | tr '[:upper:]' '[:lower:]')

# $(call one_of,VALUE,KNOWN,WHAT): the value, or an error that lists the known ones.
# It compares with `subst`, since `filter` would take a % in the value as a pattern.
one_of = $(or $(strip $(foreach known,$2,$(if $(subst x$(known)x,,x$1x),,$(known)))),\
  $(error unknown $3 "$1"; the known ones are: $2))

BACKEND ?= tuned
PARAMS ?= sphincs-shake-128f
THASH ?= simple
# A FIPS 205 name leaves `simple` out. Any other THASH stays, and makes the name unknown.
FIPS205_SUFFIX = $(filter-out -simple,-$(call typed,THASH))
SET ?= $(PARAMS)$(if $(filter slh-dsa-%,$(call typed,PARAMS)),$(FIPS205_SUFFIX),-$(THASH))

CHOSEN_BACKEND = $(call one_of,$(call typed,BACKEND),$(BACKENDS),back end)
CHOSEN_SET = $(call one_of,$(call typed,SET),$(EVERY_SET),set)
CHOSEN_LOCK = $(BUILD)/$(CHOSEN_BACKEND)/$(CHOSEN_SET)/sphincsplus_lock

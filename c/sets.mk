# The 48 parameter sets, and what the build derives from a set's name.

SIZES := 128s 128f 192s 192f 256s 256f
ROUND3_SETS := $(foreach family,shake sha2 haraka,$(foreach thash,simple robust,\
  $(SIZES:%=sphincs-$(family)-%-$(thash))))
FIPS205_SETS := $(foreach family,sha2 shake,$(SIZES:%=slh-dsa-$(family)-%))
SETS := $(strip $(ROUND3_SETS) $(FIPS205_SETS))
DEFAULT_SET := sphincs-shake-128f-simple

# $(call fields,slh-dsa-sha2-128f) is "sphincs sha2 128f simple".
fields = $(subst -, ,$(1:slh-dsa-%=sphincs-%-simple))
family = $(word 2,$(fields))
thash = $(word 4,$(fields))
bits = $(patsubst %f,%,$(patsubst %s,%,$(word 3,$(fields))))
is_fips205 = $(if $(filter slh-dsa-%,$1),1,0)

# Upstream's name for the parameters: sphincs-sha2-128f.
params = sphincs-$(family)-$(word 3,$(fields))

# What the tuned back end's code depends on: sha2_128_simple.
variant = $(family)_$(bits)_$(thash)

# The round 3.1 `f` set with the same variant.
variant_set = sphincs-$(family)-$(bits)f-$(thash)

# Upstream's file with the hash function itself.
primitive = $(patsubst shake,fips202,$(family))

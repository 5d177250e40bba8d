# The parameter sets, and what the build reads from a set's name.
#
#   sphincs-sha2-192f-robust   a set of round 3.1 of NIST's competition
#   slh-dsa-sha2-192f          a set of the final standard, FIPS 205
#   slh-dsa-sha2-128-24        a limited-use set of NIST's draft SP 800-230
#
# A name gives the hash family, the security in bits, `s` for small signatures or `f` for fast
# signing, and the kind of tweakable hash, which upstream calls thash. In FIPS 205 that is `simple`.
# A limited-use set has the algorithms of FIPS 205, and a key that may sign 2^24 times.

SIZES := 128s 128f 192s 192f 256s 256f
ROUND3_SETS := $(foreach family,shake sha2 haraka,$(foreach thash,simple robust,\
  $(SIZES:%=sphincs-$(family)-%-$(thash))))
FIPS205_SETS := $(foreach family,sha2 shake,$(SIZES:%=slh-dsa-$(family)-%))
SETS := $(strip $(ROUND3_SETS) $(FIPS205_SETS))
# SETS has the 48 without a limit on use.
LIMITED_USE_SETS := slh-dsa-sha2-128-24 slh-dsa-shake-128-24
EVERY_SET := $(SETS) $(LIMITED_USE_SETS)
DEFAULT_SET := sphincs-shake-128f-simple

# Each function below takes a set, as in $(call family_of,slh-dsa-sha2-192s).
# The comment above it is its answer for that set.

# sphincs sha2 192s simple
words_of = $(subst 128 24,128-24,$(subst -, ,$(patsubst slh-dsa-%,sphincs-%-simple,$1)))
# sha2
family_of = $(word 2,$(call words_of,$1))
# 192s
size_of = $(word 3,$(call words_of,$1))
# simple
thash_of = $(word 4,$(call words_of,$1))
# 192
bits_of = $(subst -24,,$(subst f,,$(subst s,,$(call size_of,$1))))
# 1
is_fips205 = $(if $(filter slh-dsa-%,$1),1,0)
# 0
is_robust = $(if $(filter %-robust,$1),1,0)
# B, from $(call if_limited_use,slh-dsa-sha2-192s,A,B). It also takes what params_of gives.
if_limited_use = $(if $(filter %-128-24,$1),$2,$3)

# sphincs-sha2-192s, which is upstream's name for the parameters
params_of = sphincs-$(call family_of,$1)-$(call size_of,$1)

# A variant is a set without what the hashing does not depend on: `s` or `f`, and the standard.
# The sets of one variant share their hashing code, which is compiled once, for one of them.
# A limited-use set is a variant of its own, such as sha2_128_w4: its hash chains have 4 positions.

# sha2_192_simple
variant_of = $(call family_of,$1)_$(call bits_of,$1)_$(call if_limited_use,$1,w4,$(call thash_of,$1))
# sphincs-sha2-192f-simple, the set for which that variant is compiled
variant_set_of = $(call if_limited_use,$1,$1,sphincs-$(call family_of,$1)-$(call bits_of,$1)f-$(call thash_of,$1))

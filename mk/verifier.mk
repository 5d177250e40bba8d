# The code that verifies one set's signatures, and knows nothing of CKB. Its parts:
#
#   upstream         SPHINCS+ itself, from deps/sphincsplus, never edited
#   the thin layer   c/ckb-sphincsplus.c, through which a lock calls upstream, and for the
#                    limited-use sets c/limited-use.c
#   c/tuned/         in the tuned back end only: faster hashing, around generated kernels
#
# Each part has its rules and then its list of objects. Objects are linked in the order of these
# lists, so reordering one changes the locks' code hashes.

# $(call verifier_objects,BACKEND,SET)
verifier_objects = $(VM)/layer/$2.o $(call if_limited_use,$2,$(VM)/limited-use/$2.o) \
  $(call upstream_objects,$(VM)/upstream-$1,$2,$(call upstream_files_$1,$2)) \
  $(if $(filter tuned,$1),$(call tuned_objects,$2))

# $(call level_for,SET,LEVEL): the limited-use sets have a level of their own
level_for = $(call if_limited_use,$1,limited_use,$2)

# --- Upstream
#
# Our code is joined to upstream's by renaming functions with -D, in chosen files only.

# In sign.c, which calls these two: the calls go to the thin layer.
CALL_THE_LAYER := $(foreach name,hash_message randombytes,-D$(name)=ckb_sphincs_$(name))
# In the files that define these three: they get names that nobody calls, so the link drops them
# and takes those of c/tuned/seams.c.
MAKE_WAY_FOR_TUNED := $(foreach name,initialize_hash_function wots_pk_from_sig compute_root,\
  -D$(name)=upstream_$(name))

# For the limited-use sets, by file. c/limited-use.c gives the reasons.
LIMITED_USE_sign := -Dhash_message=ckb_sphincs_limited_use_hash_message \
  -Drandombytes=ckb_sphincs_randombytes
LIMITED_USE_address := $(foreach name,set_keypair_addr copy_keypair_addr,-D$(name)=upstream_$(name))
LIMITED_USE_hash_sha2 := -DCKB_SPHINCS_TWO_LAYERS
LIMITED_USE_hash_shake := -DCKB_SPHINCS_TWO_LAYERS

# $(call upstream_flags,BACKEND,PARAMS,FILE): the source file, and how to compile it
upstream_flags = -DPARAMS=$2 $(UPSTREAM)/$3.c \
  $(call if_limited_use,$2,$(LIMITED_USE_$3),$(if $(filter sign,$3),$(CALL_THE_LAYER))) \
  $(if $(and $(filter tuned,$1),$(filter hash_% wots utils,$3)),$(MAKE_WAY_FOR_TUNED))

# The stem is <params>/<file>.
$(VM)/upstream-ref/%.o: $(RULES) $(VM)/settings
	$(call compile_vm,ref,$(call upstream_flags,ref,$(*D),$(*F)))
$(VM)/upstream-tuned/%.o: $(RULES) $(VM)/settings
	$(call compile_vm,$(call level_for,$(*D),tuned),$(call upstream_flags,tuned,$(*D),$(*F)))

# Upstream's file with each family's hash function.
HASH_FILE_shake := fips202
HASH_FILE_sha2 := sha2
HASH_FILE_haraka := haraka

# $(call upstream_files_<backend>,SET): the files that verification needs. The tuned back end
# brings its own thash, SHA-2 and Haraka, and for the limited-use sets its own SHAKE.
upstream_files_both = sign address fors wots utils hash_$(call family_of,$1)
upstream_files_ref = $(call upstream_files_both,$1) \
  thash_$(call family_of,$1)_$(call thash_of,$1) $(HASH_FILE_$(call family_of,$1))
upstream_files_tuned = $(call upstream_files_both,$1) \
  $(if $(filter shake,$(call family_of,$1)),$(call if_limited_use,$1,,fips202))

# $(call params_for_file,SET,FILE): the parameters with which that file is compiled. The hash
# functions are slow to compile, so sets share them: fips202.c depends on no parameter, and the
# other two on the variant alone.
params_for_file = $(strip \
  $(if $(filter fips202,$2),sphincs-shake-128f,\
  $(if $(filter sha2 haraka,$2),$(call params_of,$(call variant_set_of,$1)),\
  $(call params_of,$1))))

# $(call upstream_objects,FOLDER,SET,FILES)
upstream_objects = $(foreach file,$3,$1/$(call params_for_file,$2,$(file))/$(file).o)

# --- The thin layer

# $(call layer_flags,SET)
layer_flags = -DPARAMS=$(call params_of,$1) -DCKB_SPHINCS_FIPS205=$(call is_fips205,$1)

# The stem is the set.
$(VM)/layer/%.o: c/ckb-sphincsplus.c $(VM_INPUTS)
	$(call compile_vm,$(call level_for,$*,tuned),$(WARNINGS) $(call layer_flags,$*))
$(VM)/limited-use/%.o: c/limited-use.c $(VM_INPUTS)
	$(call compile_vm,limited_use,$(WARNINGS) $(call layer_flags,$*))

# --- The tuned back end

# $(call tuned_flags,SET)
tuned_flags = -DPARAMS=$(call params_of,$1) -DTUNED_PREFIX=tuned_$(call variant_of,$1) \
  -DTUNED_ROBUST=$(call is_robust,$1)

# The stem is <set>/<file>.
$(VM)/backend/%.o: c/tuned/$$(*F).c $(VM_INPUTS)
	$(call compile_vm,$(call level_for,$(*D),ours),$(WARNINGS) $(call tuned_flags,$(*D)))

# The stem is the kernel's name, as c/tuned/gen/__main__.py lists it.
$(BUILD)/kernels/%.s: $(wildcard c/tuned/gen/*.py) | toolchain
	$(QUIET)mkdir -p $(@D) && python3 -B c/tuned/gen $* >$@
$(BUILD)/kernels/%.o: $(BUILD)/kernels/%.s $(RULES) $(VM)/settings
	$(assemble_vm)

# $(call kernels,NAMES): their objects
kernels = $(patsubst %,$(BUILD)/kernels/%.o,$1)

# $(call tuned_objects,SET)
tuned_objects = $(VM)/backend/$1/seams.o \
  $(VM)/backend/$(call variant_set_of,$1)/$(call family_of,$1).o \
  $(call kernels,$(call variant_of,$1)_chains) \
  $(call $(call if_limited_use,$1,limited_use,tuned)_extras_$(call family_of,$1),$1)

# $(call tuned_extras_<family>,SET): what only that family has
tuned_extras_shake = $(call kernels,keccak keccak_rounds $(call variant_of,$1)_node)
tuned_extras_haraka = $(call kernels,haraka)
# sha2-messages.c depends on no parameter, and only the simple sets have a kernel for a tree node.
tuned_extras_sha2 = $(VM)/backend/sphincs-sha2-128f-simple/sha2-messages.o \
  $(call kernels,sha256 sha512 $(if $(filter simple,$(call thash_of,$1)),$(call variant_of,$1)_node))
# The limited-use sets spend over half their cycles in trees, and have a kernel for a whole path.
limited_use_extras_shake = $(VM)/backend/$1/shake-messages.o \
  $(call kernels,keccak keccak_rounds shake_128_w4_path)
limited_use_extras_sha2 = $(VM)/backend/$1/sha2-messages.o \
  $(call kernels,sha256 sha512 sha2_128_w4_path)

# Adds comments for Frama-C to a copy of the parsers, and changes no code. memory.c and spans.c
# each say what the names stand for.
/^lock_status lock_witness_parse/,/^}/s|^  for (|/*@ EACH_FIELD */&|
/^static lock_status read_configuration/,/^}/s|^  for (|/*@ EACH_KEY */&|
/^static lock_status check_signers/,/^}/s|^  for (|/*@ EACH_SIGNER */&|
/^int main/,/^}/s|^  for (|/*@ EACH_SIGNATURE */&|
s|^  return key->scheme->verify(|/*@ THE_VERIFIER */&|

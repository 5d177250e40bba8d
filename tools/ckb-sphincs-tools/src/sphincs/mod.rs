//! SPHINCS+ round 3.1 and FIPS 205.

//! SPHINCS+ keys and signatures, and CKB transactions that use them.

pub mod sphincs;

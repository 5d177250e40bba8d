//! Builds transactions under the locks and runs them in CKB-VM.

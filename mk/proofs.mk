# The proofs of the kernels and the parsers.

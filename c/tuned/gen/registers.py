"""The RISC-V registers, and the roles that the kernels give them."""

CALLER_SAVED = [*(f"a{i}" for i in range(8)), *(f"t{i}" for i in range(7))]
# CKB-VM has no signals or interrupts, so ra, gp and tp can be borrowed like the rest.
CALLEE_SAVED = [*(f"s{i}" for i in range(12)), "ra", "gp", "tp"]
# A block's inputs and outputs, like a C function's arguments, take these in order.
REGISTERS = CALLER_SAVED + CALLEE_SAVED
# A subroutine gets its return address here and keeps it in its caller's first stack slot.
LINK = REGISTERS[-1]
# Most instructions have a two-byte form, which reaches only these.
COMPRESSIBLE = {"a0", "a1", "a2", "a3", "a4", "a5", "s0", "s1"}

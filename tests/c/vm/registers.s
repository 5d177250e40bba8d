# call_keeps_registers of check.h, and functions on which it must say no.

.macro for_each_kept action
  .set slot, 0
  .irp register, s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11, gp, tp
    \action \register
    .set slot, slot + 1
  .endr
.endm

.macro swap_in register
  sd \register, 16 + 8 * slot(t0)
  li \register, 0xa5c3f00fdeadbe00 + slot
.endm

.macro swap_out register
  li t1, 0xa5c3f00fdeadbe00 + slot
  xor t1, t1, \register
  or a0, a0, t1
  ld \register, 16 + 8 * slot(t0)
.endm

.macro clobberer register
  .text
1:
  # The top bit, which a 32-bit save would lose.
  binvi \register, \register, 63
  ret
  .section .rodata
  .dword 1b
.endm

.text
.globl call_keeps_registers
call_keeps_registers:
  # Not on the stack, since sp is under test.
  lla t0, saved
  sd ra, 0(t0)
  sd sp, 8(t0)
  for_each_kept swap_in
  mv t0, a0
  mv t1, a1
  .irp i, 0, 1, 2, 3, 4, 5
    ld a\i, 8 * \i(t1)
  .endr
  jalr t0
  lla t0, saved
  ld t1, 8(t0)
  xor a0, t1, sp
  mv sp, t1
  for_each_kept swap_out
  ld ra, 0(t0)
  seqz a0, a0
  ret

.section .rodata
.balign 8
# A list that ends with NULL.
.globl register_clobberers
register_clobberers:
  for_each_kept clobberer
  clobberer sp
  .dword 0

.bss
.balign 8
saved:
  .zero 16 + 8 * 14

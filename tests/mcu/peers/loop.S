/* A firmware whose length is known, to check the count of instructions. A request is a number N
 * of four bytes, and takes 2 N + 8 instructions. */

    .syntax unified
    .thumb
    .text
    .global reset
    .thumb_func
reset:
    adr r1, open_input
    movs r0, #1             /* SYS_OPEN */
    bkpt 0xab
    movs r4, r0
    sub sp, #16
    add r2, sp, #12
    str r2, [sp, #4]
request:
    movs r3, #4
    str r3, [sp, #8]
    str r4, [sp]
    mov r1, sp
    movs r0, #6             /* SYS_READ */
    bkpt 0xab
    ldr r3, [sp, #12]
1:  subs r3, #1
    bne 1b
    b request

    .balign 4
open_input:
    .word console, 0, 3
console:
    .asciz ":tt"

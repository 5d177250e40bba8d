// Keccak-f[1600] in the instructions of ARMv6-M (FIPS 202, 3.2), about 480 to a round.
//
//   r0  the state: 25 lanes, each its even bits and then its odd bits
//   r1  room for the result, in the same form. It may be the state.
//   r2  the 24 round constants, in the same form
//   r3  0 for only the first four lanes of the result, or 1 for all
//
// Only r3 and the count of rounds decide a branch or an address. r9 is left to the platform.

// The frame. Rounds go back and forth between two states, each 25 even halves and 25 odd ones.
.set .Lkeccak_first, 0
.set .Lkeccak_second, 200
.set .Lkeccak_odd_d, 400        // the odd halves of theta's D. The even ones are in high registers.
.set .Lkeccak_constant, 420     // the next round constant
.set .Lkeccak_end, 424          // the end of those
.set .Lkeccak_early_end, 428    // the same where only four lanes are wanted, and else no address
.set .Lkeccak_frame, 432

.macro keccak_add_two first, second
    ldm r7!, {r5, r6}
    eors \first, r5
    eors \second, r6
.endm

// r0 to r4: the parities of the columns of the 25 halves at r7.
.macro keccak_parities
    ldm r7!, {r0-r4}
    .rept 2
        keccak_add_two r0, r1
        keccak_add_two r2, r3
        keccak_add_two r4, r0
        keccak_add_two r1, r2
        keccak_add_two r3, r4
    .endr
.endm

// From the even parity of column \x, in \even, and the odd ones two columns to each side: the
// even half of D[x + 1], in \even, and the odd half of D[x - 1]. It overwrites \right.
.macro keccak_d x, even, left, right
    mov r5, \even
    rors \right, r7
    eors \right, r5
    mov \even, \right
    eors r5, \left
    str r5, [sp, #.Lkeccak_odd_d + 4 * ((\x + 4) % 5)]
.endm

.macro keccak_theta from
    add r7, sp, #\from
    keccak_parities
    mov r8, r0
    mov r10, r1
    mov r11, r2
    mov r12, r3
    mov lr, r4
    keccak_parities
    movs r7, #31
    movs r6, r2
    keccak_d 0, r8, r3, r2
    keccak_d 1, r10, r4, r3
    keccak_d 2, r11, r0, r4
    keccak_d 3, r12, r1, r0
    keccak_d 4, lr, r6, r1
.endm

// \word: the half of lane (\x, \y) after theta, rho and pi. An odd rotation swaps the halves.
.macro keccak_gather word, from, half, x, y, rho
    .set .Lkeccak_column, (\x + 3 * \y) % 5
    .set .Lkeccak_half, (\half + \rho) % 2
    .set .Lkeccak_turn, (32 - (\rho + 1 - \half) / 2) % 32
    ldr \word, [sp, #\from + 100 * .Lkeccak_half + 20 * \x + 4 * .Lkeccak_column]
    .if .Lkeccak_half
        ldr r0, [sp, #.Lkeccak_odd_d + 4 * .Lkeccak_column]
    .elseif .Lkeccak_column == 0
        mov r0, lr
    .elseif .Lkeccak_column == 1
        mov r0, r8
    .elseif .Lkeccak_column == 2
        mov r0, r10
    .elseif .Lkeccak_column == 3
        mov r0, r11
    .else
        mov r0, r12
    .endif
    eors \word, r0
    .if .Lkeccak_turn
        movs r0, #.Lkeccak_turn
        rors \word, r0
    .endif
.endm

// One half of row \y of the next state, to r7. The registers are so chosen that chi, which needs
// only two copies, leaves its results in the order that one store takes.
.macro keccak_row from, half, y, rho0, rho1, rho2, rho3, rho4
    keccak_gather r3, \from, \half, 0, \y, \rho0
    keccak_gather r5, \from, \half, 1, \y, \rho1
    keccak_gather r6, \from, \half, 2, \y, \rho2
    keccak_gather r1, \from, \half, 3, \y, \rho3
    keccak_gather r2, \from, \half, 4, \y, \rho4
    movs r0, r6
    bics r0, r5
    eors r0, r3
    movs r4, r5
    bics r4, r3
    eors r4, r2
    bics r3, r2
    eors r3, r1
    bics r2, r1
    eors r2, r6
    bics r1, r6
    eors r1, r5
    .if \y == 0                 // iota
        ldr r5, [sp, #.Lkeccak_constant]
        ldm r5!, {r6}
        str r5, [sp, #.Lkeccak_constant]
        eors r0, r6
    .endif
    stm r7!, {r0-r4}
.endm

// A round as far as its first row. It leaves the next round constant's address in r5.
.macro keccak_first_row from, to
    keccak_theta \from
    .irp half, 0, 1
        add r7, sp, #\to + 100 * \half
        keccak_row \from, \half, 0, 0, 44, 43, 21, 14
    .endr
.endm

.macro keccak_other_rows from, to
    .irp half, 1, 0
        .if \half == 0
            add r7, sp, #\to + 20
        .endif
        keccak_row \from, \half, 1, 28, 20, 3, 45, 61
        keccak_row \from, \half, 2, 1, 6, 25, 8, 18
        keccak_row \from, \half, 3, 27, 36, 10, 15, 56
        keccak_row \from, \half, 4, 62, 55, 39, 41, 2
    .endr
.endm

    push {r4-r7, lr}
    mov r4, r8
    mov r5, r10
    mov r6, r11
    push {r1, r4-r6}
    sub sp, #.Lkeccak_frame
    str r2, [sp, #.Lkeccak_constant]
    adds r2, #24 * 8
    str r2, [sp, #.Lkeccak_end]
    adds r2, r2, r3
    str r2, [sp, #.Lkeccak_early_end]
    .set .Lkeccak_at, .Lkeccak_first
    ldm r0!, {r2, r3}
    str r2, [sp, #.Lkeccak_at]
    str r3, [sp, #.Lkeccak_at + 100]
    .rept 8
        ldm r0!, {r2-r7}
        str r2, [sp, #.Lkeccak_at + 4]
        str r3, [sp, #.Lkeccak_at + 104]
        str r4, [sp, #.Lkeccak_at + 8]
        str r5, [sp, #.Lkeccak_at + 108]
        str r6, [sp, #.Lkeccak_at + 12]
        str r7, [sp, #.Lkeccak_at + 112]
        .set .Lkeccak_at, .Lkeccak_at + 12
    .endr

.Lkeccak_two_rounds:
    keccak_first_row .Lkeccak_first, .Lkeccak_second
    keccak_other_rows .Lkeccak_first, .Lkeccak_second
    keccak_first_row .Lkeccak_second, .Lkeccak_first
    ldr r6, [sp, #.Lkeccak_early_end]
    cmp r5, r6
    bne .Lkeccak_whole_round
    movs r2, #4
    b .Lkeccak_store
.Lkeccak_whole_round:
    keccak_other_rows .Lkeccak_second, .Lkeccak_first
    ldr r5, [sp, #.Lkeccak_constant]
    ldr r6, [sp, #.Lkeccak_end]
    cmp r5, r6
    beq .Lkeccak_store_all
    b .Lkeccak_two_rounds

.Lkeccak_store_all:
    movs r2, #25
.Lkeccak_store:
    ldr r0, [sp, #.Lkeccak_frame]
    mov r1, sp
.Lkeccak_store_lane:
    ldr r4, [r1, #100]
    ldm r1!, {r3}
    stm r0!, {r3, r4}
    subs r2, #1
    bne .Lkeccak_store_lane
    add sp, #.Lkeccak_frame + 4
    pop {r4-r6}
    mov r8, r4
    mov r10, r5
    mov r11, r6
    pop {r4-r7, pc}

// Rounds of SHA-256 in the instructions of ARMv6-M (FIPS 180-4, 6.2.2), 35 to a round.
//
//   r0  the eight working variables, read and written
//   r1  the block
//   r2  the round constants
//   r3  which rounds: 0 for the first four, 1 for the other sixty, 2 for all
//
// Only r3 and the count of rounds decide a branch or an address. r9 is left to the platform.

// Word \t of the schedule, which lies on the stack. \w holds word t - 2, and then this one.
// A rotation takes its distance from a register: r0 to r3 hold 17, 19 - 17, 7 and 18 - 7.
.macro sha256_word t, w
    lsrs r7, \w, #10
    rors \w, r0
    eors r7, \w
    rors \w, r1
    eors \w, r7
    ldr r6, [sp, #4 * (\t - 15)]
    lsrs r7, r6, #3
    rors r6, r2
    eors r7, r6
    rors r6, r3
    eors r7, r6
    adds \w, \w, r7
    ldr r6, [sp, #4 * (\t - 16)]
    adds \w, \w, r6
    ldr r6, [sp, #4 * (\t - 7)]
    adds \w, \w, r6
    str \w, [sp, #4 * \t]
.endm

// \sum = ROTR^last(x ^ ROTR^middle(x ^ ROTR^k(x))), which is three rotations of \x.
.macro sha256_sum sum, x, k, middle, last
    movs \sum, \x
    rors \sum, \k
    eors \sum, \x
    movs \k, #\middle
    rors \sum, \k
    eors \sum, \x
    movs \k, #\last
    rors \sum, \k
.endm

// One round. It leaves the new a in \b, c in \d, e in \f, g in \h and b ^ c in \k, so the next
// round swaps each pair. c itself waits in its register until it is d.
.macro sha256_round even, a, b, d, e, f, g, h, b_xor_c, k
    mov r6, \g                  // h + Ch, whose two halves have no bit in common
    bics r6, \e
    add r6, \h
    mov \h, \f
    ands \f, \e
    adds r6, r6, \f
    .if \even                   // W and K, of this round and of the next, whose h is this g
        pop {\f, \k}
        adds r6, r6, \f
        add \g, \k
        ldm r7!, {\f, \k}
        adds r6, r6, \f
        add \g, \k
    .endif
    movs \k, #13
    sha256_sum \f, \e, \k, 14, 11
    adds \f, \f, r6             // T1
    sha256_sum r6, \a, \k, 12, 22
    adds r6, r6, \f
    add \f, \d
    mov \d, \b
    movs \k, \a                 // Maj = b ^ (a ^ b) & (b ^ c)
    eors \k, \b
    ands \b_xor_c, \k
    eors \b, \b_xor_c
    adds \b, \b, r6
.endm

.macro sha256_four_rounds
    .rept 2
        sha256_round 1, r0, r1, r10, r2, r3, r11, r12, r4, r5
        sha256_round 0, r1, r0, r8, r3, r2, r12, r11, r5, r4
    .endr
.endm

    push {r4-r7, lr}
    mov r4, r8
    mov r5, r10
    mov r6, r11
    push {r0, r4-r6}
    mov r8, r0
    mov r10, r2
    mov r11, r3
    cmp r3, #0
    bne .Lsha256_schedule
    ldm r1!, {r4-r7}
    push {r4-r7}
    adds r2, #16
    mov lr, r2                  // where the constants end
    b .Lsha256_load

.Lsha256_schedule:
    adds r2, #128
    adds r2, #128
    mov lr, r2
    sub sp, #256
    mov r0, sp
    ldm r1!, {r2-r7}
    stm r0!, {r2-r7}
    ldm r1!, {r2-r7}
    stm r0!, {r2-r7}
    ldm r1!, {r2-r5}
    stm r0!, {r2-r5}
    movs r0, #17
    movs r1, #2
    movs r2, #7
    movs r3, #11
    .set .Lsha256_t, 16
    .rept 24
        sha256_word .Lsha256_t, r4
        sha256_word (.Lsha256_t+1), r5
        .set .Lsha256_t, .Lsha256_t + 2
    .endr

.Lsha256_load:
    mov r7, r8
    ldm r7!, {r0, r1, r4, r5}
    mov r8, r4
    eors r4, r1
    mov r6, r10
    mov r10, r5
    ldm r7!, {r2, r3, r5}
    ldr r7, [r7]
    mov r12, r7
    movs r7, r6
    mov r6, r11
    mov r11, r5
    // The loop has twelve rounds, so 4 and 64 start with its last four.
    cmp r6, #1
    beq .Lsha256_skip_four
    b .Lsha256_last_four
.Lsha256_skip_four:
    add sp, #16
    adds r7, #16
.Lsha256_twelve:
    sha256_four_rounds
    sha256_four_rounds
.Lsha256_last_four:
    sha256_four_rounds
    cmp r7, lr
    beq .Lsha256_store
    b .Lsha256_twelve

.Lsha256_store:
    pop {r7}                    // the rounds have popped the whole schedule
    mov r4, r8
    mov r5, r10
    stm r7!, {r0, r1, r4, r5}
    mov r4, r11
    mov r5, r12
    stm r7!, {r2-r5}
    pop {r4-r6}
    mov r8, r4
    mov r10, r5
    mov r11, r6
    pop {r4-r7, pc}

//! Clearing the registers that a call may leave its values in. Little else uses the wide ones, so
//! they would hold a secret until a signal or a core dump wrote it to memory.

use core::arch::asm;

#[inline(never)]
pub fn clear() {
    // SAFETY: each block names what it overwrites, and the CPU has its instructions.
    unsafe {
        #[cfg(feature = "std")]
        if is_x86_feature_detected!("avx512f") {
            asm!(
                ".irp i, 16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31",
                r"vpxord zmm\i, zmm\i, zmm\i",
                ".endr",
                ".irp i, 0,1,2,3,4,5,6,7",
                r"kxorw k\i, k\i, k\i",
                ".endr",
                clobber_abi("sysv64"),
                options(nomem, nostack),
            );
        }
        #[cfg(feature = "std")]
        if is_x86_feature_detected!("avx") {
            asm!("vzeroall", clobber_abi("sysv64"), options(nomem, nostack));
        }
        asm!(
            ".irp i, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15",
            r"xorps xmm\i, xmm\i",
            ".endr",
            ".irp name, eax,ecx,edx,esi,edi,r8d,r9d,r10d,r11d",
            r"xor \name, \name",
            ".endr",
            clobber_abi("sysv64"),
            options(nomem, nostack),
        );
    }
}

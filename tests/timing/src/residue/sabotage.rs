//! Takes one of the signer's wipes out of the running program, to show that the check notices.

use std::process::Command;

const RETURN: u8 = 0xc3;
const PAGE: usize = 4096;

unsafe extern "C" {
    /// The linker puts this where the program's file starts in memory.
    static __ehdr_start: u8;
}

/// Makes each copy of that wipe's function return at once.
pub fn disable(wipe: &str) {
    let symbol = match wipe {
        "stack" => "::zeroize_stack",
        "registers" => "ckb_sphincs_signer::wipe::registers::clear",
        "buffers" => "ckb_sphincs_signer::wipe::buffer::clear",
        _ => panic!("a wipe is of the `stack`, `registers` or `buffers`"),
    };
    let listing = Command::new("nm")
        .arg("--demangle")
        .arg(std::env::current_exe().unwrap())
        .output()
        .expect("nm, of binutils, is installed");
    let listing = String::from_utf8(listing.stdout).unwrap();
    let lines: Vec<_> = listing.lines().filter(|it| it.contains(symbol)).collect();
    assert!(!lines.is_empty(), "the program has no {symbol}");
    for line in lines {
        let offset = usize::from_str_radix(&line[..16], 16).unwrap();
        let start = &raw const __ehdr_start as usize + offset;
        let access = libc::PROT_READ | libc::PROT_WRITE | libc::PROT_EXEC;
        // SAFETY: this is the first byte of a function that returns nothing, and is not running.
        unsafe {
            assert_eq!(libc::mprotect((start / PAGE * PAGE) as _, PAGE, access), 0);
            (start as *mut u8).write_volatile(RETURN);
        }
    }
}

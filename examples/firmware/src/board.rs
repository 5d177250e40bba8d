//! All that depends on the board. This one is qemu's, and reaches the host by semihosting: put
//! your own link and random generator here.

use core::ops::ControlFlow;

use cortex_m_rt::{ExceptionFrame, exception};
use semihosting::{
    fs::File,
    io::{self, Read, Stdin, Stdout, Write},
    process,
};

pub struct Board {
    input: Stdin,
    output: Stdout,
    entropy: File,
}

impl Board {
    pub fn start() -> Self {
        match (io::stdin(), io::stdout(), File::open(c"/dev/urandom")) {
            (Ok(input), Ok(output), Ok(entropy)) => Self {
                input,
                output,
                entropy,
            },
            _ => process::abort(),
        }
    }

    /// Fills `bytes` from the host, and switches off if that has gone.
    pub fn receive(&mut self, bytes: &mut [u8]) {
        if self.input.read_exact(bytes).is_err() {
            process::exit(0);
        }
    }

    /// Breaks if the host did not take `bytes`.
    pub fn send(&mut self, bytes: &[u8]) -> ControlFlow<()> {
        match self.output.write_all(bytes) {
            Ok(()) => ControlFlow::Continue(()),
            Err(_) => ControlFlow::Break(()),
        }
    }

    /// Fills `bytes` from a generator that is fit for keys.
    pub fn random(&mut self, bytes: &mut [u8]) {
        if self.entropy.read_exact(bytes).is_err() {
            process::abort();
        }
    }
}

// After either of these, a real device would clear its RAM and reset.
#[exception]
unsafe fn HardFault(_: &ExceptionFrame) -> ! {
    process::abort()
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    process::abort()
}

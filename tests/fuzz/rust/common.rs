//! libFuzzer's entry point, and what holds for every parser.

use std::fmt::Display;

/// `libfuzzer-sys` would change a feature of `cc`, and so rebuild every crate that has C in it.
/// A panic cannot unwind from here, so it aborts, which libFuzzer reports.
#[unsafe(export_name = "LLVMFuzzerTestOneInput")]
unsafe extern "C" fn test_one_input(data: *const u8, size: usize) -> i32 {
    // SAFETY: libFuzzer passes a buffer of that size, which is not null even when it is empty.
    crate::fuzz(unsafe { std::slice::from_raw_parts(data, size) });
    0
}

/// The value, having checked that a refusal is short and safe to print on a terminal.
#[track_caller]
pub fn accepted<T>(result: Result<T, impl Display>) -> Option<T> {
    let message = match result {
        Ok(value) => return Some(value),
        Err(error) => error.to_string(),
    };
    assert!(!message.contains(char::is_control), "{message:?}");
    assert!(message.len() < 10_000, "{message:?}");
    None
}

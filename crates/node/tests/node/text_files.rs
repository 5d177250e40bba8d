//! Turning a file's bytes into text.

use ckb_sphincs_node::files::decode;
use ckb_sphincs_testkit::assert_fails;

const TEXT: &str = "Renée,100\r\n";

#[test]
fn a_byte_order_mark_names_the_encoding() {
    let marked = format!("\u{feff}{TEXT}");
    let utf16 = |bytes: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(bytes).collect();
    let forms: [Vec<u8>; _] = [
        TEXT.into(),
        marked.clone().into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ];
    for bytes in forms {
        assert_eq!(*decode(&bytes).unwrap(), TEXT);
    }
}

#[test]
fn other_bytes_fail_at_once() {
    let windows_1252 = b"Ren\xe9e,100";
    let spreadsheet = b"PK\x03\x04\x14\0\0\0";
    let unmarked_utf16 = b"1\x000\0";
    let cut_utf16 = b"\xff\xfe1\x000";
    for bytes in [&windows_1252[..], spreadsheet, unmarked_utf16, cut_utf16] {
        assert_fails(decode(bytes), "not in UTF-8");
    }
}

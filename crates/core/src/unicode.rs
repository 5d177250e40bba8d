//! What needs Unicode's tables. Under NFKD, an accent is the same however a system types it.

use zeroize::Zeroizing;

#[cfg(not(all(feature = "js", target_arch = "wasm32")))]
pub(crate) fn nfkd(text: &str) -> Zeroizing<String> {
    let mut normal = std::borrow::Cow::Borrowed(text);
    bip39::Mnemonic::normalize_utf8_cow(&mut normal);
    Zeroizing::new(normal.into_owned())
}

/// JavaScript has the tables, which would be a fifth of the npm package's download.
#[cfg(all(feature = "js", target_arch = "wasm32"))]
pub(crate) fn nfkd(text: &str) -> Zeroizing<String> {
    #[wasm_bindgen::prelude::wasm_bindgen]
    extern "C" {
        #[wasm_bindgen(js_namespace = ["String", "prototype", "normalize"])]
        fn call(text: &str, form: &str) -> String;
    }
    Zeroizing::new(call(text, "NFKD"))
}

#[cfg(not(all(feature = "js", target_arch = "wasm32")))]
pub(crate) fn lowercase(text: &str) -> Zeroizing<String> {
    Zeroizing::new(text.to_lowercase())
}

#[cfg(all(feature = "js", target_arch = "wasm32"))]
pub(crate) fn lowercase(text: &str) -> Zeroizing<String> {
    #[wasm_bindgen::prelude::wasm_bindgen]
    extern "C" {
        #[wasm_bindgen(js_namespace = ["String", "prototype", "toLowerCase"], js_name = call)]
        fn lowered(text: &str) -> String;
    }
    Zeroizing::new(lowered(text))
}

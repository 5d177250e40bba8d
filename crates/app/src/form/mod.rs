//! What the user has typed, and what is wrong with it.

mod fields;
mod reading;

use std::collections::HashMap;
use std::sync::Arc;

use ckb_sphincs_core::{Result, error};
use ckb_sphincs_node::files;
use ckb_sphincs_wallet::payees::Written;
use maud::{Markup, html};
use zeroize::Zeroizing;

pub use self::reading::{MAX_BODY, read};
use crate::view::advice;

/// Every form says which account it was shown for.
pub const ACCOUNT_FIELD: &str = "shown-for";

/// The error under the name `""` is about the whole form.
#[derive(Clone, Default)]
pub struct Form {
    values: HashMap<String, Zeroizing<String>>,
    files: HashMap<String, Arc<Upload>>,
    errors: Vec<(String, Markup)>,
}

pub struct Upload {
    bytes: Zeroizing<Vec<u8>>,
}

impl Form {
    /// A field without the spaces around it. One that is missing is empty.
    pub fn value(&self, name: &str) -> &str {
        self.values.get(name).map_or("", |it| it.trim())
    }

    /// A field exactly as it was typed.
    pub fn secret(&self, name: &str) -> Zeroizing<String> {
        self.values.get(name).cloned().unwrap_or_default()
    }

    /// A field that holds an amount of CKB.
    pub fn shannons(&self, name: &str) -> Result<u64> {
        let amount = Written::from_form(self.value(name))?.in_ckb();
        Ok(amount
            .ok_or_else(|| error!(Input, "type the amount in CKB"))??
            .0)
    }

    pub fn is_checked(&self, name: &str) -> bool {
        !self.value(name).is_empty()
    }

    /// The file of a field, unless none was chosen or it was too large.
    pub fn file(&self, name: &str) -> Option<Arc<Upload>> {
        self.files.get(name).cloned()
    }

    /// The path of a page that shows these fields as they are. None of them may be a secret.
    pub fn path_back(&self, path: &str, fields: &[&str]) -> String {
        let mut query = form_urlencoded::Serializer::new(String::new());
        query.extend_pairs(fields.iter().map(|name| (name, self.value(name))));
        format!("{path}?{}", query.finish())
    }

    pub fn set(&mut self, name: &str, value: &str) {
        self.values.insert(name.into(), value.to_owned().into());
    }

    /// The value, or else none, and the error goes beside the field.
    pub fn check<T>(&mut self, name: &str, result: Result<T>) -> Option<T> {
        let noted = result.map_err(|error| self.add_error(name, advice::words(&error)));
        noted.ok()
    }

    pub fn fail(&mut self, name: &str, words: &str) {
        self.add_error(name, html! { (words) });
    }

    pub fn has_errors(&self) -> bool {
        !self.errors.is_empty()
    }

    /// A field's first error is the one to mend.
    fn add_error(&mut self, name: &str, words: Markup) {
        if self.error(name).is_none() {
            self.errors.push((name.into(), words));
        }
    }

    fn error(&self, name: &str) -> Option<&Markup> {
        let found = self.errors.iter().find(|it| it.0 == name);
        found.map(|(_, words)| words)
    }
}

impl Upload {
    pub fn text(&self) -> Result<Zeroizing<String>> {
        files::decode(&self.bytes).map_err(|cause| error!(File, "this file {cause}"))
    }
}

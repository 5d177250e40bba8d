//! A form's fields as HTML. Each has its label, its hint and its error, and keeps what was typed,
//! unless that is a secret.

use maud::{Markup, Render, html};

use super::{ACCOUNT_FIELD, Form};
use crate::view::parts::{Tone, notice};

pub struct Field<'a> {
    form: &'a Form,
    name: &'a str,
    label: &'a str,
    kind: Kind,
    hint: Option<String>,
    suggestions: Vec<String>,
}

enum Kind {
    Text {
        is_secret: bool,
    },
    Password,
    Area {
        is_secret: bool,
    },
    Upload,
    /// Each value with its label.
    Select(Vec<(String, String)>),
    /// Each value with its label and its hint.
    Radios(Vec<[String; 3]>),
    Checkbox,
}

impl Form {
    pub fn post(&self, action: &str, fields: Markup) -> Markup {
        self.around(action, None, fields)
    }

    pub fn post_files(&self, action: &str, fields: Markup) -> Markup {
        self.around(action, Some("multipart/form-data"), fields)
    }

    fn around(&self, action: &str, encoding: Option<&str>, fields: Markup) -> Markup {
        html! {
            form method="post" action=(action) enctype=[encoding] autocomplete="off" {
                @if let Some(error) = self.error("") {
                    // The focus brings it into view, as the form can be far down the page.
                    div tabindex="-1" autofocus { (notice(Tone::Bad, error.clone())) }
                }
                (self.hidden(ACCOUNT_FIELD, self.value(ACCOUNT_FIELD)))
                (fields)
            }
        }
    }

    pub fn hidden(&self, name: &str, value: &str) -> Markup {
        html! { input type="hidden" name=(name) value=(value); }
    }

    pub fn text<'a>(&'a self, name: &'a str, label: &'a str) -> Field<'a> {
        self.field(name, label, Kind::Text { is_secret: false })
    }

    /// A word of a phrase. It can be read while it is typed, and is never sent back.
    pub fn secret_text<'a>(&'a self, name: &'a str, label: &'a str) -> Field<'a> {
        self.field(name, label, Kind::Text { is_secret: true })
    }

    pub fn password<'a>(&'a self, name: &'a str, label: &'a str) -> Field<'a> {
        self.field(name, label, Kind::Password)
    }

    pub fn area<'a>(&'a self, name: &'a str, label: &'a str) -> Field<'a> {
        self.field(name, label, Kind::Area { is_secret: false })
    }

    pub fn secret_area<'a>(&'a self, name: &'a str, label: &'a str) -> Field<'a> {
        self.field(name, label, Kind::Area { is_secret: true })
    }

    pub fn upload<'a>(&'a self, name: &'a str, label: &'a str) -> Field<'a> {
        self.field(name, label, Kind::Upload)
    }

    pub fn checkbox<'a>(&'a self, name: &'a str, label: &'a str) -> Field<'a> {
        self.field(name, label, Kind::Checkbox)
    }

    /// `options` are values with their labels.
    pub fn select<'a>(
        &'a self,
        name: &'a str,
        label: &'a str,
        options: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>,
    ) -> Field<'a> {
        let options = options.into_iter().map(|it| (it.0.into(), it.1.into()));
        self.field(name, label, Kind::Select(options.collect()))
    }

    /// `options` are values with their labels and hints.
    pub fn radios<'a>(
        &'a self,
        name: &'a str,
        legend: &'a str,
        options: impl IntoIterator<Item = (impl Into<String>, impl Into<String>, impl Into<String>)>,
    ) -> Field<'a> {
        let options = options.into_iter();
        let options = options.map(|it| [it.0.into(), it.1.into(), it.2.into()]);
        self.field(name, legend, Kind::Radios(options.collect()))
    }

    fn field<'a>(&'a self, name: &'a str, label: &'a str, kind: Kind) -> Field<'a> {
        Field {
            form: self,
            name,
            label,
            kind,
            hint: None,
            suggestions: Vec::new(),
        }
    }
}

impl Field<'_> {
    pub fn hint(self, hint: impl Into<String>) -> Self {
        let hint = Some(hint.into());
        Self { hint, ..self }
    }

    /// What the browser offers while the user types.
    pub fn suggest(mut self, suggestions: impl IntoIterator<Item = String>) -> Self {
        self.suggestions.extend(suggestions);
        self
    }

    fn id(&self, part: &str) -> String {
        format!("{}-{part}", self.name)
    }

    fn control(&self) -> Markup {
        let name = self.name;
        let value = self.form.value(name);
        let is_wrong = self.form.error(name).is_some();
        let invalid = is_wrong.then_some("true");
        let notes = (is_wrong || self.hint.is_some()).then(|| self.id("notes"));
        let list = (!self.suggestions.is_empty()).then(|| self.id("list"));
        // The browser gives the focus to the first field that asks for it.
        html! {
            @match &self.kind {
                Kind::Text { is_secret } => {
                    input type="text" id=(name) name=(name) value=[(!is_secret).then_some(value)]
                        list=[&list] spellcheck="false" autocapitalize="off" data-secret[*is_secret]
                        aria-invalid=[invalid] aria-describedby=[&notes] autofocus[is_wrong];
                    @if let Some(list) = &list {
                        datalist id=(list) {
                            @for it in &self.suggestions { option value=(it) {} }
                        }
                    }
                }
                Kind::Password => {
                    input type="password" id=(name) name=(name) autocomplete="off" data-secret
                        aria-invalid=[invalid] aria-describedby=[&notes] autofocus[is_wrong];
                }
                Kind::Area { is_secret } => {
                    textarea id=(name) name=(name) rows="4" autocomplete="off" spellcheck="false"
                        autocapitalize="off" translate="no" data-secret[*is_secret]
                        aria-invalid=[invalid] aria-describedby=[&notes] autofocus[is_wrong] {
                        @if !is_secret { (value) }
                    }
                }
                Kind::Upload => {
                    input type="file" id=(name) name=(name)
                        aria-invalid=[invalid] aria-describedby=[&notes] autofocus[is_wrong];
                }
                Kind::Select(options) => {
                    select id=(name) name=(name)
                        aria-invalid=[invalid] aria-describedby=[&notes] autofocus[is_wrong] {
                        @for (it, label) in options {
                            option value=(it) selected[it == value] { (label) }
                        }
                    }
                }
                Kind::Radios(options) => {
                    @for [it, label, hint] in options {
                        label.choice {
                            input type="radio" name=(name) value=(it) checked[it == value]
                                aria-describedby=[&notes] autofocus[is_wrong];
                            span { strong { (label) } span.hint { (hint) } }
                        }
                    }
                }
                Kind::Checkbox => {
                    input type="checkbox" id=(name) name=(name) value="yes"
                        checked[!value.is_empty()]
                        aria-invalid=[invalid] aria-describedby=[&notes] autofocus[is_wrong];
                }
            }
        }
    }

    fn notes(&self) -> Markup {
        html! {
            div id=(self.id("notes")) {
                @if let Some(error) = self.form.error(self.name) {
                    div.error id=(self.id("error")) role="alert" { (error) }
                }
                @if let Some(hint) = &self.hint { div.hint { (hint) } }
            }
        }
    }
}

impl Render for Field<'_> {
    fn render(&self) -> Markup {
        html! {
            @match self.kind {
                Kind::Radios(_) => {
                    fieldset.field { legend { (self.label) } (self.control()) (self.notes()) }
                }
                Kind::Checkbox => {
                    div.field { label.check { (self.control()) (self.label) } (self.notes()) }
                }
                _ => {
                    div.field { label for=(self.name) { (self.label) } (self.control()) (self.notes()) }
                }
            }
        }
    }
}

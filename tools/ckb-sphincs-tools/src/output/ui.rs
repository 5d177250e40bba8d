//! The terminal. Results go to standard output; progress, reviews and questions to standard error.

use std::cell::{Cell, RefCell};
use std::io::{self, IsTerminal, Write};

use ckb_sphincs_core::review::Place;
use ckb_sphincs_core::signer::caveat;
use ckb_sphincs_core::sphincs::{ParamSet, Watcher};
use ckb_sphincs_core::text::is_inert;
use ckb_sphincs_core::{Error, Result, ensure, error};
use ckb_sphincs_wallet::Staleness;
use ckb_sphincs_wallet::orders::Note;
use serde_json::{Map, Value, json};

use super::progress::Spinner;
use super::{advice, stdout};

pub struct Ui {
    pub json: bool,
    spinner: Spinner,
    has_reported: Cell<bool>,
    added_fields: RefCell<Map<String, Value>>,
    /// That the node is behind, unless the command ends by refusing it for that.
    stale_warning: Cell<Option<String>>,
}

impl Ui {
    pub fn new(json: bool) -> Self {
        Self {
            json,
            spinner: Spinner::default(),
            has_reported: Cell::default(),
            added_fields: RefCell::default(),
            stale_warning: Cell::default(),
        }
    }

    /// Gives the JSON report a field, whichever command makes it.
    pub fn add_to_report(&self, name: &str, value: Value) {
        self.added_fields.borrow_mut().insert(name.into(), value);
    }

    /// Keeps the warning about a stale node for the result or the error.
    pub fn warn_of_staleness_later(&self, text: String) {
        self.stale_warning.set(Some(text));
    }

    fn warn_of_staleness(&self) {
        self.stale_warning.take().inspect(|it| self.warn(it));
    }

    /// Prints a command's result in the form that was asked for.
    pub fn report(&self, text: &str, json: &Value) -> Result<()> {
        self.has_reported.set(true);
        let mut json = json.clone();
        if let Some(fields) = json.as_object_mut() {
            fields.extend(self.added_fields.take());
        }
        if self.json {
            self.print(&format!("{json:#}"))
        } else {
            self.print(text.trim_end())
        }
    }

    /// Reports on a file that is written. The exit code must say so, even if nothing else can.
    pub fn report_written(&self, text: &str, json: &Value) {
        if let Err(cause) = self.report(text, json) {
            self.warn(&format!("{cause}. The command has done its work:\n{text}"));
        }
    }

    pub fn print(&self, text: &str) -> Result<()> {
        self.write(&(escaped(text) + "\n"))
    }

    /// Prints the whole of a file, which can start with a byte order mark.
    pub fn print_file(&self, text: &str) -> Result<()> {
        let body = text.trim_start_matches('\u{feff}');
        let mark = &text[..text.len() - body.len()];
        self.write(&format!("{mark}{}", escaped(body)))
    }

    fn write(&self, text: &str) -> Result<()> {
        self.warn_of_staleness();
        self.stop_progress();
        stdout::write(text)
            .map_err(|cause| error!(File, "cannot write to standard output: {cause}"))
    }

    pub fn note(&self, text: &str) {
        note(&self.spinner, text);
    }

    pub fn warn(&self, text: &str) {
        self.warner()(text);
    }

    /// [`warn`](Self::warn), for any thread.
    pub fn warner(&self) -> impl Fn(&str) + Send + Sync + use<> {
        let spinner = self.spinner.clone();
        move |text| note(&spinner, &format!("warning: {text}"))
    }

    pub fn warn_of_notes(&self, notes: &[Note]) {
        for note in notes {
            self.warn(&advice::note(note));
        }
    }

    /// Says what is wrong with the code of an address that is to receive.
    pub fn warn_about(&self, place: &Place) {
        place.warnings().iter().for_each(|it| self.warn(it));
    }

    /// Whether a person reads the report and can answer, and not a script.
    pub fn is_watched(&self) -> bool {
        !self.json && io::stdin().is_terminal() && io::stdout().is_terminal()
    }

    pub fn note_choice_of(&self, set: Option<ParamSet>) {
        set.and_then(caveat).iter().for_each(|it| self.warn(it));
    }

    pub fn fail(&self, error: &Error) {
        if error.cause::<Staleness>().is_some() {
            self.stale_warning.take();
        }
        self.warn_of_staleness();
        let message = advice::message(error);
        self.note(&format!("error: {message}"));
        // Standard output holds one JSON value at most.
        if self.json && !self.has_reported.get() {
            let mut details = json!({ "kind": error.kind(), "message": message });
            if let Some(hash) = error.tx_hash() {
                details["tx_hash"] = json!(hash);
            }
            super::payment::add_details(error, &mut details);
            let report = json!({ "error": details });
            let _ = self.report("", &report);
        }
    }

    /// Shows what is going on until the next output: a spinner on a terminal, otherwise a line.
    pub fn progress(&self, step: &str) {
        if !io::stderr().is_terminal() {
            return self.note(&format!("{step}..."));
        }
        self.spinner.start(step);
    }

    pub fn stop_progress(&self) {
        self.spinner.stop();
    }

    /// Shows how far a limited-use key's long work has come.
    pub fn watcher(&self) -> Watcher {
        self.spinner.watcher()
    }

    /// Fails before any work is done if a question could not be asked later.
    pub fn ensure_can_ask(&self, is_answered: bool) -> Result<()> {
        let can_ask = is_answered || io::stdin().is_terminal();
        ensure!(
            can_ask,
            Input,
            "there is no terminal to ask on: pass --yes to go ahead"
        );
        Ok(())
    }

    pub fn confirm(&self, question: &str, is_answered: bool) -> Result<()> {
        if is_answered {
            return Ok(());
        }
        let answer = self.ask(&format!("{question} [y/N]"))?;
        let agreed = matches!(answer.trim().to_lowercase().as_str(), "y" | "yes");
        ensure!(agreed, Refused, "cancelled: nothing was done");
        Ok(())
    }

    /// Asks for a line that is no secret.
    pub fn ask(&self, question: &str) -> Result<String> {
        self.stop_progress();
        let mut answer = String::new();
        write!(io::stderr(), "{} ", escaped(question))
            .and_then(|()| io::stdin().read_line(&mut answer))
            .map_err(|cause| error!(Input, "cannot read the answer: {cause}"))?;
        Ok(answer)
    }
}

fn note(spinner: &Spinner, text: &str) {
    spinner.stop();
    // There is nowhere left to report that standard error is closed.
    let _ = writeln!(io::stderr(), "{}", escaped(text.trim_end()));
}

/// The last guard for foreign text that nobody made `printable`. JSON keeps its meaning.
fn escaped(text: &str) -> String {
    // With the spaces and joiners that ordinary French, Japanese and Persian have.
    const ALSO_KEPT: &str = "\n\t\u{a0}\u{202f}\u{3000}\u{200c}\u{200d}";
    let mut shown = String::with_capacity(text.len() + 1);
    for character in text.chars() {
        if is_inert(character) || ALSO_KEPT.contains(character) {
            shown.push(character);
        } else {
            let units = character.encode_utf16(&mut [0; 2]).to_vec();
            shown.extend(units.iter().map(|unit| format!("\\u{unit:04x}")));
        }
    }
    shown
}

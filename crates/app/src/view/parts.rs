//! The small things that pages share.

use ckb_sphincs_core::Error;
use ckb_sphincs_core::amount::Ckb;
use ckb_sphincs_core::asset::token::Token;
use ckb_sphincs_core::provenance::Keeping;
use ckb_sphincs_core::review::Place;
use ckb_sphincs_core::since::date_to_text;
use ckb_sphincs_core::text::is_inert;
use maud::{Markup, html};
use qrcode::{Color, QrCode};

use super::{Names, advice};

/// So many characters at each end of an address stand out, or stand for all of it.
const ENDS: usize = 8;

#[derive(Clone, Copy)]
pub enum Tone {
    Info,
    Good,
    Warning,
    Bad,
}

impl Tone {
    pub fn class(self) -> &'static str {
        match self {
            Self::Info => "info",
            Self::Good => "good",
            Self::Warning => "warning",
            Self::Bad => "bad",
        }
    }
}

pub fn notice(tone: Tone, words: Markup) -> Markup {
    let role = matches!(tone, Tone::Bad).then_some("alert");
    html! { div.notice.(tone.class()) role=[role] { (words) } }
}

/// A library's warning about some addresses. That about a lock's owner is put in plain words, and
/// left out if the owner is the user.
pub fn warning<'p>(
    text: &str,
    places: impl IntoIterator<Item = &'p Place>,
    names: &Names,
) -> Markup {
    let mut codes = places.into_iter().filter_map(|it| it.code.as_ref());
    let keeper = codes.find_map(|code| match &code.keeping {
        Keeping::Spendable {
            owner,
            is_quantum_safe: true,
            ..
        } if !code.deployment.is_upgradable() => {
            let is_its = code.warnings().last().is_some_and(|it| it == text);
            is_its.then_some(owner)
        }
        _ => None,
    });
    if keeper.is_some_and(|it| names.is_own(it)) {
        return html! {};
    }
    let words = html! {
        @if let Some(keeper) = keeper {
            "The lock is not installed for ever. If its owner, " code { (shorten(keeper)) }
            ", takes it away, the funds under it are frozen until someone installs it again."
        } @else {
            (sentence(text))
        }
    };
    notice(Tone::Warning, words)
}

pub fn problem(error: &Error) -> Markup {
    notice(Tone::Bad, advice::words(error))
}

pub fn spinner(step: &str) -> Markup {
    html! {
        div.working {
            span.spinner aria-hidden="true" {}
            span data-status { @if step.is_empty() { "One moment" } @else { (step) } "…" }
        }
    }
}

pub fn submit(label: &str) -> Markup {
    html! { div.actions { button.button { (label) } } }
}

/// A library's message as a sentence, with nothing in it that is unseen or turns the text around.
pub fn sentence(text: impl ToString) -> String {
    let text = text.to_string();
    let text = text.trim_start_matches([':', ' ']).trim_end();
    let mut sentence = String::new();
    for character in text.chars() {
        if sentence.is_empty() && character.is_ascii_lowercase() {
            sentence.push(character.to_ascii_uppercase());
        } else if character == '\n' || is_inert(character) {
            sentence.push(character);
        } else {
            sentence.extend(character.escape_debug());
        }
    }
    if !sentence.ends_with(['.', '?', '!']) {
        sentence.push('.');
    }
    sentence
}

pub fn ckb(shannons: u64) -> Markup {
    let text = Ckb(shannons).to_string();
    amount(text.trim_end_matches(" CKB"), "CKB")
}

/// A token's amount. Anyone can give a token any name, so one that nothing backs is marked.
pub fn token(token: &Token) -> Markup {
    html! {
        (amount(&token.number(), token.label.as_ref().map_or("units", |it| it.symbol())))
        @if !token.label.as_ref().is_some_and(|it| it.is_trusted()) {
            " " span.doubt title={ "Token " (format!("{:#x}", token.type_hash())) } {
                (token_doubt(token))
            }
        }
    }
}

/// What tells a token from another that has taken its name.
fn token_doubt(token: &Token) -> String {
    let hash = shorten(&format!("{:#x}", token.type_hash()));
    match token.label {
        Some(_) => format!("unverified {hash}"),
        None => format!("unnamed token {hash}"),
    }
}

pub fn ckb_in_words(shannons: u64) -> String {
    let (whole, fraction) = grouped(Ckb(shannons).to_string().trim_end_matches(" CKB"));
    format!("{whole}{fraction} CKB")
}

pub fn token_in_words(token: &Token) -> String {
    let (whole, fraction) = grouped(&token.number());
    match &token.label {
        Some(label) if label.is_trusted() => format!("{whole}{fraction} {}", label.symbol()),
        Some(label) => format!(
            "{whole}{fraction} {} ({})",
            label.symbol(),
            token_doubt(token)
        ),
        None => format!("{whole} units ({})", token_doubt(token)),
    }
}

fn amount(number: &str, unit: &str) -> Markup {
    let (whole, fraction) = grouped(number);
    html! { span.amount { (whole) span.fraction { (fraction) } " " span.unit { (unit) } } }
}

/// The whole part with its thousands grouped, and the rest from the point on.
fn grouped(number: &str) -> (String, String) {
    let (whole, fraction) = number.split_at(number.find('.').unwrap_or(number.len()));
    let mut grouped = String::new();
    for (at, digit) in whole.chars().enumerate() {
        if at > 0 && (whole.len() - at).is_multiple_of(3) {
            grouped.push(',');
        }
        grouped.push(digit);
    }
    (grouped, fraction.into())
}

/// A whole address or hash.
pub fn address(address: &str) -> Markup {
    let end = address.len().saturating_sub(ENDS);
    let (start, end) = address.split_at_checked(end).unwrap_or((address, ""));
    html! { code.address translate="no" { (start) b { (end) } } }
}

/// Its two ends, for a list. They are too little to pay to.
pub fn shorten(text: &str) -> String {
    let end = text.get(text.len().saturating_sub(ENDS)..);
    match text.get(..ENDS).zip(end) {
        Some((start, end)) if text.len() > 2 * ENDS => format!("{start}…{end}"),
        _ => text.into(),
    }
}

pub fn copyable(text: &str) -> Markup {
    html! {
        div.copyable {
            (address(text))
            button.button.quiet.small type="button" data-copy=(text) { "Copy" }
        }
    }
}

/// A moment, which the browser shows in the user's own time.
pub fn date(seconds: u64) -> Markup {
    let exact = date_to_text(seconds);
    match exact.strip_suffix('Z').and_then(|it| it.rsplit_once(':')) {
        Some((minute, _)) => html! { time datetime=(exact) { (minute.replace('T', " ")) " UTC" } },
        None => html! { (exact) },
    }
}

/// It is dark on light in either theme, as some cameras read no other.
pub fn qr(text: &str) -> Markup {
    const MARGIN: usize = 4;
    let Ok(code) = QrCode::new(text) else {
        return html! { p.muted { "This is too long for a QR code." } };
    };
    let width = code.width();
    let modules = code.to_colors().into_iter().enumerate();
    let dark = modules.filter(|(_, color)| *color == Color::Dark);
    let square = |at| format!("M{} {}h1v1h-1z", at % width + MARGIN, at / width + MARGIN);
    let outline = String::from_iter(dark.map(|(at, _)| square(at)));
    let size = width + 2 * MARGIN;
    html! {
        svg.qr viewBox={ "0 0 " (size) " " (size) } role="img" aria-label="QR code"
            shape-rendering="crispEdges" {
            rect width=(size) height=(size) fill="#fff" {}
            path d=(outline) fill="#000" {}
        }
    }
}

//! Reading a form from a request, within limits.

use std::sync::Arc;

use axum::body::to_bytes;
use axum::extract::{FromRequest, Multipart, Request};
use axum::http::header::CONTENT_TYPE;
use ckb_sphincs_core::{Error, Result, ensure, error};
use zeroize::Zeroizing;

use super::{Form, Upload};

/// A file over its limit is read and dropped up to this size, as a browser shows no answer that
/// comes before it has sent all.
pub const MAX_BODY: usize = 256 << 20;
/// The most bytes in all fields that are not files.
const MAX_TEXT: usize = 256 << 10;
const MAX_FIELDS: usize = 1000;

impl Form {
    /// Reads a query, or a form with no files.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let mut form = Self::default();
        for (count, (name, value)) in form_urlencoded::parse(bytes).enumerate() {
            ensure!(count < MAX_FIELDS, Input, "the form has too many fields");
            form.values.insert(name.into(), value.into_owned().into());
        }
        Ok(form)
    }
}

/// Reads a posted form, whose files may have `limit` bytes together.
pub async fn read(request: Request, limit: u64) -> Result<Form> {
    let media_type = request.headers().get(CONTENT_TYPE);
    if limit > 0 && media_type.is_some_and(|it| it.as_bytes().starts_with(b"multipart/")) {
        let parts = Multipart::from_request(request, &()).await;
        return read_parts(parts.map_err(unreadable)?, limit as usize).await;
    }
    let body = to_bytes(request.into_body(), MAX_TEXT).await;
    Form::parse(&body.map_err(unreadable)?)
}

async fn read_parts(mut parts: Multipart, limit: usize) -> Result<Form> {
    let mut form = Form::default();
    let mut room_for_files = limit;
    let mut room_for_text = MAX_TEXT;
    for _ in 0..=MAX_FIELDS {
        let Some(mut field) = parts.next_field().await.map_err(unreadable)? else {
            return Ok(form);
        };
        let name = field.name().unwrap_or_default().to_owned();
        let file_name = field.file_name().map(str::to_owned);
        let room = match file_name {
            Some(_) => &mut room_for_files,
            None => &mut room_for_text,
        };
        let mut bytes = Zeroizing::new(Vec::new());
        let mut fits = true;
        while let Some(chunk) = field.chunk().await.map_err(unreadable)? {
            fits &= bytes.len() + chunk.len() <= *room;
            if fits {
                bytes.extend_from_slice(&chunk);
            }
        }
        *room -= bytes.len();
        match file_name {
            Some(_) if !fits => {
                let most = in_words(limit);
                form.fail(
                    &name,
                    &format!("This file is too large. The limit is {most}."),
                );
            }
            // That is what a browser sends where no file was chosen.
            Some(file_name) if file_name.is_empty() && bytes.is_empty() => {}
            Some(_) => {
                form.files.insert(name, Arc::new(Upload { bytes }));
            }
            None if !fits => return Err(unreadable(())),
            None => form.set(&name, str::from_utf8(&bytes).map_err(unreadable)?),
        }
    }
    Err(error!(Input, "the form has too many fields"))
}

fn in_words(bytes: usize) -> String {
    match bytes >> 20 {
        0 => format!("{} kB", bytes >> 10),
        megabytes => format!("{megabytes} MB"),
    }
}

/// The cause is left out, as it can quote the form.
fn unreadable<T>(_: T) -> Error {
    error!(
        Input,
        "the form is too large, or did not arrive whole: go back, and try with less"
    )
}

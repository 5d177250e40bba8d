//! The app, used over HTTP, on the embedded chain.

mod everyday;
mod support;

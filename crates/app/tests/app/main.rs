//! The app, used over HTTP, on the embedded chain.

mod demo;
mod everyday;
mod get_safe;
mod start;
mod support;

//! The app, used over HTTP, on the embedded chain.

mod access;
mod accounts;
mod demo;
mod everyday;
mod get_safe;
mod once;
mod start;
mod support;

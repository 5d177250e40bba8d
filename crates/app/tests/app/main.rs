//! The app, used over HTTP, on the embedded chain.

mod access;
mod accounts;
mod cosign;
mod dao;
mod demo;
mod everyday;
mod get_safe;
mod once;
mod start;
mod support;
mod vaults;

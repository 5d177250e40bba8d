//! What the user is shown, as text or as JSON.

pub mod advice;
pub mod history;
pub mod migration;
pub mod payment;
pub mod pending;
mod progress;
pub mod report;
pub mod stdout;
pub mod ui;
pub mod vault;

//! What the user is shown, as text or as JSON.

mod progress;
pub mod report;
pub mod stdout;
pub mod ui;

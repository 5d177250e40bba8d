//! What pages are made of.

pub mod advice;
pub mod layout;
mod names;
pub mod parts;
pub mod review;

pub use self::names::Names;

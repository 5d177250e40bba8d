//! A wallet in the browser: a server on loopback, and pages that it renders from the wallet's
//! reports. No rule about money is written here.
//!
//! [`start`] serves the app in a [`World`], and gives the link that lets its user in.

#![warn(missing_docs)]
#![forbid(unsafe_code)]

mod app;
mod demo;
mod flow;
mod folder;
mod form;
mod pages;
mod reply;
mod request;
mod server;
mod view;
mod work;
mod world;

use std::sync::{Mutex, MutexGuard, PoisonError};

use ckb_sphincs_core::text::to_hex;
use ckb_sphincs_core::{Result, random_bytes};

pub use self::demo::Demo;
pub use self::folder::{Account, Contact, Folder, Settings};
pub use self::server::{Launch, Server, start};
pub use self::world::{Computer, World};

/// No value here is left half changed by a panic.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// 128 random bits, as they can stand in a path or a file's name.
fn random_name() -> Result<String> {
    Ok(to_hex(random_bytes(16)?).split_off(2))
}

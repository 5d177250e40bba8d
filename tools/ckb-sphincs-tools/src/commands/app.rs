//! `app`.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use ckb_sphincs_app::{Demo, start};
use ckb_sphincs_core::{Result, error};
use clap::Args;
use serde_json::json;
use signal_hook::{consts, flag};

use crate::context::Context;

#[derive(Args)]
pub struct AppArgs {
    /// Only print the link, and open no browser
    #[arg(long)]
    no_open: bool,
    /// Try it with no node and no funds, on a chain in memory. It uses none of your files
    #[arg(long)]
    pub demo: bool,
}

pub fn run(context: &Context, args: &AppArgs) -> Result<()> {
    let ui = &context.ui;
    let is_interrupted = Arc::<AtomicBool>::default();
    let launch = if args.demo {
        catch_signals(&is_interrupted)?;
        start(Demo::new()?)?
    } else {
        start(context.computer()?)?
    };
    let was_running = launch.server.is_none();
    if was_running {
        ui.note("The wallet is running already. This link opens it once:");
    } else {
        ui.note("The wallet runs until you quit it, or press Ctrl-C. This link opens it once:");
    }
    let report = json!({ "url": launch.url, "already_running": was_running });
    ui.report(&launch.url, &report)?;
    if !args.no_open && !launch.open_browser() {
        ui.warn("no browser could be opened: copy the link into one");
    }
    if let Some(server) = launch.server {
        server.wait_unless(|| is_interrupted.load(Ordering::Relaxed));
    }
    Ok(())
}

/// The demo has a folder to remove. A real wallet can be killed at any moment.
fn catch_signals(is_interrupted: &Arc<AtomicBool>) -> Result<()> {
    let signals = [
        consts::SIGINT,
        consts::SIGTERM,
        #[cfg(unix)]
        consts::SIGHUP,
    ];
    for signal in signals {
        let caught = flag::register(signal, is_interrupted.clone());
        caught.map_err(|cause| error!(File, "signal {signal} cannot be caught: {cause}"))?;
    }
    Ok(())
}

//! The `app` command as a process. The pages have their tests in `crates/app`.

mod chromium;
mod following;
mod process;
mod speed;
mod starting;

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use crate::support::browser::Browser;

/// A running app. It is killed when this is dropped.
struct App {
    child: Child,
    browser: Browser,
}

impl App {
    /// `program` is the tool, with its home folder and its node.
    fn start(program: Command) -> Self {
        Self::start_with(program, &[])
    }

    fn start_with(mut program: Command, flags: &[&str]) -> Self {
        program.args(["app", "--no-open"]).args(flags);
        program.stderr(Stdio::null());
        let mut child = program.stdout(Stdio::piped()).spawn().unwrap();
        let mut url = String::new();
        let mut stdout = BufReader::new(child.stdout.take().unwrap());
        stdout.read_line(&mut url).unwrap();
        let browser = Browser::launch(url.trim());
        Self { child, browser }
    }
}

impl Drop for App {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

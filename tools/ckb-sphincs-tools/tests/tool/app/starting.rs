//! The demo as a process, and a start with no arguments.

#![cfg(target_os = "linux")]

use std::fs::File;
use std::os::unix::fs::PermissionsExt;

use super::App;
use crate::support::browser::Browser;
use crate::support::dev_node::wait_until;
use crate::support::screen::converse;
use crate::support::user::User;
use crate::support::*;

#[test]
fn the_demo_leaves_the_home_folder_alone_whatever_the_flags_say() {
    let user = User::offline();
    let mut program = user.command("--network local");
    program.env("TMPDIR", user.path(""));
    let app = App::start_with(program, &["--demo"]);
    app.browser.open("").has("This is a demo");
    assert!(!user.path("home").exists());
}

#[test]
fn an_interrupted_demo_removes_its_folder() {
    let user = User::offline();
    let temporary = user.path("tmp");
    std::fs::create_dir(&temporary).unwrap();
    for signal in ["INT", "TERM", "HUP"] {
        let mut program = user.command("");
        program.env("TMPDIR", &temporary);
        let mut app = App::start_with(program, &["--demo"]);
        assert_eq!(temporary.read_dir().unwrap().count(), 1);
        let kill = format!("kill -{signal} {}", app.child.id());
        Run::of(std::process::Command::new("sh").args(["-c", &kill])).ok();
        assert!(app.child.wait().unwrap().success());
        assert_eq!(temporary.read_dir().unwrap().count(), 0);
    }
}

#[test]
fn a_double_click_opens_the_app_in_the_browser() {
    let user = User::offline();
    user.write(
        "browser",
        "#!/bin/sh\necho \"$1\" >link.new && mv link.new link\n",
    );
    std::fs::set_permissions(user.path("browser"), PermissionsExt::from_mode(0o755)).unwrap();
    let mut program = user.command("");
    let log = File::create(user.path("log")).unwrap();
    program
        .env_remove("CKB_SPHINCS_RPC")
        .env("DISPLAY", ":0")
        .env("BROWSER", user.path("browser"))
        .stdout(log.try_clone().unwrap())
        .stderr(log);
    let mut child = program.spawn().unwrap();
    wait_until("a browser is opened", || {
        assert_eq!(child.try_wait().unwrap(), None, "{}", user.read("log"));
        user.path("link").exists()
    });
    let browser = Browser::launch(user.read("link").trim());
    let app = App { child, browser };
    app.browser.open("").has("Which network?");
}

#[test]
fn a_terminal_or_a_script_gets_the_help() {
    let user = User::offline();
    assert_has(&converse(&user, "", &[], 2), "Usage:");
    Run::of(user.command("").env("DISPLAY", ":0")).fails(2, "Usage:");
    let mut program = user.command("");
    program.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
    Run::of(program.stdout(std::process::Stdio::null())).fails(2, "Usage:");
}

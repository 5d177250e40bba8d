//! The program on a terminal, which util-linux's `script` provides.

use std::io::{Read, Write};
use std::process::{Child, Stdio};

use super::user::{PROGRAM, User};

pub struct Screen {
    child: Child,
    shown: Vec<u8>,
}

impl Screen {
    pub fn start(user: &User, line: &str) -> Self {
        // The time limit ends a program that waits for another answer than the next one.
        let child = user
            .spawnable("timeout")
            .args(["120", "script", "--quiet", "--return", "--command"])
            .args([&format!("\"$PROGRAM\" {line}"), "/dev/null"])
            .envs([
                ("PROGRAM", PROGRAM),
                ("SHELL", "/bin/sh"),
                ("TERM", "xterm"),
            ])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let shown = Vec::new();
        Self { child, shown }
    }

    /// Returns what is shown from now until the end of `question`.
    #[track_caller]
    pub fn wait_for(&mut self, question: &str) -> String {
        let (start, screen) = (self.shown.len(), self.child.stdout.as_mut().unwrap());
        while !self.shown[start..].ends_with(question.as_bytes()) {
            let is_over = screen.take(1).read_to_end(&mut self.shown).unwrap() == 0;
            assert!(
                !is_over,
                "{question:?} was not asked:\n{}",
                String::from_utf8_lossy(&self.shown)
            );
        }
        String::from_utf8_lossy(&self.shown[start..]).into()
    }

    pub fn enter(&mut self, answer: &str) {
        let keyboard = self.child.stdin.as_mut().unwrap();
        keyboard
            .write_all(format!("{answer}\n").as_bytes())
            .unwrap();
    }

    /// Types each answer once its question is shown.
    #[track_caller]
    pub fn answer(&mut self, dialogue: &[(&str, &str)]) {
        for (question, answer) in dialogue {
            self.wait_for(question);
            self.enter(answer);
        }
    }

    /// Returns all that was shown.
    #[track_caller]
    pub fn exits(mut self, code: i32) -> String {
        let mut screen = self.child.stdout.take().unwrap();
        screen.read_to_end(&mut self.shown).unwrap();
        let shown = String::from_utf8(self.shown).unwrap();
        assert_eq!(self.child.wait().unwrap().code(), Some(code), "{shown}");
        shown
    }
}

#[track_caller]
pub fn converse(user: &User, line: &str, dialogue: &[(&str, &str)], code: i32) -> String {
    let mut screen = Screen::start(user, line);
    screen.answer(dialogue);
    screen.exits(code)
}

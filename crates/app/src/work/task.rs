//! One piece of work in a thread.

use std::sync::{Arc, Condvar, Mutex, OnceLock, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use ckb_sphincs_core::{Result, error};
use maud::html;

use super::attempt;
use crate::lock;
use crate::reply::{Page, Poll, Reply};
use crate::request::Request;
use crate::view::advice::plain_step;
use crate::view::parts::spinner;

/// No page keeps its user waiting for longer.
const BRIEF: Duration = Duration::from_millis(150);

pub struct Task {
    title: String,
    step: Mutex<String>,
    reply: Mutex<Option<Reply>>,
    has_replied: Condvar,
    replied_at: OnceLock<Instant>,
}

impl Task {
    pub fn start(
        request: &Request,
        title: &str,
        work: impl FnOnce(&Request) -> Result<Reply> + Send + 'static,
    ) -> Result<Arc<Self>> {
        let task = Arc::new(Self {
            title: title.into(),
            step: Mutex::default(),
            reply: Mutex::default(),
            has_replied: Condvar::new(),
            replied_at: OnceLock::new(),
        });
        let request = Request {
            task: Some(task.clone()),
            ..request.clone()
        };
        let own = task.clone();
        let started = thread::Builder::new().spawn(move || own.reply(attempt(&request, work)));
        started.map_err(|cause| error!(Refused, "the computer is too busy: {cause}"))?;
        Ok(task)
    }

    pub fn report(&self, step: &str) {
        *lock(&self.step) = plain_step(step);
    }

    pub fn step(&self) -> String {
        lock(&self.step).clone()
    }

    /// Only the first reply counts. The work may go on after it.
    pub fn reply(&self, reply: Reply) {
        lock(&self.reply).get_or_insert(reply);
        self.replied_at.get_or_init(Instant::now);
        self.has_replied.notify_all();
    }

    pub fn is_running(&self) -> bool {
        self.replied_at.get().is_none()
    }

    /// How long ago it has replied. While it runs, no time has passed.
    pub fn age(&self) -> Duration {
        self.replied_at
            .get()
            .map(Instant::elapsed)
            .unwrap_or_default()
    }

    pub fn wait_briefly(&self) -> Option<Reply> {
        let is_open = |reply: &mut Option<Reply>| reply.is_none();
        let waited = (self.has_replied).wait_timeout_while(lock(&self.reply), BRIEF, is_open);
        waited.unwrap_or_else(PoisonError::into_inner).0.clone()
    }

    pub fn progress_page(&self) -> Page {
        let body = html! { div.card { (spinner(&self.step())) } };
        Page::new(&self.title, body).polling(Poll::Busy)
    }
}

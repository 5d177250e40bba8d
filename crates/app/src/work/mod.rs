//! Work that can take long. It runs in a thread of its own, while pages show how far it is.

mod ahead;
mod loads;
mod task;

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use ckb_sphincs_core::{Result, ensure};
use maud::html;

pub use self::ahead::ReadingAhead;
pub use self::loads::Loads;
pub use self::task::Task;
use crate::reply::{Page, Reply};
use crate::request::{NoAccount, Request};
use crate::server::Routes;
use crate::view::advice;
use crate::{lock, pages, random_name};

const MAX_RUNNING: usize = 16;
/// So many tasks can be looked at again.
const MAX_KEPT: usize = 64;

/// The work that forms have started, by id and from old to new.
#[derive(Default)]
struct Tasks(VecDeque<(String, Arc<Task>)>);

pub fn routes(routes: Routes) -> Routes {
    routes.get("work/{id}", show).get("work/{id}/file", file)
}

impl Request {
    /// Sends the user to a page that shows the work's progress, and then its reply.
    pub fn work(
        &self,
        title: &str,
        work: impl FnOnce(&Request) -> Result<Reply> + Send + 'static,
    ) -> Result<Reply> {
        let id = random_name()?;
        let tasks = self.app.memory::<Tasks>();
        let tasks = &mut lock(&tasks).0;
        let running = tasks.iter().filter(|it| it.1.is_running()).count();
        ensure!(
            running < MAX_RUNNING,
            Refused,
            "the app is busy with earlier work: try again in a moment"
        );
        if tasks.len() >= MAX_KEPT
            && let Some(oldest) = tasks.iter().position(|it| !it.1.is_running())
        {
            tasks.remove(oldest);
        }
        let work = move |request: &Request| {
            let reply = work(request);
            request.app.forget_pages();
            reply
        };
        tasks.push_back((id.clone(), Task::start(self, title, work)?));
        Ok(Reply::to(format!("work/{id}")))
    }
}

/// The reply of a page's function, or the page for its failure.
pub fn attempt(request: &Request, work: impl FnOnce(&Request) -> Result<Reply>) -> Reply {
    match catch_unwind(AssertUnwindSafe(|| work(request))) {
        Ok(Ok(reply)) => reply,
        Ok(Err(error)) if error.cause::<NoAccount>().is_some() => Reply::to(pages::START),
        Ok(Err(error)) => advice::page(&error).into(),
        Err(_) => {
            let body = html! {
                p { "This is a fault in the app. The overview shows where your payments stand." }
                p { a.button href="" { "Go to the overview" } }
            };
            Page::new("Something went wrong", body).into()
        }
    }
}

fn find(request: &Request) -> Option<Arc<Task>> {
    let tasks = request.app.memory::<Tasks>();
    let tasks = &lock(&tasks).0;
    let found = tasks.iter().find(|it| it.0 == request.param("id"));
    found.map(|(_, task)| task.clone())
}

fn show(request: &Request) -> Result<Reply> {
    let Some(task) = find(request) else {
        return Ok(Reply::to(""));
    };
    Ok(match task.wait_briefly() {
        None => task.progress_page().into(),
        Some(Reply::Download(file)) => {
            let path = format!("work/{}/file", request.param("id"));
            let body = html! {
                div.card {
                    p { "It is called " strong { (file.name) } "." }
                    div.actions { a.button href=(path) { "Save the file" } }
                }
            };
            Page::new("Your file is ready", body).into()
        }
        Some(reply) => reply,
    })
}

fn file(request: &Request) -> Result<Reply> {
    let reply = find(request).and_then(|task| task.wait_briefly());
    Ok(reply.unwrap_or_else(|| Reply::to("")))
}

//! Pages that ask the node. However slow that is, they answer at once.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use ckb_sphincs_core::Result;

use super::Task;
use crate::lock;
use crate::reply::{Page, Poll, Reply};
use crate::request::Request;
use crate::view::advice;

/// A page that is ready and was never shown counts as current for so long.
const FRESH: Duration = Duration::from_secs(3);
const MAX_PAGES: usize = 64;

/// By account and path.
#[derive(Default)]
pub struct Loads(HashMap<(String, String), Load>);

#[derive(Default)]
struct Load {
    /// The work whose page is yet to be shown.
    task: Option<Arc<Task>>,
    last: Option<Page>,
}

impl Request {
    /// The page if it is ready in a moment. If not, the last one, marked as being updated, or else
    /// the progress.
    pub fn load(
        &self,
        tab: &'static str,
        title: &str,
        render: impl FnOnce(&Request) -> Result<Page> + Send + 'static,
    ) -> Result<Reply> {
        let key = (self.account()?.id, self.path.clone());
        let heading = title.to_owned();
        let render = move |request: &Request| {
            let failed = |error| Page::new(heading, advice::trouble(&error, &request.path));
            Ok(render(request).unwrap_or_else(failed).into())
        };
        let loads = self.app.memory::<Loads>();
        let task = {
            let loads = &mut lock(&loads).0;
            if loads.len() >= MAX_PAGES && !loads.contains_key(&key) {
                loads.clear();
            }
            let load = loads.entry(key.clone()).or_default();
            match &load.task {
                Some(task) if task.age() < FRESH => task.clone(),
                old => {
                    if let Some(Reply::Page(page)) = old.as_ref().and_then(|it| it.wait_briefly()) {
                        load.last = Some(page);
                    }
                    load.task.insert(Task::start(self, title, render)?).clone()
                }
            }
        };

        let reply = task.wait_briefly();
        let loads = &mut lock(&loads).0;
        // If something has changed meanwhile, this page is not kept.
        let is_its = |load: &&mut Load| load.task.iter().any(|it| Arc::ptr_eq(it, &task));
        let load = loads.get_mut(&key).filter(is_its);
        let page = match (reply, load) {
            (Some(Reply::Page(page)), Some(load)) => {
                load.task = None;
                load.last.insert(page).clone()
            }
            (Some(Reply::Page(page)), None) => page,
            (_, load) => {
                let last = load.and_then(|it| it.last.clone());
                last.unwrap_or_else(|| task.progress_page())
                    .polling(Poll::Busy)
            }
        };
        Ok(page.tab(tab).into())
    }
}

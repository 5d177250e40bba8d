//! From HTTP to the pages' functions, which block, and back.

use std::collections::HashMap;

use axum::Router;
use axum::extract::{DefaultBodyLimit, RawPathParams};
use axum::http::{Method, StatusCode, header};
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::{MethodFilter, on};
use ckb_sphincs_core::Result;
use maud::html;

use crate::app::App;
use crate::form::{self, Form};
use crate::reply::{Page, Reply};
use crate::request::Request;
use crate::view::{advice, layout};
use crate::work::attempt;

type Handler = fn(&Request) -> Result<Reply>;

/// The app's paths. They have no leading slash, and `{name}` stands for any one part.
pub struct Routes {
    router: Router,
    site: Site,
}

#[derive(Clone)]
struct Site {
    app: App,
    base: String,
}

impl Routes {
    pub fn new(app: App, base: String) -> Self {
        Self {
            router: Router::new(),
            site: Site { app, base },
        }
    }

    pub fn get(self, path: &str, handler: Handler) -> Self {
        self.add(MethodFilter::GET, path, 0, handler)
    }

    pub fn post(self, path: &str, handler: Handler) -> Self {
        self.upload(path, 0, handler)
    }

    /// A form whose files have at most `limit` bytes together.
    pub fn upload(self, path: &str, limit: u64, handler: Handler) -> Self {
        self.add(MethodFilter::POST, path, limit, handler)
    }

    fn add(mut self, method: MethodFilter, path: &str, limit: u64, handler: Handler) -> Self {
        let site = self.site.clone();
        let serve = move |params: RawPathParams, http: axum::extract::Request| {
            let params = params.iter().map(|(name, it)| (name.into(), it.into()));
            site.serve(params.collect(), http, limit, handler)
        };
        let path = format!("{}{path}", self.site.base);
        self.router = self.router.route(&path, on(method, serve));
        self
    }

    pub fn into_router(self) -> Router {
        let site = self.site;
        let missing = move |http: axum::extract::Request| async move {
            let page = site.serve(HashMap::new(), http, 0, not_found).await;
            (StatusCode::NOT_FOUND, page)
        };
        self.router
            .method_not_allowed_fallback(missing.clone())
            .fallback(missing)
            .layer(DefaultBodyLimit::max(form::MAX_BODY))
    }
}

impl Site {
    async fn serve(
        self,
        params: HashMap<String, String>,
        http: axum::extract::Request,
        limit: u64,
        handler: Handler,
    ) -> Response {
        let path = http.uri().path_and_query().map_or("", |it| it.as_str());
        let path = path.strip_prefix(&self.base).unwrap_or_default().to_owned();
        let is_post = http.method() == Method::POST;
        let form = if is_post {
            form::read(http, limit).await
        } else {
            Form::parse(http.uri().query().unwrap_or_default().as_bytes())
        };
        let answer = move || {
            let request = Request {
                app: self.app.clone(),
                path,
                params,
                form: form.clone().unwrap_or_default(),
                task: None,
            };
            let reply = match form {
                Ok(_) => attempt(&request, handler),
                Err(error) => {
                    let page = self.respond(&request, advice::page(&error).into());
                    return (StatusCode::BAD_REQUEST, page).into_response();
                }
            };
            if is_post {
                self.app.forget_pages();
            }
            self.respond(&request, reply)
        };
        let answered = tokio::task::spawn_blocking(answer).await;
        answered.unwrap_or_else(|_| StatusCode::INTERNAL_SERVER_ERROR.into_response())
    }

    fn respond(&self, request: &Request, reply: Reply) -> Response {
        match reply {
            Reply::Page(page) => {
                Html(layout::render(request, &self.base, &page).into_string()).into_response()
            }
            Reply::Redirect(path) => Redirect::to(&format!("{}{path}", self.base)).into_response(),
            Reply::Download(file) => {
                let disposition = format!("attachment; filename=\"{}\"", file.name);
                let headers = [
                    (header::CONTENT_TYPE, file.media_type.to_owned()),
                    (header::CONTENT_DISPOSITION, disposition),
                ];
                (headers, file.text).into_response()
            }
        }
    }
}

fn not_found(_: &Request) -> Result<Reply> {
    let body = html! { p { a.button href="" { "Go to the overview" } } };
    Ok(Page::new("There is no such page", body).into())
}

//! The files that pages load. They are the same for everyone, and hold no secret.

use axum::Router;
use axum::http::header::CONTENT_TYPE;
use axum::routing::get;

const PREFIX: &str = "/assets/";

const STYLES: &str = concat!(
    include_str!("../../assets/app.css"),
    include_str!("../../assets/money.css"),
    include_str!("../../assets/start.css"),
    include_str!("../../assets/together.css"),
);

const FILES: [(&str, &str, &str); 3] = [
    ("app.css", "text/css; charset=utf-8", STYLES),
    (
        "app.js",
        "text/javascript; charset=utf-8",
        include_str!("../../assets/app.js"),
    ),
    (
        "icon.svg",
        "image/svg+xml",
        include_str!("../../assets/icon.svg"),
    ),
];

pub fn has(path: &str) -> bool {
    let name = path.strip_prefix(PREFIX);
    FILES.iter().any(|file| Some(file.0) == name)
}

pub fn router() -> Router {
    let add = |router: Router, (name, media_type, text): (&str, &'static str, &'static str)| {
        let serve = move || async move { ([(CONTENT_TYPE, media_type)], text) };
        router.route(&format!("{PREFIX}{name}"), get(serve))
    };
    FILES.into_iter().fold(Router::new(), add)
}

//! Who gets in.
//!
//! A launch link gives a browser two secrets: a cookie, and a prefix for every path. A request needs
//! both. Other ports of this computer share its cookies, but never learn the prefix. The browser's
//! history has the prefix, but not the cookie.
//!
//! Each link replaces the cookie. So if someone else was quicker with a link, the user's next one
//! locks them out, while the tabs of the user's own browser go on.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::extract::{ConnectInfo, Request, State};
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, header};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{Html, IntoResponse, Response};
use ckb_sphincs_core::Result;
use maud::html;
use subtle::ConstantTimeEq;

use super::tickets::Tickets;
use super::{assets, peer};
use crate::view::layout;
use crate::{lock, random_name};

const LAUNCH: &str = "/open/";
const COOKIE: &str = "wallet=";

const HEADERS: [(&str, &str); 7] = [
    (
        "content-security-policy",
        "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; \
         connect-src 'self'; form-action 'self'; base-uri 'self'; frame-ancestors 'none'",
    ),
    ("cache-control", "no-store"),
    // With `no-referrer`, browsers would hide the origin of the app's own forms too.
    ("referrer-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
    ("x-frame-options", "DENY"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
];

pub struct Guard {
    address: SocketAddr,
    prefix: String,
    cookie: Mutex<String>,
    tickets: Tickets,
}

pub fn launch_url(port: u16, secret: &str) -> String {
    format!("http://{}:{port}{LAUNCH}{secret}", Ipv4Addr::LOCALHOST)
}

impl Guard {
    pub fn new(port: u16, tickets: Tickets) -> Result<Self> {
        Ok(Self {
            address: (Ipv4Addr::LOCALHOST, port).into(),
            prefix: random_name()?,
            cookie: Mutex::new(random_name()?),
            tickets,
        })
    }

    /// What every page's path starts with.
    pub fn base(&self) -> String {
        format!("/{}/", self.prefix)
    }

    /// Puts the guard before the routing, so that no path and no method escapes it.
    pub fn protect(self, router: Router) -> Router {
        let layer = from_fn_with_state(Arc::new(self), check);
        Router::new().fallback_service(router).layer(layer)
    }

    /// The answer to a request that does not reach the routes.
    fn intercept(&self, request: &Request, from: SocketAddr) -> Option<Response> {
        let headers = request.headers();
        let path = request.uri().path();
        let is_get = request.method() == Method::GET;
        // A site can point a name of its own at this computer.
        if !Vec::from_iter(values(headers, "host")).eq(&[self.address.to_string().as_bytes()]) {
            return Some(refusal());
        }
        if let Some(secret) = path.strip_prefix(LAUNCH) {
            // A browser's guess at what its user will open must not use the link up.
            let is_meant = is_get && !headers.contains_key("sec-purpose");
            let is_stranger = || peer::is_stranger(self.address, from);
            if is_meant && self.tickets.redeem(secret, is_stranger) {
                return Some(self.welcome().unwrap_or_else(|_| refusal()));
            }
            return Some(refusal());
        }
        let is_allowed = assets::has(path) || self.has_session(path, headers);
        (!is_allowed || !self.is_from_app(headers, is_get)).then(refusal)
    }

    fn has_session(&self, path: &str, headers: &HeaderMap) -> bool {
        let is = |given: &[u8], secret: &str| bool::from(given.ct_eq(secret.as_bytes()));
        let prefix = path.split('/').nth(1).unwrap_or_default();
        // Another port can add cookies of the same name, so any one of them may be ours.
        let mut cookies = values(headers, "cookie")
            .flat_map(|line| line.split(|byte| *byte == b';'))
            .filter_map(|pair| pair.trim_ascii().strip_prefix(COOKIE.as_bytes()));
        is(prefix.as_bytes(), &self.prefix) && cookies.any(|it| is(it, &lock(&self.cookie)))
    }

    /// Whether one of the app's own pages has made the request, or the user has typed it.
    fn is_from_app(&self, headers: &HeaderMap, is_get: bool) -> bool {
        let origin = format!("http://{}", self.address);
        (is_get || headers.contains_key("origin"))
            && values(headers, "origin").all(|it| it == origin.as_bytes())
            && values(headers, "sec-fetch-site").all(|it| it == b"same-origin" || it == b"none")
    }

    /// It is a page and no redirect, as a strict cookie is not sent on a way that began elsewhere.
    fn welcome(&self) -> Result<Response> {
        let base = self.base();
        let secret = random_name()?;
        let cookie = format!("{COOKIE}{secret}; Path={base}; HttpOnly; SameSite=Strict");
        *lock(&self.cookie) = secret;
        let page = layout::bare(
            "Opening your wallet",
            html! { p { a href=(base) { "Go on" } } },
        );
        let headers = [
            (header::SET_COOKIE, cookie),
            (header::REFRESH, format!("0; url={base}")),
        ];
        Ok((headers, Html(page.into_string())).into_response())
    }
}

async fn check(
    State(guard): State<Arc<Guard>>,
    ConnectInfo(from): ConnectInfo<SocketAddr>,
    request: Request,
    next: Next,
) -> Response {
    let intercepted = guard.intercept(&request, from);
    let mut response = match intercepted {
        Some(response) => response,
        None => next.run(request).await,
    };
    for (name, value) in HEADERS {
        let value = HeaderValue::from_static(value);
        response.headers_mut().insert(name, value);
    }
    response
}

fn values<'a>(headers: &'a HeaderMap, name: &'static str) -> impl Iterator<Item = &'a [u8]> {
    headers.get_all(name).into_iter().map(HeaderValue::as_bytes)
}

fn refusal() -> Response {
    let body = html! {
        p { "A link to the wallet works only once, so that nobody else can use it." }
        p { "To get back in, start the app again. It opens a new page, and nothing is lost." }
    };
    let page = layout::bare("This page is locked", body);
    (StatusCode::FORBIDDEN, Html(page.into_string())).into_response()
}

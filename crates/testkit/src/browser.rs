//! Uses the app over HTTP as a browser does, with no script. It reads only the app's own HTML.

use std::time::{Duration, Instant};

use reqwest::Url;
use reqwest::blocking::{Client, RequestBuilder};
use reqwest::header::HeaderMap;
use reqwest::redirect::Policy;

const PATIENCE: Duration = Duration::from_secs(300);
const BOUNDARY: &str = "a-boundary-that-no-test-file-holds";

#[derive(Clone)]
pub struct Browser {
    client: Client,
    /// Such as `http://127.0.0.1:4000`.
    pub origin: String,
    /// What every page's path starts with.
    pub base: String,
    /// As `name=value`.
    pub cookie: String,
}

#[derive(Clone)]
pub struct Page {
    browser: Browser,
    /// Without the base.
    pub path: String,
    pub status: u16,
    pub headers: HeaderMap,
    pub html: String,
}

/// A client that follows no redirect, and asks no proxy.
pub fn client() -> Client {
    let builder = Client::builder().no_proxy().redirect(Policy::none());
    let builder = builder.tls_built_in_root_certs(false);
    builder.timeout(PATIENCE).build().unwrap()
}

impl Browser {
    pub fn launch(url: &str) -> Self {
        let client = client();
        let response = client.get(url).send().unwrap();
        assert_eq!(response.status(), 200, "the link does not open");
        let header = |name| response.headers()[name].to_str().unwrap();
        Self {
            origin: Url::parse(url).unwrap().origin().ascii_serialization(),
            base: header("refresh").split_once("url=").unwrap().1.into(),
            cookie: header("set-cookie").split(';').next().unwrap().into(),
            client,
        }
    }

    pub fn url(&self, path: &str) -> String {
        format!("{}{}{path}", self.origin, self.base)
    }

    /// The page, once it is ready.
    pub fn open(&self, path: &str) -> Page {
        self.get(path).settle()
    }

    /// The first answer.
    pub fn get(&self, path: &str) -> Page {
        self.send(path, self.client.get(self.url(path)))
    }

    /// The first answer to a form.
    pub fn post(&self, path: &str, fields: &[(impl AsRef<str>, impl AsRef<str>)]) -> Page {
        let fields = Vec::from_iter(fields.iter().map(|it| (it.0.as_ref(), it.1.as_ref())));
        self.send(path, self.posting(path).form(&fields))
    }

    fn posting(&self, path: &str) -> RequestBuilder {
        let request = self.client.post(self.url(path));
        request.header("origin", &self.origin)
    }

    fn send(&self, path: &str, request: RequestBuilder) -> Page {
        let response = request.header("cookie", &self.cookie).send().unwrap();
        Page {
            browser: self.clone(),
            path: path.into(),
            status: response.status().as_u16(),
            headers: response.headers().clone(),
            html: String::from_utf8(response.bytes().unwrap().into()).unwrap(),
        }
    }
}

impl Page {
    /// Follows redirects, and waits while the page is busy.
    pub fn settle(self) -> Self {
        self.follow(|page| !page.html.contains("data-poll=\"busy\""))
    }

    /// Reloads until the page says this.
    pub fn wait_for(self, words: &str) -> Self {
        self.follow(|page| page.text().contains(words))
    }

    fn follow(mut self, is_ready: impl Fn(&Self) -> bool) -> Self {
        let start = Instant::now();
        loop {
            assert!(start.elapsed() < PATIENCE, "it stays at:\n{}", self.text());
            if let Some(location) = self.headers.get("location") {
                let path = location.to_str().unwrap().strip_prefix(&self.browser.base);
                self = self.browser.get(path.unwrap());
            } else if is_ready(&self) {
                return self;
            } else {
                std::thread::sleep(Duration::from_millis(30));
                self = self.browser.get(&self.path);
            }
        }
    }

    pub fn reload(&self) -> Self {
        self.browser.open(&self.path)
    }

    /// The words of the page, with single spaces.
    pub fn text(&self) -> String {
        text_of(&self.html)
    }

    /// The same without what is folded away.
    pub fn unfolded_text(&self) -> String {
        let mut html = self.html.clone();
        for (_, inner) in elements(&self.html, "details") {
            html = html.replace(inner.split_once("</summary>").unwrap().1, "");
        }
        text_of(&html)
    }

    #[track_caller]
    pub fn has(&self, words: &str) -> &Self {
        crate::assert_has(&self.text(), words);
        self
    }

    #[track_caller]
    pub fn lacks(&self, words: &str) -> &Self {
        let text = self.text();
        assert!(!text.contains(words), "{words:?} is in:\n{text}");
        self
    }

    /// The error that stands beside a field.
    #[track_caller]
    pub fn error(&self, field: &str) -> String {
        let start = self
            .html
            .find(&format!("<div class=\"error\" id=\"{field}-error\""));
        let Some(start) = start else {
            panic!("{field} has no error in:\n{}", self.text());
        };
        text_of(elements(&self.html[start..], "div").next().unwrap().1)
    }

    /// What a field holds, if a browser would send it.
    pub fn value(&self, field: &str) -> Option<String> {
        let mut fields = fields_of(&self.html).into_iter();
        fields.rfind(|it| it.0 == field).map(|it| it.1)
    }

    /// Follows the last link whose words start with these.
    #[track_caller]
    pub fn click(&self, words: &str) -> Self {
        let links = elements(&self.html, "a").filter(|it| text_of(it.1).starts_with(words));
        let Some((tag, _)) = links.last() else {
            panic!("no link says {words:?} in:\n{}", self.text());
        };
        self.browser.open(&attribute(tag, "href").unwrap())
    }

    /// Fills in the form that has this button, presses it, and waits for the result.
    #[track_caller]
    pub fn submit(&self, button: &str, typed: &[(&str, &str)]) -> Self {
        self.press(button, typed).settle()
    }

    /// The same, with the first answer.
    #[track_caller]
    pub fn press(&self, button: &str, typed: &[(&str, &str)]) -> Self {
        let (action, fields) = self.fill(button, typed);
        self.browser.post(&action, &fields)
    }

    /// The same as `submit`, with the content of each file field.
    #[track_caller]
    pub fn upload(&self, button: &str, typed: &[(&str, &str)], files: &[(&str, &[u8])]) -> Self {
        let (action, fields) = self.fill(button, typed);
        let fields = fields.iter().map(|it| (&it.0[..], "", it.1.as_bytes()));
        let files = files.iter().map(|it| (it.0, "; filename=\"a-file\"", it.1));
        let mut body = Vec::new();
        for (name, more, bytes) in fields.chain(files) {
            let head = format!("Content-Disposition: form-data; name=\"{name}\"{more}");
            body.extend(format!("--{BOUNDARY}\r\n{head}\r\n\r\n").bytes());
            body.extend([bytes, b"\r\n"].concat());
        }
        body.extend(format!("--{BOUNDARY}--\r\n").bytes());
        let media_type = format!("multipart/form-data; boundary={BOUNDARY}");
        let request = self.browser.posting(&action).body(body);
        let request = request.header("content-type", media_type);
        self.browser.send(&action, request).settle()
    }

    #[track_caller]
    fn fill(&self, button: &str, typed: &[(&str, &str)]) -> (String, Vec<(String, String)>) {
        let found = elements(&self.html, "form").find_map(|(tag, form)| {
            let mut buttons = elements(form, "button");
            let pressed = buttons.find(|it| text_of(it.1).starts_with(button))?;
            Some((tag, form, pressed.0))
        });
        let Some((tag, form, pressed)) = found else {
            panic!("no button says {button:?} in:\n{}", self.text());
        };
        let mut fields = fields_of(form);
        fields.extend(attribute(pressed, "name").zip(attribute(pressed, "value")));
        for (name, value) in typed {
            let is_there = form.contains(&format!(" name=\"{name}\""));
            assert!(is_there, "there is no field {name} in:\n{}", self.text());
            fields.retain(|it| it.0 != *name);
            fields.push((name.to_string(), value.to_string()));
        }
        let action = attribute(pressed, "formaction").or(attribute(tag, "action"));
        (action.unwrap(), fields)
    }
}

/// The attributes and the content of each element of this name, up to the first end tag.
fn elements<'a>(html: &'a str, name: &str) -> impl Iterator<Item = (&'a str, &'a str)> {
    let end = format!("</{name}>");
    let start = format!("<{name}");
    let starts = Vec::from_iter(html.match_indices(&start).map(|it| it.0 + start.len()));
    starts.into_iter().filter_map(move |at| {
        let (tag, rest) = html[at..].split_once('>')?;
        let inner = rest.split_once(&end).map_or("", |it| it.0);
        (tag.is_empty() || tag.starts_with(' ')).then_some((tag, inner))
    })
}

fn attribute(tag: &str, name: &str) -> Option<String> {
    let value = tag.split_once(&format!(" {name}=\""))?.1;
    Some(unescape(value.split_once('"')?.0))
}

fn has_flag(tag: &str, name: &str) -> bool {
    tag.split('"').step_by(2).any(|it| it.contains(name))
}

fn fields_of(form: &str) -> Vec<(String, String)> {
    let mut fields = Vec::new();
    for (tag, _) in elements(form, "input") {
        let value = match attribute(tag, "type").as_deref() {
            Some("checkbox" | "radio") if !has_flag(tag, "checked") => None,
            Some("file") => None,
            _ => Some(attribute(tag, "value").unwrap_or_default()),
        };
        fields.extend(attribute(tag, "name").zip(value));
    }
    for (tag, inner) in elements(form, "textarea") {
        fields.extend(attribute(tag, "name").map(|name| (name, unescape(inner))));
    }
    for (tag, inner) in elements(form, "select") {
        let options = elements(inner, "option");
        let chosen = options.min_by_key(|it| !has_flag(it.0, "selected"));
        fields.extend(attribute(tag, "name").zip(chosen.and_then(|it| attribute(it.0, "value"))));
    }
    fields
}

fn text_of(html: &str) -> String {
    let mut pieces = html.split('<');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for (tag, words) in pieces.filter_map(|it| it.split_once('>')) {
        let name = tag.trim_start_matches('/').split(' ').next().unwrap();
        let is_inline = ["span", "b", "strong", "code", "time", "em"].contains(&name);
        text += if is_inline { "" } else { " " };
        text += words;
    }
    unescape(&Vec::from_iter(text.split_whitespace()).join(" "))
}

fn unescape(html: &str) -> String {
    let entities = [
        ("&lt;", "<"),
        ("&gt;", ">"),
        ("&quot;", "\""),
        ("&amp;", "&"),
    ];
    let replace = |text: String, (entity, character): (&str, &str)| text.replace(entity, character);
    entities.into_iter().fold(html.into(), replace)
}

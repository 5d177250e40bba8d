//! Only its user gets in.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::{Duration, SystemTime};

use ckb_sphincs_core::keyfile::KeyFile;
use ckb_sphincs_testkit::assert_has;
use ckb_sphincs_testkit::browser::{Browser, client};

use crate::support::{NAME, Stage};

/// The status of a request with just these headers. A refusal must tell nothing.
fn status(method: &str, url: &str, headers: &[(&str, &str)]) -> u16 {
    let mut request = client().request(method.parse().unwrap(), url);
    for (name, value) in headers {
        request = request.header(*name, *value);
    }
    let response = request.send().unwrap();
    let status = response.status().as_u16();
    if status == 403 {
        assert!(!response.headers().contains_key("set-cookie"));
        let text = response.text().unwrap();
        assert!(!text.contains(NAME) && !text.contains("<base"), "{text}");
    }
    status
}

fn new_link(stage: &Stage) -> String {
    let launch = ckb_sphincs_app::start(stage.world()).unwrap();
    assert!(launch.server.is_none());
    launch.url
}

#[test]
fn a_link_works_once() {
    let stage = Stage::new();
    let link = new_link(&stage);
    assert!(link.starts_with("http://127.0.0.1:"));
    // None of these uses it up.
    assert_eq!(status("GET", &format!("{link}0"), &[]), 403);
    assert_eq!(status("GET", &link, &[("sec-purpose", "prefetch")]), 403);
    assert_eq!(status("GET", &link, &[("host", "wallet.example")]), 403);
    assert_eq!(status("POST", &link, &[]), 403);

    let statuses = std::thread::scope(|scope| {
        let tries = [(); 8].map(|()| scope.spawn(|| status("GET", &link, &[])));
        tries.map(|it| it.join().unwrap())
    });
    assert_eq!(statuses.iter().filter(|it| **it == 200).count(), 1);
}

#[test]
fn a_link_ends_after_an_hour_and_with_its_app() {
    let mut stage = Stage::new();
    let link = new_link(&stage);
    for ticket in std::fs::read_dir(stage.home.path().join("app/tickets")).unwrap() {
        let file = std::fs::File::open(ticket.unwrap().path()).unwrap();
        let long_ago = SystemTime::now() - Duration::from_secs(3601);
        file.set_modified(long_ago).unwrap();
    }
    assert_eq!(status("GET", &link, &[]), 403);

    let link = new_link(&stage);
    let old = stage.browser.clone();
    stage.restart(stage.world());
    let origin = &stage.browser.origin;
    assert_eq!(status("GET", &link.replace(&old.origin, origin), &[]), 403);
    let page = format!("{origin}{}", old.base);
    assert_eq!(status("GET", &page, &[("cookie", &old.cookie)]), 403);
}

#[test]
fn a_user_who_closed_the_browser_gets_back_in() {
    let stage = Stage::new();
    let review = stage.review(7, "100");
    let browser = Browser::launch(&new_link(&stage));
    browser.open(&review.path).has("Confirm and pay");
}

#[test]
fn a_new_link_locks_out_whoever_used_the_last() {
    let stage = Stage::new();
    let browser = Browser::launch(&new_link(&stage));
    assert_eq!(stage.browser.get("accounts").status, 403);
    assert_eq!(browser.get("accounts").status, 200);
}

#[test]
fn it_takes_both_the_cookie_and_the_path() {
    let stage = Stage::new();
    let Browser { origin, cookie, .. } = &stage.browser;
    let page = stage.browser.url("accounts");
    assert_eq!(status("GET", &page, &[("cookie", cookie)]), 200);
    for planted in ["", "wallet=", "wallet=planted", &cookie[..cookie.len() - 1]] {
        assert_eq!(status("GET", &page, &[("cookie", planted)]), 403);
        let both = format!("{planted}; {cookie}; other=1");
        assert_eq!(status("GET", &page, &[("cookie", &both)]), 200);
    }
    let guess = format!("/{}/accounts", cookie.trim_start_matches("wallet="));
    for path in ["/", "/accounts", "//accounts", &guess] {
        for method in ["GET", "POST", "HEAD", "OPTIONS"] {
            let headers = [("cookie", &cookie[..]), ("origin", origin)];
            assert_eq!(status(method, &format!("{origin}{path}"), &headers), 403);
        }
    }
}

#[test]
fn the_open_files_lead_to_no_page() {
    let stage = Stage::new();
    let Browser { origin, base, .. } = &stage.browser;
    assert_eq!(status("GET", &format!("{origin}/assets/app.css"), &[]), 200);
    assert_eq!(status("GET", &format!("{origin}/assets/other"), &[]), 403);
    // A client would tidy this path.
    let host = origin.trim_start_matches("http://");
    let mut stream = TcpStream::connect(host).unwrap();
    let request = format!("GET /assets/..{base} HTTP/1.0\r\nHost: {host}\r\n\r\n");
    stream.write_all(request.as_bytes()).unwrap();
    let mut reply = String::new();
    stream.read_to_string(&mut reply).unwrap();
    assert_has(&reply, "403 Forbidden");
}

#[test]
fn other_hosts_and_other_sites_are_refused() {
    let stage = Stage::new();
    let Browser { origin, cookie, .. } = &stage.browser;
    let ask = |method, path, more: &[(&str, &str)]| {
        let headers = [&[("cookie", &cookie[..])], more].concat();
        status(method, &stage.browser.url(path), &headers)
    };
    let port = origin.rsplit(':').next().unwrap();
    for host in ["wallet.example", "localhost", "127.0.0.1.example"] {
        let host = format!("{host}:{port}");
        assert_eq!(ask("GET", "accounts", &[("host", &host)]), 403);
    }
    let form = "contacts/remove";
    assert_eq!(ask("POST", form, &[("origin", origin)]), 303);
    assert_eq!(ask("POST", form, &[]), 403);
    for other in ["null", "http://127.0.0.1", &format!("{origin}0")] {
        assert_eq!(ask("POST", form, &[("origin", other)]), 403);
        assert_eq!(ask("GET", "accounts", &[("origin", other)]), 403);
    }
    for site in ["same-site", "cross-site"] {
        assert_eq!(ask("GET", "accounts", &[("sec-fetch-site", site)]), 403);
    }
    // No link can do what a form does.
    assert_eq!(ask("GET", "quit", &[]), 404);
}

#[test]
fn every_answer_forbids_caching_framing_and_other_sources() {
    let stage = Stage::new();
    let link = new_link(&stage);
    let [welcome, refusal] = [(); 2].map(|()| client().get(&link).send().unwrap());
    let cookie = welcome.headers()["set-cookie"].to_str().unwrap();
    let base = &stage.browser.base;
    assert_has(cookie, &format!("; Path={base}; HttpOnly; SameSite=Strict"));
    let pages = ["", "nowhere", "work/0"].map(|it| stage.browser.get(it));
    let pages = pages.iter().map(|it| &it.headers);
    for headers in pages.chain([welcome.headers(), refusal.headers()]) {
        assert_eq!(headers["cache-control"], "no-store");
        assert_eq!(headers["referrer-policy"], "same-origin");
        let policy = headers["content-security-policy"].to_str().unwrap();
        assert!(policy.starts_with("default-src 'none';"));
        assert_has(policy, "frame-ancestors 'none'");
        let mut sources = policy
            .split(';')
            .flat_map(|it| it.split_whitespace().skip(1));
        assert!(sources.all(|it| it == "'self'" || it == "'none'"));
    }
}

#[test]
fn a_passphrase_opens_one_payment_and_is_kept_nowhere() {
    const PASSPHRASE: &str = " correct horse ";
    let stage = Stage::new();
    let file = KeyFile::new(&stage.key, Some(PASSPHRASE)).unwrap();
    stage.folder().add_key(NAME, &file).unwrap();
    let page = stage.review(7, "100");
    let page = page.submit("Confirm", &[("passphrase", PASSPHRASE.trim())]);
    assert_eq!(page.error("passphrase"), "Wrong passphrase.");
    assert!(!page.html.contains("horse") && !page.path.contains("horse"));
    assert_eq!(stage.paid(7), 0);
    let page = page.submit("Confirm", &[("passphrase", PASSPHRASE)]);
    page.has("Done");

    let page = stage.review(8, "100").submit("Confirm", &[]);
    assert_eq!(page.error("passphrase"), "Wrong passphrase.");
    assert_eq!(stage.paid(8), 0);
    let mut folders = vec![stage.home.path().to_owned()];
    while let Some(path) = folders.pop() {
        match std::fs::read_dir(&path) {
            Ok(entries) => folders.extend(entries.map(|it| it.unwrap().path())),
            Err(_) => {
                let bytes = std::fs::read(&path).unwrap();
                assert!(!String::from_utf8_lossy(&bytes).contains("horse"));
            }
        }
    }
}

#[cfg(unix)]
#[test]
fn only_its_user_can_enter_the_folder() {
    use std::os::unix::fs::PermissionsExt;
    let stage = Stage::new();
    let folder = stage.home.path().join("app").metadata().unwrap();
    assert_eq!(folder.permissions().mode() & 0o777, 0o700);
}

#[test]
fn uploads_and_forms_have_limits() {
    let stage = Stage::new();
    let form = stage.open("accounts/file");
    let huge = vec![b'a'; (1 << 20) + 1];
    let page = form.upload("Add the key", &[("name", "Mine")], &[("file", &huge)]);
    assert_eq!(
        page.error("file"),
        "This file is too large. The limit is 1 MB."
    );
    assert_eq!(page.value("name").unwrap(), "Mine");

    let long = "a".repeat(257 << 10);
    let page = form.upload("Add the key", &[("name", &long)], &[]);
    page.has("The form is too large");
    let page = stage.browser.post("contacts", &[("name", &long)]);
    assert_eq!(page.has("The form is too large").status, 400);
    let many = Vec::from_iter((0..1001).map(|it| (it.to_string(), "")));
    stage.browser.post("contacts", &many).has("too many fields");
}

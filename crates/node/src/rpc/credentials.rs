//! Keeping what a URL holds besides its origin out of every message.

use std::cmp::Reverse;

use reqwest::Url;

/// A shorter part of a path or a query, such as `rpc` or `v2`, is no key.
const MIN_KEY_LEN: usize = 6;
const MIN_LOGIN_LEN: usize = 3;

/// The parts of a URL that may be secret. A server can repeat them in its errors.
pub(super) struct Credentials(Vec<String>);

impl Credentials {
    pub fn of(url: &Url) -> Self {
        let login = [url.username(), url.password().unwrap_or_default()];
        let login = login.into_iter().filter(|it| it.len() >= MIN_LOGIN_LEN);
        let query = url.query().unwrap_or_default().split('&');
        let values = query.map(|pair| pair.split_once('=').map_or(pair, |it| it.1));
        let keys = url.path().split('/').chain(values);
        let parts = login.chain(keys.filter(|it| it.len() >= MIN_KEY_LEN));
        let spellings = parts.flat_map(|part| [part.to_owned(), decoded(url, part)]);
        let mut spellings = Vec::from_iter(spellings);
        // One can be a part of another.
        spellings.sort_by_key(|it| Reverse(it.len()));
        Self(spellings)
    }

    pub fn hide(&self, text: String) -> String {
        let secrets = self.0.iter();
        secrets.fold(text, |text, secret| text.replace(secret, "***"))
    }
}

/// `part` without its percent signs, as a query's value is read.
fn decoded(url: &Url, part: &str) -> String {
    let mut url = url.clone();
    url.set_query(Some(&format!("={}", part.replace('&', "%26"))));
    url.query_pairs().map(|(_, value)| value).collect()
}

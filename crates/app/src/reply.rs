//! What a page's function answers.

use maud::Markup;

#[derive(Clone)]
pub enum Reply {
    Page(Page),
    /// To this path, which has no leading slash.
    Redirect(String),
    Download(Download),
}

#[derive(Clone)]
pub struct Page {
    pub title: String,
    pub body: Markup,
    /// The path of the tab that it belongs to.
    pub tab: Option<&'static str>,
    pub has_tabs: bool,
    pub poll: Option<Poll>,
}

/// Why a page asks for itself again.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Poll {
    /// It is not ready.
    Busy,
    /// What it shows is about to change.
    Live,
    /// What it shows can change.
    Watch,
}

#[derive(Clone)]
pub struct Download {
    pub name: String,
    pub media_type: &'static str,
    pub text: String,
}

impl Reply {
    pub fn to(path: impl Into<String>) -> Self {
        Self::Redirect(path.into())
    }

    pub fn download(name: &str, media_type: &'static str, text: impl Into<String>) -> Self {
        let is_plain = |it: char| it.is_ascii_alphanumeric() || "._-".contains(it);
        Self::Download(Download {
            name: name.replace(|it| !is_plain(it), "-"),
            media_type,
            text: text.into(),
        })
    }
}

impl Page {
    pub fn new(title: impl Into<String>, body: Markup) -> Self {
        Self {
            title: title.into(),
            body,
            tab: None,
            has_tabs: true,
            poll: None,
        }
    }

    pub fn tab(self, tab: &'static str) -> Self {
        let tab = Some(tab);
        Self { tab, ..self }
    }

    /// With no tabs, for a step that should have all of the user's attention.
    pub fn alone(self) -> Self {
        let has_tabs = false;
        Self { has_tabs, ..self }
    }

    pub fn live(self) -> Self {
        self.polling(Poll::Live)
    }

    pub fn polling(self, poll: Poll) -> Self {
        let poll = Some(poll);
        Self { poll, ..self }
    }
}

impl From<Page> for Reply {
    fn from(page: Page) -> Self {
        Self::Page(page)
    }
}

impl Poll {
    pub fn name(self) -> &'static str {
        match self {
            Self::Busy => "busy",
            Self::Live => "live",
            Self::Watch => "watch",
        }
    }

    pub fn milliseconds(self) -> u32 {
        match self {
            Self::Busy => 250,
            Self::Live => 2000,
            Self::Watch => 15_000,
        }
    }
}

//! The envelope that all of the tool's JSON files share.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use zeroize::Zeroizing;

use crate::{Result, ensure, error};

/// Parses JSON. Errors give a position and never a value, which could be a secret.
pub fn parse_json<T: DeserializeOwned>(text: &str) -> Result<T> {
    serde_json::from_str(text).map_err(|cause| {
        let full = cause.to_string();
        let problem = match cause.classify() {
            _ if full.starts_with("missing field") => return error!(File, "is damaged: {full}"),
            serde_json::error::Category::Data => "a field is unknown or has a bad value",
            serde_json::error::Category::Eof => "it is empty or cut short",
            _ => "it is not JSON",
        };
        let line = cause.line();
        let column = cause.column();
        error!(File, "is damaged: {problem} (line {line}, column {column})")
    })
}

/// A JSON file that names its format and version.
pub trait Format: Serialize + DeserializeOwned {
    /// The value of its `format` field.
    const NAME: &'static str;
    /// The newest version that can be read.
    const NEWEST: u64 = 1;
    /// Room for a whole file with a secret in it: a buffer that grew would leave a copy behind.
    const ROOM: usize = 4 << 10;

    /// The oldest version that can hold this content.
    fn version(&self) -> u64 {
        1
    }

    /// The file's text.
    fn to_text(&self) -> Zeroizing<String> {
        #[derive(Serialize)]
        struct Tagged<'a, T> {
            format: &'a str,
            version: u64,
            #[serde(flatten)]
            body: &'a T,
        }
        let tagged = Tagged {
            format: Self::NAME,
            version: self.version(),
            body: self,
        };
        let mut bytes = Zeroizing::new(Vec::with_capacity(Self::ROOM));
        serde_json::to_writer_pretty(&mut *bytes, &tagged).expect("the formats are plain JSON");
        bytes.push(b'\n');
        Zeroizing::new(String::from_utf8(std::mem::take(&mut bytes)).expect("JSON is UTF-8"))
    }

    /// Reads the text of any version up to the newest.
    fn from_text(text: &str) -> Result<Self> {
        let Envelope { format, version } = parse_json(text)?;
        let name = Self::NAME;
        let newest = Self::NEWEST;
        let is_ours = format.as_deref() == Some(name);
        ensure!(is_ours, File, "is not a {name} file");
        let version = version.ok_or_else(|| error!(File, "is damaged: it has no version"))?;
        ensure!(
            (1..=newest).contains(&version),
            File,
            "has version {version}, and this release reads version {newest}: update the tool"
        );
        let parsed: Self = parse_json(text)?;
        ensure!(
            parsed.version() == version,
            File,
            "was edited: it has version {version}, and its content is that of version {}",
            parsed.version()
        );
        Ok(parsed)
    }
}

#[derive(Deserialize)]
pub(crate) struct Envelope {
    pub format: Option<String>,
    version: Option<u64>,
}

//! The folders of earlier releases: closing them to those releases, and listing their files.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use ckb_sphincs_core::Result;

use crate::files;
use crate::store::error::{At, Problem, unless_absent};
use crate::store::locks;

pub const PENDING: &str = "pending";
pub const IDS: &str = "ids";
pub const TRACES: &str = "traces";
pub const OUTBOX: &str = "outbox";
pub const FILES: &str = "files";
const DEPLOYMENTS: &str = "deployments";
/// A plain file takes the place of each. That stops even a run that is under way, and no earlier
/// release takes the error for a record's absence, or sends what it could not write down.
const BLOCKED: [&str; 6] = [IDS, PENDING, OUTBOX, FILES, TRACES, "turns"];
const BLOCKER: &str = "The records are in records.sqlite. This file keeps earlier releases, which \
                       cannot read them, from paying twice. Do not delete it.\n";

/// Earlier releases read every deployment as they start. At this one, they ask to be updated.
const MARKER: &str = "a-later-release-keeps-the-records-in-sqlite.json";
const MARKER_TEXT: &str = "{ \"format\": \"ckb-sphincs-deployment\", \"version\": 2 }\n";
const BACKUP: &str = "old-records";
/// A run of an earlier release may be waiting for its block.
const PATIENCE: Duration = Duration::from_secs(60);

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Absent,
    File,
    Folder,
}

fn kind(path: &Path) -> Result<Kind> {
    Ok(match unless_absent(path, path.metadata())? {
        None => Kind::Absent,
        Some(it) if it.is_dir() => Kind::Folder,
        Some(_) => Kind::File,
    })
}

/// Where a shelf is from its closing to the end of the import. It stays at its depth, as it may be
/// a relative link.
fn staged(folder: &Path, shelf: &str) -> PathBuf {
    folder.join(format!("{shelf}.importing"))
}

/// What a chain's folder has of earlier releases' files, and of those that keep them out.
pub struct Shelves {
    markers: usize,
    has_records: bool,
}

impl Shelves {
    pub fn survey(folder: &Path) -> Result<Self> {
        let mut shelves = Self {
            markers: 0,
            has_records: false,
        };
        let entries = fs::read_dir(folder).and_then(Iterator::collect::<io::Result<Vec<_>>>);
        for entry in unless_absent(folder, entries)?.unwrap_or_default() {
            let name = entry.file_name();
            let path = entry.path();
            if name == DEPLOYMENTS {
                for path in json_files(&path)? {
                    shelves.count(path.ends_with(MARKER));
                }
            } else if BLOCKED.iter().any(|shelf| name == *shelf) {
                let is_file = entry.file_type().at(&path)?.is_file();
                shelves.count(is_file || kind(&path)? == Kind::File);
            } else if BLOCKED.iter().any(|shelf| path == staged(folder, shelf)) {
                shelves.has_records = true;
            }
        }
        Ok(shelves)
    }

    fn count(&mut self, is_marker: bool) {
        if is_marker {
            self.markers += 1;
        } else {
            self.has_records = true;
        }
    }

    pub fn marker(folder: &Path) -> PathBuf {
        folder.join(DEPLOYMENTS).join(MARKER)
    }

    /// Whether there is a file that is only made beside a database.
    pub fn have_marker(&self) -> bool {
        self.markers > 0
    }

    pub fn have_records(&self) -> bool {
        self.has_records
    }

    pub fn are_closed(&self) -> bool {
        !self.has_records && self.markers == BLOCKED.len() + 1
    }
}

/// Keeps earlier releases out, and returns what they have left.
pub fn close(folder: &Path) -> Result<Source> {
    let deployments = folder.join(DEPLOYMENTS);
    let marker = Shelves::marker(folder);
    if kind(&marker)? == Kind::Absent {
        fs::create_dir_all(&deployments).at(&deployments)?;
        // The database's name must be durable before any sign of it is.
        files::sync_folder(folder).at(folder)?;
        files::replace(&marker, MARKER_TEXT)?;
    }
    for shelf in BLOCKED {
        wait_for_runs(&folder.join(shelf))?;
    }
    for shelf in BLOCKED {
        block(&folder.join(shelf), &staged(folder, shelf))?;
    }
    files::sync_folder(folder).at(folder)?;
    Source::new(folder, |shelf| staged(folder, shelf))
}

/// Lets runs that are under way finish, so that they report what they have sent.
fn wait_for_runs(shelf: &Path) -> Result<()> {
    if kind(shelf)? != Kind::Folder {
        return Ok(());
    }
    for path in list(shelf)? {
        let is_lock = path.extension().is_some_and(|it| it == "lock");
        if is_lock && locks::wait(&path, PATIENCE)?.is_none() {
            return Err(Problem::EarlierReleaseRunning.at(&path));
        }
    }
    Ok(())
}

fn block(shelf: &Path, staged: &Path) -> Result<()> {
    if kind(staged)? == Kind::File {
        fs::remove_file(staged).at(staged)?;
    }
    match kind(shelf)? {
        Kind::File => Ok(()),
        Kind::Absent => write_blocker(shelf).at(shelf),
        // It came back during an import, and is left for the next.
        Kind::Folder if kind(staged)? == Kind::Folder => Ok(()),
        Kind::Folder => {
            write_blocker(staged).at(staged)?;
            exchange(shelf, staged).or_else(|_| block_in_steps(shelf, staged))
        }
    }
}

/// For a system that cannot exchange two names. The shelf is absent for a moment.
fn block_in_steps(shelf: &Path, staged: &Path) -> Result<()> {
    fs::remove_file(staged).at(staged)?;
    fs::rename(shelf, staged).at(shelf)?;
    write_blocker(shelf).at(shelf)
}

fn write_blocker(path: &Path) -> io::Result<()> {
    File::create_new(path)?.write_all(BLOCKER.as_bytes())
}

#[cfg(target_os = "linux")]
fn exchange(one: &Path, other: &Path) -> io::Result<()> {
    use rustix::fs::{CWD, RenameFlags, renameat_with};
    Ok(renameat_with(CWD, one, CWD, other, RenameFlags::EXCHANGE)?)
}

#[cfg(not(target_os = "linux"))]
fn exchange(_: &Path, _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

/// The old files that one import reads.
pub struct Source {
    folder: PathBuf,
    shelves: Vec<(&'static str, PathBuf)>,
    pub deployments: Vec<PathBuf>,
}

impl Source {
    pub fn in_place(folder: &Path) -> Result<Self> {
        Self::new(folder, |shelf| folder.join(shelf))
    }

    fn new(folder: &Path, path_of: impl Fn(&str) -> PathBuf) -> Result<Self> {
        let mut shelves = Vec::new();
        for shelf in BLOCKED {
            let path = path_of(shelf);
            if kind(&path)? == Kind::Folder {
                shelves.push((shelf, path));
            }
        }
        let mut deployments = json_files(&folder.join(DEPLOYMENTS))?;
        deployments.retain(|it| !it.ends_with(MARKER));
        Ok(Self {
            folder: folder.to_owned(),
            shelves,
            deployments,
        })
    }

    pub fn is_empty(&self) -> bool {
        self.shelves.is_empty() && self.deployments.is_empty()
    }

    pub fn shelf(&self, name: &str) -> Option<&Path> {
        let shelf = self.shelves.iter().find(|it| it.0 == name);
        shelf.map(|it| it.1.as_path())
    }

    /// The records of a small shelf.
    pub fn files(&self, shelf: &str) -> Result<Vec<PathBuf>> {
        self.shelf(shelf).map_or(Ok(Vec::new()), json_files)
    }

    /// Visits the records of a large shelf, whose folders are named by three hex digits.
    pub fn visit(&self, shelf: &str, mut visit: impl FnMut(&Path) -> Result<()>) -> Result<()> {
        for part in self.shelf(shelf).map_or(Ok(Vec::new()), list)? {
            let name = part.file_name().unwrap_or_default().as_encoded_bytes();
            if name.len() == 3 && name.iter().all(u8::is_ascii_hexdigit) {
                json_files(&part)?.iter().try_for_each(|it| visit(it))?;
            }
        }
        Ok(())
    }

    pub fn move_to_backup(self) -> Result<()> {
        let backup = self.backup_folder();
        let deployments = backup.join(DEPLOYMENTS);
        fs::create_dir_all(&deployments).at(&deployments)?;
        for path in &self.deployments {
            // Their folder may be a link to another disk, from which nothing can be renamed.
            let copy = deployments.join(path.file_name().unwrap_or_default());
            fs::copy(path, &copy).at(&copy)?;
            fs::remove_file(path).at(path)?;
        }
        for (shelf, path) in &self.shelves {
            fs::rename(path, backup.join(shelf)).at(path)?;
        }
        for folder in [&backup, &self.folder.join(DEPLOYMENTS), &self.folder] {
            files::sync_folder(folder).at(folder)?;
        }
        Ok(())
    }

    /// The first that has none of these shelves, so that one which a killed run began is filled.
    fn backup_folder(&self) -> PathBuf {
        let mut backup = self.folder.join(BACKUP);
        for number in 2.. {
            let is_taken = |shelf| backup.join(shelf).symlink_metadata().is_ok();
            if !self.shelves.iter().any(|it| is_taken(it.0)) {
                break;
            }
            backup = self.folder.join(format!("{BACKUP}-{number}"));
        }
        backup
    }
}

/// Sorted, and without names that start with a dot, such as the `._` files that macOS leaves.
fn list(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder).and_then(Iterator::collect::<io::Result<Vec<_>>>);
    let mut entries = unless_absent(folder, entries)?.unwrap_or_default();
    entries.retain(|it| !it.file_name().as_encoded_bytes().starts_with(b"."));
    entries.sort_by_cached_key(fs::DirEntry::file_name);
    Ok(entries.iter().map(fs::DirEntry::path).collect())
}

/// This leaves out the drafts of killed runs. Nothing was sent on the strength of a draft.
fn json_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = list(folder)?;
    paths.retain(|path| path.extension().is_some_and(|it| it == "json"));
    Ok(paths)
}

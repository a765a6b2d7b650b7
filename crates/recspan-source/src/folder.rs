//! Where output goes.

use std::ffi::OsStr;
use std::fmt;
use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};

use crate::filter::Filter;
use crate::glob::Part;
use crate::store::{Depth, Kind, Location, Sink, TEMPORARY_PREFIX};
use crate::walk::{Target, Walk};
use crate::{Access, Entry, Error, ErrorKind, ListOptions, SkipCounter, Storage, WriteOptions};

/// A folder to write to, which need not exist yet.
#[derive(Clone)]
pub struct Folder {
    storage: Storage,
    pub(crate) location: Location,
}

impl Storage {
    /// An output folder. Nothing is created yet.
    pub fn folder(&self, address: &OsStr) -> Result<Folder, Error> {
        Ok(Folder {
            storage: self.clone(),
            location: self.locate(address)?,
        })
    }
}

impl Folder {
    /// The path to show.
    pub fn path(&self) -> &OsStr {
        self.location.shown()
    }

    /// The folder next to this one whose name ends in `suffix`.
    pub fn sibling(&self, suffix: &str) -> Result<Folder, Error> {
        let mut path = self.location.path().to_owned();
        if path.file_name().is_none() && !self.location.store.is_remote() {
            path = self.canonical()?;
        }
        let Some(mut name) = path.file_name().map(OsStr::to_owned) else {
            let message = "a root has no folder next to it; choose a folder below it";
            return Err(self.location.error(ErrorKind::InvalidInput, message));
        };
        name.push(suffix);
        let location = self.location.with_path(path.with_file_name(name));
        Ok(Self {
            storage: self.storage.clone(),
            location,
        })
    }

    /// A missing folder counts as empty. A file in its place is an error.
    pub fn is_empty(&self) -> Result<bool, Error> {
        match self.location.find()? {
            None => Ok(true),
            Some(status) if status.kind == Kind::Directory => {
                let mut children = self.location.store.children(&self.location, Depth::Any)?;
                Ok(children.next().transpose()?.is_none())
            }
            Some(_) => {
                let message = "this is a file; name a new or empty folder";
                Err(self.location.error(ErrorKind::InvalidInput, message))
            }
        }
    }

    /// An existing file in this folder.
    pub fn entry(&self, relative: &Path) -> Result<Entry, Error> {
        let location = self.below(relative)?;
        let status = location.status()?;
        if status.kind == Kind::Directory {
            return Err(location.error(
                ErrorKind::InvalidInput,
                "this is a directory, where a file was expected",
            ));
        }
        Ok(Entry::new(location, relative.to_owned(), status))
    }

    /// Every file at any depth in the folder at `relative`, hidden ones too. A missing folder has none.
    pub fn files_in(
        &self,
        relative: &Path,
    ) -> Result<impl Iterator<Item = Result<Entry, Error>> + Send + use<>, Error> {
        let folder = self.at(relative)?;
        let all = Filter::new(&ListOptions {
            hidden: true,
            ..ListOptions::default()
        })?;
        let status = folder.find()?;
        let walk = |status| Walk::directory(folder, &status, all, SkipCounter::default());
        Ok(status.map(walk).transpose()?.into_iter().flatten())
    }

    /// Says that this process writes to the folder, which must have been made. `None` means that
    /// another one does.
    ///
    /// A local folder is locked. Other stores have no locks, so there the claim is a hidden file, and
    /// the caller must look for those of others afterwards.
    pub fn claim(&self) -> Result<Option<Claim>, Error> {
        if !self.location.store.is_remote() {
            return Ok(crate::local::lock_folder(&self.location)?.map(Claim::Lock));
        }
        let random = RandomState::new().hash_one(std::process::id());
        let name = PathBuf::from(format!("{TEMPORARY_PREFIX}run-{random:016x}"));
        self.create(&name)?.commit()?;
        Ok(Some(Claim::Marker(name)))
    }

    /// Whether `file` is what a killed process left of an [`Upload`].
    pub fn is_unfinished(file: &Entry) -> bool {
        let name = file.relative().file_name().unwrap_or_default();
        name.as_bytes().starts_with(TEMPORARY_PREFIX.as_bytes())
    }

    /// Starts a file in this folder, making its parents. It is as open as the umask allows.
    pub fn create(&self, relative: &Path) -> Result<Upload, Error> {
        self.create_with(relative, WriteOptions::default())
    }

    /// Like [`Self::create`], with a limit on who may use the file.
    pub fn create_with(&self, relative: &Path, options: WriteOptions) -> Result<Upload, Error> {
        let location = self.below(relative)?;
        location.store.create(&location, options).map(Upload)
    }

    /// Who may use the folder at `relative`. Here and below, an empty path is this folder itself.
    pub fn access(&self, relative: &Path) -> Result<Access, Error> {
        if !self.location.store.has_modes(&self.location) {
            return Ok(Access::default());
        }
        Ok(self.at(relative)?.status()?.access)
    }

    /// Makes the folder at `relative`, and tells whether it is new. An object store needs none.
    pub fn make_folder(&self, relative: &Path, access: Access) -> Result<bool, Error> {
        self.location.store.make_folder(&self.at(relative)?, access)
    }

    /// Makes the names in the local folder at `relative` outlast a loss of power. For this folder
    /// itself, that includes its own name and those of its parents.
    pub fn sync_folder(&self, relative: &Path) -> Result<(), Error> {
        let store = &self.location.store;
        store.sync(&self.at(relative)?)?;
        if relative.as_os_str().is_empty() && !store.is_remote() {
            for parent in self.canonical()?.ancestors().skip(1) {
                // One that we may not read or write is not one that we made.
                _ = store.sync(&self.location.with_path(parent));
            }
        }
        Ok(())
    }

    /// Waits until a local file that was written earlier is on the disk.
    pub fn sync_file(&self, relative: &Path) -> Result<(), Error> {
        self.location.store.sync(&self.below(relative)?)
    }

    /// Removes a file.
    pub fn remove(&self, relative: &Path) -> Result<(), Error> {
        self.location.store.remove(&self.below(relative)?)
    }

    /// Removes the folder at `relative`, and fails if it holds anything.
    pub fn remove_folder(&self, relative: &Path) -> Result<(), Error> {
        if !self.location.store.has_modes(&self.location) {
            return Ok(());
        }
        self.location.store.remove(&self.at(relative)?)
    }

    fn at(&self, relative: &Path) -> Result<Location, Error> {
        if relative.as_os_str().is_empty() {
            return Ok(self.location.clone());
        }
        self.below(relative)
    }

    fn below(&self, relative: &Path) -> Result<Location, Error> {
        let plain: PathBuf = relative
            .components()
            .filter(|part| *part != Component::CurDir)
            .collect();
        let is_name = |part| matches!(part, Component::Normal(_));
        if plain.as_os_str().is_empty() || !plain.components().all(is_name) {
            let message = format!("{relative:?} is not a path inside this folder");
            return Err(self.location.error(ErrorKind::InvalidInput, message));
        }
        Ok(self.location.join(plain.as_os_str()))
    }

    /// Whether this folder is the given directory or lies below it, or lies where the given glob
    /// would match it or a parent of it, however either is spelled.
    pub fn lies_inside(&self, pattern: &OsStr) -> Result<bool, Error> {
        if pattern == "-" || crate::is_remote(pattern) != self.location.store.is_remote() {
            return Ok(false);
        }
        let input = self.storage.locate(pattern)?;
        let folder = self.canonical()?;
        for root in input.store.mounted_inside(&input).iter().chain([&input]) {
            if folder.starts_with(root.store.canonical(root)?) {
                return Ok(true);
            }
        }
        // An input that cannot be looked at is reported when it is listed.
        let Ok(Target::Glob { base, glob }) = Target::of(&input) else {
            return Ok(false);
        };
        for parts in &glob.0 {
            if glob_reaches(&base, parts, &folder)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn canonical(&self) -> Result<PathBuf, Error> {
        self.location.store.canonical(&self.location)
    }
}

fn glob_reaches(base: &Location, parts: &[Part], folder: &Path) -> Result<bool, Error> {
    if let Ok(below) = folder.strip_prefix(base.store.canonical(base)?) {
        let mut names = below.iter();
        if parts.iter().all(|part| {
            names
                .next()
                .is_some_and(|name| part.matches(name.as_bytes()))
        }) {
            return Ok(true);
        }
    }
    // On a local disk, a match may be a link that leads to the folder by another way.
    let Some((part, rest)) = parts.split_first().filter(|_| !base.store.is_remote()) else {
        return Ok(false);
    };
    let names = match part.literal() {
        Some(name) => vec![name],
        None => {
            let children = base
                .store
                .children(base, Depth::One)
                .into_iter()
                .flatten()
                .flatten();
            children
                .map(|child| child.name)
                .filter(|name| part.matches(name.as_bytes()))
                .collect()
        }
    };
    for child in names.iter().map(|name| base.join(name)) {
        let is_directory = child
            .status()
            .is_ok_and(|status| status.kind == Kind::Directory);
        if is_directory && glob_reaches(&child, rest, folder)? {
            return Ok(true);
        }
    }
    Ok(false)
}

impl fmt::Debug for Folder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Folder").field(&self.path()).finish()
    }
}

/// What [`Folder::claim`] gives.
pub enum Claim {
    /// Dropping it frees the folder.
    Lock(File),
    /// Removing this file does.
    Marker(PathBuf),
}

/// A file being written, in bounded memory. It is buffered. It appears under its name only at
/// [`commit`](Self::commit), in place of any older file; dropping it removes what was written.
pub struct Upload(Box<dyn Sink>);

impl Upload {
    /// Gives the file its name.
    pub fn commit(self) -> Result<(), Error> {
        self.0.commit()
    }
}

impl Write for Upload {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

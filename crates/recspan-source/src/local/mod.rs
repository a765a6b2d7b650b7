//! Local files and standard input.

mod mapped;
mod pipe;
mod read;
mod write;

use std::ffi::{OsStr, OsString};
use std::fs::{self, DirEntry, Metadata};
use std::io;
use std::os::fd::AsFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

pub use self::mapped::allow_mapped_reading;
pub use self::pipe::widen_pipe;
pub use self::write::open_file_limit;
pub(crate) use self::write::{has_acl, lock_folder};
use crate::store::{
    Child, ChildStatus, Children, Depth, Kind, Location, Reader, Sink, Status, Store, path_order,
};
use crate::watch::{Watch, modified};
use crate::{Access, Entry, Error, ErrorKind, Source, WriteOptions};

/// As many links as Linux follows in one path.
const MAX_LINKS: u32 = 40;

struct Local;

/// Locates a plain path or a `file:` URL.
pub(crate) fn locate(address: &OsStr) -> Result<Location, Error> {
    let Some(scheme) = crate::scheme::scheme_of(address) else {
        return Ok(Location::new(Arc::new(Local), "", address));
    };
    let rest = &address.as_bytes()[scheme.len() + 1..];
    let path = rest
        .strip_prefix(b"//localhost")
        .or(rest.strip_prefix(b"//"))
        .unwrap_or(rest);
    if !path.starts_with(b"/") {
        let message = "a file URL takes an absolute path and no host, as in file:///data/a.txt";
        return Err(Error::new(ErrorKind::InvalidInput, address, message));
    }
    let origin = OsStr::from_bytes(&address.as_bytes()[..address.len() - path.len()]);
    let literal = Location::new(Arc::new(Local), origin, OsStr::from_bytes(path));
    // Hadoop spells names as they are; Spark's `inputFiles` and Python's `as_uri` escape them.
    let unescaped: Vec<u8> = percent_encoding::percent_decode(path).collect();
    let unescaped = literal.with_path(OsStr::from_bytes(&unescaped));
    Ok(if literal.path().exists() {
        literal
    } else {
        unescaped
    })
}

pub(crate) fn standard_input() -> Entry {
    let location = Location::new(Arc::new(Local), "-", "");
    let file = io::stdin().as_fd().try_clone_to_owned().map(fs::File::from);
    let metadata = file.and_then(|file| file.metadata());
    let status = Status {
        access: metadata
            .map(|found| status_of(&found).access)
            .unwrap_or_default(),
        ..Status::of_kind(Kind::Stream)
    };
    Entry::new(location, "stdin".into(), status)
}

fn is_standard_input(at: &Location) -> bool {
    at.shown() == "-" && at.path().as_os_str().is_empty()
}

/// Where a file really is. A pipe is nowhere.
pub(crate) fn behind_links(at: &Location) -> Option<Location> {
    let path = match is_standard_input(at) {
        true => Path::new("/dev/stdin"),
        false => at.path(),
    };
    let real = fs::canonicalize(path).ok().filter(|real| real.is_file())?;
    Some(Location::new(at.store.clone(), "", real))
}

/// One `stat`, relative to the open directory.
pub(crate) fn child_status(at: &Location, entry: &DirEntry) -> Result<Status, Error> {
    entry
        .metadata()
        .map(|metadata| status_of(&metadata))
        .map_err(|error| describe(at, &error))
}

fn status_of(metadata: &Metadata) -> Status {
    let kind = match metadata.file_type() {
        kind if kind.is_file() => Kind::File,
        kind if kind.is_dir() => Kind::Directory,
        _ => Kind::Stream,
    };
    Status {
        size: metadata.len(),
        access: match kind {
            // The mode of a pipe says nothing about its data.
            Kind::Stream => Access::default(),
            _ => Access::of(metadata.mode(), metadata.gid(), kind == Kind::Directory),
        },
        modified: modified(metadata),
        watch: (kind == Kind::File).then(|| Arc::new(Watch::new(metadata))),
        identity: Some((metadata.dev(), metadata.ino())),
        ..Status::of_kind(kind)
    }
}

fn describe(at: &Location, error: &io::Error) -> Error {
    use io::ErrorKind as Io;
    let (kind, message) = match error.kind() {
        Io::NotFound if at.path().is_symlink() => (
            ErrorKind::NotFound,
            "this symbolic link leads nowhere; repair or remove it",
        ),
        Io::NotFound => (
            ErrorKind::NotFound,
            "no such file or directory; check the path",
        ),
        Io::NotADirectory => (
            ErrorKind::NotFound,
            "a part of this path is not a directory; check the path",
        ),
        Io::PermissionDenied => (
            ErrorKind::PermissionDenied,
            "permission denied; check its mode and owner, and those of its directory",
        ),
        Io::InvalidFilename => (
            ErrorKind::InvalidInput,
            "the name is too long for this file system",
        ),
        Io::StorageFull | Io::QuotaExceeded => (
            ErrorKind::Io,
            "no space left on the device; free some, or write somewhere else",
        ),
        _ if error.raw_os_error() == Some(libc::ELOOP) => (
            ErrorKind::SymlinkLoop,
            "symbolic links form a loop here; repair or remove the link",
        ),
        _ => return at.error(ErrorKind::Io, error.to_string()),
    };
    at.error(kind, message)
}

fn system_path(at: &Location) -> &Path {
    if at.path().as_os_str().is_empty() {
        Path::new(".")
    } else {
        at.path()
    }
}

/// Appends `path` to `resolved`, following links, also those to places that do not exist yet.
fn resolve(resolved: &mut PathBuf, path: &Path, links_left: &mut u32) {
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => _ = resolved.pop(),
            name => {
                resolved.push(name);
                if let Some(target) = fs::read_link(&resolved).ok().filter(|_| *links_left > 0) {
                    *links_left -= 1;
                    resolved.pop();
                    resolve(resolved, &target, links_left);
                }
            }
        }
    }
}

impl Store for Local {
    fn is_remote(&self) -> bool {
        false
    }

    fn address(&self, at: &Location) -> OsString {
        std::path::absolute(at.path()).map_or_else(|_| at.shown().to_owned(), OsString::from)
    }

    fn canonical(&self, at: &Location) -> Result<PathBuf, Error> {
        let absolute =
            std::path::absolute(system_path(at)).map_err(|error| describe(at, &error))?;
        let mut resolved = PathBuf::new();
        resolve(&mut resolved, &absolute, &mut { MAX_LINKS });
        Ok(resolved)
    }

    fn status(&self, at: &Location) -> Result<Status, Error> {
        let metadata = fs::metadata(system_path(at)).map_err(|error| describe(at, &error))?;
        Ok(status_of(&metadata))
    }

    fn children(&self, directory: &Location, _: Depth) -> Result<Children, Error> {
        let read = |entry: io::Result<DirEntry>| {
            let entry = entry?;
            let name = entry.file_name();
            Ok(match entry.file_type() {
                Ok(kind) if !kind.is_symlink() => (
                    kind.is_dir(),
                    Child {
                        name,
                        status: ChildStatus::Local(entry),
                    },
                ),
                _ => (
                    entry.path().is_dir(),
                    Child {
                        name,
                        status: ChildStatus::Unknown,
                    },
                ),
            })
        };
        let mut children: Vec<(bool, Child)> = fs::read_dir(system_path(directory))
            .and_then(|entries| entries.map(read).collect())
            .map_err(|error| describe(directory, &error))?;
        children.sort_unstable_by(|a, b| {
            path_order((a.1.name.as_bytes(), a.0), (b.1.name.as_bytes(), b.0))
        });
        Ok(Box::new(children.into_iter().map(|(_, child)| Ok(child))))
    }

    fn stream(&self, file: &Location, listed: &Status) -> Result<Reader, Error> {
        read::stream(file, listed)
    }

    fn open(&self, file: &Location, listed: &Status) -> Result<Arc<dyn Source>, Error> {
        read::open(file, listed)
    }

    fn create(&self, file: &Location, options: WriteOptions) -> Result<Box<dyn Sink>, Error> {
        write::create(file, options)
    }

    fn has_modes(&self, _: &Location) -> bool {
        true
    }

    fn make_folder(&self, folder: &Location, access: Access) -> Result<bool, Error> {
        write::make_folder(folder, access)
    }

    fn sync(&self, at: &Location) -> Result<(), Error> {
        write::sync(at)
    }

    fn remove(&self, at: &Location) -> Result<(), Error> {
        write::remove(at)
    }
}

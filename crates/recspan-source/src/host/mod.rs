//! A store whose I/O is done by the program that embeds recspan, such as Hadoop's `FileSystem`.

mod writing;

use std::ffi::OsStr;
use std::io::{self, Read};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use crate::store::{
    Child, ChildStatus, Children, Depth, Kind, Location, Reader, Sink, Status, Store, path_order,
    place_of,
};
use crate::{Access, BlockLayout, Error, ErrorKind, Source, StoredBlock, WriteOptions};

/// The file systems of the embedding program. Any thread may call it.
///
/// A path is absolute, or a URL that is not percent-encoded. It is never a glob. A missing file
/// must be [`io::ErrorKind::NotFound`], and an error's text is shown to the user.
pub trait Host: Send + Sync {
    /// Describes one file or directory.
    fn status(&self, path: &str) -> io::Result<HostFile>;

    /// Describes the children of a directory, in any order.
    fn list(&self, directory: &str) -> io::Result<Vec<HostFile>>;

    /// The blocks of a file in order, or none if it is not stored in blocks on known machines.
    fn blocks(&self, path: &str, size: u64) -> io::Result<Vec<StoredBlock>>;

    /// Reads a file from `start` to its end. The reader is often dropped sooner.
    fn read_from(&self, path: &str, start: u64) -> io::Result<Box<dyn Read + Send>>;

    /// Starts a file and its parents. The host's umask applies to `mode`.
    fn create(&self, path: &str, mode: u32) -> io::Result<Box<dyn HostOutput>>;

    /// Makes a folder and its parents.
    fn make_folder(&self, path: &str, mode: u32) -> io::Result<()>;

    /// Moves a file, in place of any that is there.
    fn rename(&self, from: &str, to: &str) -> io::Result<()>;

    /// Removes a file or an empty folder.
    fn remove(&self, path: &str) -> io::Result<()>;
}

/// A file that a [`Host`] is writing.
pub trait HostOutput: io::Write + Send {
    /// Returns once the store has all of it. It may be called again.
    fn close(&mut self) -> io::Result<()>;
}

/// A file or directory, as a [`Host`] describes it.
#[derive(Clone, Debug)]
pub struct HostFile {
    /// The last part of its path.
    pub name: String,
    /// Whether it is a directory.
    pub is_directory: bool,
    /// In bytes.
    pub size: u64,
    /// Milliseconds since 1970, as far as a listing and a look at one file agree on them.
    pub modified: i64,
    /// In bytes.
    pub block_size: u64,
    /// Its Unix mode and its group, where they were asked for.
    pub owners: Option<(u32, String)>,
}

impl From<&HostFile> for Status {
    fn from(file: &HostFile) -> Self {
        let access = |(mode, group): &(u32, String)| Access::of(*mode, group, file.is_directory);
        let access = file.owners.as_ref().map(access).unwrap_or_default();
        if file.is_directory {
            return Self {
                access,
                ..Self::of_kind(Kind::Directory)
            };
        }
        Self {
            access,
            size: file.size,
            modified: i128::from(file.modified) * 1_000_000,
            block_size: Some(file.block_size),
            ..Self::of_kind(Kind::File)
        }
    }
}

pub(crate) struct HostStore(pub Arc<dyn Host>);

impl std::fmt::Debug for HostStore {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("HostStore")
    }
}

impl HostStore {
    pub fn locate(self: &Arc<Self>, address: &OsStr) -> Location {
        let address = address.to_string_lossy();
        let first_slash = |from: usize| address[from..].find('/').map(|at| from + at);
        // The origin is `scheme:`, `scheme://authority` or nothing.
        let path_start = match first_slash(0) {
            Some(at @ 1..) if address[at..].starts_with("//") => first_slash(at + 2),
            other => other,
        };
        let (origin, path) = address.split_at(path_start.unwrap_or(address.len()));
        Location::new(
            self.clone(),
            origin,
            if path.is_empty() { "/" } else { path },
        )
    }
}

/// Makes a call to the host about `at`, and names `at` in its error.
fn ask<T>(at: &Location, call: impl FnOnce(&str) -> io::Result<T>) -> Result<T, Error> {
    call(&at.shown().to_string_lossy()).map_err(|error| describe(at, &error))
}

fn describe(at: &Location, error: &io::Error) -> Error {
    let kind = match error.kind() {
        io::ErrorKind::NotFound => ErrorKind::NotFound,
        io::ErrorKind::PermissionDenied => ErrorKind::PermissionDenied,
        io::ErrorKind::InvalidInput => ErrorKind::InvalidInput,
        io::ErrorKind::TimedOut => ErrorKind::Timeout,
        io::ErrorKind::NotConnected => ErrorKind::Network,
        _ => ErrorKind::Io,
    };
    at.error(kind, error.to_string())
}

impl Store for HostStore {
    fn canonical(&self, at: &Location) -> Result<PathBuf, Error> {
        Ok(at.shown().into())
    }

    fn status(&self, at: &Location) -> Result<Status, Error> {
        Ok(Status::from(&ask(at, |path| self.0.status(path))?))
    }

    fn children(&self, directory: &Location, _: Depth) -> Result<Children, Error> {
        fn key(file: &HostFile) -> (&[u8], bool) {
            (file.name.as_bytes(), file.is_directory)
        }
        let mut files = ask(directory, |path| self.0.list(path))?;
        files.sort_by(|left, right| path_order(key(left), key(right)));
        Ok(Box::new(files.into_iter().map(|file| {
            Ok(Child {
                status: ChildStatus::Known(Status::from(&file)),
                name: file.name.into(),
            })
        })))
    }

    fn stream(&self, file: &Location, listed: &Status) -> Result<Reader, Error> {
        HostReader::open(&*self.0, file, 0..u64::MAX, listed.size)
    }

    fn open(&self, file: &Location, listed: &Status) -> Result<Arc<dyn Source>, Error> {
        Ok(Arc::new(HostSource {
            host: self.0.clone(),
            file: file.clone(),
            listed: listed.clone(),
        }))
    }

    fn blocks(&self, file: &Location, listed: &Status) -> Result<BlockLayout, Error> {
        let blocks = ask(file, |path| self.0.blocks(path, listed.size))?;
        Ok(BlockLayout {
            blocks: (!blocks.is_empty()).then_some(blocks),
            warning: None,
        })
    }

    fn create(&self, file: &Location, options: WriteOptions) -> Result<Box<dyn Sink>, Error> {
        writing::create(&self.0, file, options.access)
    }

    fn has_modes(&self, _: &Location) -> bool {
        true
    }

    fn make_folder(&self, folder: &Location, access: Access) -> Result<bool, Error> {
        if folder.find()?.is_some() {
            return Ok(false);
        }
        let mode = access.folder_mode(place_of(folder, access)?);
        ask(folder, |path| self.0.make_folder(path, mode)).map(|()| true)
    }

    fn remove(&self, at: &Location) -> Result<(), Error> {
        ask(at, |path| self.0.remove(path))
    }
}

struct HostSource {
    host: Arc<dyn Host>,
    file: Location,
    listed: Status,
}

impl Source for HostSource {
    fn size(&self) -> Option<u64> {
        Some(self.listed.size)
    }

    fn range(&self, range: Range<u64>) -> Result<Reader, Error> {
        self.file.check_range(&range, self.listed.size)?;
        if range.is_empty() {
            // Some file systems refuse to seek to the end of a file.
            return Ok(Box::new(io::empty()));
        }
        HostReader::open(&*self.host, &self.file, range, self.listed.size)
    }

    /// A host cannot tell a file that grew from one that was replaced, so both are changes.
    fn check_unchanged(&self) -> Result<(), Error> {
        let (now, listed) = (self.file.status()?, &self.listed);
        if now.size != listed.size {
            let how = format!("its size went from {} to {} bytes", listed.size, now.size);
            return Err(self.file.changed(&how));
        }
        if now.modified != listed.modified {
            return Err(self.file.changed("it was rewritten"));
        }
        Ok(())
    }
}

struct HostReader {
    stream: Reader,
    file: Location,
    /// What is still to be read. It may reach past the end of the file.
    unread: Range<u64>,
    listed_size: u64,
}

impl HostReader {
    fn open(
        host: &dyn Host,
        file: &Location,
        unread: Range<u64>,
        listed_size: u64,
    ) -> Result<Reader, Error> {
        Ok(Box::new(Self {
            stream: ask(file, |path| host.read_from(path, unread.start))?,
            file: file.clone(),
            unread,
            listed_size,
        }))
    }
}

impl Read for HostReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Range { start, end } = self.unread;
        let wanted = (end - start).min(buffer.len() as u64) as usize;
        if wanted == 0 {
            return Ok(0);
        }
        let count = (self.stream.read(&mut buffer[..wanted]))
            .map_err(|error| describe(&self.file, &error).at(start))?;
        if count == 0 && start < self.listed_size {
            let how = format!("it shrank from {} bytes", self.listed_size);
            return Err(self.file.changed(&how).at(start).into());
        }
        self.unread.start += count as u64;
        Ok(count)
    }
}

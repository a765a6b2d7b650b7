//! Writes a local file under a hidden name, and renames it when it is whole.

use std::fs::{self, DirBuilder, File, Permissions, TryLockError};
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::Path;

use tempfile::TempPath;

use super::{describe, system_path};
use crate::process::Unfinished;
use crate::store::{Location, Sink, TEMPORARY_PREFIX};
use crate::{Access, Error, WriteOptions};

const BUFFER_BYTES: usize = 64 << 10;
/// A file that is to be synced is sent on to the disk in steps of this size, while more is written.
const WRITE_BACK_BYTES: u64 = 8 << 20;

struct LocalSink {
    file: BufWriter<File>,
    temporary: TempPath,
    _unfinished: Unfinished,
    location: Location,
    sync: bool,
    written: u64,
    written_back: u64,
}

pub(super) fn create(location: &Location, options: WriteOptions) -> Result<Box<dyn Sink>, Error> {
    let parent = location.path().parent().unwrap_or(Path::new("."));
    let (file, temporary) = match create_in(parent, options.access) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            fs::create_dir_all(parent).and_then(|()| create_in(parent, options.access))
        }
        outcome => outcome,
    }
    .map_err(|error| describe(location, &error))?;
    let path = temporary.to_path_buf();
    Ok(Box::new(LocalSink {
        file: BufWriter::with_capacity(BUFFER_BYTES, file),
        _unfinished: Unfinished::new(|| _ = fs::remove_file(path)),
        temporary,
        location: location.clone(),
        sync: options.sync,
        written: 0,
        written_back: 0,
    }))
}

fn create_in(parent: &Path, access: Access) -> io::Result<(File, TempPath)> {
    let create = |mode| {
        let mut builder = tempfile::Builder::new();
        builder
            .prefix(TEMPORARY_PREFIX)
            .permissions(Permissions::from_mode(mode));
        builder.tempfile_in(parent).map(|file| file.into_parts())
    };
    let hoped = access.file_mode(access);
    let created = create(hoped)?;
    if !access.depends_on_group() {
        return Ok(created);
    }
    // Only now is the group known. Changing the mode would not shut out one who has opened the file.
    match as_placed(access, &created.1).file_mode(Access::of_file(0, created.0.metadata()?.gid())) {
        mode if mode == hoped => Ok(created),
        mode => create(mode),
    }
}

/// A list that something new has inherited gives strangers what the mode gives the group.
fn as_placed(access: Access, new: &Path) -> Access {
    match has_acl(new) {
        true => access.within(0o600),
        false => access,
    }
}

/// Whether it has an access control list that says more than its mode.
#[cfg(target_os = "linux")]
#[expect(unsafe_code, reason = "a system call")]
pub(crate) fn has_acl(path: &Path) -> bool {
    let name = c"system.posix_acl_access";
    std::ffi::CString::new(path.as_os_str().as_encoded_bytes()).is_ok_and(|path| {
        // SAFETY: Both strings end in NUL, and with a size of 0 nothing is written.
        unsafe { libc::getxattr(path.as_ptr(), name.as_ptr(), std::ptr::null_mut(), 0) > 0 }
    })
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn has_acl(_: &Path) -> bool {
    false
}

/// The lock lasts until the file is closed, however the process ends. `None` means it is taken.
pub(crate) fn lock_folder(location: &Location) -> Result<Option<File>, Error> {
    let path = system_path(location);
    let lock = || {
        let folder = File::open(path)?;
        match folder.try_lock() {
            // Whoever held it may have removed the folder since it was opened.
            Ok(()) => Ok((folder.metadata()?.ino() == fs::metadata(path)?.ino()).then_some(folder)),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error),
        }
    };
    lock().map_err(|error| describe(location, &error))
}

pub(super) fn make_folder(location: &Location, access: Access) -> Result<bool, Error> {
    let path = system_path(location);
    let make = || {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        DirBuilder::new()
            .mode(access.folder_mode(access))
            .create(path)?;
        if access.depends_on_group() {
            let made = fs::metadata(path)?;
            let group = Access::of_file(0, made.gid());
            let allowed = as_placed(access, path).folder_mode(group) | !0o777;
            if made.mode() & !allowed != 0 {
                fs::set_permissions(path, Permissions::from_mode(made.mode() & allowed))?;
            }
        }
        Ok(true)
    };
    make().or_else(|error| match path.is_dir() {
        true if io::Error::kind(&error) == io::ErrorKind::AlreadyExists => Ok(false),
        _ => Err(describe(location, &error)),
    })
}

pub(super) fn sync(location: &Location) -> Result<(), Error> {
    match File::open(system_path(location)).and_then(|file| file.sync_all()) {
        // Some network file systems cannot sync a folder, and have no need to.
        Err(error) if error.kind() != io::ErrorKind::InvalidInput => {
            Err(describe(location, &error))
        }
        _ => Ok(()),
    }
}

pub(super) fn remove(location: &Location) -> Result<(), Error> {
    let path = system_path(location);
    let remove = match path.is_dir() {
        true => fs::remove_dir,
        false => fs::remove_file,
    };
    remove(path).map_err(|error| describe(location, &error))
}

/// Has the kernel begin to write these bytes to the disk. Any failure shows in the final sync.
#[cfg(target_os = "linux")]
#[expect(unsafe_code, reason = "a system call")]
fn start_write_back(file: &File, offset: u64, length: u64) {
    use std::os::fd::AsRawFd;
    let flags = libc::SYNC_FILE_RANGE_WRITE;
    // SAFETY: The call takes no pointer, and the descriptor is open.
    unsafe { libc::sync_file_range(file.as_raw_fd(), offset as _, length as _, flags) };
}

#[cfg(not(target_os = "linux"))]
fn start_write_back(_: &File, _: u64, _: u64) {}

/// How many files this process may have open at once.
#[expect(unsafe_code, reason = "a system call")]
pub fn open_file_limit() -> usize {
    // SAFETY: The call takes no pointer. It gives -1 if there is no limit.
    usize::try_from(unsafe { libc::sysconf(libc::_SC_OPEN_MAX) }).unwrap_or(usize::MAX)
}

impl Write for LocalSink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file
            .write_all(bytes)
            .map_err(|error| describe(&self.location, &error))?;
        self.written += bytes.len() as u64;
        let whole_steps = self.written.saturating_sub(BUFFER_BYTES as u64) / WRITE_BACK_BYTES;
        let length = whole_steps * WRITE_BACK_BYTES - self.written_back;
        if self.sync && length > 0 {
            start_write_back(self.file.get_ref(), self.written_back, length);
            self.written_back += length;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file
            .flush()
            .map_err(|error| describe(&self.location, &error).into())
    }
}

impl Sink for LocalSink {
    fn commit(mut self: Box<Self>) -> Result<(), Error> {
        let describe = |error| describe(&self.location, &error);
        self.file.flush().map_err(describe)?;
        if self.sync {
            self.file.get_ref().sync_all().map_err(describe)?;
        }
        let renamed = self.temporary.persist(self.location.path());
        renamed.map_err(|error| describe(error.into()))
    }
}

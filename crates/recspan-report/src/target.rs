//! The file that the page is written to.

use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use recspan::{Error, FilePath, Request};
use recspan_source::{Access, Folder, Reach, WriteOptions};

pub struct Target {
    folder: Folder,
    name: PathBuf,
    /// The page quotes its inputs, so it is no more open than any of them.
    access: Access,
}

impl Target {
    /// Fails now, and not after the scan, if `out` is an input or cannot be written.
    pub fn new(request: &Request, out: &Path) -> Result<Self, Error> {
        let inputs = &request.inputs;
        let refuse = |reason| {
            let out = FilePath::from(out.as_os_str());
            Err(io::Error::other(format!("{out}: {reason}")).into())
        };
        let existing = fs::metadata(out).ok();
        if existing.as_ref().is_some_and(|file| !file.is_file()) {
            return refuse("this is not a file; name one, such as report.html");
        }
        let is_out = |path: &Path| {
            let identity = |file: &Metadata| (file.dev(), file.ino());
            existing.as_ref().is_some_and(|existing| {
                metadata_of(path).is_ok_and(|file| identity(&file) == identity(existing))
            })
        };
        let mut lists = request.options().get("files_from").iter();
        if lists.any(|list| is_out(list.as_ref())) {
            return refuse(
                "this is the list of inputs, which is never modified; choose another --out",
            );
        }

        let parent = out.parent().filter(|parent| *parent != Path::new(""));
        let folder = (inputs.storage).folder(parent.unwrap_or(Path::new(".")).as_os_str())?;
        let (mut access, mut reach) = (Access::default(), Reach::to(&folder)?);
        let entries = inputs
            .paths
            .iter()
            .flat_map(|path| inputs.storage.list(path, &inputs.list));
        // The scan reports what cannot be listed.
        for mut entry in entries.flatten() {
            let path = Path::new(entry.path());
            if !entry.is_remote() && is_out(path) {
                return refuse(
                    "this is one of the inputs, which are never modified; choose another --out, or --exclude it",
                );
            }
            reach.narrow(&mut entry)?;
            access = access.and(entry.access());
        }

        let target = Self {
            folder,
            name: out.file_name().unwrap_or_default().into(),
            access,
        };
        drop(target.folder.create(&target.name)?);
        Ok(target)
    }

    /// Replaces any older page, but only once the new one is whole.
    pub fn write(self, html: &str) -> Result<(), Error> {
        let options = WriteOptions {
            access: self.access,
            ..WriteOptions::default()
        };
        let mut page = self.folder.create_with(&self.name, options)?;
        page.write_all(html.as_bytes())?;
        Ok(page.commit()?)
    }
}

/// `-` is whatever file standard input was opened on.
fn metadata_of(path: &Path) -> io::Result<Metadata> {
    if path == Path::new("-") {
        return File::from(io::stdin().as_fd().try_clone_to_owned()?).metadata();
    }
    fs::metadata(path)
}

//! `viewfs://`: a tree of mount points, each of which leads to a directory of another store.
//!
//! The HDFS client's own ViewFS leaves the mount points out when it lists a directory above them,
//! which would lose their files in silence.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;
use std::sync::Arc;

use super::Conf;
use super::mounts::Mounts;
use crate::remote::address::plain_path;
use crate::remote::fault::{Fault, on};
use crate::store::{
    Child, ChildStatus, Children, Depth, Kind, Location, Reader, Sink, Status, Store, path_order,
};
use crate::{Access, BlockLayout, Error, ErrorKind, Source, WriteOptions};

/// Finds the store that a mount point leads to.
type Locate = Box<dyn Fn(&OsStr) -> Result<Location, Error> + Send + Sync>;

pub(in crate::remote) struct ViewFs {
    mounts: Mounts,
    locate: Locate,
}

fn path_of(at: &Location) -> Result<String, Error> {
    on(at, || Ok(plain_path(at)?.trim_end_matches('/').to_owned()))
}

impl ViewFs {
    pub fn new(authority: &str, conf: &Conf, locate: Locate) -> Result<Self, Fault> {
        let mounts = Mounts::new(conf, authority)?;
        Ok(Self { mounts, locate })
    }

    /// The same place in the store that is mounted there. Its errors still name `at`.
    fn target(&self, at: &Location) -> Result<Location, Error> {
        let path = path_of(at)?;
        let Some((url, rest)) = self.mounts.resolve(&path) else {
            let message = "no mount point of the ViewFS table holds this path; check the path";
            return Err(at.error(ErrorKind::NotFound, message));
        };
        let root = (self.locate)(url.as_ref())?;
        let target = if rest.is_empty() {
            root
        } else {
            root.join(rest.as_ref())
        };
        Ok(target.standing_for(at))
    }

    /// A directory above mount points has those, and what a fallback has under other names.
    fn merged(&self, directory: &Location, mounted: Vec<&str>) -> Result<Children, Error> {
        let list = |target: Location| target.store.children(&target, Depth::One)?.collect();
        let mut children: Vec<Child> = match self.target(directory).and_then(list) {
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            listed => listed?,
        };
        children.retain(|child| !mounted.iter().any(|name| child.name == **name));
        children.extend(mounted.into_iter().map(|name| Child {
            name: name.into(),
            status: ChildStatus::Unknown,
        }));
        fn key(child: &Child) -> (&[u8], bool) {
            let is_directory = match &child.status {
                ChildStatus::Known(status) => status.kind == Kind::Directory,
                ChildStatus::Local(entry) => entry.path().is_dir(),
                _ => true,
            };
            (child.name.as_encoded_bytes(), is_directory)
        }
        children.sort_by(|a, b| path_order(key(a), key(b)));
        Ok(Box::new(children.into_iter().map(Ok)))
    }
}

impl Store for ViewFs {
    fn address(&self, at: &Location) -> OsString {
        format!("viewfs://{}{}", self.mounts.name, at.path().display()).into()
    }

    fn canonical(&self, at: &Location) -> Result<PathBuf, Error> {
        match self.target(at) {
            Ok(target) => target.store.canonical(&target),
            Err(_) => Ok(format!("viewfs:{}{}", self.mounts.name, path_of(at)?).into()),
        }
    }

    fn mounted_inside(&self, at: &Location) -> Vec<Location> {
        let Ok(path) = path_of(at) else {
            return Vec::new();
        };
        let points = self.mounts.inside(&path);
        points.map(|(rest, _)| at.join(rest.as_ref())).collect()
    }

    fn status(&self, at: &Location) -> Result<Status, Error> {
        if self.mounts.inside(&path_of(at)?).next().is_some() {
            return Ok(Status::of_kind(Kind::Directory));
        }
        self.target(at)?.status()
    }

    fn children(&self, directory: &Location, depth: Depth) -> Result<Children, Error> {
        let mounted = Vec::from_iter(self.mounts.names_in(&path_of(directory)?));
        if !mounted.is_empty() {
            return self.merged(directory, mounted);
        }
        let target = self.target(directory)?;
        target.store.children(&target, depth)
    }

    fn stream(&self, file: &Location, listed: &Status) -> Result<Reader, Error> {
        let target = self.target(file)?;
        target.store.stream(&target, listed)
    }

    fn open(&self, file: &Location, listed: &Status) -> Result<Arc<dyn Source>, Error> {
        let target = self.target(file)?;
        target.store.open(&target, listed)
    }

    fn blocks(&self, file: &Location, listed: &Status) -> Result<BlockLayout, Error> {
        let target = self.target(file)?;
        target.store.blocks(&target, listed)
    }

    fn create(&self, file: &Location, options: WriteOptions) -> Result<Box<dyn Sink>, Error> {
        let target = self.target(file)?;
        target.store.create(&target, options)
    }

    fn has_modes(&self, at: &Location) -> bool {
        self.target(at)
            .is_ok_and(|target| target.store.has_modes(&target))
    }

    fn make_folder(&self, folder: &Location, access: Access) -> Result<bool, Error> {
        let target = self.target(folder)?;
        target.store.make_folder(&target, access)
    }

    fn sync(&self, folder: &Location) -> Result<(), Error> {
        // A directory that only the mount table has holds nothing to sync.
        let Ok(target) = self.target(folder) else {
            return Ok(());
        };
        target.store.sync(&target)
    }

    fn remove(&self, at: &Location) -> Result<(), Error> {
        let target = self.target(at)?;
        target.store.remove(&target)
    }
}

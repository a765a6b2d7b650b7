//! Who can really read a file: its own mode is only the last of its guards.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::store::Location;
use crate::{Access, Entry, Error, Folder, local};

/// Narrows the access of files that are to be copied into one folder.
pub struct Reach {
    /// The folders above it guard the copies as well, so they do not count.
    destination: PathBuf,
    /// What each folder and those above it let through.
    folders: HashMap<OsString, Access>,
}

impl Reach {
    /// For copies in `destination`.
    pub fn to(destination: &Folder) -> Result<Self, Error> {
        let place = &destination.location;
        Ok(Self {
            destination: place.store.canonical(place)?,
            folders: HashMap::new(),
        })
    }

    /// Makes [`Entry::access`] heed the folders above the file, after following links, and any
    /// access control list on the way.
    pub fn narrow(&mut self, entry: &mut Entry) -> Result<(), Error> {
        let file = match entry.is_remote() {
            true => Some(entry.location.clone()),
            false => local::behind_links(&entry.location),
        };
        if let Some(file) = file.filter(|file| file.store.has_modes(file)) {
            let above = self.through_parent(&file)?;
            entry.status.access = heeding_acl(&file, entry.access()).and(above);
        }
        Ok(())
    }

    fn through_parent(&mut self, child: &Location) -> Result<Access, Error> {
        let parent = child.path().parent();
        let Some(parent) = parent.filter(|parent| *parent != Path::new("")) else {
            return Ok(Access::default());
        };
        let folder = child.with_path(parent);
        if let Some(&known) = self.folders.get(folder.shown()) {
            return Ok(known);
        }
        let canonical = folder.store.canonical(&folder)?;
        let access = if self.destination.starts_with(canonical) {
            Access::default()
        } else {
            let own = heeding_acl(&folder, folder.status()?.access).of_passage();
            own.and(self.through_parent(&folder)?)
        };
        self.folders.insert(folder.shown().to_owned(), access);
        Ok(access)
    }
}

/// A list can shut out anyone but the owner, whatever the mode says.
fn heeding_acl(at: &Location, access: Access) -> Access {
    match !at.store.is_remote() && local::has_acl(at.path()) {
        true => access.within(0o600),
        false => access,
    }
}

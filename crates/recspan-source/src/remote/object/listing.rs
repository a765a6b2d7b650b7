//! The keys below a prefix, a page at a time.

use std::sync::{Arc, OnceLock};
use std::vec;

use object_store::ObjectMeta;
use object_store::list::{PaginatedListOptions, PaginatedListResult};
use object_store::path::Path as Key;

use super::bucket::{Bucket, key_of, status_of};
use crate::remote::fault::{Fault, on};
use crate::store::{Child, ChildStatus, Depth, Kind, Location, Status, path_order};
use crate::{Error, ErrorKind};

/// Each takes a connection, and so a file descriptor.
const HEADS_AT_ONCE: usize = 16;

pub(super) fn slash_at_an_end() -> Fault {
    let message = "an object here has content, but its key starts or ends with `/`, so it cannot be \
        read; rename it, or name the other files with a glob";
    Fault::new(ErrorKind::InvalidInput, message)
}

pub(super) struct Listing {
    bucket: Bucket,
    directory: Location,
    prefix: String,
    depth: Depth,
    page: vec::IntoIter<Result<Child, Error>>,
    next_page: Option<String>,
}

fn prefix_of(directory: &Key) -> String {
    if directory.as_ref().is_empty() {
        String::new()
    } else {
        format!("{directory}/")
    }
}

fn ask(
    bucket: &Bucket,
    prefix: &str,
    options: &PaginatedListOptions,
) -> Result<PaginatedListResult, Fault> {
    let prefix = Some(prefix).filter(|prefix| !prefix.is_empty());
    let mut page =
        bucket.retry(async |client| client.list_paginated(prefix, options.clone()).await)?;
    page.page_token.take_if(|token| token.is_empty());
    Ok(page)
}

impl Listing {
    pub fn has_keys(bucket: &Bucket, directory: &Key) -> Result<bool, Fault> {
        Ok(Self::first_object(bucket, &prefix_of(directory))?.is_some())
    }

    pub fn first_object(bucket: &Bucket, prefix: &str) -> Result<Option<ObjectMeta>, Fault> {
        let mut options = PaginatedListOptions {
            max_keys: Some(1),
            ..PaginatedListOptions::default()
        };
        loop {
            let page = ask(bucket, prefix, &options)?;
            // A page may be empty even though more follow.
            if !page.result.objects.is_empty() || page.page_token.is_none() {
                return Ok(page.result.objects.into_iter().next());
            }
            options.page_token = page.page_token;
        }
    }

    pub fn start(
        bucket: &Bucket,
        directory: &Location,
        key: &Key,
        depth: Depth,
    ) -> Result<Self, Error> {
        let mut listing = Self {
            bucket: bucket.clone(),
            directory: directory.clone(),
            prefix: prefix_of(key),
            depth,
            page: vec::IntoIter::default(),
            next_page: None,
        };
        listing.turn_page()?;
        Ok(listing)
    }

    fn turn_page(&mut self) -> Result<(), Error> {
        let options = PaginatedListOptions {
            delimiter: (self.depth == Depth::One).then(|| "/".into()),
            page_token: self.next_page.take(),
            ..PaginatedListOptions::default()
        };
        let page = on(&self.directory, || {
            ask(&self.bucket, &self.prefix, &options)
        })?;
        let is_unnamed =
            |meta: &ObjectMeta| meta.size > 0 && prefix_of(&meta.location) == self.prefix;
        let has_unnamed = self.depth == Depth::Any && page.result.objects.iter().any(is_unnamed)
            || page
                .result
                .common_prefixes
                .iter()
                .any(|key| key.as_ref().is_empty());
        let files = page
            .result
            .objects
            .iter()
            .map(|meta| (&meta.location, status_of(meta)));
        let folders = page
            .result
            .common_prefixes
            .iter()
            .map(|key| (key, Status::of_kind(Kind::Directory)));
        // The library drops a key's last slash, so the directory's own marker lacks the prefix.
        let mut named: Vec<(&str, Status)> = files
            .chain(folders)
            .filter_map(|(key, status)| Some((key.as_ref().strip_prefix(&self.prefix)?, status)))
            .filter(|(name, _)| !name.is_empty())
            .collect();
        if self.depth == Depth::One {
            let is_folder = |status: &Status| status.kind == Kind::Directory;
            named.sort_by(|a, b| {
                path_order(
                    (a.0.as_bytes(), is_folder(&a.1)),
                    (b.0.as_bytes(), is_folder(&b.1)),
                )
            });
        }
        let mut children = Vec::with_capacity(named.len());
        let mut named = named.into_iter().peekable();
        while let Some((name, status)) = named.next() {
            let is_below = |(next, _): &(&str, _)| {
                next.strip_prefix(name)
                    .is_some_and(|rest| rest.starts_with('/'))
            };
            // An empty object that comes just before the keys below it is their folder's marker.
            if self.depth == Depth::One || status.size > 0 || !named.peek().is_some_and(is_below) {
                children.push(Child {
                    name: name.into(),
                    status: ChildStatus::Known(status),
                });
            }
        }
        self.defer_unsure(&mut children);
        let unnamed = has_unnamed.then(|| Err(slash_at_an_end().at(&self.directory)));
        let children = unnamed.into_iter().chain(children.into_iter().map(Ok));
        self.page = Vec::from_iter(children).into_iter();
        self.next_page = page.page_token;
        Ok(())
    }

    /// A listing may show an empty file and a folder's marker alike, and it gives no encoding.
    fn is_unsure(&self, listed: &Status) -> bool {
        let rules = self.bucket.rules();
        match listed.size {
            _ if listed.kind != Kind::File => false,
            0 => self.depth == Depth::Any || rules.has_folder_objects,
            _ => rules.decodes,
        }
    }

    /// Asks about the unsure children in groups, each once a child in it has passed the filters.
    fn defer_unsure(&self, children: &mut [Child]) {
        let unsure = children.iter_mut().filter_map(|child| match &child.status {
            ChildStatus::Known(listed) if self.is_unsure(listed) => {
                let at = self.directory.join(&child.name);
                Some((key_of(&at).ok()?, (at, listed.clone(), child)))
            }
            _ => None,
        });
        let mut unsure = unsure.peekable();
        while unsure.peek().is_some() {
            let (keys, files): (Vec<_>, Vec<_>) = unsure.by_ref().take(HEADS_AT_ONCE).unzip();
            let group = Arc::new(Group {
                bucket: self.bucket.clone(),
                keys,
                answers: OnceLock::new(),
            });
            for (index, (at, listed, child)) in files.into_iter().enumerate() {
                let group = group.clone();
                let find = move || on(&at, || group.settle(index, listed));
                child.status = ChildStatus::Deferred(Box::new(find));
            }
        }
    }
}

/// Objects that are asked about at once, so that they share the wait.
struct Group {
    bucket: Bucket,
    keys: Vec<Key>,
    /// From one try each.
    answers: OnceLock<Vec<Result<Status, Fault>>>,
}

impl Group {
    /// What a listed object turns out to be, if it is a file at all.
    fn settle(&self, index: usize, listed: Status) -> Result<Option<Status>, Fault> {
        let answers = self
            .answers
            .get_or_init(|| self.bucket.head_all(&self.keys));
        let found = match answers.get(index) {
            Some(Ok(found)) => Ok(found.clone()),
            Some(Err(fault)) if fault.kind == ErrorKind::NotFound => Err(fault.clone()),
            _ => self.bucket.head(&self.keys[index]),
        };
        match found {
            Ok(found) if found.kind == Kind::File && found.size == listed.size => Ok(Some(found)),
            Err(fault) if fault.kind != ErrorKind::NotFound => Err(fault),
            // Reading an object that had content will say what became of it.
            _ => Ok(Some(listed).filter(|listed| listed.size > 0)),
        }
    }
}

impl Iterator for Listing {
    type Item = Result<Child, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.page.len() == 0 && self.next_page.is_some() {
            if let Err(error) = self.turn_page() {
                return Some(Err(error));
            }
        }
        self.page.next()
    }
}

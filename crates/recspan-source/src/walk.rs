//! Turns a file, directory or glob into entries, lazily and in byte order of their paths.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use crate::filter::Filter;
use crate::glob::{Glob, split_fixed_part};
use crate::hidden::is_asked_for;
use crate::message;
use crate::store::{Child, ChildStatus, Children, Depth, Kind, Location, Status, path_order};
use crate::{Entry, Error, ErrorKind, SkipCounter, local};

/// What a pattern turned out to be.
pub(crate) enum Target {
    Literal(Status),
    Glob { base: Location, glob: Glob },
}

impl Target {
    /// A literal path that exists wins over its reading as a glob.
    pub fn of(pattern: &Location) -> Result<Self, Error> {
        let error = match pattern.status() {
            Ok(status) => return Ok(Self::Literal(status)),
            Err(error) => error,
        };
        // A pattern can be too long for a name, or lie outside what the user may look at.
        let may_be_glob = pattern.store.has_directories()
            && matches!(
                error.kind(),
                ErrorKind::NotFound | ErrorKind::InvalidInput | ErrorKind::PermissionDenied
            );
        let path = pattern.path().as_os_str().as_bytes();
        let Some((fixed, rest)) = split_fixed_part(path).filter(|_| may_be_glob) else {
            return Err(error);
        };
        let glob = Glob::parse(rest).map_err(|cause| {
            let message = format!("no file has this name, and it is not a valid glob: {cause}");
            pattern.error(ErrorKind::InvalidInput, message)
        })?;
        Ok(Self::Glob {
            base: pattern.with_path(OsStr::from_bytes(fixed)),
            glob,
        })
    }
}

/// A directory being walked.
struct Frame {
    location: Location,
    relative: PathBuf,
    identity: Option<(u64, u64)>,
    children: Children,
    /// The glob's alternatives that lead here, or `None` inside a directory that is taken whole.
    alternatives: Option<Vec<usize>>,
}

pub(crate) struct Walk {
    filter: Filter,
    glob: Glob,
    /// While a glob is being matched, the frame at depth `n` is matched against the `n`th parts.
    stack: Vec<Frame>,
    /// Reported at the end, unless something has matched or failed by then.
    no_match: Option<Error>,
    skipped: SkipCounter,
    /// A flat listing names a hidden directory once for each file in it.
    last_skipped: PathBuf,
}

impl Walk {
    pub fn directory(
        location: Location,
        status: &Status,
        filter: Filter,
        skipped: SkipCounter,
    ) -> Result<Self, Error> {
        let mut walk = Self {
            filter,
            glob: Glob(Vec::new()),
            stack: Vec::new(),
            no_match: None,
            skipped,
            last_skipped: PathBuf::new(),
        };
        walk.enter(location, PathBuf::new(), status, None)?;
        Ok(walk)
    }

    pub fn glob(
        pattern: &Location,
        base: Location,
        glob: Glob,
        filter: Filter,
        skipped: SkipCounter,
    ) -> Result<Self, Error> {
        let no_match = pattern.error(
            ErrorKind::NotFound,
            message!(hidden; "no file matches this pattern; check it, and add {hidden} for names that start with `_` or `.`"),
        );
        let alternatives = (0..glob.0.len())
            .filter(|&n| !glob.0[n].is_empty())
            .collect();
        let mut walk = Self {
            filter,
            glob,
            stack: Vec::new(),
            no_match: Some(no_match),
            skipped,
            last_skipped: PathBuf::new(),
        };
        let status = Status::of_kind(Kind::Directory);
        match walk.enter(base, PathBuf::new(), &status, Some(alternatives)) {
            Err(error) if error.kind() != ErrorKind::NotFound => Err(error),
            _ => Ok(walk),
        }
    }

    fn enter(
        &mut self,
        location: Location,
        relative: PathBuf,
        status: &Status,
        alternatives: Option<Vec<usize>>,
    ) -> Result<(), Error> {
        // A glob has only so many parts, so only a directory that is taken whole can loop.
        let identity = status.identity.filter(|_| alternatives.is_none());
        if let Some(above) = self
            .stack
            .iter()
            .find(|frame| identity.is_some() && frame.identity == identity)
        {
            let message = message!(exclude; "a symbolic link loop leads back to {}; remove the link, or leave it out with {exclude}",
                above.location.shown().display()
            );
            return Err(location.error(ErrorKind::SymlinkLoop, message));
        }
        let list = |depth| {
            log::info!("listing {:?}", location.shown());
            location.store.children(&location, depth)
        };
        let children = match &alternatives {
            None => list(Depth::Any)?,
            Some(alternatives) => match self.spelled_out(alternatives) {
                Some(children) => children,
                None => list(Depth::One)?,
            },
        };
        self.stack.push(Frame {
            location,
            relative,
            identity,
            children,
            alternatives,
        });
        Ok(())
    }

    /// The names to try when the next parts have no wildcard, which saves listing the directory.
    fn spelled_out(&self, alternatives: &[usize]) -> Option<Children> {
        let depth = self.stack.len();
        let name = |&n: &usize| {
            Some((
                self.glob.0[n][depth].literal()?,
                self.glob.0[n].len() > depth + 1,
            ))
        };
        let mut names: Vec<(OsString, bool)> =
            alternatives.iter().map(name).collect::<Option<_>>()?;
        names.sort();
        names.dedup_by(|a, b| a.0 == b.0);
        names.sort_by(|a, b| path_order((a.0.as_bytes(), a.1), (b.0.as_bytes(), b.1)));
        let child = |(name, _)| {
            Ok(Child {
                name,
                status: ChildStatus::Possible,
            })
        };
        Some(Box::new(names.into_iter().map(child)))
    }

    /// Counts a hidden child of the innermost directory, unless a filter leaves it out anyway.
    fn count_skipped(&mut self, child: &Child) {
        let hidden = self.filter.hidden_part(child.name.as_bytes());
        let (Some(frame), Some((path, name))) = (self.stack.last(), hidden) else {
            return;
        };
        let path = OsStr::from_bytes(path);
        let is_file = path == child.name
            && match &child.status {
                ChildStatus::Local(entry) => entry.file_type().is_ok_and(|kind| kind.is_file()),
                ChildStatus::Known(status) => status.kind == Kind::File,
                _ => false,
            };
        let relative = frame.relative.join(path);
        let is_left_out =
            self.filter.excludes(&relative) || is_file && !self.filter.includes(&relative);
        if !is_left_out && relative != self.last_skipped {
            let shown = || frame.location.join(path).shown().to_owned();
            log::info!("skipping the hidden name {:?}", shown());
            self.skipped.add(name, shown);
            self.last_skipped = relative;
        }
    }

    /// Handles one child of the innermost directory.
    fn visit(&mut self, child: Child) -> Result<Option<Entry>, Error> {
        let depth = self.stack.len() - 1;
        let frame = &self.stack[depth];
        let name = child.name.as_bytes();
        let hidden = self.filter.hidden_part(name);
        let alternatives = match &frame.alternatives {
            None if hidden.is_some() => {
                self.count_skipped(&child);
                return Ok(None);
            }
            None => None,
            Some(alternatives) => {
                let part = |n: usize| &self.glob.0[n][depth];
                let mut left = alternatives.clone();
                left.retain(|&n| part(n).matches(name));
                let is_matched = !left.is_empty();
                left.retain(|&n| hidden.is_none() || is_asked_for(name, part(n)));
                if left.is_empty() {
                    if is_matched {
                        self.count_skipped(&child);
                    }
                    return Ok(None);
                }
                left.iter()
                    .all(|&n| self.glob.0[n].len() > depth + 1)
                    .then_some(left)
            }
        };
        let relative = frame.relative.join(&child.name);
        if self.filter.excludes(&relative) {
            self.no_match = None;
            return Ok(None);
        }
        let location = frame.location.join(&child.name);
        let status = match child.status {
            ChildStatus::Local(entry) => local::child_status(&location, &entry).map(Some),
            ChildStatus::Known(status) => Ok(Some(status)),
            ChildStatus::Deferred(find) => find(),
            ChildStatus::Unknown => location.status().map(Some),
            ChildStatus::Possible => location.find(),
        };
        let wanted = alternatives.is_none() && self.filter.includes(&relative);
        let status = match status {
            Ok(Some(status)) => status,
            // A dangling link that would not have been read anyway is no fault.
            Err(error) if wanted || error.kind() != ErrorKind::NotFound => return Err(error),
            _ => return Ok(None),
        };
        if alternatives.is_none() {
            self.no_match = None;
        }
        match status.kind {
            Kind::Directory => self
                .enter(location, relative, &status, alternatives)
                .map(|()| None),
            Kind::File if wanted => Ok(Some(Entry::new(location, relative, status))),
            // Opening a pipe or device that nobody named could block for ever.
            Kind::File | Kind::Stream => Ok(None),
        }
    }
}

impl Iterator for Walk {
    type Item = Result<Entry, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        while let Some(frame) = self.stack.last_mut() {
            let Some(child) = frame.children.next() else {
                self.stack.pop();
                continue;
            };
            if let Some(item) = child.and_then(|child| self.visit(child)).transpose() {
                self.no_match = None;
                return Some(item);
            }
        }
        self.no_match.take().map(Err)
    }
}

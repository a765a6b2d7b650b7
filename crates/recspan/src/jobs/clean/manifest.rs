//! Writes and reads a manifest: a header, the [`Line`]s of each input, and a checksum.

use std::io::{BufRead, BufReader, Read, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crc32fast::Hasher;
use recspan_source::{Entry, ErrorKind as StorageErrorKind, Folder, Upload};

use super::lines::{Header, InputLine, Line, VERSION, malformed};
use crate::FilePath;
use crate::error::{Error, Result};
use crate::run::target::Target;

pub(super) const FILE_NAME: &str = "manifest.recspan";
const MISSING: &str = "there is no manifest here; name the folder that `clean` wrote, and its \
    --quarantine if that is elsewhere; if `clean` was stopped, finish with `clean --resume`";
/// Far more than any line that is written.
const MAX_LINE_BYTES: u64 = 1 << 20;
/// Lines are gathered up to this size, so that a short manifest keeps no file open.
const GATHERED_BYTES: usize = 64 << 10;

pub(super) struct ManifestWriter<'a> {
    quarantine: &'a Target,
    name: PathBuf,
    upload: Option<Upload>,
    gathered: Vec<u8>,
    checksum: Hasher,
}

impl<'a> ManifestWriter<'a> {
    /// Starts the quarantine's own manifest, and fails now if it cannot be written.
    pub fn create(quarantine: &'a Target, header: &Header) -> Result<Self> {
        let mut writer = Self::new(quarantine, FILE_NAME.into(), header);
        writer.upload = Some(writer.write_gathered()?);
        Ok(writer)
    }

    /// Starts a manifest with the line `first`, and makes no file yet.
    pub fn deferred(quarantine: &'a Target, name: PathBuf, header: &Header, first: &Line) -> Self {
        let mut writer = Self::new(quarantine, name, header);
        writer.gathered.extend(first.text());
        writer
    }

    fn new(quarantine: &'a Target, name: PathBuf, header: &Header) -> Self {
        Self {
            quarantine,
            name,
            upload: None,
            gathered: Line::Manifest(header.clone()).text(),
            checksum: Hasher::new(),
        }
    }

    /// Adds the text of a line.
    pub fn write(&mut self, text: &[u8]) -> Result<()> {
        self.gathered.extend_from_slice(text);
        if self.gathered.len() >= GATHERED_BYTES {
            self.upload = Some(self.write_gathered()?);
        }
        Ok(())
    }

    pub fn commit(mut self) -> Result<()> {
        let mut upload = self.write_gathered()?;
        let crc32 = self.checksum.finalize();
        upload.write_all(&Line::End { crc32 }.text())?;
        Ok(upload.commit()?)
    }

    fn write_gathered(&mut self) -> Result<Upload> {
        let create = || {
            self.quarantine
                .create(&self.name, self.quarantine.access.strictest())
        };
        let mut upload = self.upload.take().map_or_else(create, Ok)?;
        self.checksum.update(&self.gathered);
        upload.write_all(&self.gathered)?;
        self.gathered.clear();
        Ok(upload)
    }
}

/// A manifest whose version and checksum have been found right.
pub(super) struct Manifest {
    pub header: Header,
    pub sections: Vec<Section>,
    /// The paths that could not be listed, and why.
    pub unlisted: Vec<(String, String)>,
}

/// The lines of one input.
pub(super) struct Section {
    pub input: InputLine,
    /// How it ended.
    pub last: Line,
    file: Arc<Entry>,
    bytes: Range<u64>,
}

impl Section {
    /// All its lines, from the first.
    pub fn lines(&self) -> Result<Lines> {
        Lines::new(&self.file, self.bytes.clone())
    }
}

impl Manifest {
    /// That of a quarantine.
    pub fn open(quarantine: &Folder) -> Result<Self> {
        match quarantine.entry(Path::new(FILE_NAME)) {
            Ok(file) => Self::read(file),
            Err(error) if error.kind() == StorageErrorKind::NotFound => Err(Error {
                message: MISSING.to_owned(),
                ..error.into()
            }),
            Err(error) => Err(error.into()),
        }
    }

    pub fn read(file: Entry) -> Result<Self> {
        let file = Arc::new(file);
        Self::index(&file).map_err(|error| error.in_file(file.path()))
    }

    fn index(file: &Arc<Entry>) -> Result<Self> {
        let mut lines = Lines::new(file, 0..file.size().unwrap_or(0))?;
        let Line::Manifest(header) = lines.read()? else {
            return Err(malformed());
        };
        if !(1..=VERSION).contains(&header.version) {
            return Err(Error::invalid(format!(
                "this manifest has version {}, and this recspan reads up to {VERSION}; use a later release",
                header.version
            )));
        }
        let (mut sections, mut unlisted) = (Vec::new(), Vec::new());
        let (mut checksum, mut started) = (Hasher::new(), None);
        loop {
            checksum.update(&lines.text);
            let offset = lines.left.start;
            match (lines.read()?, started.is_some()) {
                (Line::End { crc32 }, false)
                    if crc32 == checksum.clone().finalize() && lines.is_at_end() =>
                {
                    return Ok(Self {
                        header,
                        sections,
                        unlisted,
                    });
                }
                (Line::Unlisted { path, message }, false) => unlisted.push((path, message)),
                (Line::Input(input), false) => started = Some((offset, input)),
                (Line::Removed { .. } | Line::Inserted { .. }, true) => {}
                (last @ (Line::Done(_) | Line::Unchanged(_) | Line::Failed), true) => {
                    sections.extend(started.take().map(|(start, input)| Section {
                        input,
                        last,
                        file: file.clone(),
                        bytes: start..lines.left.start,
                    }));
                }
                _ => return Err(malformed()),
            }
        }
    }
}

/// Reads some lines of a manifest.
pub(super) struct Lines {
    path: FilePath,
    left: Range<u64>,
    bytes: BufReader<Box<dyn Read + Send>>,
    /// Of the line that was read last.
    text: Vec<u8>,
}

impl Lines {
    fn new(file: &Entry, bytes: Range<u64>) -> Result<Self> {
        Ok(Self {
            path: file.path().into(),
            left: bytes.clone(),
            bytes: BufReader::new(file.open()?.range(bytes)?),
            text: Vec::new(),
        })
    }

    pub fn is_at_end(&self) -> bool {
        self.left.is_empty()
    }

    pub fn read(&mut self) -> Result<Line> {
        let start = self.left.start;
        self.text.clear();
        let mut line = self.bytes.by_ref().take(MAX_LINE_BYTES);
        self.left.start += line.read_until(b'\n', &mut self.text)? as u64;
        serde_json::from_slice(&self.text).map_err(|_| malformed().in_file(&self.path).at(start))
    }
}

//! Who may read and write a file, so that a copy need be no more open.

use std::hash::{DefaultHasher, Hash, Hasher};

const READ_WRITE: u32 = 0o666;

/// The most that a new file or folder may allow. The umask applies as well. The default, which is
/// what stores without modes give, restricts nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access {
    /// The read and write bits of a Unix mode.
    mode: u32,
    /// Stands for the group that the mode's middle bits are meant for.
    group: Option<u64>,
}

impl Default for Access {
    fn default() -> Self {
        Self {
            mode: READ_WRITE,
            group: None,
        }
    }
}

impl Access {
    /// That of a file with this mode, which belongs to the group with this number or name.
    pub(crate) fn of_file(mode: u32, group: impl Hash) -> Self {
        let mut hasher = DefaultHasher::new();
        group.hash(&mut hasher);
        Self {
            mode: mode & READ_WRITE,
            group: Some(hasher.finish()),
        }
    }

    /// Like [`Self::of_file`], for a file or a folder. To read a folder one must also enter it.
    pub(crate) fn of(mode: u32, group: impl Hash, is_folder: bool) -> Self {
        let barred = if is_folder { (!mode & 0o111) * 6 } else { 0 };
        Self::of_file(mode & !barred, group)
    }

    /// The read and write bits of the Unix mode.
    pub fn mode(self) -> u32 {
        self.mode
    }

    /// Allows no more than `mode` either.
    pub fn within(self, mode: u32) -> Self {
        Self {
            mode: self.mode & mode,
            ..self
        }
    }

    /// What both allow.
    pub fn and(self, other: Self) -> Self {
        self.combine(other, |left, right| left & right)
    }

    /// What either allows.
    pub fn or(self, other: Self) -> Self {
        self.combine(other, |left, right| left | right)
    }

    fn combine(self, other: Self, modes: fn(u32, u32) -> u32) -> Self {
        let main = if self.depends_on_group() { self } else { other };
        Self {
            mode: modes(self.mode_in_group_of(main), other.mode_in_group_of(main)),
            ..main
        }
    }

    /// What a folder with this access allows of the files below it: nothing to those it shuts out.
    pub(crate) fn of_passage(self) -> Self {
        let readers = self.mode & 0o044;
        Self {
            mode: 0o600 | readers | readers >> 1,
            ..self
        }
    }

    /// Whether the group is treated otherwise than everybody else.
    pub(crate) fn depends_on_group(self) -> bool {
        self.mode >> 3 & 7 != self.mode & 7
    }

    /// In another group, the group and the others each get only what both had.
    fn mode_in_group_of(self, other: Self) -> u32 {
        if self.group.is_some() && self.group == other.group {
            return self.mode;
        }
        let shared = self.mode >> 3 & self.mode & 7;
        self.mode & 0o700 | shared << 3 | shared
    }

    /// The mode for a new file that will have the group of `place`. Its owner can always read it.
    pub(crate) fn file_mode(self, place: Self) -> u32 {
        self.mode_in_group_of(place) | 0o400
    }

    /// The mode for a new folder that will have the group of `place`.
    pub(crate) fn folder_mode(self, place: Self) -> u32 {
        let mode = self.mode_in_group_of(place);
        mode | (mode & 0o044) >> 2 | 0o700
    }
}

/// How to write a file.
#[derive(Clone, Copy, Debug, Default)]
pub struct WriteOptions {
    /// The most that it may allow.
    pub access: Access,
    /// Whether a local file is on the disk before it takes its name.
    pub sync: bool,
}

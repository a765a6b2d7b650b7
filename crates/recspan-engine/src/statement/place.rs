//! Tells a loader where the file is.

use std::path::{self, Path};

use recspan_codec::Codec;

use super::Writer;
use crate::slot::{Local, Wildcards};
use crate::syntax::{Syntax, is_unseen};

/// The scheme of a URL.
fn scheme(path: &[u8]) -> Option<&[u8]> {
    let length = path.iter().position(|byte| !byte.is_ascii_alphanumeric())?;
    (length > 1 && path[length..].starts_with(b"://")).then(|| &path[..length])
}

impl Writer<'_> {
    /// Where the loader finds the file, or a stand-in for that. `None` if it is not UTF-8.
    fn location(&self) -> Option<String> {
        let paths = self.template.paths;
        let Some(path) = self.call.path else {
            return Some(format!("{}FILE", paths.stand_in));
        };
        let path = path.to_str()?;
        let absolute = || {
            path::absolute(path)
                .ok()?
                .into_os_string()
                .into_string()
                .ok()
        };
        let is_known = |scheme| paths.schemes.iter().any(|known| known.as_bytes() == scheme);
        match (scheme(path.as_bytes()), paths.local) {
            (Some(scheme), _) if is_known(scheme) => Some(path.to_owned()),
            // Such a start would be taken for an option or a home folder, by DuckDB even after `./`.
            (None, Local::AsGiven)
                if path.trim_start_matches(['.', '/']).starts_with(['-', '~']) =>
            {
                absolute()
            }
            (None, Local::AsGiven) => Some(path.to_owned()),
            (None, Local::Absolute) => absolute(),
            (None, Local::Url) => Some(format!("file://{}", absolute()?)),
            _ => Some(format!(
                "{}{}",
                paths.stand_in,
                Path::new(path).file_name()?.to_str()?
            )),
        }
    }

    pub(super) fn file(&self) -> Option<String> {
        let location = self.location()?;
        let is_web = location.starts_with("http://") || location.starts_with("https://");
        let mut exact = String::new();
        for character in location.chars() {
            match (self.template.paths.wildcards, character) {
                _ if is_web => exact.push(character),
                (Wildcards::InBrackets, '*' | '?' | '[') => exact.extend(['[', character, ']']),
                (Wildcards::Backslashed, '*' | '?' | '[' | ']' | '{' | '}' | '\\') => {
                    exact.extend(['\\', character]);
                }
                _ => exact.push(character),
            }
        }
        Some(self.template.syntax.text(&exact))
    }

    /// The location, cut after its last slash.
    pub(super) fn folder_and_name(&self) -> Option<[String; 2]> {
        let location = self.location()?;
        let (folder, name) = location.split_at(location.rfind('/').map_or(0, |at| at + 1));
        Some([folder, name].map(|part| self.template.syntax.text(part)))
    }

    /// psql reads this part itself. It ends at a line break and knows no escape but `''`, so a shell
    /// has to spell a name that cannot be shown.
    pub(super) fn copy_source(&self) -> String {
        let path = self.call.path.map(|path| path.as_encoded_bytes());
        let Some(path) = path.filter(|path| scheme(path).is_none()) else {
            return "pstdin".to_owned();
        };
        let program = self.loader.codecs.word(self.call.codec);
        let command = match self.location().filter(|path| !path.contains(is_unseen)) {
            Some(path) if self.call.codec == Codec::None => return Syntax::STANDARD.text(&path),
            Some(path) => format!(
                "{} < {}",
                program.unwrap_or("cat"),
                Syntax::SHELL.text(&path)
            ),
            None => {
                let spell =
                    |&byte: &u8| match byte.is_ascii_alphanumeric() || b"/._".contains(&byte) {
                        true => char::from(byte).to_string(),
                        false => format!(r"\{byte:03o}"),
                    };
                let name: String = path.iter().map(spell).collect();
                format!(
                    r"printf '{name}\000' | xargs -0 {} --",
                    program.unwrap_or("cat")
                )
            }
        };
        format!("PROGRAM {}", Syntax::STANDARD.text(&command))
    }
}

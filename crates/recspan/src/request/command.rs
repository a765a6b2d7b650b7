//! Spells a request as a whole command, for advice.

use std::ffi::OsStr;

use recspan_source::is_remote;

use super::definition::flag;
use super::table::{CHOOSE_FILES, CONFLICTS, DESCRIBE_FILES, NEVER_REPEATED};
use super::{Arity, Definition, Options, Verb};
use crate::FilePath;
use crate::rows::Retry;
use crate::run::inputs::Commands;
use crate::text::{literal, shell_word};

impl Options {
    /// `recspan VERB`, the paths, those options that `verb` takes, and then `more`. The options in
    /// `more` replace their namesakes, and any that conflict with them.
    pub(super) fn command(&self, verb: Verb, more: &str) -> String {
        let is_in_more = |name: &str| more.split([' ', '=']).any(|word| word == flag(name));
        let is_replaced = |option: &Definition| {
            let conflicts = CONFLICTS.iter().any(|(one, others)| {
                (*one == option.name && others.iter().any(|other| is_in_more(other)))
                    || (others.contains(&option.name) && is_in_more(one))
            });
            conflicts || (option.arity != Arity::Many && is_in_more(option.name))
        };
        let mut words = vec![format!("recspan {verb}")];
        words.extend(self.paths.iter().map(|path| path_word(path)));
        for (option, value) in self.iter() {
            if option.is_for(verb) && !NEVER_REPEATED.contains(&option.name) && !is_replaced(option)
            {
                words.push(option_words(option, value));
            }
        }
        words.extend((!more.is_empty()).then(|| more.to_owned()));
        words.join(" ")
    }
}

impl Commands for Options {
    fn retry(&self, path: &FilePath, retry: &Retry) -> String {
        let mut options = self.clone();
        options.paths = vec![path.as_os_str().to_owned()];
        for name in CHOOSE_FILES {
            options.remove(name);
        }
        match retry {
            Retry::Dialect(more) => {
                DESCRIBE_FILES
                    .iter()
                    .for_each(|name| _ = options.remove(name));
                options.command(Verb::Check, more)
            }
            Retry::More(more) => options.command(Verb::Check, more),
            Retry::Convert(more) => {
                ["quarantine", "resume"]
                    .iter()
                    .for_each(|name| _ = options.remove(name));
                options.command(
                    Verb::Convert,
                    format!("{more} --out converted").trim_start(),
                )
            }
        }
    }
}

fn option_words(option: &Definition, value: &OsStr) -> String {
    let (flag, value) = (flag(option.name), value.as_encoded_bytes());
    let joint = if value.starts_with(b"-") { '=' } else { ' ' };
    match option.arity {
        Arity::Flag => flag,
        // `\0` before digits could be taken for an octal escape.
        _ if option.is_literal => {
            let escaped: Vec<_> = value.split(|&byte| byte == 0).map(literal).collect();
            format!(
                "{flag}{joint}{}",
                shell_word(escaped.join(r"\x00").as_bytes())
            )
        }
        _ => format!("{flag}{joint}{}", shell_word(&without_secrets(value))),
    }
}

fn path_word(path: &OsStr) -> String {
    let path = without_secrets(path.as_encoded_bytes());
    let looks_like_option = path.starts_with(b"-") && path.len() > 1;
    shell_word(&[if looks_like_option { &b"./"[..] } else { b"" }, &path].concat())
}

/// Takes the password and the query off a URL.
fn without_secrets(path: &[u8]) -> Vec<u8> {
    let url = String::from_utf8_lossy(path);
    let Some((scheme, rest)) = url
        .split_once("://")
        .filter(|_| is_remote(url.as_ref().as_ref()))
    else {
        return path.to_vec();
    };
    let is_web = scheme.to_ascii_lowercase().starts_with("http");
    // Elsewhere a `?` is a wildcard, and in Azure's URLs a container comes before the `@`.
    let rest = match rest.split_once(['?', '#']) {
        Some((before, query)) if is_web || query.contains('=') => before,
        _ => rest,
    };
    let rest = match rest.split_once('@') {
        Some((user, after)) if !user.contains('/') && (is_web || user.contains(':')) => after,
        _ => rest,
    };
    format!("{scheme}://{rest}").into_bytes()
}

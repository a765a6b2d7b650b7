//! One profile of `~/.aws/credentials` and `~/.aws/config`.

use std::collections::HashMap;
use std::path::PathBuf;
use std::{env, fs, io};

use crate::ErrorKind;
use crate::process::variable;
use crate::remote::fault::Fault;

pub(super) struct Profile {
    pub name: String,
    /// Whether the user chose it, so that it must hold keys.
    pub chosen: bool,
    values: HashMap<String, String>,
}

impl Profile {
    pub fn load() -> Result<Self, Fault> {
        let chosen = variable("AWS_PROFILE").or_else(|| variable("AWS_DEFAULT_PROFILE"));
        let mut profile = Self {
            chosen: chosen.is_some(),
            name: chosen.unwrap_or("default".into()),
            values: HashMap::new(),
        };
        for (setting, name) in [
            ("AWS_CONFIG_FILE", "config"),
            ("AWS_SHARED_CREDENTIALS_FILE", "credentials"),
        ] {
            let usual = || Some(env::home_dir()?.join(".aws").join(name));
            let Some(file) = variable(setting).map(PathBuf::from).or_else(usual) else {
                continue;
            };
            match fs::read(&file) {
                Ok(bytes) => profile.read(&String::from_utf8_lossy(&bytes)),
                Err(error) if error.kind() == io::ErrorKind::NotFound || !profile.chosen => {}
                Err(error) => {
                    let message = format!("cannot read {}: {error}", file.display());
                    return Err(Fault::new(ErrorKind::Credentials, message));
                }
            }
        }
        Ok(profile)
    }

    fn read(&mut self, text: &str) {
        let mut inside = false;
        // The indent of a setting such as `s3 =`, whose deeper lines belong to it.
        let mut nesting = None;
        for line in text.trim_start_matches('\u{feff}').lines() {
            let indent = line.len() - line.trim_start().len();
            let line = line.trim();
            if let Some((section, _)) = line.strip_prefix('[').and_then(|rest| rest.split_once(']'))
            {
                let section = section.trim();
                inside = section.strip_prefix("profile ").unwrap_or(section).trim() == self.name;
                nesting = None;
            } else if let Some((key, value)) = line.split_once('=')
                && inside
                && !line.starts_with(['#', ';'])
                && nesting.is_none_or(|outer| indent <= outer)
            {
                let value = value.split_whitespace().next();
                nesting = value.is_none().then_some(indent);
                self.values
                    .extend(value.map(|value| (key.trim().to_ascii_lowercase(), value.to_owned())));
            }
        }
    }

    pub fn get(&self, key: &str) -> Option<String> {
        self.values.get(key).cloned()
    }

    /// Whether its keys have to be fetched, by means that only Amazon's own tools have.
    pub fn is_indirect(&self) -> bool {
        let has = |key: &str| self.values.contains_key(key);
        let fetched = [
            "sso_session",
            "sso_start_url",
            "credential_process",
            "login_session",
        ];
        has("role_arn") || !has("aws_access_key_id") && fetched.into_iter().any(has)
    }
}

//! Hadoop's settings: `core-site.xml`, `hdfs-site.xml` and the caller's overrides.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use roxmltree::{Document, Node, ParsingOptions};

use crate::ErrorKind;
use crate::message;
use crate::process::variable;
use crate::remote::fault::Fault;

/// Hadoop's own limit on `${name}` substitutions in one value.
const MAX_SUBSTITUTIONS: usize = 20;
const MAX_INCLUDE_DEPTH: u32 = 8;

type Values = BTreeMap<String, String>;

/// What the XML files have said so far.
#[derive(Default)]
struct Files {
    values: Values,
    /// The names marked `<final>`, which no later property changes. As in Hadoop, a program can.
    finals: BTreeSet<String>,
}

/// Values are trimmed and substituted, and blank ones left out.
#[derive(Clone)]
pub(super) struct Conf(Values);

/// How new files are made. Where nothing is set, the NameNode decides.
#[derive(Clone, Copy)]
pub(super) struct NewFiles {
    pub block_size: Option<u64>,
    pub replication: Option<u32>,
    pub permission: u32,
}

impl Conf {
    pub fn load(overrides: &Values) -> Result<Self, Fault> {
        let mut files = Files::default();
        let below_home = || Some(Path::new(&variable("HADOOP_HOME")?).join("etc/hadoop"));
        if let Some(folder) = variable("HADOOP_CONF_DIR")
            .map(PathBuf::from)
            .or_else(below_home)
        {
            for file in ["core-site.xml", "hdfs-site.xml"].map(|name| folder.join(name)) {
                if file.exists() {
                    read_file(&file, &mut files, MAX_INCLUDE_DEPTH)?;
                }
            }
        }
        let mut raw = files.values;
        raw.extend(overrides.clone());
        let values = raw
            .iter()
            .map(|(key, value)| (key.clone(), substitute(value, &raw)));
        Ok(Self(
            values.filter(|(_, value)| !value.is_empty()).collect(),
        ))
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(String::as_str)
    }

    /// The name and value of this setting or, if `key` ends in a dot, of the first below it.
    pub fn find(&self, key: &str) -> Option<(&str, &str)> {
        let (name, value) = self.0.range(key.to_owned()..).next()?;
        let is_it = name == key || key.ends_with('.') && name.starts_with(key);
        is_it.then_some((name, value))
    }

    /// A number of bytes, such as `128m`.
    pub fn size(&self, key: &str) -> Result<Option<u64>, Fault> {
        self.parse(key, parse_size)
    }

    pub fn default_file_system(&self) -> Option<&str> {
        self.get("fs.defaultFS").or(self.get("fs.default.name"))
    }

    pub fn list<'a>(&'a self, key: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        let items = self.get(key).unwrap_or_default().split(',');
        items.map(str::trim).filter(|item| !item.is_empty())
    }

    pub fn values(&self) -> &Values {
        &self.0
    }

    pub fn new_files(&self) -> Result<NewFiles, Fault> {
        let umask = self.parse("fs.permissions.umask-mode", parse_umask)?;
        Ok(NewFiles {
            block_size: self.size("dfs.blocksize")?,
            replication: self.parse("dfs.replication", |text| text.parse().ok())?,
            permission: 0o777 & !umask.unwrap_or(0o022),
        })
    }

    fn parse<T>(&self, key: &str, parse: fn(&str) -> Option<T>) -> Result<Option<T>, Fault> {
        let invalid = |text| {
            let message = message!(hadoop_conf; "the Hadoop setting {key} cannot be {text:?}; correct it with {hadoop_conf}"
            );
            Fault::new(ErrorKind::InvalidInput, message)
        };
        self.get(key)
            .map(|text| parse(text).ok_or_else(|| invalid(text)))
            .transpose()
    }
}

/// Refuses a setting about security. Its value is never shown, since it may be a secret.
pub(super) fn not_honoured(key: &str, advice: &str) -> Fault {
    let message = message!(hadoop_conf; "the Hadoop setting {key} is about security, and recspan cannot honour it; {advice}, \
         and clear the setting with {hadoop_conf} {key}="
    );
    Fault::new(ErrorKind::Unsupported, message)
}

fn parse_size(text: &str) -> Option<u64> {
    match "kmgt".find(text.chars().last()?.to_ascii_lowercase()) {
        Some(power) => text[..text.len() - 1]
            .parse::<u64>()
            .ok()?
            .checked_mul(1024 << (10 * power)),
        None => text.parse().ok(),
    }
}

/// Octal bits to clear, or symbolic bits to keep, as in `u=rwx,g=rx,o=`.
fn parse_umask(text: &str) -> Option<u32> {
    if let Ok(octal) = u32::from_str_radix(text, 8) {
        return Some(octal);
    }
    let mut kept = 0;
    for clause in text.split(',') {
        let (classes, rights) = clause.trim().split_once('=')?;
        for class in classes.chars() {
            let shifted = [0o100, 0o010, 0o001, 0o111]["ugoa".find(class)?];
            for right in rights.chars() {
                kept |= shifted << "xwr".find(right)?;
            }
        }
    }
    Some(0o777 & !kept)
}

fn read_file(file: &Path, files: &mut Files, depth_left: u32) -> Result<(), Fault> {
    let invalid = |cause: &dyn std::fmt::Display| {
        let message = format!(
            "cannot read {}: {cause}; repair it, or change HADOOP_CONF_DIR",
            file.display()
        );
        Fault::new(ErrorKind::InvalidInput, message)
    };
    let bytes = fs::read(file).map_err(|error| invalid(&error))?;
    let text = String::from_utf8_lossy(&bytes);
    // The parser borrows each entity for as long as the document lives.
    let entity = |_: Option<&str>, name: &str| match fs::read_to_string(file.with_file_name(name)) {
        Ok(text) => Ok(Some(&*text.leak())),
        Err(error) => Err(error.to_string()),
    };
    let options = ParsingOptions {
        allow_dtd: true,
        entity_resolver: Some(&entity),
        ..ParsingOptions::default()
    };
    let document = Document::parse_with_options(&text, options).map_err(|error| invalid(&error))?;
    for node in document.descendants() {
        match node.tag_name().name() {
            "property" => {
                let Some(name) = field(node, "name").map(|name| name.trim().to_owned()) else {
                    continue;
                };
                if let Some(value) = field(node, "value").filter(|_| !files.finals.contains(&name))
                {
                    files.values.insert(name.clone(), value);
                }
                if field(node, "final").is_some_and(|flag| flag.trim() == "true") {
                    files.finals.insert(name);
                }
            }
            "include" => {
                let name = node.attribute("href").unwrap_or_default();
                let included = file.with_file_name(name.trim_start_matches("file:"));
                let depth_left = depth_left
                    .checked_sub(1)
                    .ok_or_else(|| invalid(&"its includes form a loop"))?;
                if included.exists() || field(node, "fallback").is_none() {
                    read_file(&included, files, depth_left)?;
                }
            }
            _ => {}
        }
    }
    Ok(())
}

/// The text of the child element, or else of the attribute, of this name.
fn field(node: Node, name: &str) -> Option<String> {
    match node
        .children()
        .find(|child| child.tag_name().name() == name)
    {
        Some(child) => Some(
            child
                .children()
                .filter(Node::is_text)
                .filter_map(|text| text.text())
                .collect(),
        ),
        None => node.attribute(name).map(str::to_owned),
    }
}

/// The system properties of Java that settings refer to. They win over a setting of the same name.
fn java_property(name: &str) -> Option<String> {
    let text = |path: PathBuf| path.into_os_string().into_string().ok();
    match name {
        "user.name" => whoami::username().ok(),
        "user.home" => text(std::env::home_dir()?),
        "user.dir" => text(std::env::current_dir().ok()?),
        _ => None,
    }
}

/// Replaces `${key}`, `${env.NAME}` and `${env.NAME:-default}`. An unknown name ends the work.
fn substitute(value: &str, values: &Values) -> String {
    let first = |value: &str| {
        let end = value
            .find("${")
            .and_then(|start| Some(start + value[start..].find('}')?))?;
        let start = value[..end].rfind("${")?;
        let name = &value[start + 2..end];
        let replacement = match name.strip_prefix("env.") {
            Some(name) => match name.split_once('-') {
                Some((name, default)) => {
                    variable(name.trim_end_matches(':')).unwrap_or(default.to_owned())
                }
                None => variable(name)?,
            },
            None => java_property(name).or_else(|| values.get(name).cloned())?,
        };
        Some([&value[..start], &replacement, &value[end + 1..]].concat())
    };
    let steps = std::iter::successors(Some(value.to_owned()), |value| first(value));
    steps
        .take(MAX_SUBSTITUTIONS + 1)
        .last()
        .unwrap_or_default()
        .trim()
        .to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_includes_entities_and_variables() {
        let folder = tempfile::tempdir().unwrap();
        let write = |name: &str, text: &str| fs::write(folder.path().join(name), text).unwrap();
        write(
            "more.xml",
            "<configuration><property name='host' value='nn'/></configuration>",
        );
        write(
            "port.xml",
            "<property><name>port</name><value>8020</value></property>",
        );
        write(
            "core-site.xml",
            "\u{feff}<!DOCTYPE configuration [<!ENTITY port SYSTEM 'port.xml'>]>\r\n\
             <configuration xmlns:xi='http://www.w3.org/2001/XInclude'>\
               <xi:include href='more.xml'/>&port;\
               <xi:include href='absent.xml'><xi:fallback/></xi:include>\
               <property><name> fs </name><value>\n hdfs://${host}:${port} <!-- c --></value></property>\
               <property><name>loop</name><value>${loop}</value></property>\
               <property><name>env</name><value>${env.RECSPAN_UNSET:-x}${unknown}</value></property>\
             </configuration>",
        );
        let mut files = Files::default();
        read_file(&folder.path().join("core-site.xml"), &mut files, 1).unwrap();
        let value = |key: &str| substitute(&files.values[key], &files.values);
        assert_eq!(value("fs"), "hdfs://nn:8020");
        assert_eq!(value("loop"), "${loop}");
        assert_eq!(value("env"), "x${unknown}");
    }

    #[test]
    fn reads_sizes_and_umasks_as_hadoop_does() {
        assert_eq!(parse_size("128M"), Some(128 << 20));
        assert_eq!(parse_size("1024"), Some(1024));
        assert_eq!(parse_size("1é"), None);
        assert_eq!(parse_umask("077"), Some(0o077));
        assert_eq!(parse_umask("u=rwx,g=rx,o="), Some(0o027));
    }
}

//! A ViewFS mount table, from `fs.viewfs.mounttable.NAME.*`.

use std::collections::{BTreeMap, BTreeSet};

use super::Conf;
use crate::ErrorKind;
use crate::remote::fault::Fault;

/// Paths here are absolute and have no last slash, so the root is empty.
pub(super) struct Mounts {
    pub name: String,
    /// The URL that each mount point leads to. A fallback is a mount point at the root.
    links: BTreeMap<String, String>,
}

impl Mounts {
    pub fn new(conf: &Conf, authority: &str) -> Result<Self, Fault> {
        let default = conf.default_file_system();
        let names = [
            Some(authority),
            default.and_then(|url| url.strip_prefix("viewfs://")?.split('/').next()),
            conf.get("fs.viewfs.mounttable.default.name.key"),
        ];
        let name = names.into_iter().flatten().find(|name| !name.is_empty());
        let name = name.unwrap_or("default").to_owned();
        let prefix = format!("fs.viewfs.mounttable.{name}.link");
        let mut links = BTreeMap::new();
        for (key, url) in conf.values() {
            let point = match key.strip_prefix(&prefix) {
                None => continue,
                Some("Fallback" | "MergeSlash") => Some(""),
                Some(rest) => rest
                    .strip_prefix('.')
                    .filter(|point| point.starts_with('/')),
            };
            let scheme = crate::scheme::scheme_of(url.as_ref());
            let is_store = scheme.is_some_and(|scheme| !scheme.eq_ignore_ascii_case("viewfs"));
            let Some(point) = point.filter(|_| is_store) else {
                let message = format!(
                    "{key} is not a plain link to the URL of another store; name the files by their own URL"
                );
                return Err(Fault::new(ErrorKind::Unsupported, message));
            };
            links.insert(point.trim_end_matches('/').to_owned(), url.clone());
        }
        if links.is_empty() {
            let message = format!(
                "the Hadoop settings have no {prefix}./PATH; set HADOOP_CONF_DIR, and check the name after viewfs://"
            );
            return Err(Fault::new(ErrorKind::InvalidInput, message));
        }
        Ok(Self { name, links })
    }

    /// The URL of the innermost mount that holds `path`, and the path below that.
    pub fn resolve<'a>(&self, path: &'a str) -> Option<(&str, &'a str)> {
        let mut links = self.links.iter().rev();
        links.find_map(|(point, url)| Some((url.as_str(), below(path, point)?)))
    }

    /// The names in `path` that lead to mount points.
    pub fn names_in(&self, path: &str) -> BTreeSet<&str> {
        let inner = self.inside(path);
        inner
            .filter_map(|(rest, _)| rest.split('/').next())
            .collect()
    }

    /// Each mount point strictly inside `path`, as the path below that, with its URL.
    pub fn inside(&self, path: &str) -> impl Iterator<Item = (&str, &str)> {
        self.links.iter().filter_map(move |(point, url)| {
            let rest = below(point, path).filter(|rest| !rest.is_empty())?;
            Some((rest, url.as_str()))
        })
    }
}

fn below<'a>(path: &'a str, directory: &str) -> Option<&'a str> {
    match path.strip_prefix(directory)? {
        "" => Some(""),
        rest => rest.strip_prefix('/'),
    }
}

//! Hadoop's `fs.s3a.*` for one bucket, and those about security that recspan cannot honour.

use crate::process::variable;
use crate::remote::conf::{Conf, not_honoured};
use crate::remote::fault::Fault;

const PREFIX: &str = "fs.s3a.";

/// A setting, or all that start with it if it ends in a dot; the values that ask for nothing more
/// than recspan does; and what to do instead.
type Refused = (&'static str, &'static [&'static str], &'static str);

const USE_KEYS: &str =
    "give that identity's keys in fs.s3a.access.key, secret.key and session.token";
const NAME_ENDPOINT: &str = "name that endpoint in fs.s3a.endpoint";
const SIGNS_V4: &str = "recspan signs with Signature Version 4";
const V4_SIGNERS: &[&str] = &["AWS4SignerType", "AWSS3V4SignerType"];

/// These decide who asks, and by which way.
const ACCESS: [Refused; 13] = [
    ("assumed.role.arn", &[], USE_KEYS),
    ("assumed.role.policy", &[], USE_KEYS),
    ("delegation.token.binding", &[], USE_KEYS),
    ("access.grants.enabled", &["false"], USE_KEYS),
    (
        "security.credential.provider.path",
        &[],
        "give the secrets in that key store as plain settings",
    ),
    ("signing-algorithm", V4_SIGNERS, SIGNS_V4),
    ("s3.signing-algorithm", V4_SIGNERS, SIGNS_V4),
    ("http.signer.enabled", &["false"], SIGNS_V4),
    (
        "s3.client.factory.impl",
        &["org.apache.hadoop.fs.s3a.DefaultS3ClientFactory"],
        "recspan runs no Java classes",
    ),
    (
        "accesspoint.arn",
        &[],
        "use the access point's alias as the bucket",
    ),
    (
        "accesspoint.required",
        &["false"],
        "use the access point's alias as the bucket",
    ),
    ("endpoint.fips", &["false"], NAME_ENDPOINT),
    ("proxy.host", &[], "name the proxy in HTTPS_PROXY"),
];

/// These decide who can read a new object.
const WRITING: [Refused; 3] = [
    (
        "acl.default",
        &["Private"],
        "grant that access in the bucket's policy",
    ),
    (
        "encryption.context",
        &[],
        "use a key whose policy needs no context",
    ),
    ("create.header.", &[], "set these headers after the upload"),
];

/// The ends of the names of the credential providers that look where recspan does.
const PROVIDERS: [&str; 14] = [
    ".TemporaryAWSCredentialsProvider",
    ".SimpleAWSCredentialsProvider",
    ".BasicAWSCredentialsProvider",
    ".AnonymousAWSCredentialsProvider",
    ".AnonymousCredentialsProvider",
    ".EnvironmentVariableCredentialsProvider",
    ".IAMInstanceCredentialsProvider",
    "InstanceProfileCredentialsProvider",
    ".ContainerCredentialsProvider",
    ".EC2ContainerCredentialsProviderWrapper",
    ".DefaultAWSCredentialsProviderChain",
    ".DefaultCredentialsProvider",
    ".ProfileCredentialsProvider",
    ".ProfileAWSCredentialsProvider",
];

pub(super) struct S3aSettings<'a> {
    conf: &'a Conf,
    /// What may come before a setting's name, in the order in which they win.
    prefixes: [String; 3],
}

impl<'a> S3aSettings<'a> {
    pub fn new(conf: &'a Conf, bucket: &str) -> Self {
        let own = format!("{PREFIX}bucket.{bucket}.");
        Self {
            conf,
            prefixes: [own.clone(), own + PREFIX, PREFIX.to_owned()],
        }
    }

    pub fn get(&self, name: &str) -> Option<&'a str> {
        self.any_of(&[name])
    }

    /// One setting by any of its names. The bucket's own wins, even if it has an older name.
    pub fn any_of(&self, names: &[&str]) -> Option<&'a str> {
        self.prefixes.iter().find_map(|prefix| {
            let get = |name| self.conf.get(&format!("{prefix}{name}"));
            names.iter().find_map(get)
        })
    }

    /// The full name and the value of the setting in force.
    fn find(&self, name: &str) -> Option<(&'a str, &'a str)> {
        let find = |prefix| self.conf.find(&format!("{prefix}{name}"));
        self.prefixes.iter().find_map(find)
    }

    pub fn check_access(&self) -> Result<(), Fault> {
        let is_known = |class: &str| {
            class.is_empty()
                || class.contains(".WebIdentityToken")
                || PROVIDERS.iter().any(|end| class.ends_with(end))
        };
        if let Some((key, classes)) = self.find("aws.credentials.provider")
            && !classes.split(',').map(str::trim).all(is_known)
        {
            return Err(not_honoured(key, USE_KEYS));
        }
        let has_proxy = ["HTTPS_PROXY", "https_proxy"]
            .into_iter()
            .any(|name| variable(name).is_some());
        self.check(
            ACCESS
                .iter()
                .filter(|refused| !(has_proxy && refused.0 == "proxy.host")),
        )
    }

    pub fn check_writing(&self) -> Result<(), Fault> {
        self.check(&WRITING)
    }

    fn check<'r>(&self, refused: impl IntoIterator<Item = &'r Refused>) -> Result<(), Fault> {
        for (name, harmless, advice) in refused {
            if let Some((key, value)) = self.find(name)
                && !harmless.iter().any(|word| word.eq_ignore_ascii_case(value))
            {
                return Err(not_honoured(key, advice));
            }
        }
        Ok(())
    }
}

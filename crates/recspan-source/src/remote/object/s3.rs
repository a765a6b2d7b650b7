//! Where an S3 bucket is and who asks: from Hadoop's `fs.s3a.*`, then the environment, then a profile.

use std::sync::Arc;

use object_store::aws::{AmazonS3Builder, AmazonS3ConfigKey as Key, AwsCredential};
use object_store::{ClientConfigKey, StaticCredentialProvider};
use reqwest::Url;

use super::aws_profile::Profile;
use super::bucket::{Bucket, Rules};
use super::parts::Parts;
use super::replies::{Connector, bad_settings};
use super::s3_encryption::Encryption;
use super::s3_settings::S3aSettings;
use super::{
    check_header_text, client_options, is_anonymous, is_set, is_true, no_retries, parse_endpoint,
    require_instance_credentials, settings,
};
use crate::process::variable;
use crate::remote::conf::Conf;
use crate::remote::fault::Fault;
use crate::remote::network::Network;
use crate::{ErrorKind, StorageOptions};

const CHOICES: &str = "set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE, or \
    fs.s3a.access.key and fs.s3a.secret.key as Hadoop settings";

struct Sources<'a> {
    bucket: &'a str,
    s3a: S3aSettings<'a>,
    profile: Profile,
}

pub(in crate::remote) fn s3(
    bucket: &str,
    options: &StorageOptions,
    conf: &Conf,
    network: Network,
) -> Result<Bucket, Fault> {
    let sources = Sources {
        bucket,
        s3a: S3aSettings::new(conf, bucket),
        profile: Profile::load()?,
    };
    sources.s3a.check_access()?;
    let encryption = Encryption::of(&sources.s3a)?;
    // Objects are deleted singly. The reply to a bulk delete repeats the key, and the library
    // takes one with "InternalError" or "SlowDown" in it for a failure.
    let mut builder = AmazonS3Builder::new()
        .with_client_options(client_options())
        .with_disable_bulk_delete(true);
    for (key, value) in settings::<Key>("AWS_") {
        builder = match key {
            Key::AccessKeyId | Key::SecretAccessKey | Key::Token => builder,
            Key::Endpoint | Key::S3Endpoint => builder,
            Key::Encryption(_) if encryption.is_some() => builder,
            _ => builder.with_config(key, value),
        };
    }
    if let Some(encryption) = encryption {
        builder = encryption.apply(builder)?;
    }
    if let Some(pays) = sources.s3a.get("requester.pays.enabled") {
        builder = builder.with_request_payer(is_true(pays));
    }
    builder = builder
        .with_bucket_name(bucket)
        .with_retry(no_retries())
        .with_http_connector(Connector::default());
    builder = sources.place(sources.sign(builder, options)?)?;
    let endpoint = builder.get_config_value(&Key::Endpoint);
    let endpoint = endpoint.and_then(|url| Url::parse(&url).ok());
    let rules = Rules {
        parts: Parts::for_host(
            endpoint.as_ref().and_then(Url::domain).unwrap_or_default(),
            conf.size("fs.s3a.multipart.size").unwrap_or_default(),
        ),
        no_writing: sources.s3a.check_writing().err(),
        ..Rules::default()
    };
    Bucket::new(format!("s3:{bucket}"), network, rules, move |region| {
        let builder = region
            .into_iter()
            .fold(builder.clone(), AmazonS3Builder::with_region);
        with_china_endpoints(builder)
            .build()
            .map_err(|error| bad_settings(error, "AWS_"))
    })
}

/// Amazon's regions in China have a domain of their own, which the library does not know.
fn with_china_endpoints(mut builder: AmazonS3Builder) -> AmazonS3Builder {
    let get = |key| builder.get_config_value(&key);
    let Some(region) = get(Key::Region).filter(|region| region.starts_with("cn-")) else {
        return builder;
    };
    let bucket = get(Key::Bucket).unwrap_or_default();
    let in_host_name = get(Key::VirtualHostedStyleRequest).is_some_and(|flag| is_true(&flag));
    let s3 = if in_host_name {
        bucket + ".s3"
    } else {
        "s3".into()
    };
    for (key, service) in [(Key::Endpoint, &*s3), (Key::StsEndpoint, "sts")] {
        if builder.get_config_value(&key).is_none() {
            builder =
                builder.with_config(key, format!("https://{service}.{region}.amazonaws.com.cn"));
        }
    }
    builder
}

impl Sources<'_> {
    fn hadoop(&self, name: &str) -> Option<String> {
        self.s3a.get(name).map(str::to_owned)
    }

    fn sign(
        &self,
        builder: AmazonS3Builder,
        options: &StorageOptions,
    ) -> Result<AmazonS3Builder, Fault> {
        let provider = self.hadoop("aws.credentials.provider").unwrap_or_default();
        let only_anonymous = !provider.contains(',') && provider.contains(".Anonymous");
        let fixed = |keys| Arc::new(StaticCredentialProvider::new(keys));
        if is_anonymous(options) || is_set("AWS_SKIP_SIGNATURE") || only_anonymous {
            let none = AwsCredential {
                key_id: String::new(),
                secret_key: String::new(),
                token: None,
            };
            return Ok(builder
                .with_credentials(fixed(none))
                .with_skip_signature(true));
        }
        let names = ["access.key", "secret.key", "session.token"];
        let mut found = keys(
            names.map(|name| self.hadoop(name)),
            "fs.s3a.access.key and fs.s3a.secret.key",
        )?;
        if found.is_none() {
            let names = [
                "AWS_ACCESS_KEY_ID",
                "AWS_SECRET_ACCESS_KEY",
                "AWS_SESSION_TOKEN",
            ];
            found = keys(
                names.map(variable),
                "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY",
            )?;
        }
        let has = |key| builder.get_config_value(&key).is_some();
        let web_identity = has(Key::WebIdentityTokenFile) && has(Key::RoleArn);
        if found.is_none() && (self.profile.chosen || !web_identity) {
            found = self.profile_keys()?;
        }
        match found {
            Some(keys) => Ok(builder.with_credentials(fixed(keys))),
            None if web_identity => Ok(builder),
            None => require_instance_credentials(options, "S3", CHOICES).map(|()| {
                let endpoint = variable("AWS_EC2_METADATA_SERVICE_ENDPOINT");
                let endpoint = endpoint.as_deref().map(|url| url.trim_end_matches('/'));
                endpoint
                    .into_iter()
                    .fold(builder, AmazonS3Builder::with_metadata_endpoint)
            }),
        }
    }

    fn profile_keys(&self) -> Result<Option<AwsCredential>, Fault> {
        let profile = &self.profile;
        let refuse = |why| {
            Fault::new(
                ErrorKind::Credentials,
                format!("the AWS profile {:?} {why}", profile.name),
            )
        };
        if profile.is_indirect() {
            return Err(refuse(
                "uses a role, SSO or a credential process; get its keys with \
                 eval \"$(aws configure export-credentials --format env)\"",
            ));
        }
        let names = [
            "aws_access_key_id",
            "aws_secret_access_key",
            "aws_session_token",
        ];
        let pair = "the profile's aws_access_key_id and aws_secret_access_key";
        match keys(names.map(|name| profile.get(name)), pair)? {
            None if profile.chosen => Err(refuse(
                "has no keys in ~/.aws/credentials or ~/.aws/config; check AWS_PROFILE",
            )),
            found => Ok(found),
        }
    }

    fn place(&self, mut builder: AmazonS3Builder) -> Result<AmazonS3Builder, Fault> {
        let region = self
            .hadoop("endpoint.region")
            .or_else(|| {
                ["AWS_REGION", "AWS_DEFAULT_REGION"]
                    .into_iter()
                    .find_map(variable)
            })
            .or_else(|| self.profile.get("region"));
        if let Some(region) = region {
            parse_endpoint(&format!("https://s3.{region}.amazonaws.com"), "").map_err(|_| {
                Fault::new(
                    ErrorKind::InvalidInput,
                    "the region is not a name such as eu-west-1; check AWS_REGION",
                )
            })?;
            check_header_text([&region])?;
            builder = builder.with_region(region);
        }
        let hadoop_endpoint = self.hadoop_endpoint()?;
        let in_host_name = match hadoop_endpoint {
            Some(_) => self
                .hadoop("path.style.access")
                .is_some_and(|value| !is_true(&value)),
            None => is_set("AWS_VIRTUAL_HOSTED_STYLE_REQUEST"),
        };
        let endpoint = hadoop_endpoint.map_or_else(|| self.aws_endpoint(), |url| Ok(Some(url)))?;
        let Some(mut endpoint) = endpoint else {
            // Amazon's certificate covers only one more label.
            let fits_host = self
                .bucket
                .chars()
                .all(|c| matches!(c, 'a'..='z' | '0'..='9' | '-'));
            let in_path = self
                .hadoop("path.style.access")
                .is_some_and(|value| is_true(&value));
            return Ok(builder.with_virtual_hosted_style_request(fits_host && !in_path));
        };
        let prefix = format!("{}.", self.bucket);
        let host = endpoint.domain().filter(|_| in_host_name);
        let host = host.map(|host| prefix.clone() + host.trim_start_matches(&prefix));
        let in_host_name = host.is_some_and(|host| endpoint.set_host(Some(&host)).is_ok());
        Ok(builder
            .with_virtual_hosted_style_request(in_host_name)
            .with_config(
                Key::Client(ClientConfigKey::AllowHttp),
                (endpoint.scheme() == "http").to_string(),
            )
            .with_endpoint(endpoint.as_str().trim_end_matches('/')))
    }

    fn hadoop_endpoint(&self) -> Result<Option<Url>, Fault> {
        // The central endpoint was long Hadoop's default, and stands for any region.
        let Some(mut endpoint) = self
            .hadoop("endpoint")
            .filter(|host| host != "s3.amazonaws.com")
        else {
            return Ok(None);
        };
        if !endpoint.contains("://") {
            let secure = self
                .hadoop("connection.ssl.enabled")
                .is_none_or(|value| is_true(&value));
            endpoint.insert_str(0, if secure { "https://" } else { "http://" });
        }
        parse_endpoint(&endpoint, "fs.s3a.endpoint").map(Some)
    }

    fn aws_endpoint(&self) -> Result<Option<Url>, Fault> {
        let names = ["AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL", "AWS_ENDPOINT"];
        let named = names
            .into_iter()
            .find_map(|name| Some((variable(name)?, name)));
        let named = named.or_else(|| {
            Some((
                self.profile.get("endpoint_url")?,
                "the profile's endpoint_url",
            ))
        });
        named
            .map(|(url, setting)| parse_endpoint(&url, setting))
            .transpose()
    }
}

fn keys(values: [Option<String>; 3], pair: &str) -> Result<Option<AwsCredential>, Fault> {
    match values {
        [Some(key_id), Some(secret_key), token] => {
            check_header_text(token.iter().chain([&key_id]))?;
            Ok(Some(AwsCredential {
                key_id,
                secret_key,
                token,
            }))
        }
        [None, None, _] => Ok(None),
        _ => Err(Fault::new(
            ErrorKind::Credentials,
            format!("only one of {pair} is set; set both"),
        )),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_region_in_china_has_its_own_domain() {
        let endpoint = |region, builder: AmazonS3Builder| {
            let builder = builder.with_bucket_name("b").with_region(region);
            with_china_endpoints(builder).get_config_value(&Key::Endpoint)
        };
        let plain = AmazonS3Builder::new;
        let hosted = plain().with_virtual_hosted_style_request(true);
        assert_eq!(
            endpoint("cn-north-1", hosted).unwrap(),
            "https://b.s3.cn-north-1.amazonaws.com.cn"
        );
        assert_eq!(
            endpoint("cn-north-1", plain()).unwrap(),
            "https://s3.cn-north-1.amazonaws.com.cn"
        );
        assert_eq!(
            endpoint("cn-north-1", plain().with_endpoint("own")).unwrap(),
            "own"
        );
        assert_eq!(endpoint("eu-west-1", plain()), None);
    }
}

//! Where an Azure container is and who asks.

use std::sync::Arc;

use object_store::azure::{AzureConfigKey as Key, AzureCredential, MicrosoftAzureBuilder};
use object_store::{ClientConfigKey, StaticCredentialProvider};

use super::azure_settings::AzureSettings;
use super::bucket::{Bucket, Rules};
use super::replies::{Connector, bad_settings};
use super::{
    check_header_text, client_options, is_anonymous, is_set, no_retries, parse_endpoint,
    require_instance_credentials, settings,
};
use crate::process::variable;
use crate::remote::conf::{Conf, not_honoured};
use crate::remote::fault::Fault;
use crate::remote::network::Network;
use crate::{ErrorKind, StorageOptions};

const CHOICES: &str = "set AZURE_STORAGE_ACCOUNT_KEY, AZURE_STORAGE_SAS_TOKEN or AZURE_USE_AZURE_CLI=1, \
    or AZURE_CLIENT_ID, AZURE_CLIENT_SECRET and AZURE_TENANT_ID";

/// The library's name for each kind of credentials, and the settings that it needs.
const KINDS: [(&str, &[Key]); 5] = [
    ("bearer_token", &[Key::Token]),
    ("access_key", &[Key::AccessKey]),
    (
        "workload_identity",
        &[Key::ClientId, Key::AuthorityId, Key::FederatedTokenFile],
    ),
    (
        "client_secret",
        &[Key::ClientId, Key::AuthorityId, Key::ClientSecret],
    ),
    ("sas_token", &[Key::SasKey]),
];

/// The names that Azure's own command line reads, and the library does not.
const CLI_NAMES: [(&str, Key); 2] = [
    ("AZURE_STORAGE_ACCOUNT", Key::AccountName),
    ("AZURE_STORAGE_KEY", Key::AccessKey),
];

fn last(given: &[(Key, String)], wanted: Key) -> Option<&String> {
    let found = given.iter().rfind(|(key, _)| *key == wanted);
    found.map(|(_, value)| value)
}

pub(in crate::remote) fn azure(
    authority: &str,
    options: &StorageOptions,
    conf: &Conf,
    network: Network,
) -> Result<Bucket, Fault> {
    let mut given: Vec<(Key, String)> = CLI_NAMES
        .iter()
        .filter_map(|&(name, key)| Some((key, variable(name)?)))
        .collect();
    given.extend(variable("IDENTITY_ENDPOINT").map(|url| (Key::MsiEndpoint, url)));
    given.extend(settings("AZURE_"));
    let (container, host) = authority.split_once('@').unwrap_or((authority, ""));
    let account = host.split('.').next().filter(|account| !account.is_empty());
    let account = account.or(last(&given, Key::AccountName).map(String::as_str)).ok_or_else(|| {
        let message = "no storage account is named; write abfss://CONTAINER@ACCOUNT.dfs.core.windows.net/PATH, \
            or set AZURE_STORAGE_ACCOUNT_NAME";
        Fault::new(ErrorKind::InvalidInput, message)
    })?;
    let account = account.to_owned();
    let hadoop = AzureSettings::new(conf, container, &account, host);
    given.extend(
        hadoop
            .encryption_key()?
            .map(|key| (Key::EncryptionKey, key.to_owned())),
    );
    let from_hadoop = hadoop.credentials();
    if let Ok(Some((key, value))) = from_hadoop {
        given.retain(|(key, _)| !KINDS.iter().any(|(_, needs)| needs.contains(key)));
        given.push((key, value.to_owned()));
    }
    let get = |key| last(&given, key);
    check_header_text(get(Key::Token))?;
    let endpoint = match get(Key::Endpoint) {
        Some(url) => parse_endpoint(url, "AZURE_STORAGE_ENDPOINT")?,
        None if host.contains('.') => parse_endpoint(
            &format!("https://{}", host.replacen(".dfs.", ".blob.", 1)),
            "the account",
        )?,
        None => parse_endpoint(
            &format!("https://{account}.blob.core.windows.net"),
            "the account",
        )?,
    };

    let builder = MicrosoftAzureBuilder::new().with_client_options(client_options());
    let builder = given
        .iter()
        .fold(builder, |builder, (key, value)| {
            builder.with_config(*key, value)
        })
        .with_account(&account)
        .with_container_name(container)
        .with_config(
            Key::Client(ClientConfigKey::AllowHttp),
            (endpoint.scheme() == "http").to_string(),
        )
        .with_endpoint(endpoint.into())
        .with_retry(no_retries())
        .with_http_connector(Connector::default());
    // Naming the kind leaves the library no way on to the metadata address.
    let kind = KINDS
        .iter()
        .find(|(_, needs)| needs.iter().all(|&key| get(key).is_some()));
    let builder = match kind {
        _ if is_anonymous(options) || is_set("AZURE_SKIP_SIGNATURE") => {
            let none = StaticCredentialProvider::new(AzureCredential::SASToken(Vec::new()));
            builder
                .with_credentials(Arc::new(none))
                .with_skip_signature(true)
        }
        Some((kind, _)) => builder.with_config(Key::CredentialType, *kind),
        None if is_set("AZURE_USE_AZURE_CLI") => {
            builder.with_config(Key::CredentialType, "azure_cli")
        }
        None => {
            // The machine's own identity is not the one that these settings name.
            from_hadoop.map_err(|key| not_honoured(key, CHOICES))?;
            require_instance_credentials(options, "Azure", CHOICES)?;
            builder.with_config(Key::CredentialType, "managed_identity")
        }
    };
    let rules = Rules {
        has_folder_objects: true,
        ..Rules::default()
    };
    Bucket::new(
        format!("abfs:{container}@{account}"),
        network,
        rules,
        move |_| {
            builder
                .clone()
                .build()
                .map_err(|error| bad_settings(error, "AZURE_"))
        },
    )
}

//! What a build without remote stores says to their URLs.
#![cfg(not(feature = "http"))]

use recspan_source::{ErrorKind, Storage, StorageOptions};

#[test]
fn a_url_names_the_feature_that_it_needs() {
    let storage = Storage::new(StorageOptions::default());
    for (url, feature) in [
        ("hdfs:///a", "hdfs"),
        ("webhdfs://localhost/a", "hdfs"),
        ("s3a://bucket/a", "object-stores"),
        ("https://user:hunter2@localhost/a", "http"),
    ] {
        let error = storage.entry(url.as_ref()).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Unsupported);
        assert!(
            error
                .to_string()
                .ends_with(&format!("--features {feature}"))
        );
        assert!(!error.to_string().contains("hunter2"));
    }
}

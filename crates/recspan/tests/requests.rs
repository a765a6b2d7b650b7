//! The description of a job that every front fills in.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use recspan::{Dialect, Encoding, Error, FieldLimit, FindingKind, Options, Request, Unit, Verb};
use serde_json::{Value, json};

fn request(verb: Verb, given: Value) -> Result<Request, Error> {
    let mut options = Options::default();
    for (name, value) in given.as_object().unwrap() {
        for value in value.as_array().cloned().unwrap_or(vec![value.clone()]) {
            let text = value.as_str().map_or(value.to_string(), str::to_owned);
            match name.as_str() {
                "paths" => options.paths.push(text.into()),
                _ => options.add(name, text)?,
            }
        }
    }
    Request::new(verb, options)
}

#[test]
fn options_say_what_a_file_is() {
    let options = json!({
        "paths": "a", "no_quote": true, "escape": "\\", "skip_lines": 2, "no_header": true,
        "fields": 3, "encoding": "cp1252", "unit": "chars", "max_field_length": ["1k", "a=b=7"],
        "allow": "blank_record", "engine": "postgres", "max_length": "2k",
    });
    let load = request(Verb::Check, options).unwrap().inputs.load;
    assert_eq!(
        load.framing.unwrap().dialect(),
        Dialect::unquoted(b'\t', Some(b'\\')).ok()
    );
    assert_eq!(
        (load.skip_lines, load.header, load.fields),
        (Some(2), Some(false), 3.try_into().ok())
    );
    assert_eq!(
        (load.encoding, load.unit),
        (Some(Encoding::Windows1252), Unit::Chars)
    );
    assert_eq!(
        load.max_field_lengths,
        [
            FieldLimit::new(None, 1024),
            FieldLimit::new(Some("a=b".into()), 7)
        ]
    );
    assert_eq!(load.allow, [FindingKind::BlankRecord]);
    assert_eq!(load.max_length, Some(2048));
}

#[test]
fn a_request_takes_any_bytes_and_shows_no_secret() {
    let mut options = Options::default();
    options.paths = vec![OsStr::from_bytes(b"caf\xe9").into(), "b".into()];
    options.add("out", OsStr::from_bytes(b"\xff")).unwrap();
    options.add("hadoop_conf", "hex=secret").unwrap();
    options.add_escaped("separator", r"\xfe".as_ref()).unwrap();
    let request = Request::new(Verb::Clean, options).unwrap();
    assert_eq!(
        request
            .inputs
            .load
            .framing
            .as_ref()
            .unwrap()
            .dialect()
            .and_then(|dialect| dialect.separator().single()),
        Some(0xFE)
    );
    assert!(
        request
            .command(Verb::Check, "")
            .starts_with(r"recspan check $'caf\xe9' b ")
    );
    assert!(!format!("{request:?}").contains("secret"));
}

#[test]
fn each_front_spells_the_options_of_an_error() {
    let error = request(
        Verb::Check,
        json!({"paths": "a", "max_length": 1, "heap": 1}),
    )
    .unwrap_err();
    assert_eq!(error.message, "--max-length cannot be used with --heap");
    assert_eq!(
        error.message_with_keywords,
        "max_length cannot be used with heap"
    );
}

#[test]
fn unusable_options_are_refused_without_their_secrets() {
    let refusals = [
        (json!({}), "no paths"),
        (json!({"paths": "a", "colour": 1}), "no option \"colour\""),
        (
            json!({"paths": "a", "top": 1}),
            "--top is not an option of clean",
        ),
        (json!({"paths": "a"}), "--out is required"),
        (
            json!({"paths": "a", "csv": "yes"}),
            "'yes' for --csv: choose one of true, false",
        ),
        (json!({"paths": "a", "fields": -1}), "'-1' for --fields"),
        (
            json!({"paths": "a", "jsonl": true, "csv": true}),
            "cannot be used with",
        ),
        (
            json!({"paths": "a", "hadoop_conf": "secret"}),
            "invalid value for --hadoop-conf",
        ),
    ];
    for (options, cause) in refusals {
        let message = request(Verb::Clean, options).unwrap_err().message;
        assert!(
            message.contains(cause) && !message.contains("secret"),
            "{message}"
        );
    }
}

#[test]
fn a_command_repeats_what_matters_and_no_secret() {
    let options = json!({
        "paths": ["it's", "-x", "\u{1b}", "https://me:secret@host/a?sig=secret", "s3://b/c?.csv"],
        "out": "page.html", "top": 3, "max_length": "10k", "delimiter": "-\u{0}01", "quote": "'",
        "threads": 2, "segment_size": 1, "hadoop_conf": "key=secret",
    });
    let request = request(Verb::Report, options).unwrap();
    let start = r"recspan clean 'it'\''s' ./-x $'\x1b' https://host/a 's3://b/c?.csv' --max-length 10k --delimiter='-\x0001'";
    assert_eq!(
        request.command(Verb::Clean, "--out good"),
        format!(r"{start} --quote ''\''' --out good")
    );
    let replaced = request.command(Verb::Clean, "--no-quote --max-length 1");
    assert_eq!(
        replaced,
        format!(
            "{} --no-quote --max-length 1",
            start.replace(" --max-length 10k", "")
        )
    );
}

//! Takes failed replies from the library before it turns them into text. That text would hold the
//! URL and the body, in which a store repeats keys and signatures, and would lose the status.

use async_trait::async_trait;
use object_store::ClientOptions;
use object_store::client::{
    HttpClient, HttpConnector, HttpError, HttpErrorKind, HttpRequest, HttpResponse, HttpService,
    ReqwestConnector,
};
use reqwest::header::{ACCEPT_ENCODING, HeaderValue, RANGE};
use reqwest::{Method, StatusCode};

use crate::ErrorKind;
use crate::remote::fault::{Fault, causes, find, quote};

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Connector {
    /// Google otherwise decodes an object that is stored with gzip, and then sends it whole and
    /// without a length, whatever range was asked for.
    pub accepts_gzip: bool,
}

impl HttpConnector for Connector {
    fn connect(&self, options: &ClientOptions) -> object_store::Result<HttpClient> {
        Ok(HttpClient::new(Checked(
            ReqwestConnector::default().connect(options)?,
            *self,
        )))
    }
}

#[derive(Debug)]
struct Checked(HttpClient, Connector);

#[async_trait]
impl HttpService for Checked {
    async fn call(&self, mut request: HttpRequest) -> Result<HttpResponse, HttpError> {
        let is_download = request.method() == Method::HEAD || request.headers().contains_key(RANGE);
        if self.1.accepts_gzip && is_download {
            let gzip = HeaderValue::from_static("gzip");
            request.headers_mut().insert(ACCEPT_ENCODING, gzip);
        }
        let joins_parts = request.method() == Method::POST
            && request
                .uri()
                .query()
                .is_some_and(|query| query.contains("uploadId="));
        let server = request.uri().authority().map(|authority| {
            authority
                .as_str()
                .rsplit('@')
                .next()
                .unwrap_or_default()
                .to_owned()
        });
        let reply = self.0.execute(request).await.map_err(|error| {
            let mut fault = Fault::of_transport(&error);
            fault.message = crate::Message::from(server.unwrap_or_default())
                .and(": ")
                .and(fault.message);
            HttpError::new(error.kind(), fault)
        })?;
        let status = reply.status();
        if status.is_success() {
            return if joins_parts {
                joined(reply).await
            } else {
                Ok(reply)
            };
        }
        let header = |name| Some(reply.headers().get(name)?.to_str().ok()?.to_owned());
        let region = header("x-amz-bucket-region").filter(|region| is_word(region));
        let code = header("x-ms-error-code");
        let body = reply.into_body().bytes().await.unwrap_or_default();
        let code = code
            .or_else(|| code_in(&String::from_utf8_lossy(&body)))
            .filter(|code| is_word(code));
        Err(HttpError::new(
            HttpErrorKind::Unknown,
            Refusal {
                status,
                code,
                region,
            },
        ))
    }
}

/// S3 sends its 200 before it has joined the parts of an upload, so a failure shows only in the body.
async fn joined(reply: HttpResponse) -> Result<HttpResponse, HttpError> {
    let (head, body) = reply.into_parts();
    let body = String::from_utf8_lossy(&body.bytes().await?).into_owned();
    if !body.contains("<Error") {
        // The library takes these words for a failure even in the object's name, which it ignores.
        let body = body.replace("InternalError", "").replace("SlowDown", "");
        return Ok(HttpResponse::from_parts(head, body.into()));
    }
    let code = code_in(&body).filter(|code| is_word(code));
    let status = match code.as_deref() {
        Some("InternalError") => StatusCode::INTERNAL_SERVER_ERROR,
        Some("SlowDown" | "ServiceUnavailable") => StatusCode::SERVICE_UNAVAILABLE,
        _ => StatusCode::BAD_REQUEST,
    };
    let region = None;
    Err(HttpError::new(
        HttpErrorKind::Unknown,
        Refusal {
            status,
            code,
            region,
        },
    ))
}

fn code_in(body: &str) -> Option<String> {
    let (_, rest) = body.split_once("<Code>")?;
    Some(rest.split_once("</Code>")?.0.to_owned())
}

fn is_word(text: &str) -> bool {
    text.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
}

#[derive(Debug)]
struct Refusal {
    status: StatusCode,
    code: Option<String>,
    region: Option<String>,
}

impl Refusal {
    fn fault(&self) -> Fault {
        let code = self.code.as_deref();
        match code.unwrap_or_default() {
            "NoSuchBucket" | "ContainerNotFound" => Fault::new(
                ErrorKind::NotFound,
                "no such bucket; check its name and the endpoint",
            ),
            code @ ("InvalidAccessKeyId"
            | "SignatureDoesNotMatch"
            | "ExpiredToken"
            | "InvalidToken"
            | "InvalidTokenId"
            | "AuthenticationFailed"
            | "InvalidAuthenticationInfo"
            | "InvalidSecurity") => {
                let message =
                    format!("the store refused the credentials ({code}); check or renew them");
                Fault::new(ErrorKind::Credentials, message)
            }
            "RequestTimeTooSkewed" => Fault::new(
                ErrorKind::Credentials,
                "the store refused the request's time; set this machine's clock",
            ),
            "InvalidObjectState" | "BlobArchived" => Fault::new(
                ErrorKind::Unsupported,
                "this object is archived; restore it first",
            ),
            "InvalidRange" => Fault::changed("it shrank"),
            "RequestTimeout" => Fault::broken("the store timed out waiting for the upload"),
            "KeyTooLongError" | "XMinioInvalidObjectName" => Fault::new(
                ErrorKind::InvalidInput,
                "the store does not allow this name",
            ),
            _ => Fault::of_status(self.status, code),
        }
    }
}

impl std::fmt::Display for Refusal {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.fault().fmt(f)
    }
}

impl std::error::Error for Refusal {}

/// The bucket's region, if S3 refused the request for being sent to another.
pub(super) fn right_region(error: &object_store::Error) -> Option<&str> {
    let refusal =
        find::<Refusal>(error).filter(|refusal| matches!(refusal.status.as_u16(), 301 | 400))?;
    refusal.region.as_deref()
}

impl From<object_store::Error> for Fault {
    fn from(error: object_store::Error) -> Self {
        if let Some(refusal) = find::<Refusal>(&error) {
            refusal.fault()
        } else if let Some(fault) = find::<Fault>(&error) {
            fault.clone()
        } else if find::<HttpError>(&error).is_some() {
            Self::of_transport(&error)
        } else if let Some(name) = find::<object_store::path::Error>(&error) {
            let message = format!(
                "a key with an empty name, `.`, `..` or a control character cannot be used ({}); \
                 rename it, or choose a folder without it",
                quote(&name.to_string())
            );
            Self::new(ErrorKind::InvalidInput, message)
        } else {
            let cause = causes(&error)
                .last()
                .map(ToString::to_string)
                .unwrap_or_default();
            Self::new(
                ErrorKind::Io,
                format!("the store's reply cannot be used: {}", quote(&cause)),
            )
        }
    }
}

/// A failure to set up a client. A parser's error may quote the secret that it could not parse.
pub(super) fn bad_settings(error: object_store::Error, variables: &str) -> Fault {
    let cause = match find::<serde_json::Error>(&error) {
        Some(_) => "the key file is not of a supported kind".to_owned(),
        None => quote(&error.to_string()),
    };
    Fault::new(
        ErrorKind::Credentials,
        format!("{cause}; check the {variables} variables"),
    )
}

//! Hands errors to Python, which chooses the exception that users see.

use std::ffi::OsString;

use pyo3::PyErr;
use pyo3::exceptions::PyException;
use recspan::{Error, ErrorKind};

pyo3::create_exception!(
    recspan._native,
    Failure,
    PyException,
    "Its arguments are the kind, path, offset and message of an error."
);

pub fn failure(error: Error) -> PyErr {
    let message = error.message_with_keywords;
    let path = error.path.map(|path| path.as_os_str().to_owned());
    Failure::new_err((error.kind.name(), path, error.offset, message))
}

pub fn usage(message: String) -> PyErr {
    let kind = ErrorKind::InvalidInput.name();
    Failure::new_err((kind, None::<OsString>, None::<u64>, message))
}

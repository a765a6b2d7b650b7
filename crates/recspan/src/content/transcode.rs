//! Turns text in another encoding into UTF-8.

use std::borrow::Cow;

use recspan_core::Encoding;

/// For showing some bytes of a file. What is no character stays invalid.
pub(crate) fn to_utf8(bytes: &[u8], encoding: Encoding) -> Cow<'_, [u8]> {
    if encoding == Encoding::Utf8 {
        return bytes.into();
    }
    let text = encoding_rs::WINDOWS_1252
        .decode_without_bom_handling(bytes)
        .0;
    text.into_owned().into_bytes().into()
}

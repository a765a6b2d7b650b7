//! Words that name options, which each front spells in its own way.

use std::fmt;

/// A text that names options as a command line does, and as Python and the JVM do.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Message {
    /// Such as `raise --max-length`.
    pub with_flags: String,
    /// Such as `raise max_length`.
    pub with_keywords: String,
}

/// Like `format!`, after a list of the options that the text names:
/// `message!(timeout; "silent for {seconds} s; raise {timeout}")`.
#[macro_export]
macro_rules! message {
    ($($option:ident),+; $($text:tt)+) => {
        $crate::Message {
            with_flags: {
                $(let $option = $crate::Message::option(stringify!($option)).with_flags;)+
                format!($($text)+)
            },
            with_keywords: {
                $(let $option = stringify!($option);)+
                format!($($text)+)
            },
        }
    };
}

impl Message {
    /// The name of the option with this keyword.
    pub fn option(keyword: &str) -> Self {
        Self {
            with_flags: format!("--{}", keyword.replace('_', "-")),
            with_keywords: keyword.to_owned(),
        }
    }

    /// This, and then `more`.
    pub fn and(self, more: impl Into<Self>) -> Self {
        let more = more.into();
        Self {
            with_flags: self.with_flags + &more.with_flags,
            with_keywords: self.with_keywords + &more.with_keywords,
        }
    }
}

impl<T: Into<String>> From<T> for Message {
    fn from(text: T) -> Self {
        let text = text.into();
        Self {
            with_keywords: text.clone(),
            with_flags: text,
        }
    }
}

impl fmt::Display for Message {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.with_flags)
    }
}

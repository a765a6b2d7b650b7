//! Compiles the reader of Hadoop's settings, which is private to its crate, without the network
//! code around it. The rest of this module is what that file imports.

#[allow(dead_code)]
#[path = "../../../crates/recspan-source/src/remote/conf.rs"]
mod conf;
pub mod hadoop_conf;

pub mod fault {
    use crate::Message;

    pub enum ErrorKind {
        InvalidInput,
        Unsupported,
    }

    #[derive(Debug)]
    pub struct Fault(pub String);

    impl Fault {
        pub fn new(_: ErrorKind, message: impl Into<Message>) -> Fault {
            Fault(message.into().with_flags)
        }
    }
}

/// The only variable that is set points to the fuzzer's folder.
pub fn variable(name: &str) -> Option<String> {
    let folder = || hadoop_conf::FOLDER.with(|folder| folder.path().display().to_string());
    (name == "HADOOP_CONF_DIR").then(folder)
}

//! Hadoop's file systems as a [`Host`], by calls to the Java class `recspan.internal.HadoopFiles`.

use std::io::{self, Read, Write};
use std::sync::Arc;

use jni::objects::{GlobalRef, JObject, JValue};
use jni::{JNIEnv, JavaVM};
use recspan_source::{Host, HostFile, HostOutput, StoredBlock};

use crate::failure::{Failure, Result, catching};
use crate::java::{each, lend, text, texts};

/// The most that one call reads. A `ByteBuffer` cannot be larger than 2 GiB.
const MAX_READ_BYTES: usize = 1 << 30;

#[derive(Clone)]
pub struct Hadoop {
    jvm: Arc<JavaVM>,
    files: GlobalRef,
}

impl Hadoop {
    pub fn new(env: &JNIEnv, files: &JObject) -> Result<Self> {
        Ok(Self {
            jvm: Arc::new(env.get_java_vm()?),
            files: env.new_global_ref(files)?,
        })
    }

    /// Makes calls from any thread. One that the library started stays attached until it ends.
    fn call<T>(&self, calls: impl FnOnce(&mut JNIEnv) -> jni::errors::Result<T>) -> io::Result<T> {
        let mut env = (self.jvm.attach_current_thread_as_daemon()).map_err(io::Error::other)?;
        catching(&mut env, calls).map_err(|failure| match failure {
            Failure::Thrown(thrown) => self.explain(&mut env, &thrown),
            Failure::Jni(error) => io::Error::other(error),
            _ => io::Error::other("a call to Hadoop failed"),
        })
    }

    /// Calls a method of `HadoopFiles` that takes a path, and perhaps a number.
    fn ask<T>(
        &self,
        (method, signature): (&str, &str),
        (path, number): (&str, Option<u64>),
        convert: impl FnOnce(&mut JNIEnv, &JObject) -> jni::errors::Result<T>,
    ) -> io::Result<T> {
        self.call(|env| {
            let path = env.new_string(path)?;
            let mut arguments = vec![JValue::from(&path)];
            arguments.extend(number.map(|number| JValue::Long(number as i64)));
            let answer = env.call_method(&self.files, method, signature, &arguments)?;
            convert(env, &answer.l()?)
        })
    }

    fn explain(&self, env: &mut JNIEnv, thrown: &GlobalRef) -> io::Error {
        let explained = catching(env, |env| {
            let signature = "(Ljava/lang/Throwable;)[Ljava/lang/String;";
            let pair = env.call_method(&self.files, "explain", signature, &[thrown.into()])?;
            texts(env, &pair.l()?)
        });
        let Ok([kind, message]) = explained.as_deref() else {
            return io::Error::other("Hadoop failed, and the JVM could not say why");
        };
        let kind = match kind.as_str() {
            "not_found" => io::ErrorKind::NotFound,
            "permission_denied" => io::ErrorKind::PermissionDenied,
            "invalid_input" => io::ErrorKind::InvalidInput,
            "timeout" => io::ErrorKind::TimedOut,
            "network" => io::ErrorKind::NotConnected,
            _ => io::ErrorKind::Other,
        };
        io::Error::new(kind, message.as_str())
    }
}

impl Host for Hadoop {
    fn status(&self, path: &str) -> io::Result<HostFile> {
        let signature = "(Ljava/lang/String;)Lrecspan/internal/HadoopFiles$Listed;";
        self.ask(("status", signature), (path, None), file_of)
    }

    fn list(&self, directory: &str) -> io::Result<Vec<HostFile>> {
        let signature = "(Ljava/lang/String;)[Lrecspan/internal/HadoopFiles$Listed;";
        self.ask(("list", signature), (directory, None), |env, files| {
            each(env, files, file_of)
        })
    }

    fn blocks(&self, path: &str, size: u64) -> io::Result<Vec<StoredBlock>> {
        let signature = "(Ljava/lang/String;J)[Lorg/apache/hadoop/fs/BlockLocation;";
        self.ask(("blocks", signature), (path, Some(size)), |env, blocks| {
            each(env, blocks, block_of)
        })
    }

    fn read_from(&self, path: &str, start: u64) -> io::Result<Box<dyn Read + Send>> {
        let signature = "(Ljava/lang/String;J)Lrecspan/internal/HadoopFiles$Stream;";
        let stream = self.ask(("open", signature), (path, Some(start)), |env, stream| {
            env.new_global_ref(stream)
        })?;
        let hadoop = self.clone();
        Ok(Box::new(Stream { hadoop, stream }))
    }

    fn create(&self, path: &str, mode: u32) -> io::Result<Box<dyn HostOutput>> {
        let signature = "(Ljava/lang/String;J)Lrecspan/internal/HadoopFiles$Output;";
        let stream = self.ask(
            ("create", signature),
            (path, Some(mode.into())),
            |env, stream| env.new_global_ref(stream),
        )?;
        Ok(Box::new(Output {
            hadoop: self.clone(),
            stream,
        }))
    }

    fn make_folder(&self, path: &str, mode: u32) -> io::Result<()> {
        let signature = "(Ljava/lang/String;J)Ljava/lang/Object;";
        self.ask(
            ("makeFolder", signature),
            (path, Some(mode.into())),
            |_, _| Ok(()),
        )
    }

    fn rename(&self, from: &str, to: &str) -> io::Result<()> {
        self.call(|env| {
            let (from, to) = (env.new_string(from)?, env.new_string(to)?);
            let signature = "(Ljava/lang/String;Ljava/lang/String;)V";
            env.call_method(
                &self.files,
                "rename",
                signature,
                &[(&from).into(), (&to).into()],
            )?
            .v()
        })
    }

    fn remove(&self, path: &str) -> io::Result<()> {
        let signature = "(Ljava/lang/String;)Ljava/lang/Object;";
        self.ask(("remove", signature), (path, None), |_, _| Ok(()))
    }
}

fn file_of(env: &mut JNIEnv, listed: &JObject) -> jni::errors::Result<HostFile> {
    let name = env.get_field(listed, "name", "Ljava/lang/String;")?.l()?;
    let group = env.get_field(listed, "group", "Ljava/lang/String;")?.l()?;
    let mode = env.get_field(listed, "mode", "I")?.i()? as u32;
    Ok(HostFile {
        owners: (!group.is_null())
            .then(|| text(env, &group))
            .transpose()?
            .map(|group| (mode, group)),
        name: text(env, &name)?,
        is_directory: env.get_field(listed, "isDirectory", "Z")?.z()?,
        size: env.get_field(listed, "size", "J")?.j()? as u64,
        modified: env.get_field(listed, "modifiedMillis", "J")?.j()?,
        block_size: env.get_field(listed, "blockSize", "J")?.j()? as u64,
    })
}

fn block_of(env: &mut JNIEnv, location: &JObject) -> jni::errors::Result<StoredBlock> {
    let mut block = StoredBlock::default();
    block.offset = env.call_method(location, "getOffset", "()J", &[])?.j()? as u64;
    block.length = env.call_method(location, "getLength", "()J", &[])?.j()? as u64;
    let hosts = env.call_method(location, "getHosts", "()[Ljava/lang/String;", &[])?;
    block.hosts = texts(env, &hosts.l()?)?;
    Ok(block)
}

struct Stream {
    hadoop: Hadoop,
    stream: GlobalRef,
}

impl Read for Stream {
    #[allow(unsafe_code, reason = "Hadoop reads straight into the buffer")]
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let wanted = buffer.len().min(MAX_READ_BYTES);
        self.hadoop.call(|env| {
            // SAFETY: `Stream.read` reads synchronously, and keeps no reference to the buffer.
            let target = unsafe { lend(env, &mut buffer[..wanted]) }?;
            let signature = "(Ljava/nio/ByteBuffer;)I";
            let count = env.call_method(&self.stream, "read", signature, &[(&target).into()])?;
            Ok(count.i()? as usize)
        })
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        // What was read has been checked, so a failure to close loses nothing.
        _ = (self.hadoop).call(|env| env.call_method(&self.stream, "close", "()V", &[])?.v());
    }
}

struct Output {
    hadoop: Hadoop,
    stream: GlobalRef,
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let bytes = &bytes[..bytes.len().min(MAX_READ_BYTES)];
        self.hadoop.call(|env| {
            let array = env.byte_array_from_slice(bytes)?;
            env.call_method(&self.stream, "write", "([B)V", &[(&array).into()])?;
            Ok(bytes.len())
        })
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl HostOutput for Output {
    fn close(&mut self) -> io::Result<()> {
        (self.hadoop).call(|env| env.call_method(&self.stream, "close", "()V", &[])?.v())
    }
}

//! Turns errors and panics into Java exceptions.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

use jni::JNIEnv;
use jni::objects::{GlobalRef, JThrowable};
use recspan::ErrorKind;

const ILLEGAL_STATE: &str = "java/lang/IllegalStateException";

pub type Result<T> = std::result::Result<T, Failure>;

pub enum Failure {
    /// The options cannot be used.
    Usage(String),
    Library(recspan::Error),
    /// A Java method threw this. It is no longer pending, so more calls can be made meanwhile.
    Thrown(GlobalRef),
    Jni(jni::errors::Error),
    /// The Java side used an object that it had closed.
    Closed,
}

impl From<recspan::Error> for Failure {
    fn from(error: recspan::Error) -> Self {
        if error.kind == ErrorKind::InvalidInput && error.path.is_none() {
            return Self::Usage(error.message_with_keywords);
        }
        Self::Library(error)
    }
}

impl From<jni::errors::Error> for Failure {
    fn from(error: jni::errors::Error) -> Self {
        Self::Jni(error)
    }
}

/// Runs calls into Java, frees the local references that they made, and catches what they throw.
pub fn catching<T>(
    env: &mut JNIEnv,
    calls: impl FnOnce(&mut JNIEnv) -> jni::errors::Result<T>,
) -> Result<T> {
    let outcome = env.with_local_frame(16, calls);
    if outcome.is_err() && env.exception_check()? {
        let thrown = env.exception_occurred()?;
        env.exception_clear()?;
        let thrown = env.auto_local(thrown);
        return Err(Failure::Thrown(env.new_global_ref(&thrown)?));
    }
    Ok(outcome?)
}

/// Runs the body of a native method. If it fails, the JVM throws and ignores the result.
pub fn throwing<'a, T: Default>(
    env: &mut JNIEnv<'a>,
    body: impl FnOnce(&mut JNIEnv<'a>) -> Result<T>,
) -> T {
    let outcome = match catch_unwind(AssertUnwindSafe(|| body(env))) {
        Ok(Ok(value)) => return value,
        Ok(Err(failure)) => Ok(failure),
        Err(panic) => Err(panic),
    };
    // An exception that is pending already, such as an OutOfMemoryError, is the first cause. And if
    // throwing fails, that leaves one too.
    if env.exception_check().is_ok_and(|is_pending| !is_pending) {
        _ = match outcome {
            Ok(failure) => throw(env, failure),
            Err(panic) => env.throw_new(ILLEGAL_STATE, describe_panic(&*panic)),
        };
    }
    T::default()
}

fn throw(env: &mut JNIEnv, failure: Failure) -> jni::errors::Result<()> {
    match failure {
        Failure::Usage(message) => env.throw_new("java/lang/IllegalArgumentException", message),
        Failure::Library(mut error) => {
            error.message = std::mem::take(&mut error.message_with_keywords);
            env.throw_new("java/io/IOException", error.to_string())
        }
        Failure::Thrown(thrown) => env.throw(<&JThrowable>::from(thrown.as_obj())),
        Failure::Jni(error) => env.throw_new(ILLEGAL_STATE, format!("recspan: {error}")),
        Failure::Closed => env.throw_new(ILLEGAL_STATE, "this part of a recspan scan is closed"),
    }
}

fn describe_panic(panic: &(dyn Any + Send)) -> String {
    let formatted = panic.downcast_ref::<String>().map(String::as_str);
    let cause = formatted.or(panic.downcast_ref::<&str>().copied());
    format!(
        "recspan panicked, which is a bug in it: {}",
        cause.unwrap_or("no cause is known")
    )
}

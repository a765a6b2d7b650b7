//! Makes a scan from its options, and plans it.

use std::sync::Arc;

use jni::JNIEnv;
use jni::objects::{JByteArray, JObject, JObjectArray, JString};
use jni::sys::jlong;
use recspan::distributed::{Scan, Task};
use recspan::{ClusterRequest, Options, Storage};

use crate::failure::{Failure, Result, catching};
use crate::hadoop::Hadoop;
use crate::handles;
use crate::java::{string_array, text, texts};

/// They set up recspan's own clients, which the jar does not use.
const OF_OWN_CLIENTS: [&str; 5] = [
    "webhdfs",
    "hadoop_conf",
    "anonymous",
    "instance_credentials",
    "timeout",
];

pub fn new(
    env: &mut JNIEnv,
    command: JString,
    literal: JObjectArray,
    escaped: JObjectArray,
    files: JObject,
) -> Result<jlong> {
    let mut options = Options::default();
    for pair in texts(env, &literal)?.chunks_exact(2) {
        options.add(&pair[0], &pair[1])?;
    }
    for pair in texts(env, &escaped)?.chunks_exact(2) {
        // A job has no place for a warning, and one here means that the value is not what was meant.
        if let Some(warning) = options.add_escaped(&pair[0], pair[1].as_ref())? {
            return Err(Failure::Usage(warning));
        }
    }
    if let Some(name) = (OF_OWN_CLIENTS.iter()).find(|name| !options.get(name).is_empty()) {
        return Err(Failure::Usage(format!(
            "{name} does not apply, since the jar reads through Hadoop; give Hadoop's own setting, such as fs.s3a.endpoint, as an option"
        )));
    }
    let mut request = ClusterRequest::new(text(env, &command)?.parse()?, options)?;
    request.scan.inputs.storage = Storage::hosted(Arc::new(Hadoop::new(env, &files)?));
    Ok(handles::insert(request))
}

/// The scan behind a handle.
pub fn get(handle: jlong) -> Result<Scan> {
    Ok(handles::get::<ClusterRequest>(handle)?.scan.clone())
}

pub fn task_of(env: &JNIEnv, bytes: &JByteArray) -> Result<Task> {
    Ok(Task::from_bytes(&env.convert_byte_array(bytes)?)?)
}

pub fn listed_paths<'a>(env: &mut JNIEnv<'a>, scan: jlong) -> Result<JObjectArray<'a>> {
    let paths = get(scan)?.inputs.paths;
    let paths: Vec<_> = paths
        .iter()
        .map(|path| path.display().to_string())
        .collect();
    Ok(string_array(env, &paths)?)
}

pub fn max_length(_: &mut JNIEnv, scan: jlong) -> Result<jlong> {
    Ok(get(scan)?.max_length().unwrap_or(0) as jlong)
}

pub fn split_size(_: &mut JNIEnv, scan: jlong) -> Result<jlong> {
    let size = handles::get::<ClusterRequest>(scan)?.split_size;
    Ok(size.map_or(0, |size| size.get().try_into().unwrap_or(jlong::MAX)))
}

/// Adds the tasks to `plan`, and returns the number of splits.
pub fn plan(env: &mut JNIEnv, scan: jlong, paths: JObjectArray, plan: JObject) -> Result<jlong> {
    let ClusterRequest {
        mut scan,
        split_size,
    } = ClusterRequest::clone(&*handles::get(scan)?);
    scan.inputs.paths = texts(env, &paths)?.into_iter().map(Into::into).collect();
    let planned = scan.plan(split_size)?;
    for (task, hosts) in planned.tasks {
        add_task(env, &plan, &task.to_bytes(), &hosts)?;
    }
    Ok(planned.splits as jlong)
}

pub fn add_task(env: &mut JNIEnv, plan: &JObject, task: &[u8], hosts: &[String]) -> Result<()> {
    catching(env, |env| {
        let (task, hosts) = (env.byte_array_from_slice(task)?, string_array(env, hosts)?);
        let arguments = [(&task).into(), (&hosts).into()];
        env.call_method(plan, "add", "([B[Ljava/lang/String;)V", &arguments)?
            .v()
    })
}

pub fn first_pass<'a>(
    env: &mut JNIEnv<'a>,
    scan: jlong,
    task: JByteArray,
) -> Result<JByteArray<'a>> {
    Ok(match get(scan)?.first_pass(task_of(env, &task)?) {
        Some(task) => env.byte_array_from_slice(&task.to_bytes())?,
        None => JByteArray::default(),
    })
}

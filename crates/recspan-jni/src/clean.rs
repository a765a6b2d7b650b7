//! The driver's and the tasks' side of `clean`.

use jni::JNIEnv;
use jni::objects::{JByteArray, JObject, JObjectArray};
use jni::sys::jlong;
use recspan::ClusterRequest;

use crate::failure::{Result, catching};
use crate::java::{each, string_array, texts};
use crate::{handles, scan};

/// Adds the tasks to `scheduler`, has it run them, and returns the rows in JSON.
pub fn run<'a>(
    env: &mut JNIEnv<'a>,
    scan: jlong,
    paths: JObjectArray,
    scheduler: JObject,
) -> Result<JObjectArray<'a>> {
    let ClusterRequest {
        mut scan,
        split_size,
    } = ClusterRequest::clone(&*handles::get(scan)?);
    scan.inputs.paths = texts(env, &paths)?.into_iter().map(Into::into).collect();
    let mut thrown = None;
    let rows = scan.clean(split_size, &mut |tasks| {
        Ok(schedule(env, &scheduler, tasks).unwrap_or_else(|failure| {
            thrown = Some(failure);
            scan.inputs.progress.cancel();
            Vec::new()
        }))
    });
    thrown.map_or(Ok(()), Err)?;
    Ok(string_array(env, &rows?)?)
}

fn schedule(
    env: &mut JNIEnv,
    scheduler: &JObject,
    tasks: Vec<(Vec<u8>, Vec<String>)>,
) -> Result<Vec<Vec<u8>>> {
    for (task, hosts) in tasks {
        scan::add_task(env, scheduler, &task, &hosts)?;
    }
    catching(env, |env| {
        let results = env.call_method(scheduler, "run", "()[[B", &[])?.l()?;
        each(env, &results, |env, bytes| {
            env.convert_byte_array(<&JByteArray>::from(bytes))
        })
    })
}

pub fn run_task<'a>(env: &mut JNIEnv<'a>, scan: jlong, task: JByteArray) -> Result<JByteArray<'a>> {
    let result = scan::get(scan)?.clean_task(&env.convert_byte_array(task)?)?;
    Ok(env.byte_array_from_slice(&result)?)
}

//! The native half of the jar: the steps of [`recspan::distributed`], as the static methods of the
//! Java class `recspan.internal.Native`. Hadoop does all I/O, through [`hadoop`].

mod clean;
mod failure;
mod hadoop;
mod handles;
mod java;
mod records;
mod scan;
mod stages;

/// Exports functions as methods of `recspan.internal.Native`. A failure or a panic in one becomes a
/// Java exception.
macro_rules! natives {
    ($(fn $symbol:ident($($name:ident: $type:ty),*) -> $result:ty = $function:path;)*) => {$(
        #[allow(unsafe_code, reason = "the JVM finds a native method by its symbol")]
        // SAFETY: No other symbol has this name, and `Native.java` declares the same types.
        #[unsafe(no_mangle)]
        extern "system" fn $symbol<'a>(
            mut env: JNIEnv<'a>,
            _: JClass<'a>,
            $($name: $type),*
        ) -> $result {
            failure::throwing(&mut env, |env| $function(env, $($name),*))
        }
    )*};
}

use jni::JNIEnv;
use jni::objects::{JByteArray, JClass, JLongArray, JObject, JObjectArray, JString};
use jni::sys::{jboolean, jint, jlong};

natives! {
    fn Java_recspan_internal_Native_newScan(
        command: JString<'a>, literal: JObjectArray<'a>, escaped: JObjectArray<'a>, files: JObject<'a>
    ) -> jlong = scan::new;
    fn Java_recspan_internal_Native_listedPaths(scan: jlong) -> JObjectArray<'a> = scan::listed_paths;
    fn Java_recspan_internal_Native_maxLength(scan: jlong) -> jlong = scan::max_length;
    fn Java_recspan_internal_Native_splitSize(scan: jlong) -> jlong = scan::split_size;
    fn Java_recspan_internal_Native_plan(
        scan: jlong, paths: JObjectArray<'a>, plan: JObject<'a>
    ) -> jlong = scan::plan;
    fn Java_recspan_internal_Native_firstPass(
        scan: jlong, task: JByteArray<'a>
    ) -> JByteArray<'a> = scan::first_pass;

    fn Java_recspan_internal_Native_clean(
        scan: jlong, paths: JObjectArray<'a>, scheduler: JObject<'a>
    ) -> JObjectArray<'a> = clean::run;
    fn Java_recspan_internal_Native_cleanTask(
        scan: jlong, task: JByteArray<'a>
    ) -> JByteArray<'a> = clean::run_task;

    fn Java_recspan_internal_Native_summarise(
        scan: jlong, task: JByteArray<'a>, parts: JObject<'a>
    ) -> () = stages::summarise;
    fn Java_recspan_internal_Native_newStage(scan: jlong, kind: JString<'a>) -> jlong = stages::new;
    fn Java_recspan_internal_Native_addPart(
        stage: jlong, part: JByteArray<'a>
    ) -> JObjectArray<'a> = stages::add;
    fn Java_recspan_internal_Native_endParts(stage: jlong) -> JObjectArray<'a> = stages::end;
    fn Java_recspan_internal_Native_attachEntrances(
        stage: jlong, task: JByteArray<'a>
    ) -> JByteArray<'a> = stages::attach_entrances;

    fn Java_recspan_internal_Native_openRecords(
        scan: jlong, task: JByteArray<'a>, values: JString<'a>
    ) -> jlong = records::open;
    fn Java_recspan_internal_Native_fill(records: jlong, target: JObject<'a>) -> jboolean = records::fill;
    fn Java_recspan_internal_Native_decodes(scan: jlong, name: JString<'a>) -> jboolean = records::decodes;
    fn Java_recspan_internal_Native_splitsIndependently(
        scan: jlong, name: JString<'a>
    ) -> jboolean = records::splits_independently;
    fn Java_recspan_internal_Native_taskFor(
        scan: jlong, path: JString<'a>, start: jlong, end: jlong
    ) -> JByteArray<'a> = records::task_for;
    fn Java_recspan_internal_Native_tasksFor(
        scan: jlong, path: JString<'a>, edges: JLongArray<'a>
    ) -> JObjectArray<'a> = records::tasks_for;

    fn Java_recspan_internal_Native_free(handle: jlong) -> () = handles::free;
    fn Java_recspan_internal_Native_liveHandles() -> jint = handles::live;
}

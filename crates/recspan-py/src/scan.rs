//! The steps of a distributed scan. Tasks are bytes, and parts are tuples that sort in their order.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::num::NonZeroU64;
use std::sync::{Mutex, PoisonError};

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use recspan::distributed::{self, Part, Task};
use recspan::{ClusterRequest, Progress, Row};
use recspan_cli::{Invocation, Printer};

use crate::errors::{failure, usage};
use crate::jobs::{Keywords, json, options};
use crate::stream::Stream;

type PartTuple<B> = (u64, u64, u64, B);

fn to_tuple(Part { file, place, bytes }: Part) -> PartTuple<Vec<u8>> {
    (file, place.0, place.1, bytes)
}

fn from_tuple((file, split, step, bytes): PartTuple<PyBackedBytes>) -> Part {
    Part {
        file,
        place: (split, step),
        bytes: bytes.to_vec(),
    }
}

#[pyclass(frozen, module = "recspan._native")]
pub struct Scan {
    scan: distributed::Scan,
    split_size: Option<NonZeroU64>,
}

impl Scan {
    /// A copy that shares the connections, and can be cancelled alone.
    fn fork(&self) -> (distributed::Scan, Progress) {
        let (mut scan, progress) = (self.scan.clone(), Progress::default());
        scan.inputs.progress = progress.clone();
        (scan, progress)
    }
}

#[pymethods]
impl Scan {
    #[new]
    fn new(py: Python<'_>, verb: &str, paths: Vec<OsString>, keywords: Keywords) -> PyResult<Self> {
        let (verb, options) = (verb.parse().map_err(failure)?, options(paths, keywords)?);
        let request = py.detach(|| ClusterRequest::new(verb, options));
        let ClusterRequest { scan, split_size } = request.map_err(failure)?;
        Ok(Self { scan, split_size })
    }

    fn paths(&self) -> Vec<OsString> {
        self.scan.inputs.paths.clone()
    }

    fn hadoop_settings(&self) -> PyResult<BTreeMap<String, String>> {
        let settings = self.scan.inputs.storage.hadoop_settings();
        settings.map_err(|error| failure(error.into()))
    }

    fn plan(&self, paths: Vec<OsString>) -> PyResult<Stream> {
        let split_size = self.split_size;
        let (mut scan, progress) = self.fork();
        scan.inputs.paths = paths;
        Stream::spawn(progress, move |send| {
            let plan = scan.plan(split_size)?;
            let tasks = plan.tasks.into_iter();
            let tasks: Vec<_> = tasks
                .map(|(task, hosts)| (task.to_bytes(), hosts))
                .collect();
            send((tasks, plan.splits, plan.warning))
        })
    }

    fn summarise(&self, task: &[u8]) -> PyResult<Stream> {
        let (task, (scan, progress)) = (Task::from_bytes(task).map_err(failure)?, self.fork());
        Stream::spawn(progress, move |send| {
            scan.summarise(task, |part| send(to_tuple(part)))
        })
    }

    /// `schedule` takes the tasks with their hosts, and returns what `clean_task` made of each.
    fn clean(
        &self,
        py: Python<'_>,
        paths: Vec<OsString>,
        schedule: Py<PyAny>,
    ) -> PyResult<Vec<String>> {
        let (mut scan, progress) = self.fork();
        scan.inputs.paths = paths;
        let mut raised = None;
        let mut run = |tasks| {
            let results = Python::attach(|py| {
                let results: Vec<PyBackedBytes> = schedule.bind(py).call1((tasks,))?.extract()?;
                Ok(results.iter().map(|bytes| bytes.to_vec()).collect())
            });
            Ok(results.unwrap_or_else(|error: PyErr| {
                raised = Some(error);
                progress.cancel();
                Vec::new()
            }))
        };
        let rows = py.detach(|| scan.clean(self.split_size, &mut run));
        raised.map_or_else(|| rows.map_err(failure), Err)
    }

    fn clean_task(&self, py: Python<'_>, task: &[u8]) -> PyResult<Vec<u8>> {
        py.detach(|| self.scan.clean_task(task)).map_err(failure)
    }

    fn first_pass(&self, task: &[u8]) -> PyResult<Option<Vec<u8>>> {
        let task = Task::from_bytes(task).map_err(failure)?;
        Ok(self.scan.first_pass(task).as_ref().map(Task::to_bytes))
    }

    fn read(&self, task: &[u8]) -> PyResult<Stream> {
        let (task, (scan, progress)) = (Task::from_bytes(task).map_err(failure)?, self.fork());
        Stream::spawn(progress, move |send| {
            scan.read(task, |batch| {
                let path = batch.path.as_os_str().to_string_lossy().into_owned();
                let value = (batch.validity, batch.bounds, batch.values);
                send((path, batch.records, batch.offsets, batch.lengths, value))
            })
        })
    }
}

/// A command line, for the job that `spark-submit` starts.
#[pyclass(frozen, module = "recspan._native")]
pub struct CommandLine(Invocation);

#[pymethods]
impl CommandLine {
    #[staticmethod]
    fn parse(py: Python<'_>, arguments: Vec<OsString>) -> Option<Self> {
        py.detach(|| Invocation::parse(arguments)).map(Self)
    }

    fn paths(&self) -> Vec<OsString> {
        self.0.request.inputs.paths.clone()
    }

    /// The options that executors need. The list of files is among the paths already.
    fn keywords(&self) -> Vec<(&'static str, Vec<u8>)> {
        let options = self.0.request.options().iter();
        options
            .filter(|(option, _)| option.name != "files_from")
            .map(|(option, value)| (option.name, value.as_encoded_bytes().to_vec()))
            .collect()
    }

    /// Prints what the command line would, and returns its exit status.
    fn print(&self, scan: &Scan, parts: &Bound<'_, PyAny>) -> PyResult<u8> {
        // The first part comes once the scan is over. A printer made sooner would show a dead bar.
        let mut parts = parts.try_iter()?.peekable();
        parts.peek();
        let mut request = self.0.request.clone();
        // The printer would list them again for a progress bar.
        request.inputs.paths.clear();
        let mut printer =
            Printer::new(&request, self.0.format, self.0.is_verbose).map_err(usage)?;
        let mut print = |rows: Vec<Row>| rows.into_iter().try_for_each(|row| printer.print(row));
        let mut finisher = distributed::Finisher::new(scan.scan.clone());
        for part in parts {
            let rows = finisher.add(&from_tuple(part?.extract()?));
            if print(rows.map_err(failure)?).is_break() {
                return printer.finish().map_err(usage);
            }
        }
        _ = print(finisher.finish().map_err(failure)?);
        printer.finish().map_err(usage)
    }
}

#[pyclass(module = "recspan._native")]
pub struct Merger(distributed::Merger);

#[pymethods]
impl Merger {
    #[new]
    fn new(scan: &Scan) -> Self {
        Self(distributed::Merger::new(scan.scan.clone()))
    }

    fn add(&mut self, part: PartTuple<PyBackedBytes>) -> PyResult<Vec<PartTuple<Vec<u8>>>> {
        let done = self.0.add(from_tuple(part)).map_err(failure)?;
        Ok(done.into_iter().map(to_tuple).collect())
    }

    fn finish(&mut self) -> PyResult<Vec<PartTuple<Vec<u8>>>> {
        let done = self.0.finish().map_err(failure)?;
        Ok(done.into_iter().map(to_tuple).collect())
    }
}

#[pyclass(module = "recspan._native")]
pub struct Finisher(Mutex<distributed::Finisher>);

impl Finisher {
    fn get(&mut self) -> &mut distributed::Finisher {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}

#[pymethods]
impl Finisher {
    #[new]
    fn new(scan: &Scan) -> Self {
        Self(distributed::Finisher::new(scan.scan.clone()).into())
    }

    fn add(&mut self, part: PartTuple<PyBackedBytes>) -> PyResult<Vec<String>> {
        let rows = self.get().add(&from_tuple(part)).map_err(failure)?;
        Ok(rows.iter().map(json).collect())
    }

    fn finish(&mut self) -> PyResult<Vec<String>> {
        Ok(self
            .get()
            .finish()
            .map_err(failure)?
            .iter()
            .map(json)
            .collect())
    }
}

#[pyclass(module = "recspan._native")]
pub struct Entrances(distributed::Entrances);

#[pymethods]
impl Entrances {
    #[new]
    fn new() -> Self {
        Self(Default::default())
    }

    fn add(&mut self, part: PartTuple<PyBackedBytes>) -> PyResult<()> {
        self.0.add(&from_tuple(part)).map_err(failure)
    }

    fn attach(&self, task: &[u8]) -> PyResult<Vec<u8>> {
        let mut task = Task::from_bytes(task).map_err(failure)?;
        self.0.attach(&mut task);
        Ok(task.to_bytes())
    }
}

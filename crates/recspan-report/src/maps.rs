//! The second pass, which places the notable files' records among blocks and tasks.

use std::ops::ControlFlow;

use recspan::{Error, FilePath, Inputs, Landmarks, Load, PlanOptions, Row};

use crate::digest::{Notable, Status};
use crate::file_map::FileMap;
use crate::lanes::RESOLUTION;
use crate::tasks::Tasks;

pub struct Maps {
    maps: Vec<FileMap>,
    /// One for each notable file.
    tasks: Vec<Tasks>,
}

impl Maps {
    pub fn read(
        inputs: &Inputs,
        plan: &PlanOptions,
        landmarks: &Landmarks,
        files: &[Notable],
    ) -> Result<Self, Error> {
        let mut maps: Vec<FileMap> = Vec::new();
        let mut tasks: Vec<_> = files.iter().map(|file| Tasks::new(&file.details)).collect();
        let framing_of = |file: &Notable| {
            let dialect = file
                .details
                .dialect
                .as_ref()
                .filter(|_| file.status != Status::Misread);
            dialect.map(|dialect| dialect.framing.clone())
        };
        let mut framings = Vec::new();
        for framing in files.iter().map(framing_of) {
            framings.extend(framing.filter(|framing| !framings.contains(framing)));
        }
        // Each file is cut as the check cut it.
        for framing in framings {
            let is_wanted = |path: &FilePath| {
                let mut files = files.iter();
                files.any(|file| {
                    file.stats.path == *path && framing_of(file).as_ref() == Some(&framing)
                })
            };
            let mut inputs = inputs.clone();
            inputs.load = Load::default();
            inputs.load.framing = Some(framing.clone());
            landmarks.map(&inputs, plan, is_wanted, |row| {
                FileMap::gather(&mut maps, &row, RESOLUTION);
                match &row {
                    // A file that cannot be read a second time, such as a pipe, just has no map.
                    Row::Error(error) => maps.retain(|map| Some(&map.path) != error.path.as_ref()),
                    Row::Split(split) => {
                        let pairs = files.iter().zip(&mut tasks);
                        pairs
                            .filter(|(file, _)| file.stats.path == split.path)
                            .for_each(|(_, tasks)| tasks.add(split));
                    }
                    _ => {}
                }
                ControlFlow::Continue(())
            })?;
        }
        Ok(Self { maps, tasks })
    }

    /// The map of the notable file at `index`, if both passes saw the same records. They differ if
    /// the file changed, or if the check went on after a runaway quote, which no task would do.
    pub fn of(&self, index: usize, file: &Notable) -> Option<(&FileMap, &Tasks)> {
        let map = self.maps.iter().find(|map| map.path == file.stats.path)?;
        let tasks = self.tasks.get(index)?;
        (map.file.bytes == file.stats.figures.bytes && tasks.records == file.details.records)
            .then_some((map, tasks))
    }
}

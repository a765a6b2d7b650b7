//! Turns parsed options into the settings that jobs take.

use std::ffi::OsString;
use std::num::NonZeroU64;

use recspan_source::{Message, message};

use super::path_list::with_listed;
use super::table::Values;
use super::values::{Bytes, Character, EncodingLabel, HadoopSetting, PlannerName};
use super::{Action, Verb, schema_file};
use crate::error::{Error, Result};
use crate::{
    CleanOptions, ConvertOptions, Dialect, Framing, Inputs, Load, PlanOptions, Planner,
    RestoreOptions, Selection, ShardOptions, ShardSize, StatsOptions, Storage, StorageOptions,
};
use crate::{FilePath, Schema};

/// Spark's defaults, on `local[2]` for the last.
const MAX_PARTITION_BYTES: u64 = 128 << 20;
const OPEN_COST: u64 = 4 << 20;
const PARALLELISM: u64 = 2;

impl Values {
    pub fn action(&self, verb: Verb, inputs: &Inputs) -> Result<Action> {
        let ownership = self.ownership;
        if matches!(verb, Verb::Check | Verb::Clean | Verb::Report) {
            inputs.load.validate_as_told()?;
        }
        if let Some(EncodingLabel(label, None)) =
            self.encoding.as_ref().filter(|_| verb != Verb::Convert)
        {
            return Err(Error::invalid(message!(encoding;
                "here {encoding} takes utf-8, latin1 or windows-1252; `convert` rewrites {label} as UTF-8"
            )));
        }
        Ok(match verb {
            Verb::Stats => Action::Stats(self.stats()),
            Verb::Blocks => Action::Blocks {
                plan: self.plan()?,
                ownership,
            },
            Verb::Splits => Action::Splits {
                plan: self.plan()?,
                ownership,
            },
            Verb::Read => Action::Read {
                selections: self.selections(inputs)?,
                head: bytes(self.head),
            },
            Verb::Verify => Action::Verify {
                plan: self.plan()?,
                heap: bytes(self.heap).unwrap_or(Load::DEFAULT_HEAP),
            },
            Verb::Check => Action::Check,
            Verb::Clean => Action::Clean(self.clean()?),
            Verb::Convert => Action::Clean(CleanOptions {
                conversion: Some(ConvertOptions {
                    encoding: self.encoding.as_ref().map(|label| label.0.clone()),
                    renames: self
                        .rename
                        .iter()
                        .map(|names| (names.0.clone(), names.1.clone()))
                        .collect(),
                    decimal_point: self.decimal_point,
                }),
                ..self.clean()?
            }),
            Verb::Restore => Action::Restore(self.restore(inputs)?),
            Verb::Schema => Action::Schema,
            Verb::Shard => Action::Shard(self.shard()?),
            Verb::Report => Action::Report {
                out: self.out()?.into(),
                stats: self.stats(),
                plan: self.plan()?,
            },
        })
    }

    pub fn inputs(&self, paths: &[OsString]) -> Result<Inputs> {
        let mut inputs = Inputs::new(with_listed(paths, self.files_from.as_deref())?);
        let lists = inputs
            .paths
            .iter()
            .map(|path| path.as_os_str())
            .chain(self.files_from.as_deref());
        if self.schema.as_ref().is_some_and(|schema| schema == "-")
            && lists.into_iter().any(|path| path == "-")
        {
            return Err(Error::invalid(
                "standard input can be read only once; name - once",
            ));
        }
        inputs.list.include = self.include.clone();
        inputs.list.exclude = self.exclude.clone();
        inputs.list.hidden = self.hidden;
        inputs.storage = self.storage();
        inputs.load = self.load()?;
        inputs.codec = self.codec;
        inputs.threads = self.threads;
        inputs.segment_size = self.segment_size.map(|size| size.0);
        Ok(inputs)
    }

    fn storage(&self) -> Storage {
        let mut options = StorageOptions::default();
        let pair = |HadoopSetting(key, value): &HadoopSetting| (key.clone(), value.clone());
        options.hadoop_conf = self.hadoop_conf.iter().map(pair).collect();
        options.webhdfs = self.webhdfs.clone();
        options.timeout = self.timeout;
        options.anonymous = self.anonymous;
        options.instance_credentials = self.instance_credentials;
        Storage::new(options)
    }

    /// `told` is the dialect of the user's statement, which has what the options leave open.
    fn framing(&self, told: Option<Dialect>) -> Result<Framing> {
        let framing = match (&self.delimiter, bytes(self.record_length)) {
            (Some(delimiter), _) => Framing::delimited(&delimiter.0)?,
            (_, Some(length)) => Framing::fixed(length)?,
            _ => Framing::lines(),
        };
        let separator = self
            .separator
            .as_ref()
            .map(|given| recspan_core::Separator::new(&given.0))
            .transpose()?;
        let [quote, escape] =
            [self.quote, self.escape].map(|given| given.map(|Character(byte)| byte));
        let is_table =
            self.csv || self.no_quote || separator.is_some() || quote.or(escape).is_some();
        let told = told.filter(|_| is_table || !self.lines && framing != Framing::lines());
        let (separator, escape) = (
            separator.or(told.map(Dialect::separator)),
            escape.or(told.and_then(Dialect::escape)),
        );
        let has_no_quotes =
            told.is_some_and(|told| !told.has_quotes()) && !self.csv && quote.is_none();
        let usual = told.filter(|told| told.has_quotes()).unwrap_or_default();
        let dialect = if self.no_quote || has_no_quotes {
            Dialect::unquoted(separator.unwrap_or(b'\t'.into()), escape)?
        } else if self.csv || separator.is_some() || quote.or(escape).is_some() {
            Dialect::new(
                separator.unwrap_or(usual.separator()),
                quote.unwrap_or(usual.quote()),
                escape,
            )?
        } else {
            return Ok(framing);
        };
        Ok(framing.with_csv(dialect)?)
    }

    fn load(&self) -> Result<Load> {
        let schema = self.schema()?;
        let told = schema.as_ref().map(Schema::dialect).transpose()?.flatten();
        let mut load = Load {
            schema: None,
            framing: Some(self.framing(told)?)
                .filter(|framing| self.lines || *framing != Framing::lines()),
            jsonl: self.jsonl,
            header: (self.header || self.no_header).then_some(self.header),
            skip_footer: self.skip_footer,
            min_rows: self.min_rows,
            skip_lines: self.skip_lines,
            encoding: self.encoding.as_ref().and_then(|label| label.1),
            fields: self.fields,
            engine: self.engine,
            heap: bytes(self.heap),
            max_length: bytes(self.max_length),
            max_field_lengths: self.max_field_length.clone(),
            unit: self.unit.unwrap_or_default(),
            allow: self.allow.clone(),
            nulls: self.null.clone(),
            date_format: self.date_format.clone(),
            timestamp_format: self.timestamp_format.clone(),
            decimal_comma: self.decimal_comma,
            table: self.table.clone(),
            wants_columns: false,
            #[cfg(test)]
            scaled_limit: None,
        };
        if let Some(schema) = schema {
            load = load.with_schema(schema)?;
        }
        load.validate().map(|()| load)
    }

    fn schema(&self) -> Result<Option<Schema>> {
        if self.schema.is_none() && self.schema_text.is_none() {
            return Ok(None);
        }
        let Some(engine) = self.engine else {
            return Err(Error::invalid(
                message!(schema, engine; "{schema} needs {engine}, since each engine reads values in its own way"),
            ));
        };
        let (sql, source) = match &self.schema {
            Some(path) => (
                schema_file::read(path)?,
                FilePath::from(path.as_os_str()).to_string(),
            ),
            None => (
                self.schema_text
                    .clone()
                    .unwrap_or_default()
                    .into_encoded_bytes(),
                "the schema".into(),
            ),
        };
        Schema::parse(
            &schema_file::decode(&sql),
            &source,
            self.table.as_deref(),
            engine,
        )
        .map(Some)
    }

    fn stats(&self) -> StatsOptions {
        StatsOptions {
            skip_empty: self.skip_empty,
            unit: self.unit.unwrap_or_default(),
            top: self.top.unwrap_or(StatsOptions::default().top),
            histogram: self.histogram,
            trim_padding: self.trim_padding,
            columns: self.columns,
        }
    }

    fn selections(&self, inputs: &Inputs) -> Result<Vec<Selection>> {
        if self.split.len() > 1 && inputs.stored_bytes().is_none() {
            return Err(Error::invalid(
                message!(split; "a pipe can be read only once; give one {split}, or save it to a file first"),
            ));
        }
        if !self.split.is_empty() {
            return Ok(self.split.clone());
        }
        let one = self
            .number
            .map(Selection::Number)
            .or(bytes(self.at).map(Selection::At));
        match (one.or(self.line.map(Selection::Line)), self.context) {
            (Some(one), Some(context)) => Ok(vec![one.with_context(context)?]),
            (None, Some(_)) => Err(Error::invalid(
                message!(context, line, number, at; "{context} needs {line}, {number} or {at}"),
            )),
            (one, None) => Ok(vec![one.unwrap_or(Selection::All)]),
        }
    }

    fn out(&self) -> Result<OsString> {
        self.out
            .clone()
            .ok_or_else(|| Error::invalid(message!(out; "{out} is required")))
    }

    fn clean(&self) -> Result<CleanOptions> {
        let mut options = CleanOptions::new(self.out()?);
        options.quarantine = self.quarantine.clone();
        options.repair = !self.no_repair;
        options.separate_json = self.separate_json;
        options.only_changed = self.only_changed;
        options.salvage = self.salvage;
        options.resume = self.resume;
        options.force = self.force;
        options.sync = !self.no_sync;
        options.max_rejects = self.max_rejects;
        Ok(options)
    }

    fn shard(&self) -> Result<ShardOptions> {
        let size = self.size.map(|size| ShardSize::Bytes(size.0));
        let size = size.or(self.parts.map(ShardSize::Parts));
        let size = size.ok_or_else(|| {
            Error::invalid(
                message!(size, parts; "say how large the shards are, with {size} or {parts}"),
            )
        })?;
        let mut options = ShardOptions::new(self.out()?, size);
        options.out_codec = self.out_codec;
        options.sync = !self.no_sync;
        Ok(options)
    }

    fn restore(&self, inputs: &Inputs) -> Result<RestoreOptions> {
        let [cleaned] = &inputs.paths[..] else {
            return Err(Error::invalid("restore takes one folder that clean wrote"));
        };
        let mut options = RestoreOptions::new(cleaned, self.out()?);
        options.quarantine = self.quarantine.clone();
        options.rejected = self.rejected;
        options.threads = self.threads;
        options.sync = !self.no_sync;
        options.storage = inputs.storage.clone();
        options.progress = inputs.progress.clone();
        Ok(options)
    }

    fn plan(&self) -> Result<PlanOptions> {
        use PlannerName::{Mapred, Mapreduce, Spark};
        let planner = self.planner.unwrap_or(Mapreduce);
        let only_for = |is_given: bool, option: &str, planners: &[PlannerName], names: &str| {
            if is_given && !planners.contains(&planner) {
                let rest = message!(planner; " would have no effect: it is for {planner} {names}");
                return Err(Error::invalid(Message::option(option).and(rest)));
            }
            Ok(())
        };
        let (split_size, max_split_size) = (bytes(self.split_size), bytes(self.max_split_size));
        let (least, open_cost) = (bytes(self.min_split_size), bytes(self.open_cost));
        let most = bytes(self.max_partition_bytes);
        let (partitions, cores) = (self.min_partitions, self.parallelism.map(NonZeroU64::get));
        only_for(
            split_size.is_some(),
            "split_size",
            &[Mapreduce],
            "mapreduce",
        )?;
        only_for(
            max_split_size.is_some(),
            "max_split_size",
            &[Mapreduce],
            "mapreduce",
        )?;
        only_for(
            least.is_some(),
            "min_split_size",
            &[Mapreduce, Mapred],
            "mapreduce or mapred",
        )?;
        only_for(partitions.is_some(), "min_partitions", &[Mapred], "mapred")?;
        only_for(most.is_some(), "max_partition_bytes", &[Spark], "spark")?;
        only_for(open_cost.is_some(), "open_cost", &[Spark], "spark")?;
        only_for(cores.is_some(), "parallelism", &[Spark], "spark")?;

        let min_split_size = split_size.or(least).unwrap_or(1);
        let planner = match planner {
            Mapreduce => Planner::Mapreduce {
                min_split_size,
                max_split_size: split_size.or(max_split_size).unwrap_or(u64::MAX),
            },
            Mapred => Planner::Mapred {
                min_split_size,
                min_partitions: partitions.unwrap_or(PARALLELISM),
            },
            Spark => Planner::Spark {
                max_partition_bytes: most.unwrap_or(MAX_PARTITION_BYTES),
                open_cost: open_cost.unwrap_or(OPEN_COST),
                parallelism: cores.unwrap_or(PARALLELISM),
            },
        };
        let block_size = self
            .block_size
            .map_or(PlanOptions::default().block_size, |size| size.0);
        Ok(PlanOptions {
            planner,
            block_size,
        })
    }
}

fn bytes(size: Option<Bytes<impl Into<u64>>>) -> Option<u64> {
    size.map(|size| size.0.into())
}

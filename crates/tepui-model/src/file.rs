//! A fitted model in one file, shared by Rust, Python and the command line.

use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use tepui::clustering::Numbering;
use tepui::job::{Columns, Encoding, Job, Kind, Preparation, Transformer};
use tepui::{Metric, Model, Monitor, Outliers};

use crate::{Draft, Error, ModelInfo, Result, chain, container};

/// Large arrays go to disk in pieces of this size, so that no wait for it delays a cancellation for long.
const SYNCED_BYTES: usize = 32 << 20;

/// A model with what its users need to know about it. `docs/model-file.md` describes the format.
#[derive(Clone, Debug)]
pub struct ModelFile {
    /// What new rows pass through, in order, after the scaling and before the model.
    pub transformers: Vec<Transformer>,
    /// What was fitted.
    pub model: Model,
    /// How it was fitted, and the names of its columns and classes.
    pub info: ModelInfo,
}

impl ModelFile {
    /// The content of the file. Equal models give equal bytes.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.write(|part| bytes.write_all(part))
            .map_err(|cause| Error::Write { path: "the model".into(), cause })?;
        Ok(bytes)
    }

    /// Reads the content of a file, and refuses one that is foreign, newer, cut short or damaged.
    pub fn from_bytes(bytes: &[u8], monitor: &Monitor) -> Result<Self> {
        let (mut record, info) = container::read(bytes)?;
        let transformers = chain::split(&mut record, monitor)?;
        let file = Self { transformers, model: Model::from_record(record, monitor)?, info };
        let given = file.transformers.iter().map(Transformer::n_components);
        if given.zip(file.widths().skip(1)).any(|(given, taken)| given != taken) {
            return Err(container::damaged("its transformers do not fit together"));
        }
        file.info.check(file.widths().next())?;
        let n_groups = if let Model::Grouped(own) = &file.model { Some(own.0.len()) } else { None };
        if file.info.by.as_ref().is_some_and(|by| Some(by.names.len()) != n_groups) {
            return Err(container::damaged("the names of its groups do not fit its models"));
        }
        if let (Model::Classification(own), Some(labels)) = (&file.model, &file.info.classes)
            && own.classes().iter().any(|&class| class as usize >= labels.len())
        {
            return Err(container::damaged("it has classes without a label"));
        }
        if file
            .info
            .numbering
            .as_ref()
            .is_some_and(|own| !file.n_clusters().is_some_and(|count| own.fits(count)))
        {
            return Err(container::damaged("its cluster numbers do not fit its clusters"));
        }
        Ok(file)
    }

    fn write(&self, out: impl FnMut(&[u8]) -> io::Result<()>) -> io::Result<()> {
        if self.metric() == Some(Metric::Function) {
            return Err(io::Error::other(
                "its metric is a function, which a file cannot hold; fit it again instead",
            ));
        }
        let transformers: Vec<Model> = self.transformers.iter().map(Transformer::to_model).collect();
        container::write(&chain::join(&transformers, &self.model), &self.info, out)
    }

    /// The number of columns that new rows have, if this kind of model takes any.
    pub fn n_columns(&self) -> Option<usize> {
        self.info.preparation.as_ref().and_then(Preparation::n_features).or(self.widths().next())
    }

    /// The metric of the rows that it takes, if this kind of model takes any.
    pub fn metric(&self) -> Option<Metric> {
        self.transformers.first().map(Transformer::metric).or(match &self.model {
            Model::Projection(projection) => Some(projection.metric()),
            _ => self.detector().map(Outliers::metric).or(self.graph().map(|graph| graph.metric())),
        })
    }

    /// The number of columns that each transformer takes, and then the model.
    fn widths(&self) -> impl Iterator<Item = usize> {
        let last = match &self.model {
            Model::Projection(projection) => Some(projection.n_columns()),
            Model::Stream(stream) => stream.n_columns(),
            _ => self.detector().map(Outliers::n_columns).or(self.graph().map(|graph| graph.n_columns())),
        };
        self.transformers.iter().map(Transformer::n_columns).chain(last)
    }

    /// Writes the file whole or not at all, and returns once it is on disk.
    pub fn save(&self, path: &Path) -> Result<()> {
        self.save_unless(path, &AtomicBool::new(false))
    }

    /// Like [`save`](Self::save), but setting `cancelled` stops it with [`Error::Cancelled`].
    pub fn save_unless(&self, path: &Path, cancelled: &AtomicBool) -> Result<()> {
        let is_cancelled = || cancelled.load(Ordering::Relaxed);
        let failed = |cause| {
            if is_cancelled() { Error::Cancelled } else { Error::Write { path: path.to_owned(), cause } }
        };
        let mut draft = Draft::new(path).map_err(failed)?;
        let file = draft.file();
        let write = |part: &[u8]| {
            part.chunks(SYNCED_BYTES).try_for_each(|piece| match piece.len() {
                _ if is_cancelled() => Err(io::ErrorKind::Other.into()),
                SYNCED_BYTES => file.write_all(piece).and_then(|()| file.sync_data()),
                _ => file.write_all(piece),
            })
        };
        self.write(write).map_err(failed)?;
        file.sync_all().and_then(|()| draft.commit()).map_err(failed)?;
        // The new name lasts once its folder is synced. Not every system can open a folder to do that.
        if let Some(folder) = std::fs::canonicalize(path).map_err(failed)?.parent() {
            _ = std::fs::File::open(folder).and_then(|folder| folder.sync_all());
        }
        Ok(())
    }

    /// Reads a file, as [`from_bytes`](Self::from_bytes) does.
    pub fn load(path: &Path, monitor: &Monitor) -> Result<Self> {
        let failed = |cause| Error::Read { path: path.to_owned(), cause };
        let (mut file, mut bytes) = (std::fs::File::open(path).map_err(failed)?, Vec::new());
        // Another kind of file may be far too large to read.
        (&mut file).take(container::START_BYTES as u64).read_to_end(&mut bytes).map_err(failed)?;
        container::check_start(&bytes)?;
        let length = file.metadata().map_err(failed)?.len();
        tepui::memory::reserve(2.0 * length as f64, "load the model on a machine with more")?;
        file.read_to_end(&mut bytes).map_err(failed)?;
        Self::from_bytes(&bytes, monitor)
    }

    /// The job that fits such a model again. It fails for a file of a result, such as a sweep, that no estimator gives.
    pub fn job(&self) -> Result<Job> {
        let estimator = self.info.to_estimator()?;
        let own_steps = Job::new(estimator).steps().count();
        let given = &self.transformers[..self.transformers.len().saturating_sub(own_steps)];
        let mut features = self.info.table_columns.clone().or(self.info.columns.clone()).unwrap_or_default();
        let preparation = self.info.preparation.clone().unwrap_or_default();
        let n_times = match &preparation.encoding {
            Some(Encoding::SpaceTime(own)) => preparation.n_features().unwrap_or(0) - own.n_coordinates(),
            _ => 0,
        };
        let time = features.split_off(features.len().saturating_sub(n_times));
        let is_category =
            |(name, kind): (&String, &Kind)| matches!(kind, Kind::Category(_)).then(|| name.clone());
        let categories =
            self.info.columns.iter().flatten().zip(&preparation.kinds).filter_map(is_category).collect();
        let by = self.info.by.as_ref().map(|by| by.column.clone());
        Ok(Job {
            columns: Columns { features, categories, time, by, ..Columns::default() },
            scale: self.info.scaling.is_some() && !preparation.preparing.auto_scale,
            preparing: preparation.preparing,
            transformers: given.iter().map(Transformer::step).collect(),
            estimator,
        })
    }

    /// The flat clusters, if this kind of model has any. A classifier's are its groups.
    pub fn clustering(&self) -> Option<&tepui::Clustering> {
        match &self.model {
            Model::Clustering(clustering) => Some(clustering),
            Model::Classification(classification) => classification.groups(),
            Model::Stream(stream) => stream.clustering(),
            _ => None,
        }
    }

    /// The lasting number of each cluster, if this kind of model has clusters. [`Numbering::apply`] gives them to the
    /// labels of a model that is not a stream.
    pub fn numbering(&self) -> Option<Numbering> {
        match &self.model {
            Model::Stream(stream) => Some(stream.numbering().clone()),
            _ => self.info.numbering.clone().or(self.n_clusters().map(Numbering::first)),
        }
    }

    fn n_clusters(&self) -> Option<usize> {
        match &self.model {
            Model::Peaks(peaks) => Some(peaks.centres().len()),
            _ => self.clustering().map(|clustering| clustering.clusters().len()),
        }
    }

    /// The outlier detector, or that of the first group, if that is the kind of model.
    pub fn detector(&self) -> Option<&Outliers> {
        match &self.model {
            Model::Outliers(outliers) => Some(outliers),
            Model::Grouped(grouped) => grouped.detectors().next(),
            _ => None,
        }
    }

    /// The graph of the fitted rows, if this kind of model holds one.
    pub fn graph(&self) -> Option<&tepui::DensityGraph> {
        self.model.graph()
    }
}

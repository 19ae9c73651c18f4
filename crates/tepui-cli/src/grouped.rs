//! `--by`: a separate fit for each group of rows.

use clap::Args;
use tepui::clustering::{Cluster, Numbering};
use tepui::job::{Grouping, Job};
use tepui::{Data, Grouped, Model};
use tepui_io::groups::{grouped_columns, n_clusters};
use tepui_io::results::Added;
use tepui_io::{Classes, GroupNames, ModelFile, NewColumn};

use crate::destination::Destination;
use crate::input::{Input, Missing};
use crate::results::{ClassCounts, ClusterCounts};
use crate::summary::{Summary, counted};
use crate::{Failure, Result};

#[derive(Args)]
#[command(next_help_heading = "Features")]
pub struct Splitting {
    /// Fit the rows of each value in this column apart
    #[arg(long, value_name = "COLUMN", conflicts_with = "report")]
    pub by: Option<String>,
}

/// The names of the groups, and their rows.
pub type Groups = (Vec<String>, Grouping);

impl Input<'_> {
    /// Fits the job's estimator to each of the groups that it names.
    pub fn fit_groups(&self, job: &Job) -> Result<(ModelFile, Groups)> {
        let (column, failed) = (job.columns.by.as_deref().unwrap_or_default(), Failure::of_file(self.path()));
        let (names, grouping) =
            self.recipe.session.unwatched(|| self.table.groups(column).map_err(&failed))?;
        let models = self
            .compute(|data, monitor| job.estimator.fit_groups(data, &grouping, self.guidance(), monitor))?;
        let mut file = self.recipe.model_file(Model::Grouped(models), &job.estimator, &self.classes);
        let column =
            self.table.names()[self.table.find_columns(&[column.to_owned()]).map_err(&failed)?[0]].clone();
        file.info.by = Some(GroupNames { column, names: names.clone() });
        Ok((file, (names, grouping)))
    }
}

/// What a model for each group has given the rows so far.
#[derive(Default)]
pub struct GroupCounts {
    missing: Missing,
    clusters: ClusterCounts,
    classes: ClassCounts,
    /// The rows whose group has no model.
    unfitted: usize,
}

impl Input<'_> {
    /// All of `--by` for a command whose results are only columns.
    pub fn run_by_group(&self, job: &Job, mut summary: Summary, destination: &Destination) -> Result<()> {
        let ((file, (_, grouping)), mut counts) = (self.fit_groups(job)?, GroupCounts::default());
        let added = counts.label(self, &file, Some(&grouping), None)?;
        counts.describe(&file, &mut summary);
        destination.save(&file, &mut summary)?;
        destination.finish(&self.table, &added, summary)
    }
}

impl GroupCounts {
    /// The columns of the rows that were fitted as `fitted` groups, or else of a batch of new rows.
    pub fn label(
        &mut self,
        input: &Input,
        file: &ModelFile,
        fitted: Option<&Grouping>,
        max_novelty: Option<f64>,
    ) -> Result<Vec<NewColumn>> {
        let (grouped, grouping) = self.split(input, file, fitted)?;
        let classes = Classes(file.info.classes.clone());
        let mut added = input.apply(|data, monitor| {
            let data = max_novelty.into_iter().try_fold(data.clone(), Data::with_max_novelty)?;
            grouped_columns(grouped, (&data, fitted.is_none()), &grouping, &classes, monitor)
        })?;
        self.count(input, &added, &classes);
        input.recipe.showing().convert(&mut added);
        Ok(added)
    }

    /// The models of a file of groups, and the rows that each is for. It counts the rows that none is for.
    pub fn split<'f>(
        &mut self,
        input: &Input,
        file: &'f ModelFile,
        fitted: Option<&Grouping>,
    ) -> Result<(&'f Grouped, Grouping)> {
        let (Model::Grouped(grouped), Some(GroupNames { column, names })) = (&file.model, &file.info.by)
        else {
            return Err(Failure::usage("the model does not name its groups"));
        };
        let read = || input.table.rows_of_groups(column, names).map_err(Failure::of_file(input.path()));
        let grouping = fitted.map_or_else(|| input.recipe.session.unwatched(read), |own| Ok(own.clone()))?;
        let has_model =
            grouping.scatter(grouped.0.iter().map(|model| std::iter::repeat(model.is_some())), false);
        let rows = has_model.into_iter().zip(input.usable_rows());
        self.unfitted += rows.filter(|&(has_model, is_usable)| !has_model && is_usable).count();
        Ok((grouped, grouping))
    }

    fn count(&mut self, input: &Input, added: &[NewColumn], classes: &Classes) {
        self.missing.add_unusable(input);
        let column = |wanted: Added| added.iter().find(|column| column.name() == wanted.name());
        if let Some(tepui_io::ColumnValues::Integers(labels)) = column(Added::Cluster).map(NewColumn::values)
        {
            self.clusters
                .add(&Vec::from_iter(labels.iter().map(|label| label.map_or(-1, |label| label as i32))));
        }
        if let Some(predicted) = column(Added::Predicted) {
            self.classes.add(&classes.numbers_in(predicted));
        }
    }

    pub fn describe_groups(&self, file: &ModelFile, summary: &mut Summary) {
        let Some(by) = &file.info.by else { return };
        summary.line(
            "Groups",
            format!("{} of {}, each fitted apart", counted(by.names.len(), "value"), by.column),
        );
        summary.fact("groups", by.names.len());
        summary.fact("rows_without_model", self.unfitted);
        if self.unfitted > 0 {
            let rows = counted(self.unfitted, "row");
            summary
                .warn(format!("no result for {rows}, whose group is new, or had no rows or labels to fit"));
        }
    }

    pub fn describe(&self, file: &ModelFile, summary: &mut Summary) {
        let Model::Grouped(grouped) = &file.model else { return };
        self.missing.describe(summary);
        self.describe_groups(file, summary);
        let classes = Classes(file.info.classes.clone());
        if self.clusters.rows() > 0 {
            let of_model = |model: &Model| match model {
                Model::Clustering(clustering) => clustering.clusters().to_vec(),
                other => vec![Cluster::default(); n_clusters(other)],
            };
            let clusters = Vec::from_iter(grouped.0.iter().flatten().flat_map(of_model));
            self.clusters.describe(
                &clusters,
                &Numbering::first(clusters.len()),
                self.missing.count + self.unfitted,
                &classes,
                summary,
            );
        }
        if grouped.0.iter().flatten().any(|model| matches!(model, Model::Classification(_))) {
            self.classes.describe(&classes, summary);
        }
    }
}

//! Which columns are the features, where the metric or a saved model has a say.

use std::collections::HashSet;
use std::path::Path;

use tepui::Metric;
use tepui_io::{Choice, Error, Mixing, ModelInfo, Selection, SkipReason, Survey, Table};

use crate::summary::{SHOWN, counted, listed};
use crate::{Failure, Result, degrees};

pub(super) type Settle<'a> = &'a mut dyn FnMut(&mut Survey) -> tepui_io::Result<()>;

pub(super) struct Chooser<'a, 's> {
    /// The whole table, or its first batch.
    pub first: &'a Table,
    pub path: &'a Path,
    pub selection: Selection,
    pub metric: Metric,
    /// How columns of words are taken, if the whole table is there to find their categories in.
    pub mixing: Option<&'a Mixing>,
    pub settle: Option<Settle<'s>>,
    pub note: Option<String>,
    /// The skipped columns that look like categories or dates.
    pub mixable: Vec<String>,
}

impl Chooser<'_, '_> {
    /// The columns that the options ask for. A matrix of distances has `n_fitted` of them.
    pub fn by_options(&mut self, n_fitted: usize) -> tepui_io::Result<Choice> {
        let mut survey = Survey::new(self.first, &self.selection)?;
        match (self.metric, self.mixing) {
            (Metric::Haversine, _) => survey.take_places(self.first, degrees::coordinates),
            (Metric::SpaceTime, _) => survey.take_places(self.first, |names| {
                Vec::from_iter(degrees::axes(names).into_iter().map(|at| names[at].clone())).try_into().ok()
            }),
            (Metric::Precomputed, _) | (_, None) => {}
            (_, Some(mixing)) => {
                survey.mix(self.first, mixing)?;
                self.mixable = if mixing.all { Vec::new() } else { survey.mixable(self.first)? };
            }
        }
        let choice = self.settled(survey)?;
        match self.metric {
            Metric::Haversine if degrees::are_swapped(&choice.columns) => {
                let [longitude, latitude] = [0, 1].map(|at| choice.columns[at].clone());
                self.note = Some(format!("took {latitude} as the latitude and {longitude} as the longitude"));
                let mut swapped = self.named(&[latitude, longitude])?;
                swapped.skipped = choice.skipped;
                Ok(swapped)
            }
            Metric::Precomputed if choice.columns.len() < n_fitted => self.whole_matrix(choice, n_fitted),
            _ => Ok(choice),
        }
    }

    fn named(&mut self, columns: &[String]) -> tepui_io::Result<Choice> {
        self.settled(Survey::named(self.first, columns)?)
    }

    fn settled(&mut self, mut survey: Survey) -> tepui_io::Result<Choice> {
        if let Some(settle) = self.settle.as_mut().filter(|_| !survey.is_settled()) {
            settle(&mut survey)?;
        }
        survey.choice()
    }

    /// Restores the columns of a distance matrix that were skipped as row numbers or as mostly empty. It takes the
    /// last `width` numeric columns, since a real index would come first.
    fn whole_matrix(&mut self, choice: Choice, width: usize) -> tepui_io::Result<Choice> {
        let numbering = choice.skipped.iter().filter(|s| {
            matches!(s.reason, SkipReason::RowNumber | SkipReason::Identifier | SkipReason::MostlyEmpty)
        });
        let numeric: HashSet<_> = numbering.map(|skipped| &skipped.name).chain(&choice.columns).collect();
        let columns: Vec<String> =
            self.first.names().iter().filter(|name| numeric.contains(name)).cloned().collect();
        let Some(first) = columns.len().checked_sub(width) else { return Ok(choice) };
        let mut whole = self.named(&columns[first..])?;
        whole.skipped =
            choice.skipped.into_iter().filter(|skipped| !whole.columns.contains(&skipped.name)).collect();
        Ok(whole)
    }

    /// The columns that a model was fitted on: by name where it has names, and otherwise by their order.
    pub fn of_model(&mut self, info: &ModelInfo, n_columns: usize) -> Result<Choice> {
        const FIX: &str = "name the model's features, in order, with --columns";
        let (path, Selection { columns, ignore, .. }) = (self.path, &self.selection);
        let saved = info.table_columns.as_ref().or(info.columns.as_ref());
        let by_name = saved.filter(|_| columns.is_empty() && ignore.is_empty());
        let choice = match by_name.map(|names| self.named(names)) {
            Some(Err(Error::UnknownColumn { name, columns })) if info.columns.is_some() => {
                let problem = format!("the model needs a column {name:?}, but the columns are {columns}");
                return Err(Failure::in_file(path, format!("{problem}; rename it, or {FIX}")));
            }
            None | Some(Err(Error::UnknownColumn { .. })) => self.by_options(n_columns),
            Some(found) => found,
        };
        let choice = choice.map_err(Failure::of_file(path))?;
        if choice.names.len() != n_columns {
            let (needed, found) = (counted(n_columns, "feature"), choice.names.len());
            let names = listed(&choice.columns, SHOWN);
            return Err(Failure::in_file(
                path,
                format!("the model has {needed}, but found {found} ({names}); {FIX}"),
            ));
        }
        Ok(choice)
    }
}

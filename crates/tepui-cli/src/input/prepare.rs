//! From a table's features to the points that the core takes: holes, units, categories, places and times.

use std::sync::Arc;

use tepui::Metric;
use tepui::data::Transformed;
use tepui::job::{Encoding, Features, Job, Kind, Prepared, Preparing};
use tepui_describe::{Columns, Place, Subject};

use super::{Input, Recipe};
use crate::summary::{SHOWN, Summary, counted, listed};
use crate::{Failure, Result, degrees};

/// So many features with one name and a number each, or with no names, are an embedding, an image or a spectrum.
const MANY_ALIKE: usize = 32;

impl Recipe<'_> {
    /// Whether all the features have one unit, so that none is scaled or stands out by name.
    pub(super) fn has_alike_features(&self) -> bool {
        let stem =
            |name: &'_ String| name.trim_end_matches(|letter: char| !letter.is_alphabetic()).to_owned();
        let names = &self.choice.names;
        self.choice.has_embedding()
            || (names.len() >= MANY_ALIKE && names.iter().all(|name| stem(name) == stem(&names[0])))
    }

    /// The features that are coordinates in one space, by their names.
    pub(super) fn coordinates(&self) -> Vec<usize> {
        match (0..self.choice.names.len()).find(|&feature| self.choice.is_point(feature)) {
            Some(first) => vec![first, first + 1],
            None => degrees::axes(&self.choice.names),
        }
    }

    fn features<'f>(&'f self, coordinates: &'f [usize]) -> Features<'f> {
        Features { kinds: &self.choice.kinds, coordinates, are_alike: self.has_alike_features() }
    }

    /// Says why the features were scaled, if that was not asked for.
    pub(super) fn describe_scaling(&self, unlike: Option<[usize; 2]>, summary: &mut Summary) {
        if let Some([wide, narrow]) = unlike.map(|pair| pair.map(|feature| &self.choice.names[feature])) {
            let why = format!("chosen since {wide} and {narrow} are in different units");
            summary.line("Scaled", format!("--auto-scale ({why}; --no-scale takes them as they are)"));
        }
        summary.fact("scaled_automatically", unlike.is_some());
    }

    /// The features that are the latitude and the longitude, if any are.
    fn place_features(&self) -> Option<[usize; 2]> {
        if self.is_on_earth() {
            return Some([0, 1]);
        }
        let found = degrees::coordinates(&self.choice.names).filter(|_| !self.choice.is_point(0))?;
        let [latitude, longitude] = found.map(|name| self.choice.names.iter().position(|own| *own == name));
        Some([latitude?, longitude?])
    }
}

impl Input<'_> {
    /// Fits the job's preparation to these rows, and applies it.
    pub(super) fn prepare(&mut self, job: &Job) -> Result<Option<[usize; 2]>> {
        let coordinates = self.recipe.coordinates();
        let features = self.recipe.features(&coordinates);
        let Prepared { preparation, scaling, unlike, rows } =
            self.compute(|data, monitor| job.prepare(data, features, monitor))?;
        let recipe = Arc::make_mut(&mut self.recipe);
        (recipe.preparation, recipe.scaling) = (preparation, scaling);
        self.take_prepared(rows);
        Ok(unlike)
    }

    /// A wide feature and a narrow one, if the job scales columns in different units and this batch has such.
    pub(super) fn unlike_features(&self, job: &Job) -> Result<Option<[usize; 2]>> {
        let job = Job { preparing: Preparing { fill: false, ..job.preparing }, ..job.clone() };
        let coordinates = self.recipe.coordinates();
        let features = self.recipe.features(&coordinates);
        self.apply(|data, monitor| match job.prepare(data, features, monitor) {
            // Later batches may have usable rows.
            Err(tepui::Error::Data(_)) => Ok(None),
            prepared => prepared.map(|own| own.unlike),
        })
    }

    /// Applies the recipe's preparation to a batch.
    pub(super) fn prepare_again(&mut self) -> Result<()> {
        let Recipe { preparation, scaling, .. } = &*self.recipe;
        if scaling.is_some() || preparation.n_features().is_some() {
            let rows = self.apply(|data, monitor| preparation.apply(data, scaling.as_ref(), monitor))?;
            self.take_prepared(rows);
        } else {
            self.take_prepared(None);
        }
        Ok(())
    }

    fn take_prepared(&mut self, rows: Option<Transformed>) {
        if let Some(rows) = rows {
            (self.values, self.n_columns) = (Arc::new(rows.values), rows.n_columns);
        }
        if self.metric == Metric::Haversine && self.n_columns == 2 {
            let radians = self.numbers(0..self.table.row_count()).into_iter().map(f64::to_radians);
            self.values = Arc::new(Vec::from_iter(radians));
        }
    }

    /// A feature's value as it was read.
    pub(super) fn feature(&self, row: usize, feature: usize) -> f64 {
        self.features.values().at(row * self.recipe.choice.names.len() + feature)
    }

    pub(super) fn rows_with_holes(&self) -> impl Iterator<Item = usize> {
        let (width, values) = (self.recipe.choice.names.len(), self.features.values());
        // If the core takes the features as they were read, no hole was filled.
        let n_rows = if Arc::ptr_eq(&self.features, &self.values) { 0 } else { self.table.row_count() };
        (0..n_rows).filter(move |row| (row * width..(row + 1) * width).any(|at| values.at(at).is_nan()))
    }

    /// For each row, whether it has a finite value in every column as the rows now are.
    pub fn usable_rows(&self) -> Vec<bool> {
        let is_usable = |row: usize| {
            (row * self.n_columns..(row + 1) * self.n_columns)
                .all(|at| self.values.values().at(at).is_finite())
        };
        (0..self.table.row_count()).map(is_usable).collect()
    }

    fn places(&self, [latitude, longitude]: [usize; 2]) -> impl Iterator<Item = Place> {
        (0..self.table.row_count())
            .map(move |row| [self.feature(row, latitude), self.feature(row, longitude)])
    }

    /// Refuses a latitude or a longitude that is out of range.
    pub(super) fn check_places(&self) -> Result<()> {
        let has_places = self.recipe.is_on_earth()
            && (self.n_columns == 2 || (self.metric == Metric::SpaceTime && self.n_columns > 2));
        let Some((row, column, problem)) =
            has_places.then(|| degrees::first_impossible(self.places([0, 1]))).flatten()
        else {
            return Ok(());
        };
        let (place, name) = (self.table.place(row), &self.recipe.choice.names[column]);
        let fix = "name the latitude and then the longitude with --columns";
        Err(Failure::in_file(self.path(), format!("{place}, column {name:?}: {problem}; {fix}")))
    }

    /// Asks about a distance without a unit that, as degrees, would span all the places.
    pub(super) fn check_plain_distance(&self) -> Result<()> {
        let given = self.recipe.common.context.plain_distance.filter(|given| given.1 >= 1.0);
        let Some((name, distance)) =
            given.filter(|_| self.metric == Metric::Haversine && self.n_columns == 2)
        else {
            return Ok(());
        };
        let span = |axis: usize| {
            let values =
                || self.places([0, 1]).map(move |place| place[axis]).filter(|value| value.is_finite());
            values().fold(f64::NEG_INFINITY, f64::max) - values().fold(f64::INFINITY, f64::min)
        };
        if (f64::MIN_POSITIVE..distance).contains(&span(0).hypot(span(1))) {
            let option = crate::failure::option(name);
            return Err(Failure::in_file(
                self.path(),
                format!("{option} spans all the places: {}", degrees::which_unit(distance)),
            ));
        }
        Ok(())
    }

    /// The features to describe clusters by. An embedding, coordinates or distances would tell a reader nothing.
    pub fn compared_features(&self) -> Option<Columns<'_>> {
        let Recipe { choice, metric, .. } = &*self.recipe;
        let are_telling =
            !self.recipe.has_alike_features() && !self.recipe.is_on_earth() && *metric != Metric::Precomputed;
        are_telling.then(|| Columns {
            names: &choice.names,
            kinds: &choice.kinds,
            values: self.features.values(),
        })
    }

    /// What describes the clusters of these rows.
    pub fn subject(&self) -> Result<Subject> {
        let (recipe, failed) = (&*self.recipe, Failure::of_file(self.path()));
        let place_features =
            recipe.place_features().filter(|&own| degrees::first_impossible(self.places(own)).is_none());
        let mut said = Vec::from_iter(recipe.roles.iter().cloned());
        if self.compared_features().is_none() {
            said.extend(recipe.choice.columns.iter().cloned());
        }
        let said =
            std::collections::HashSet::<usize>::from_iter(self.table.find_columns(&said).map_err(&failed)?);
        let mut columns = self.columns_left_in().map_err(&failed)?;
        columns.retain(|column| !said.contains(column));
        let times = match &recipe.preparation.encoding {
            Some(Encoding::SpaceTime(own)) => {
                let width = recipe.choice.names.len();
                let time =
                    |row| own.time(&Vec::from_iter((0..width).map(|feature| self.feature(row, feature))));
                let are_dates = recipe.choice.kinds[own.n_coordinates()] != Kind::Number;
                Some(((0..self.table.row_count()).map(time).collect(), are_dates))
            }
            _ => None,
        };
        Ok(Subject {
            table: Some(self.table.clone()),
            columns,
            mixing: recipe.mixing.clone(),
            weights: self.weights.clone(),
            classes: self.classes.clone(),
            labels: self.labels.clone(),
            places: place_features.map(|own| self.places(own).collect()),
            unit: recipe.preparation.preparing.unit,
            times,
            ..Subject::default()
        })
    }

    /// Says what became of the features, and what else could be one.
    pub(super) fn describe_preparation(&self, unlike: Option<[usize; 2]>, summary: &mut Summary) {
        let Recipe { choice, mixable, .. } = &*self.recipe;
        self.recipe.describe_scaling(unlike, summary);
        if !mixable.is_empty() && self.metric.has_units() && !choice.has_embedding() {
            let count = counted(mixable.len(), "skipped column");
            summary.note(format!(
                "--mixed would also use {count} of categories or dates: {}",
                listed(mixable, SHOWN / 2)
            ));
        }
    }
}

//! Choosing the features of a file from its batches.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};

use tepui::job::Kind;

use super::numbering::Numbering;
use super::profile::Profile;
use super::{Choice, Pick, Selection, SkipReason, skip};
use crate::error::listing;
use crate::vectors::Vector;
use crate::{Error, Result, Table, limits, names};

/// What the columns have shown so far. The first batch tells words from numbers; later ones settle
/// whether a column is empty throughout, or numbers the rows.
pub struct Survey {
    pub(super) names: Vec<String>,
    pub(super) profiles: Vec<Profile>,
    pub(super) is_automatic: bool,
    n_rows: usize,
    has_seen_all: bool,
    /// The columns of the places, once the rows are known to be places.
    places: Vec<usize>,
}

impl Survey {
    /// Starts on the selected columns of a file's first batch.
    pub fn new(first: &Table, selection: &Selection) -> Result<Self> {
        let find = |wanted| names::find_all(&first.names, wanted);
        let asked = find(&selection.columns)?;
        let [ignored, reserved] =
            [find(&selection.ignore)?, find(&selection.reserved)?].map(HashSet::<_>::from_iter);
        if let Some(&column) =
            asked.iter().find(|column| reserved.contains(column) && !ignored.contains(column))
        {
            return Err(Error::ReservedColumn { column: first.names[column].clone() });
        }
        let is_automatic = asked.is_empty();
        let mut columns = if is_automatic { first.all_columns() } else { asked };
        columns.retain(|column| !ignored.contains(column) && !reserved.contains(column));
        Self::of(first, &columns, is_automatic)
    }

    /// Starts on the columns with these names, in this order, as a saved model needs them. Another case will
    /// do if only one column fits.
    pub fn named(first: &Table, columns: &[String]) -> Result<Self> {
        let by_name: HashMap<_, _> = first.names.iter().zip(0..).collect();
        let by_lowercase = LazyCell::new(|| {
            let mut unique = HashMap::<String, Option<usize>>::new();
            for (column, name) in first.names.iter().enumerate() {
                unique.entry(name.to_lowercase()).and_modify(|found| *found = None).or_insert(Some(column));
            }
            unique
        });
        // Where the model has both `x` and `X`, neither stands in for the other.
        let wanted = LazyCell::new(|| HashSet::<_>::from_iter(columns));
        let alike = |name: &String| {
            (*by_lowercase.get(&name.to_lowercase())?).filter(|&found| !wanted.contains(&first.names[found]))
        };
        let find = |name: &String| {
            by_name
                .get(name)
                .copied()
                .or_else(|| alike(name))
                .ok_or_else(|| names::unknown(&first.names, name))
        };
        Self::of(first, &columns.iter().map(find).collect::<Result<Vec<_>>>()?, false)
    }

    pub(crate) fn of(first: &Table, columns: &[usize], is_automatic: bool) -> Result<Self> {
        let mut profiles: Vec<_> = columns.iter().map(|&column| Profile::new(first, column)).collect();
        Profile::fill(&mut profiles, first)?;
        for profile in profiles.iter_mut().filter(|_| is_automatic) {
            if profile.has_whole_numbers() && skip::by_kind(&first.names, profile).is_none() {
                let name = &first.names[profile.column];
                profile.numbering = Numbering::suspect(name, &profile.numbers, first.most_rows());
            }
        }
        let mut survey = Self {
            names: first.names.clone(),
            profiles,
            is_automatic,
            n_rows: 0,
            has_seen_all: false,
            places: Vec::new(),
        };
        survey.follow_numberings(first);
        survey.count_values(first);
        Ok(survey)
    }

    /// Narrows an automatic choice to the places on the Earth: the latitude and the longitude that `find`
    /// picks from the names, or else a column of points.
    pub fn take_places(&mut self, first: &Table, find: impl FnOnce(&[String]) -> Option<[String; 2]>) {
        let name = |profile: &Profile| self.names[profile.column].clone();
        let is_points = |profile: &&Profile| profile.vector() == Some(Vector::Point) && !profile.is_empty();
        let points = Vec::from_iter(self.profiles.iter().filter(is_points).map(name));
        let main = first.declared.geometry().filter(|name| points.contains(name));
        let chosen = match find(&Vec::from_iter(self.profiles.iter().map(name))) {
            Some(coordinates) => coordinates.to_vec(),
            None if points.len() == 1 => points,
            None => Vec::from_iter(main),
        };
        let columns = chosen.iter().filter_map(|name| self.names.iter().position(|own| own == name));
        self.places = columns.filter(|_| self.is_automatic).collect();
    }

    /// Whether further batches could not change the choice.
    pub fn is_settled(&self) -> bool {
        let is_open = |profile: &Profile| {
            profile.numbering.is_some()
                || self.is_counted(profile)
                || (profile.is_empty() && (self.is_automatic || profile.vector().is_some()))
        };
        self.has_seen_all || !self.places.is_empty() || !self.profiles.iter().any(is_open)
    }

    /// Looks at the next batch.
    pub fn add(&mut self, batch: &Table) -> Result<()> {
        Profile::fill(&mut self.profiles, batch)?;
        self.follow_numberings(batch);
        self.count_values(batch);
        Ok(())
    }

    /// Whether it is a column of numbers that may turn out to be mostly empty.
    fn is_counted(&self, profile: &Profile) -> bool {
        let could_be_feature = matches!(skip::by_kind(&self.names, profile), None | Some(SkipReason::Empty));
        self.is_automatic && profile.present.is_some() && profile.vector().is_none() && could_be_feature
    }

    fn count_values(&mut self, batch: &Table) {
        self.n_rows += batch.row_count();
        let counted =
            Vec::from_iter((0..self.profiles.len()).filter(|&at| self.is_counted(&self.profiles[at])));
        let pick = |&at: &usize| Pick { column: self.profiles[at].column, length: None, yes_no: false };
        let picks = Vec::from_iter(counted.iter().map(pick));
        // A word among the numbers is reported once the features are read, if its column is one by then.
        let kinds = vec![Kind::Number; picks.len()];
        let values = (!picks.is_empty()).then(|| batch.mixed_matrix(&picks, &kinds, false).ok()).flatten();
        for (position, &at) in counted.iter().enumerate() {
            let count =
                |all: &Vec<f64>| all.chunks(picks.len()).filter(|row| !row[position].is_nan()).count();
            let present = &mut self.profiles[at].present;
            *present = present.map(|so_far| so_far + values.as_ref().map_or(batch.row_count(), count));
        }
    }

    fn follow_numberings(&mut self, batch: &Table) {
        self.has_seen_all = batch.is_last;
        for profile in &mut self.profiles {
            let add = |so_far: Numbering| {
                so_far.add(&batch.column_numbers(profile.column).ok()?, batch.most_rows())
            };
            profile.numbering = profile.numbering.take().and_then(add);
        }
    }

    /// The features, by what has been seen.
    pub fn choice(self) -> Result<Choice> {
        let Self { names, profiles, .. } = self;
        let (kept, skipped) = if self.is_automatic {
            skip::sift(&names, profiles, &self.places, self.n_rows)
        } else {
            (profiles, Vec::new())
        };
        let mut choice =
            Choice { names: Vec::new(), columns: Vec::new(), skipped, kinds: Vec::new(), picks: Vec::new() };
        for profile in kept {
            let (column, name) = (profile.column, &names[profile.column]);
            let is_points = profile.vector() == Some(Vector::Point);
            let length = profile.vector().map(|_| if is_points { 2 } else { profile.usual_length().0 });
            limits::check_columns(choice.names.len() + length.unwrap_or(1))?;
            match length {
                _ if is_points => choice.names.extend(["lat", "lon"].map(|axis| format!("{name}[{axis}]"))),
                Some(length) => choice.names.extend((0..length).map(|index| format!("{name}[{index}]"))),
                None => choice.names.push(name.clone()),
            }
            choice.columns.push(name.clone());
            choice.kinds.resize(choice.names.len(), profile.kind.clone().unwrap_or_default());
            choice.picks.push(Pick { column, length, yes_no: profile.is_yes_no() || profile.is_empty() });
        }
        if choice.names.is_empty() {
            let skipped =
                if choice.skipped.is_empty() { "none".to_owned() } else { listing(&choice.skipped) };
            return Err(Error::NoFeatures { skipped });
        }
        Ok(choice)
    }
}

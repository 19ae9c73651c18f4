//! Taking categories, dates and times as features, beside the numbers.

use tepui::job::Kind;

use super::gather::gather;
use super::profile::Profile;
use super::words::Look;
use super::{Choice, Pick, SkipReason, Survey, skip};
use crate::vectors::Vector;
use crate::{Error, Result, Table, names};

/// Which columns of words are features. Those that were selected by name always are.
#[derive(Clone, Debug, Default)]
pub struct Mixing {
    /// All that hold categories, yes and no, or dates (`--mixed`).
    pub all: bool,
    /// Those whose numbers are codes for categories (`--categories`).
    pub categories: Vec<String>,
    /// Whether `01/02/2003` is in February (`--day-first`, `--month-first`). By default the column must show it.
    pub day_first: Option<bool>,
}

/// Columns of any kind as numbers, for telling what sets some rows apart.
#[derive(Clone, Debug, Default)]
pub struct Readings {
    /// The columns' names.
    pub names: Vec<String>,
    /// One for each column.
    pub kinds: Vec<Kind>,
    /// Row by row, with NaN for missing ones.
    pub values: Vec<f64>,
}

impl Survey {
    /// The columns that would be skipped, and that look like categories or dates.
    pub fn mixable(&self, first: &Table) -> Result<Vec<String>> {
        let columns =
            self.profiles.iter().filter(|one| self.is_automatic && self.is_worded(one) && one.kind.is_none());
        let columns = Vec::from_iter(columns.map(|one| one.column));
        let usable = columns.iter().zip(first.looks(&columns)?).filter(|(_, look)| *look != Look::Text);
        Ok(usable.map(|(&column, _)| self.names[column].clone()).collect())
    }

    fn is_worded(&self, profile: &Profile) -> bool {
        let reason = skip::by_content(profile)
            .filter(|_| !self.is_automatic || skip::by_name(&self.names, profile).is_none());
        matches!(reason, Some(SkipReason::Text | SkipReason::YesNo | SkipReason::Category))
            && profile.vector().is_none()
    }

    /// Finds the categories and dates among the columns of a whole table.
    ///
    /// Yes and no, and declared categories that are numbers, stay numbers if they were selected by name and no other
    /// column needs words.
    pub fn mix(&mut self, table: &Table, mixing: &Mixing) -> Result<()> {
        let coded = names::find_all(&self.names, &mixing.categories)?;
        let has_words =
            |one: &Profile| self.is_worded(one) && one.words > one.numbers.len() && !one.is_yes_no();
        let takes_all =
            mixing.all || (!self.is_automatic && (!coded.is_empty() || self.profiles.iter().any(has_words)));
        let is_wanted = |one: &Profile| coded.contains(&one.column) || (takes_all && self.is_worded(one));
        let wanted = Vec::from_iter((0..self.profiles.len()).filter(|&at| is_wanted(&self.profiles[at])));
        let columns = Vec::from_iter(wanted.iter().map(|&at| self.profiles[at].column));
        let looks = columns.iter().zip(table.looks(&columns)?);
        let looks = looks.map(|(column, look)| if coded.contains(column) { Look::Categories } else { look });
        let (wanted, looks): (Vec<_>, Vec<_>) =
            wanted.into_iter().zip(looks).filter(|one| one.1 != Look::Text).unzip();
        let columns = Vec::from_iter(wanted.iter().map(|&at| self.profiles[at].column));
        for ((&at, look), census) in wanted.iter().zip(&looks).zip(table.censuses(&columns, &looks)?) {
            let profile = &mut self.profiles[at];
            profile.present = Some(census.present);
            profile.kind = match look {
                Look::Dates if self.is_automatic && 2 * census.present < table.row_count() => {
                    Some(Kind::Date { day_first: None })
                }
                Look::Dates => Some(Kind::Date {
                    day_first: table.date_order(profile.column, &census, mixing.day_first, None)?,
                }),
                _ => census.categories(),
            };
            if profile.kind.is_none() && coded.contains(&profile.column) {
                return Err(Error::TooManyCategories { column: self.names[profile.column].clone() });
            }
        }
        Ok(())
    }
}

impl Choice {
    /// Adds a column of times, or a column of dates and one of times of day. With `are_numbers` it is no date.
    pub fn add_time(
        &mut self,
        table: &Table,
        columns: &[String],
        are_numbers: bool,
        day_first: Option<bool>,
    ) -> Result<()> {
        for (position, name) in columns.iter().enumerate() {
            let column = names::find(&table.names, name)?;
            let kind = match position {
                0 if are_numbers => Kind::Number,
                0 => {
                    let census = &table.censuses(&[column], &[Look::Dates])?[0];
                    Kind::Date { day_first: table.date_order(column, census, day_first, None)? }
                }
                _ => Kind::TimeOfDay,
            };
            self.names.push(table.names[column].clone());
            self.columns.push(table.names[column].clone());
            self.kinds.push(kind);
            self.picks.push(Pick { column, length: None, yes_no: false });
        }
        Ok(())
    }

    /// Reads the features as a fitted model did. `first` is the first batch, whose dates may be spelled another way.
    pub fn read_as(&mut self, first: &Table, kinds: &[Kind], given: Option<bool>) -> Result<()> {
        if kinds.len() == self.kinds.len() {
            self.kinds = kinds.to_vec();
        }
        for (pick, slot) in self.picks.iter().zip(slots(&self.picks)) {
            if let Some(Kind::Date { day_first }) = self.kinds.get_mut(slot) {
                let census = &first.censuses(&[pick.column], &[Look::Dates])?[0];
                *day_first = first.date_order(pick.column, census, given, *day_first)?;
            }
        }
        Ok(())
    }

    /// Whether any feature comes from a column of lists.
    pub fn has_embedding(&self) -> bool {
        self.picks
            .iter()
            .zip(slots(&self.picks))
            .any(|(pick, slot)| pick.length.is_some() && !self.is_point(slot))
    }

    /// Whether this feature and the next are the latitude and the longitude of a column of points.
    pub fn is_point(&self, feature: usize) -> bool {
        let is_first = |(pick, slot): (&Pick, usize)| slot == feature && pick.length == Some(2);
        self.names.get(feature).is_some_and(|name| name.ends_with("[lat]"))
            && self.picks.iter().zip(slots(&self.picks)).any(is_first)
    }
}

/// The first feature of each pick.
fn slots(picks: &[Pick]) -> impl Iterator<Item = usize> {
    picks.iter().scan(0, |next, pick| Some(std::mem::replace(next, *next + pick.length.unwrap_or(1))))
}

impl Table {
    /// The features of a choice that has other kinds than numbers.
    pub(super) fn mixed_matrix(&self, picks: &[Pick], kinds: &[Kind], is_strict: bool) -> Result<Vec<f64>> {
        let is_number = |(pick, slot): &(&Pick, usize)| pick.length.is_some() || kinds[*slot] == Kind::Number;
        let (mut numeric, mut worded): (Vec<_>, Vec<_>) = picks.iter().zip(slots(picks)).partition(is_number);
        let numeric_picks = Vec::from_iter(numeric.iter().map(|own| *own.0));
        let numbers = match (!numeric.is_empty()).then(|| gather::<f64>(self, &numeric_picks)).transpose() {
            Err(Error::NotANumber { .. } | Error::AmbiguousDecimal { .. }) if !is_strict => {
                worded.append(&mut numeric);
                Vec::new()
            }
            numbers => numbers?.unwrap_or_default(),
        };
        let (columns, own_kinds): (Vec<_>, Vec<_>) =
            worded.iter().map(|(pick, slot)| (pick.column, kinds[*slot].clone())).unzip();
        let codes = self.coded(&columns, &own_kinds, is_strict)?;
        let mut matrix = vec![f64::NAN; self.row_count() * kinds.len()];
        for (picks, values) in [(numeric, numbers), (worded, codes)] {
            let slots =
                Vec::from_iter(picks.iter().flat_map(|(pick, slot)| *slot..slot + pick.length.unwrap_or(1)));
            for (row, own) in
                matrix.chunks_exact_mut(kinds.len().max(1)).zip(values.chunks_exact(slots.len().max(1)))
            {
                slots.iter().zip(own).for_each(|(&slot, &value)| row[slot] = value);
            }
        }
        Ok(matrix)
    }

    /// Those of these columns, counted from 0, that hold measurements, categories or dates. Nothing in them is an error:
    /// a bad cell is missing, and dates that could be read in two ways are left out.
    pub fn readings(&self, columns: &[usize], mixing: &Mixing) -> Result<Readings> {
        let mut survey = Survey::of(self, columns, true)?;
        survey.profiles.retain(|profile| profile.vector().is_none());
        let mixing = Mixing { all: true, ..mixing.clone() };
        while let Err(error) = survey.mix(self, &mixing) {
            let (Error::AmbiguousDate { column, .. } | Error::MixedDates { column, .. }) = error else {
                return Err(error);
            };
            survey.profiles.retain(|profile| self.names[profile.column] != column);
        }
        match survey.choice() {
            Err(Error::NoFeatures { .. }) => Ok(Readings::default()),
            choice => {
                let Choice { names, kinds, picks, .. } = choice?;
                Ok(Readings { values: self.mixed_matrix(&picks, &kinds, false)?, names, kinds })
            }
        }
    }

    /// The column that holds each row's place, and whether the file says so, as GeoJSON and GeoParquet do.
    pub fn point_column(&self) -> Result<Option<(String, bool)>> {
        let columns = Vec::from_iter(
            (0..self.names.len()).filter(|&at| self.data_type(at).is_none_or(|kind| !kind.is_numeric())),
        );
        let mut profiles = Vec::from_iter(columns.into_iter().map(|column| Profile::new(self, column)));
        Profile::fill(&mut profiles, self)?;
        let points = profiles.iter().filter(|one| one.vector() == Some(Vector::Point) && !one.is_empty());
        let points = Vec::from_iter(points.map(|one| self.names[one.column].clone()));
        Ok(match (self.declared.geometry().filter(|name| points.contains(name)), &points[..]) {
            (Some(declared), _) => Some((declared, true)),
            (None, [only]) => Some((only.clone(), false)),
            _ => None,
        })
    }

    /// Whether the file says that its points are on a map, in metres or feet, and not in degrees.
    pub fn is_projected(&self) -> bool {
        let geo = self
            .declared
            .schema
            .as_ref()
            .map(|schema| crate::declared::json(schema, "geo"))
            .unwrap_or_default();
        self.declared.geometry().is_some_and(|name| geo["columns"][name]["crs"]["type"] == "ProjectedCRS")
    }
}

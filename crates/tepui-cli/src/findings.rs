//! Outlier scores for batches of rows, as columns and as lines of the summary.

use serde_json::{Value, json};
use tepui::job::Grouping;
use tepui::methods::outliers::Blamed;
use tepui::{Data, Grouped, Monitor, Outliers};
use tepui_io::results::Added;
use tepui_io::{NewColumn, Place};

use crate::Result;
use crate::destination::Destination;
use crate::input::{Input, Missing, Source};
use crate::rows::Rows;
use crate::summary::{Summary, share_of_rows};

/// What the batches so far have shown.
pub struct Findings {
    /// The column that the scores go to.
    column: Added,
    /// The score above which rows are flagged, if one holds for all of them.
    threshold: Option<f64>,
    /// Whether the output can hold the reasons, which are text. The summary has them in any case.
    writes_reasons: bool,
    most_listed: usize,
    /// Highest first.
    top: Vec<Listed>,
    /// The column that names the rows, as the first batch decides.
    identifier: Option<usize>,
    n_rows: usize,
    n_flagged: usize,
    missing: Missing,
}

/// One of the most unusual rows.
struct Listed {
    score: f64,
    row: usize,
    place: Place,
    /// The identifier's column and its cell.
    name: Option<(String, String)>,
    reason: Option<String>,
}

/// The results of one batch.
pub struct Scored {
    column: Added,
    scores: Vec<f64>,
    /// 1 for a flagged row, and nothing for one without a score.
    flags: Option<Vec<Option<i64>>>,
    /// For the flagged rows.
    reasons: Option<Vec<Option<String>>>,
}

impl Scored {
    fn by(outliers: &Outliers, data: &Data, blamed: &[Blamed], monitor: &Monitor) -> tepui::Result<Self> {
        let scores = outliers.scores(data, monitor)?;
        let flagged = Vec::from_iter((0..scores.len()).filter(|&row| outliers.flags(scores[row])));
        let mut reasons = outliers.has_reasons().then(|| vec![None; scores.len()]);
        if let (Some(reasons), false) = (&mut reasons, flagged.is_empty()) {
            let words = outliers.reasons(data, &flagged, monitor)?.in_words(blamed);
            flagged.iter().zip(words).for_each(|(&row, words)| reasons[row] = Some(words));
        }
        let flag = |&score: &f64| (!score.is_nan()).then(|| outliers.flags(score).into());
        let flags = Some(scores.iter().map(flag).collect());
        Ok(Self { column: Added::OutlierScore, scores, flags, reasons })
    }

    /// The rows that have a score, highest first. Equal scores keep the order of the rows.
    pub fn ranked(&self) -> Vec<usize> {
        self.ranked_above(f64::NEG_INFINITY, usize::MAX)
    }

    fn ranked_above(&self, floor: f64, most: usize) -> Vec<usize> {
        let mut rows: Vec<(f64, usize)> =
            self.scores.iter().copied().zip(0..).filter(|row| row.0 > floor).collect();
        let order = |a: &(f64, usize), b: &(f64, usize)| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1));
        if most < rows.len() {
            rows.select_nth_unstable_by(most, order);
            rows.truncate(most);
        }
        rows.sort_unstable_by(order);
        rows.into_iter().map(|row| row.1).collect()
    }

    pub fn columns(self) -> Vec<NewColumn> {
        let mut columns = vec![NewColumn::floats(self.column, self.scores)];
        columns.extend(self.flags.map(|flags| NewColumn::optional_integers(Added::Outlier, flags)));
        columns.extend(self.reasons.map(|reasons| NewColumn::texts(Added::OutlierReason, reasons)));
        columns
    }
}

impl Findings {
    pub const USUAL_TOP: usize = 5;

    pub fn of_glosh(most_listed: usize) -> Self {
        Self {
            column: Added::Glosh,
            threshold: None,
            writes_reasons: false,
            most_listed,
            top: Vec::new(),
            identifier: None,
            n_rows: 0,
            n_flagged: 0,
            missing: Missing::default(),
        }
    }

    pub fn of_detector(outliers: &Outliers, most_listed: usize, destination: &Destination) -> Self {
        Self {
            column: Added::OutlierScore,
            writes_reasons: destination.holds_text(),
            threshold: Some(outliers.threshold()),
            ..Self::of_glosh(most_listed)
        }
    }

    /// Scores and writes all the rows.
    pub fn of_all(&mut self, source: &mut Source, outliers: &Outliers, rows: &mut Rows) -> Result<()> {
        source.pass(rows.stage(), |input| rows.write(&input.table, &self.score(&input, outliers)?.columns()))
    }

    /// Scores a batch, flags its outliers and finds their reasons.
    pub fn score(&mut self, input: &Input, outliers: &Outliers) -> Result<Scored> {
        let blamed = input.recipe.preparation.blamed(&input.recipe.choice.names);
        let scored = input.apply(|data, monitor| Scored::by(outliers, data, &blamed, monitor))?;
        self.missing.add_unscored(input, &scored.scores);
        Ok(self.note(input, scored))
    }

    /// The same with a detector for each group of rows.
    pub fn score_groups(&mut self, input: &Input, grouped: &Grouped, grouping: &Grouping) -> Result<Scored> {
        let blamed = input.recipe.preparation.blamed(&input.recipe.choice.names);
        let score = |group: usize, rows: &Data, monitor: &Monitor| {
            grouped.detector(group).map(|own| Scored::by(own, rows, &blamed, monitor)).transpose()
        };
        let parts = input.apply(|data, monitor| grouping.map(data, monitor, score))?;
        let parts = || parts.iter().map(Option::as_ref);
        let scores = parts().map(|part| part.into_iter().flat_map(|own| &own.scores).copied());
        let flags = parts().map(|part| part.into_iter().flat_map(|own| &own.flags).flatten().copied());
        let reasons = parts().map(|part| part.into_iter().flat_map(|own| &own.reasons).flatten().cloned());
        let scored = Scored {
            column: self.column,
            scores: grouping.scatter(scores, f64::NAN),
            flags: Some(grouping.scatter(flags, None)),
            reasons: grouped.detectors().any(Outliers::has_reasons).then(|| grouping.scatter(reasons, None)),
        };
        self.threshold.take_if(|&mut one| grouped.detectors().any(|own| own.threshold() != one));
        self.missing.add_unusable(input);
        Ok(self.note(input, scored))
    }

    /// Takes in a batch whose scores flag no rows.
    pub fn add(&mut self, input: &Input, scores: Vec<f64>) -> Scored {
        self.missing.add_unscored(input, &scores);
        self.note(input, Scored { column: self.column, scores, flags: None, reasons: None })
    }

    fn note(&mut self, input: &Input, scored: Scored) -> Scored {
        let table = &input.table;
        if self.n_rows == 0 {
            self.identifier = input.identifier();
        }
        self.n_rows += scored.scores.len();
        self.n_flagged += scored.flags.iter().flatten().filter(|&&flag| flag == Some(1)).count();
        let lowest = self.top.last().filter(|_| self.top.len() == self.most_listed);
        let best =
            scored.ranked_above(lowest.map_or(f64::NEG_INFINITY, |lowest| lowest.score), self.most_listed);
        for (&row, place) in best.iter().zip(table.places(&best)) {
            let name = |column: usize| {
                let cell =
                    table.cells([row], &[column]).ok()?.pop()?.pop().filter(|cell| !cell.is_empty())?;
                Some((table.names()[column].clone(), cell))
            };
            self.top.push(Listed {
                score: scored.scores[row],
                row: table.first_row() + row,
                place,
                name: self.identifier.and_then(name),
                reason: scored.reasons.as_ref().and_then(|reasons| reasons[row].clone()),
            });
        }
        self.top.sort_by(|a, b| b.score.total_cmp(&a.score));
        self.top.truncate(self.most_listed);
        Scored { reasons: scored.reasons.filter(|_| self.writes_reasons), ..scored }
    }

    pub fn describe(&self, summary: &mut Summary) {
        self.missing.describe(summary);
        if self.column == Added::OutlierScore {
            let above = self.threshold.map(|threshold| format!(" with a score above {threshold:.3}"));
            let flagged = share_of_rows(self.n_flagged, self.n_rows.max(1));
            summary.line("Flagged", flagged + &above.unwrap_or_default());
            summary.fact("flagged", self.n_flagged);
            summary.fact("threshold", self.threshold);
        }
        for (rank, Listed { score, place, name, reason, .. }) in self.top.iter().enumerate() {
            let row =
                name.as_ref().map_or(place.to_string(), |(column, cell)| format!("{column} {cell}, {place}"));
            let reason = reason.as_ref().map_or(String::new(), |reason| format!(": {reason}"));
            summary.line(if rank == 0 { "Highest" } else { "" }, format!("{score:.3}  {row}{reason}"));
        }
        let fact = |one: &Listed| {
            let name = one.name.as_ref().map(|name| &name.1);
            json!({"row": one.row, self.column.name(): one.score, "id": name, "reason": one.reason})
        };
        summary.fact("outliers", Value::from_iter(self.top.iter().map(fact)));
    }
}

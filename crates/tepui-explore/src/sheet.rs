//! The columns that the page shows: their cells, and the search through them.

use std::collections::HashSet;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use serde::Serialize;
use tepui::Monitor;
use tepui_io::{Mixing, Table};
use ts_rs::TS;

use crate::labelling::check_row;
use crate::{Error, Result, Shown};

/// More features than this are an embedding or an image, of which a report holds only `FEW_FEATURES`.
const MANY_FEATURES: usize = 32;
const FEW_FEATURES: usize = 10;
/// A cell of so many numbers is an embedding, whose first few are enough.
const VECTOR_NUMBERS: usize = 16;
const VECTOR_LETTERS: usize = 30;
const CAPTION_LETTERS: usize = 200;
/// Cells of this many words on average are sentences. In a script without spaces, a word is about three letters.
const SENTENCE_WORDS: usize = 3;
const UNSPACED_LETTERS: usize = 3;
/// The rows that tell what a column holds.
const SAMPLE: usize = 64;
const BLOCK_ROWS: usize = 1 << 14;

#[derive(Clone, Copy, PartialEq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Content {
    Numbers,
    Words,
    /// An embedding in each cell, which cannot be sorted or searched.
    Vectors,
}

#[derive(Clone, Serialize, TS)]
pub struct Heading {
    pub name: String,
    pub content: Content,
    /// The length of a usual cell, and of a long one.
    letters: usize,
    most_letters: usize,
    is_searched: bool,
    /// Its place in the table.
    #[serde(skip)]
    pub column: usize,
}

pub struct Sheet {
    pub table: Arc<Table>,
    pub mixing: Mixing,
    pub headings: Vec<Heading>,
    /// The place among the headings of the column that says most about a row.
    pub caption: Option<usize>,
    /// The name of the column that clusters are named from.
    pub text: Option<String>,
    /// The searched cells of each row, in lower case.
    lowered: OnceLock<Vec<String>>,
}

impl Sheet {
    pub fn new(
        table: Arc<Table>,
        features: &[String],
        shown: Shown,
        text: Option<&str>,
        mixing: Mixing,
    ) -> Result<Self> {
        let features: HashSet<&String> = features.iter().collect();
        let is_feature = |column: usize| features.contains(&table.names()[column]);
        let is_trimmed = matches!(shown, Shown::Among(_)) && features.len() > MANY_FEATURES;
        let mut columns = match shown {
            Shown::Any => Vec::from_iter(0..table.names().len()),
            Shown::Among(columns) | Shown::Exactly(columns) => columns,
        };
        columns.sort_by_key(|&column| is_feature(column));
        let first_feature = columns.partition_point(|&column| !is_feature(column));
        columns.truncate(if is_trimmed { first_feature + FEW_FEATURES } else { usize::MAX });

        let size = SAMPLE.min(table.row_count());
        let sample = table.cells((0..size).map(|at| at * table.row_count() / size), &columns)?;
        let looks =
            Vec::from_iter((0..columns.len()).map(|place| Look::of(sample.iter().map(|row| &*row[place]))));
        let heading = |(&column, look): (&usize, &Look)| Heading {
            name: table.names()[column].clone(),
            content: look.content,
            letters: look.letters,
            most_letters: look.most_letters,
            is_searched: look.content == Content::Words
                || (look.content == Content::Numbers && !is_feature(column)),
            column,
        };
        let headings = Vec::from_iter(columns.iter().zip(&looks).map(heading));

        let given = table.find_columns(&Vec::from_iter(text.map(str::to_owned)))?;
        let given = columns.iter().position(|column| given.contains(column));
        let worded = (0..first_feature).rev().filter(|&place| looks[place].content == Content::Words);
        // A column of a few categories says nothing about a single row.
        let varied = worded.filter(|&place| looks[place].distinct > (size / 4).max(1));
        let caption = varied.max_by_key(|&place| looks[place].telling());
        let text = given.or(caption.filter(|&place| looks[place].are_sentences));
        let text = text.map(|place| headings[place].name.clone());
        Ok(Self { table, mixing, headings, caption: given.or(caption), text, lowered: OnceLock::new() })
    }

    pub fn heading(&self, place: usize) -> Result<&Heading> {
        self.headings.get(place).ok_or_else(|| Error::Refused(format!("there is no column {place}")))
    }

    /// The shown cells of each row.
    pub fn cells(&self, rows: &[usize]) -> Result<Vec<Vec<String>>> {
        rows.iter().try_for_each(|&row| check_row(row, self.table.row_count()))?;
        let columns = Vec::from_iter(self.headings.iter().map(|heading| heading.column));
        let mut cells = self.table.cells(rows.iter().copied(), &columns)?;
        cells.resize(rows.len(), Vec::new());
        for (cell, heading) in cells.iter_mut().flat_map(|row| row.iter_mut().zip(&self.headings)) {
            if heading.content == Content::Vectors {
                shorten(cell, VECTOR_LETTERS);
            }
        }
        Ok(cells)
    }

    /// A few words for each row.
    pub fn captions(&self, rows: &[usize]) -> Result<Vec<String>> {
        let column = Vec::from_iter(self.caption.map(|place| self.headings[place].column));
        let mut names = self.table.cells(rows.iter().copied(), &column)?.into_iter().flatten();
        let caption = |row| {
            let mut name =
                names.next().filter(|name| !name.is_empty()).unwrap_or_else(|| format!("row {row}"));
            shorten(&mut name, CAPTION_LETTERS);
            name
        };
        Ok(rows.iter().map(caption).collect())
    }

    /// The rows that hold each of the words somewhere, in any case.
    pub fn search(&self, words: &[String], monitor: &Monitor) -> Result<Vec<u32>> {
        let words = Vec::from_iter(words.iter().map(|word| word.to_lowercase()));
        let holds_all = |text: &String| words.iter().all(|word| text.contains(word));
        let rows = self.lowered()?.par_iter().enumerate();
        monitor.check()?;
        Ok(rows.filter(|row| holds_all(row.1)).map(|row| row.0 as u32).collect())
    }

    /// The text that each row is searched in. Building it cannot be cancelled, or each typed letter would start it
    /// again.
    fn lowered(&self) -> Result<&[String]> {
        if let Some(lowered) = self.lowered.get() {
            return Ok(lowered);
        }
        let searched = self.headings.iter().filter(|heading| heading.is_searched);
        let (columns, n_rows) =
            (Vec::from_iter(searched.map(|heading| heading.column)), self.table.row_count());
        let of_block = |first: usize| {
            let cells = self.table.cells(first..n_rows.min(first + BLOCK_ROWS), &columns)?;
            Ok(Vec::from_iter(cells.iter().map(|row| row.join("\n").to_lowercase())))
        };
        let blocks: Result<Vec<_>> = (0..n_rows).into_par_iter().step_by(BLOCK_ROWS).map(of_block).collect();
        let lowered = blocks?.into_iter().flatten().collect();
        Ok(self.lowered.get_or_init(|| lowered))
    }
}

/// What a sample of a column's cells shows.
struct Look {
    content: Content,
    letters: usize,
    most_letters: usize,
    distinct: usize,
    are_sentences: bool,
    has_digits: bool,
}

impl Look {
    fn of<'a>(cells: impl Iterator<Item = &'a str>) -> Self {
        let cells = Vec::from_iter(cells.filter(|cell| !cell.is_empty()));
        let mostly =
            |holds: fn(&str) -> bool| 2 * cells.iter().filter(|cell| holds(cell)).count() > cells.len();
        let mean = |count: fn(&str) -> usize| {
            cells.iter().map(|cell| count(cell)).sum::<usize>() / cells.len().max(1)
        };
        let content = match () {
            () if mostly(is_vector) => Content::Vectors,
            () if mostly(|cell| cell.parse::<f64>().is_ok()) => Content::Numbers,
            () => Content::Words,
        };
        let letters = |cell: &str| if is_vector(cell) { VECTOR_LETTERS } else { cell.chars().count() };
        Self {
            content,
            letters: mean(letters),
            most_letters: cells.iter().map(|cell| letters(cell)).max().unwrap_or(0),
            distinct: HashSet::<_>::from_iter(&cells).len(),
            are_sentences: mean(count_words) >= SENTENCE_WORDS,
            has_digits: mostly(|cell| cell.contains(|letter: char| letter.is_ascii_digit())),
        }
    }

    /// Sentences say most about a row, then names, and codes such as `T-01165` least, although all of those differ.
    fn telling(&self) -> (bool, usize) {
        let weight = match (self.are_sentences, self.has_digits) {
            (true, _) => self.letters,
            (false, false) => 2,
            (false, true) => 1,
        };
        (self.are_sentences, weight * self.distinct)
    }
}

fn count_words(cell: &str) -> usize {
    let runs = cell.split_whitespace().filter(|run| run.contains(char::is_alphabetic));
    // The letters of scripts without spaces take three bytes or more.
    let words = |run: &str| run.chars().filter(|letter| letter.len_utf8() > 2).count() / UNSPACED_LETTERS;
    runs.map(|run| words(run).max(1)).sum()
}

fn is_vector(cell: &str) -> bool {
    let mut parts = cell.split([' ', ',', ';', '[', ']', '{', '}', '\n']).filter(|part| !part.is_empty());
    (0..VECTOR_NUMBERS).all(|_| parts.next().is_some_and(|part| part.parse::<f64>().is_ok()))
}

fn shorten(text: &mut String, letters: usize) {
    if let Some((end, _)) = text.char_indices().nth(letters) {
        text.replace_range(end.., "…");
    }
}

//! The user's labels, and the class numbers that the core knows them by.

use std::collections::{BTreeSet, HashMap, HashSet};

use serde_json::{Number, Value};

use crate::labels::class_key;
use crate::{NewColumn, Unknown};

/// The label of each class number. A model without any has numbers for labels.
#[derive(Clone, Debug, Default)]
pub struct Classes(pub Option<Vec<Value>>);

impl Classes {
    /// Numbers the labels in sorted order, as Python does. They are numbers if all are spelled as such,
    /// so that `007` stays text. `1` and `1.0` are one class.
    pub fn encode(labels: &[Option<String>]) -> (Self, Vec<i32>) {
        let mut classes = Self::default();
        let rows = classes.extend(labels);
        (classes, rows)
    }

    /// The class of each label. Labels of no class so far become further classes, in sorted order.
    pub fn extend(&mut self, labels: &[Option<String>]) -> Vec<i32> {
        let key = |text: &str| class_key(text).into_owned();
        let mut numbers: HashMap<_, _> =
            (0..self.len() as i32).map(|class| (key(&self.text(class)), class)).collect();
        let distinct: BTreeSet<&str> = labels.iter().flatten().map(String::as_str).collect();
        let is_new = |text: &&str| !numbers.contains_key(&key(text));
        let mut seen = HashSet::new();
        let new =
            Vec::from_iter(distinct.iter().copied().filter(is_new).filter(|text| seen.insert(key(text))));

        let number = |text: &str| text.parse::<Number>().ok().filter(|number| number.to_string() == text);
        let are_numbers = new.iter().all(|text| number(text).is_some());
        let value = |text| number(text).filter(|_| are_numbers).map_or_else(|| text.into(), Value::Number);
        let mut new: Vec<(&str, Value)> = new.into_iter().map(|text| (text, value(text))).collect();
        new.sort_by(|a, b| a.1.as_f64().unwrap_or(0.0).total_cmp(&b.1.as_f64().unwrap_or(0.0)));

        numbers.extend(new.iter().map(|class| key(class.0)).zip(self.len() as i32..));
        self.0.get_or_insert_default().extend(new.into_iter().map(|class| class.1));
        let of_text: HashMap<_, _> = distinct.into_iter().map(|text| (text, numbers[&key(text)])).collect();
        labels.iter().map(|label| label.as_deref().map_or(-1, |text| of_text[text])).collect()
    }

    /// Whether -1 is a class, and so cannot stand for an unknown one.
    pub fn has_minus_one(&self) -> bool {
        (0..self.len() as i32).any(|class| class_key(&self.text(class)) == "-1")
    }

    /// The number of labels.
    pub fn len(&self) -> usize {
        self.0.as_ref().map_or(0, Vec::len)
    }

    /// Whether there are no labels.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The label of a class, as a number or a string.
    pub fn value(&self, class: i32) -> Value {
        let label = self.0.as_ref().and_then(|labels| labels.get(usize::try_from(class).ok()?));
        label.cloned().unwrap_or_else(|| class.into())
    }

    /// The label of a class, as it is spelled.
    pub fn text(&self, class: i32) -> String {
        Self::spelled(&self.value(class))
    }

    /// A label as it is in a cell.
    pub fn spelled(label: &Value) -> String {
        label.as_str().map_or_else(|| label.to_string(), str::to_owned)
    }

    /// The user's marker of an unlabelled row, for a model file. It is a number unless the classes are text.
    pub fn marker(&self, unknown: &Unknown) -> Option<Value> {
        let Unknown::Only(text) = unknown else { return None };
        let number = text.parse::<Number>().ok().filter(|_| self.0.iter().flatten().all(Value::is_number));
        Some(number.map_or_else(|| text.as_str().into(), Value::Number))
    }

    /// The class of each row in such a [`column`](Self::column), or -1.
    pub fn numbers_in(&self, column: &NewColumn) -> Vec<i32> {
        let numbers =
            HashMap::<_, _>::from_iter((0..self.len() as i32).map(|class| (self.text(class), class)));
        let Value::Array(labels) = column.to_json() else { return Vec::new() };
        let number = |label: &Value| numbers.get(&Self::spelled(label)).filter(|_| !label.is_null()).copied();
        labels.iter().map(|label| number(label).unwrap_or(-1)).collect()
    }

    /// Each row's label. An unknown one is -1 among whole numbers that lack it, and otherwise empty.
    pub fn column(&self, name: &str, rows: &[i32]) -> NewColumn {
        if self.0.iter().flatten().all(Value::is_i64) {
            let unknown = (!self.has_minus_one()).then_some(-1);
            let label = |&class: &i32| if class < 0 { unknown } else { self.value(class).as_i64() };
            NewColumn::optional_integers(name, rows.iter().map(label).collect())
        } else {
            NewColumn::texts(name, rows.iter().map(|&class| (class >= 0).then(|| self.text(class))))
        }
    }
}

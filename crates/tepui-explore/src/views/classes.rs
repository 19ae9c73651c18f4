//! The labels that are known, the classes that they spread to, and the row to label next.

use std::sync::Arc;

use serde::Serialize;
use tepui::{Classification, Classifier, Monitor};
use tepui_io::Classes;
use ts_rs::TS;

use crate::colours::{Patch, farthest};
use crate::edits::Edit;
use crate::labelling::History;
use crate::packet::{I32s, U8s};
use crate::spots::Group;
use crate::{Error, Explorer, Known, Result, lock};

/// Each further suggestion costs as much as the first, so only the last so many that were passed over stay out.
const MAX_PASSED: usize = 30;

/// A class for each row, or -1.
#[derive(Serialize, TS)]
pub struct Classified {
    classes: Vec<Class>,
    labels: I32s,
    /// A place in the palette for each class.
    colours: U8s,
}

#[derive(Serialize, TS)]
struct Class {
    name: String,
    #[serde(flatten)]
    group: Group,
}

/// What the user has said.
#[derive(Serialize, TS)]
pub struct Labels {
    #[serde(flatten)]
    classified: Classified,
    pairs: Vec<Pair>,
    #[serde(flatten)]
    history: History,
    file: Option<String>,
}

#[derive(Serialize, TS)]
struct Pair {
    rows: [usize; 2],
    together: bool,
    /// Whether it came with the rows, and so cannot be removed here.
    is_given: bool,
}

/// What the classifier makes of that.
#[derive(Serialize, TS)]
pub struct Guesses {
    #[serde(flatten)]
    pub classified: Classified,
    /// In whole percentages.
    pub confidences: U8s,
}

pub fn names_of(classes: &Classes) -> Vec<String> {
    (0..classes.len() as i32).map(|class| classes.text(class)).collect()
}

impl Explorer {
    pub(crate) fn edit(&self, edit: &Edit) -> Result<Labels> {
        lock(&self.labelling).edit(edit)?;
        if let Edit::Rename { class, label } = edit {
            let mut colours = lock(&self.class_colours);
            if let Some(&colour) = colours.get(class) {
                colours.entry(label.trim().to_owned()).or_insert(colour);
            }
        }
        Ok(self.labels_view())
    }

    pub(crate) fn labels_view(&self) -> Labels {
        let labelling = lock(&self.labelling);
        let (known, history, given) = (labelling.known.clone(), labelling.history(), &labelling.given.pairs);
        let file = labelling.path().and_then(|path| Some(path.file_name()?.to_string_lossy().into_owned()));
        let mut pairs = Vec::new();
        for (all, given, together) in [
            (&known.pairs.must_link, &given.must_link, true),
            (&known.pairs.cannot_link, &given.cannot_link, false),
        ] {
            let pair = |(at, &(a, b))| Pair { rows: [a, b], together, is_given: at < given.len() };
            pairs.extend(all.iter().enumerate().map(pair));
        }
        drop(labelling);
        Labels { classified: self.classified(known.labels.clone(), &known.classes), pairs, history, file }
    }

    pub(crate) fn classification(&self, monitor: &Monitor) -> Result<(Arc<Known>, Arc<Classification>)> {
        let known = self.known();
        if let Some(kept) = lock(&self.classification).clone().filter(|kept| Arc::ptr_eq(&kept.0, &known)) {
            return Ok(kept);
        }
        let fitted = self.graph.classify(&Classifier::default(), &known.labels, monitor)?;
        Ok(lock(&self.classification).insert((known, fitted.into())).clone())
    }

    pub(crate) fn guesses(&self, monitor: &Monitor) -> Result<Guesses> {
        let (known, fitted) = self.classification(monitor)?;
        let confidences = Vec::from_iter(fitted.confidences().into_iter().map(f64::from));
        let classified = self.classified(fitted.labels(), &known.classes);
        Ok(Guesses { classified, confidences: U8s::percentages(&confidences) })
    }

    pub(crate) fn classified(&self, labels: Vec<i32>, classes: &Classes) -> Classified {
        let names = names_of(classes);
        let groups = self.picture.groups(&labels, names.len());
        let colours = U8s(self.colours_of_classes(&names, &groups));
        let classes = names.into_iter().zip(groups).map(|(name, group)| Class { name, group });
        Classified { classes: classes.collect(), labels: I32s(labels), colours }
    }

    /// A class keeps the colour that it got when it first appeared.
    fn colours_of_classes(&self, names: &[String], groups: &[Group]) -> Vec<u8> {
        let mut kept = lock(&self.class_colours);
        let patches = Vec::from_iter(groups.iter().map(|group| Patch { anchor: 0, spot: group.spot }));
        let mut colours = Vec::from_iter(names.iter().map(|name| kept.get(name).copied()));
        for (class, name) in names.iter().enumerate() {
            if colours[class].is_none() {
                let colour = farthest(&patches[class], patches.iter().zip(&colours));
                kept.insert(name.clone(), *colours[class].insert(colour));
            }
        }
        colours.into_iter().flatten().collect()
    }

    /// The row most worth labelling among those that the user has not passed over, or else among all.
    pub(crate) fn suggestion(&self, passed: &[usize], monitor: &Monitor) -> Result<usize> {
        let (known, passed) = (self.known(), &passed[passed.len().saturating_sub(MAX_PASSED)..]);
        let rows = self.graph.suggest(&known.labels, passed.len() + 1, monitor)?;
        let row = rows.iter().find(|row| !passed.contains(row)).or(rows.first());
        row.copied().ok_or_else(|| Error::Refused("every row has a label already".to_owned()))
    }
}

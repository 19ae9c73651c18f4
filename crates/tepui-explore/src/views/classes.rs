//! The labels that are known, the classes that they spread to, and the row to label next.

use std::sync::Arc;

use serde_json::{Value, json};
use tepui::{Classification, Classifier, Monitor};
use tepui_io::Classes;

use crate::colours::{Patch, farthest};
use crate::packet::Packet;
use crate::spots::Group;
use crate::{Error, Explorer, Known, Result, lock};

/// Each further suggestion costs as much as the first, so after this many they start again.
const MAX_SUGGESTIONS: usize = 10;

impl Explorer {
    pub(crate) fn known_view(&self) -> Packet {
        let (known, (can_undo, can_redo), file) = {
            let labelling = lock(&self.labelling);
            let name =
                labelling.path().and_then(|path| Some(path.file_name()?.to_string_lossy().into_owned()));
            (labelling.known.clone(), labelling.history(), name)
        };
        self.class_view(&known.labels, &known.classes)
            .fact("must_link", json!(known.pairs.must_link))
            .fact("cannot_link", json!(known.pairs.cannot_link))
            .fact("can_undo", can_undo)
            .fact("can_redo", can_redo)
            .fact("file", file)
    }

    pub(crate) fn classification(&self, monitor: &Monitor) -> Result<(Arc<Known>, Arc<Classification>)> {
        let known = self.known();
        if let Some(kept) = lock(&self.classification).clone().filter(|kept| Arc::ptr_eq(&kept.0, &known)) {
            return Ok(kept);
        }
        let fitted = self.graph.classify(&Classifier::default(), &known.labels, monitor)?;
        Ok(lock(&self.classification).insert((known, fitted.into())).clone())
    }

    pub(crate) fn classes_view(&self, monitor: &Monitor) -> Result<Packet> {
        let (known, fitted) = self.classification(monitor)?;
        let confidences = Vec::from_iter(fitted.confidences().into_iter().map(f64::from));
        Ok(self.class_view(&fitted.labels(), &known.classes).shares("confidences", &confidences))
    }

    /// A class for each row, with each class's name, size, place and colour.
    pub(crate) fn class_view(&self, labels: &[i32], classes: &Classes) -> Packet {
        let names = Vec::from_iter((0..classes.len() as i32).map(|class| classes.text(class)));
        let groups = self.picture.groups(labels, names.len());
        let colours = self.colours_of_classes(&names, &groups);
        let line =
            |(name, group): (&String, &Group)| json!({"name": name, "size": group.size, "spot": group.spot});
        let facts = json!({"classes": Value::from_iter(names.iter().zip(&groups).map(line))});
        Packet::new(facts).array("labels", labels).array("colours", &colours)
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

    /// The row most worth labelling, after those that the user has passed over.
    pub(crate) fn suggestion(&self, skipped: usize, monitor: &Monitor) -> Result<Packet> {
        let rows = self.graph.suggest(&self.known().labels, skipped % MAX_SUGGESTIONS + 1, monitor)?;
        let row = rows.last().ok_or_else(|| Error::Refused("every row has a label already".to_owned()))?;
        Ok(Packet::new(json!({"row": row})))
    }
}

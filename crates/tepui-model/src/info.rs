//! What a model file says about its model.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use tepui::clustering::Numbering;
use tepui::job::{Estimator, Preparation, Scaling};

use crate::Result;
use crate::container::damaged;

/// How a model was fitted, in Python's words. A reader passes over fields that it does not know.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ModelInfo {
    /// The Python class, such as `HDBSCAN`.
    pub estimator: String,
    /// That class's parameters. One that is absent has its default.
    pub params: Map<String, Value>,
    /// The features' names, in order.
    pub columns: Option<Vec<String>>,
    /// The table's columns that held the features, where `columns` does not name them: an embedding is
    /// one column of many features, and a file without a header has only `column_1`, `column_2`...
    pub table_columns: Option<Vec<String>>,
    /// The user's label for each class number.
    pub classes: Option<Vec<Value>>,
    /// The user's label for an unlabelled row, in place of -1. It is `""` if only blanks are unknown.
    pub unknown: Option<Value>,
    /// What was done to the rows before the fit, and must be done to new ones.
    pub scaling: Option<Scaling>,
    /// How a table's holes, categories and times are treated. Holes are filled before any scaling.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub preparation: Option<Preparation>,
    /// For a model of each group, which rows are whose.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub by: Option<GroupNames>,
    /// The clusters' lasting numbers, if they were carried over from an earlier model. A stream keeps its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub numbering: Option<Numbering>,
    /// Anything else that the writer wants back.
    pub extra: Map<String, Value>,
}

/// The groups that were fitted apart.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct GroupNames {
    /// The column that names each row's group.
    pub column: String,
    /// Its value for each of the models, in their order.
    pub names: Vec<String>,
}

impl ModelInfo {
    /// The description of a model that this estimator has fitted.
    pub fn of(estimator: &Estimator) -> Self {
        serde_json::to_value(estimator)
            .and_then(serde_json::from_value)
            .expect("an estimator is a name and parameters")
    }

    /// The estimator that it names, with its parameters.
    pub fn to_estimator(&self) -> Result<Estimator> {
        let params = serde_json::from_value(self.params.clone().into())
            .expect("any JSON value is a parameter's value");
        Ok(Estimator::named(&self.estimator, &params)?)
    }

    /// Adds the parameters that an earlier version of the format left out, and whose default has changed since.
    pub(crate) fn upgrade_from(&mut self, format_version: u64) {
        if format_version == 1 && self.estimator == "OPTICS" {
            self.params.entry("cluster_method").or_insert("mutual".into());
        }
    }

    /// Refuses names or a scaling that do not fit the model's number of columns.
    pub(crate) fn check(&self, n_columns: Option<usize>) -> Result<()> {
        if self.preparation.as_ref().zip(n_columns).is_some_and(|(own, n_columns)| !own.is_sound(n_columns)) {
            return Err(damaged("the preparation of its columns does not fit its rows"));
        }
        let n_columns = self.preparation.as_ref().and_then(Preparation::n_features).or(n_columns);
        let scaling = self.scaling.iter().flat_map(|scaling| [scaling.centres.len(), scaling.scales.len()]);
        let mut widths = scaling.chain(self.columns.as_ref().map(Vec::len));
        match n_columns {
            Some(n_columns) if widths.any(|width| width != n_columns) => {
                Err(damaged("its column names or scaling do not fit its rows"))
            }
            _ => Ok(()),
        }
    }
}

//! The one table of the columns that results add.

/// Declares each column with its name. A name that a measurement could have too lists the columns that tepui puts
/// straight before it.
macro_rules! added {
    ($($(#[$doc:meta])* $variant:ident = $name:literal $(after $($before:ident)|+)?,)+) => {
        /// A column of results. Each name has one meaning, whichever command or page writes it.
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Added { $($(#[$doc])* $variant,)+ }

        impl Added {
            /// The column's name, without any number.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)+ }
            }

            fn named(name: &str) -> Option<Self> {
                match name { $($name => Some(Self::$variant),)+ _ => None }
            }

            fn predecessors(self) -> &'static [Self] {
                match self { $(Self::$variant => &[$($(Self::$before),+)?],)+ }
            }
        }
    };
}

added! {
    /// The row's cluster, or -1 for noise. It is empty for a row that could not be placed.
    Cluster = "cluster",
    /// The strength of the row's membership of its cluster.
    Probability = "probability" after Cluster,
    /// The row's GLOSH score.
    Glosh = "glosh",
    /// How much of an outlier the row is, by the default score.
    OutlierScore = "outlier_score",
    /// The row's cluster in one layer, numbered from the finest.
    Layer = "layer" after Glosh,
    /// The class of the row's cluster, or that the cluster is new.
    ClusterClass = "cluster_class",
    /// The name that its texts give the row's cluster.
    ClusterName = "cluster_name",
    /// The row's cluster at the `min_samples` that numbers the column.
    ClusterAt = "cluster_at",
    /// The row's density, in density peaks.
    Density = "density" after Cluster,
    /// The distance to the nearest denser row.
    Delta = "delta" after Density,
    /// The row's place in the OPTICS ordering.
    OpticsOrder = "optics_order",
    /// The row's height in the reachability plot.
    Reachability = "reachability" after OpticsOrder,
    /// The row's place among the top outliers.
    OutlierRank = "outlier_rank",
    /// 1 if the row is flagged as an outlier, and otherwise 0.
    Outlier = "outlier" after OutlierScore | OutlierRank,
    /// The columns that make a flagged row unusual.
    OutlierReason = "outlier_reason",
    /// How unlike all the fitted rows a new row is.
    Novelty = "novelty" after Glosh | Layer | ClusterClass | Delta | Confidence,
    /// The row's class.
    Predicted = "predicted",
    /// How sure that class is.
    Confidence = "confidence" after Predicted,
    /// The chance that the row's label is wrong.
    LabelDoubt = "label_doubt",
    /// The likeliest class of a labelled row.
    SuggestedLabel = "suggested_label" after LabelDoubt,
    /// The row's place among those that are best labelled next.
    SuggestedRank = "suggested_rank",
}

impl Added {
    /// The name of one of several such columns.
    pub fn numbered(self, number: usize) -> String {
        format!("{}_{number}", self.name())
    }

    /// The result that a table's column holds, if tepui wrote it in an earlier run.
    pub(crate) fn found(names: &[String], column: usize) -> Option<Self> {
        let at = |column: usize| Self::named(without_numbers(names.get(column)?));
        let own = at(column)?;
        // Clusters of stars or of trees have densities too.
        if own == Self::Density && at(column + 1) != Some(Self::Delta) {
            return None;
        }
        // A run of layers is judged by what comes before its first.
        let start = (0..column).rev().find(|&earlier| own != Self::Layer || at(earlier) != Some(own));
        let follows =
            || Some(own.predecessors().contains(&at(start?)?) && Self::found(names, start?).is_some());
        (own.predecessors().is_empty() || follows() == Some(true)).then_some(own)
    }
}

/// Without the numbers that tell layers, settings and the results of several runs apart.
fn without_numbers(mut name: &str) -> &str {
    while let Some((stem, _)) = name.rsplit_once('_').filter(|parts| parts.1.parse::<u32>().is_ok()) {
        name = stem;
    }
    name
}

impl From<Added> for String {
    fn from(column: Added) -> Self {
        column.name().into()
    }
}

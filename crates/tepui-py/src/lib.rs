//! `tepui._native`: conversions between Python and the core. `python/tepui/_native.pyi` gives its types.

mod arrays;
mod blocks;
mod branches;
mod bubbles;
mod classification;
mod clustering;
mod command;
mod drawing;
mod explorer;
mod files;
mod fit;
mod graph;
mod hierarchy;
mod input;
mod measure;
mod metrics;
mod numbering;
mod optics;
mod outliers;
mod params;
mod peaks;
mod runner;
mod summaries;
mod sweep;
mod tables;
mod transformer;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        blocks::BlockPlan,
        branches::branches,
        bubbles::{Bubbles, Stream, push_batch, stream_of, summarise},
        classification::Classification,
        clustering::Clustering,
        command::run_command,
        drawing::icicles,
        explorer::Explorer,
        files::{from_bytes, load, save, to_bytes},
        fit::{dbscan_radius, default_params, fit, glosh},
        graph::Graph,
        hierarchy::Hierarchy,
        metrics::{adjusted_rand_index, bcubed, dbcv, macro_f, micro_precision},
        numbering::carry_numbers,
        optics::optics_plot,
        outliers::Outliers,
        peaks::Peaks,
        summaries::{
            check_bubbles, cluster_tally, merge_surveys, merge_tallies, start_tally, survey_rows, tally_rows,
        },
        sweep::Sweep,
        tables::{Described, Grouped, Outcome, describe_model, prepared_rows, run_job},
        transformer::{Transformer, natural_metric},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}

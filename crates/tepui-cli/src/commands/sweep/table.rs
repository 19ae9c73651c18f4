//! What a sweep says about its settings.

use serde_json::{Value, json};
use tepui::methods::hdbscan::{Setting, Sweep};

use crate::summary::{Summary, counted};

pub fn describe(sweep: &Sweep, summary: &mut Summary) {
    let best = &sweep.settings[sweep.best];
    summary.line(
        "Best",
        format!(
            "--min-samples {} --min-cluster-size {}: {}, {:.1}% noise",
            best.min_samples,
            best.min_cluster_size,
            counted(best.n_clusters, "cluster"),
            100.0 * best.noise
        ),
    );
    let fact = |(place, setting): (usize, &Setting)| {
        json!({
            "min_samples": setting.min_samples,
            "min_cluster_size": setting.min_cluster_size,
            "clusters": setting.n_clusters,
            "noise_share": setting.noise,
            "score": setting.score,
            "representative": sweep.representatives.contains(&place),
            "recommended": place == sweep.best,
        })
    };
    summary.fact("settings", Value::from_iter(sweep.settings.iter().enumerate().map(fact)));
    summary.fact("agreement", Value::from_iter(sweep.agreement.chunks(sweep.settings.len())));
}

/// The settings, aligned for people or as CSV.
pub fn table(sweep: &Sweep, aligned: bool) -> String {
    const HEADER: [&str; 6] = ["min_samples", "min_cluster_size", "clusters", "noise_share", "score", "mark"];
    let line = |cells: [String; 6]| match &cells {
        [samples, size, clusters, noise, score, mark] if aligned => {
            format!("{samples:>11}  {size:>16}  {clusters:>8}  {noise:>11}  {score:>6}  {mark}")
                .trim_end()
                .to_owned()
        }
        _ => cells.join(","),
    };
    let row = |(place, setting): (usize, &Setting)| {
        let marks = [
            (place == sweep.best, "recommended"),
            (sweep.representatives.contains(&place), "representative"),
        ];
        [
            setting.min_samples.to_string(),
            setting.min_cluster_size.to_string(),
            setting.n_clusters.to_string(),
            format!("{:.4}", setting.noise),
            format!("{:.4}", setting.score),
            marks.into_iter().filter_map(|(holds, mark)| holds.then_some(mark)).collect::<Vec<_>>().join(" "),
        ]
    };
    let rows = [HEADER.map(str::to_owned)].into_iter().chain(sweep.settings.iter().enumerate().map(row));
    rows.map(|cells| line(cells) + "\n").collect()
}

//! `--report` on the commands.

use super::three_blobs;
use crate::Folder;

#[test]
fn a_report_holds_its_commands_result_and_changes_no_output() {
    let folder = Folder::with(three_blobs().replace("near", "</script><script>alert(1)"));
    for (args, answer) in [
        ("cluster in.csv --min-samples 60 --min-cluster-size 9", "clusters-60"),
        ("cluster in.csv --core-distance all_points --min-samples 7", "reachability-7"),
        ("cluster in.csv --method dbscan --eps 0.4", "other"),
        ("cluster in.csv --method peaks", "peaks"),
        ("classify in.csv --labels kind", "classes"),
        ("outliers in.csv", "overview"),
        ("sweep in.csv --min-samples 55", "clusters-55"),
    ] {
        let reported = folder.run(&format!("{args} --report page.html"));
        assert_eq!(reported.says(&["Report    page.html"]).stdout, folder.run(args).stdout);
        let page = folder.read("page.html");
        assert!(page.contains(&format!("id=\"answer-{answer}\"")), "{args}");
        assert!(!page.contains("alert(1)") && page.contains("Copyright") && page.contains("d3-zoom"));
    }
}

#[test]
fn a_bad_name_for_the_report_is_refused_before_any_work() {
    let folder = Folder::with(three_blobs());
    folder.write("in.html", three_blobs());
    folder.refuses("cluster absent.csv --report page.csv", &["ends in .html"]);
    folder.refuses("cluster absent.csv --report nowhere/page.html", &["its folder does not exist"]);
    folder.refuses("outliers in.html --report in.html", &["would overwrite"]);
    folder.refuses("cluster in.csv --coordinates x,y", &["needs --report"]);
    folder.refuses("cluster in.csv --coordinates x,z --report page.html --save model", &["no column \"z\""]);
    assert_eq!(folder.file_count(), 2);
}

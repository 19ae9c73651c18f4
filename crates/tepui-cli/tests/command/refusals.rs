//! Bad options, bad files and dangerous paths.

use crate::{Folder, LINE};

#[test]
fn options_are_refused_before_the_file_is_opened() {
    let folder = Folder::with(LINE);
    for (args, message) in [
        ("cluster --min-cluster-size 1", "--min-cluster-size must be at least 2"),
        ("cluster --min-samples -3", "--min-samples"),
        ("cluster --metri cosine", "'--metric'"),
        ("cluster --metric nearest", "--metric must be one of euclidean"),
        ("cluster -p 3", "-p belongs to the minkowski metric"),
        ("cluster --eps 1", "--eps belongs to --method dbscan or optics"),
        ("cluster --method dbscan --eps -1", "--eps must be above 0, got -1"),
        ("cluster --method dbscan --eps 5km --metric euclidean", "needs --metric haversine"),
        ("cluster --method dbscan --min-samples auto", "needs --method hdbscan"),
        ("cluster --method hissclu", "needs --labels"),
        ("cluster --n-clusters 2 --max-cluster-size 4", "or --max-cluster-size"),
        ("cluster --criterion recall", "need --labels or --constraints"),
        ("cluster --metric precomputed --scale", "--scale does not go with"),
        ("cluster --threads 0", "--threads must be"),
        ("cluster --min-samples 0", "--min-samples must be at least 1"),
        ("cluster --metric minkowski -p 0", "-p must be"),
        ("cluster --metric precomputed --core-distance all_points", "--core-distance cannot"),
        ("cluster --method optics --min-cluster-size 1", "--min-cluster-size must be"),
        ("cluster --method hissclu --labels name --cut 2", "--cut must be"),
        ("cluster --method peaks --neighbor-fraction 2", "--neighbor-fraction must be"),
        ("cluster --smooth --n-components 0", "--n-components must be"),
        ("outliers --min-samples 0", "--min-samples must be"),
        ("sweep --n-clusters 0", "--n-clusters must be"),
        ("classify --labels name --method expansion --rho 0", "--rho must be"),
        ("classify", "--labels"),
        ("classify --labels name --weighting tree", "--weighting only applies to --method expansion"),
        ("classify --labels name --rho 3", "--rho belongs to --method expansion"),
        ("sweep --min-samples 9..2", "from the smaller"),
        ("sweep --min-samples 0..2", "--min-samples must be at least 1"),
        ("sweep --min-samples 2..99999999999", "too many"),
    ] {
        folder.refuses(&format!("{args} absent.csv"), &[message]);
    }
}

#[test]
fn files_are_named_first_and_cells_by_their_place() {
    for (table, options, message) in [
        ("", "", "the file has no rows"),
        ("x,y\n1,2\n3,4\n5\n6,7\n", "", "line 4 has 1 field"),
        ("x,y\n1,2\n3,oops\n5,6\n", "", "line 3, column \"y\": \"oops\" is not a number"),
        ("x,y\n1,2\n3,4\n", "--labels kind", "there is no column \"kind\""),
        ("x,w\n1,2\n3,-4\n", "--weights w", "--weights must be from 0 to 1e100, but line 3"),
        ("0,1\n5,0\n", "--metric precomputed", "the distances are not symmetric"),
    ] {
        Folder::with(table)
            .refuses(&format!("cluster in.csv {options}"), &[&format!("tepui: in.csv: {message}")]);
    }
    Folder::with("").refuses("cluster absent.csv", &["tepui: absent.csv: cannot read"]);
    Folder::with("").refuses("cluster -", &["tepui: standard input: "]);
}

#[test]
fn bad_constraints_name_the_pair_or_the_line() {
    let folder = Folder::with(LINE);
    for (pairs, message) in [
        ("0,1,must-link\n1,0,cannot-link\n", "pairs.csv: the cannot-link pair (1, 0) contradicts"),
        ("0,9,must-link\n", "pairs.csv: the must-link pair (0, 9) is out of range"),
        ("0,1,must-link\n2,3,maybe\n", "pairs.csv: line 2: \"maybe\""),
        ("0,1,must-link\n2,1.5,must-link\n", "pairs.csv: line 2: \"1.5\" is not a row number"),
        ("0,1\n", "pairs.csv: expected 3 columns"),
    ] {
        folder.write("pairs.csv", pairs);
        folder.refuses("cluster in.csv --constraints pairs.csv", &[message]);
    }
}

#[test]
fn paths_are_checked_before_the_input_is_read() {
    let folder = Folder::with("not a table");
    std::fs::hard_link(folder.path("in.csv"), folder.path("link.csv")).unwrap();
    for (options, message) in [
        ("-o ./in.csv", "-o would overwrite an input"),
        ("-o link.csv", "-o would overwrite an input"),
        ("--save in.csv", "--save would overwrite an input"),
        ("-o out.csv --save ./out.csv", "different files"),
        ("-o absent/out.csv", "absent/out.csv: cannot write it: its folder does not exist"),
        ("--save absent/model", "its folder does not exist"),
        ("-o out.docx", "which format"),
    ] {
        folder.refuses(&format!("cluster in.csv {options}"), &[message]);
    }
    assert_eq!((folder.read("in.csv").as_str(), folder.file_count()), ("not a table", 2));
}

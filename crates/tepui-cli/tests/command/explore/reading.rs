//! What the page reads and finds rows by: captions, names, columns, the search, neighbours and scores.

use serde_json::{Value, json};

use super::{Running, settings, three_blobs, with};
use crate::{Folder, in_disc};

/// Three topics of 30 tickets, each in a disc. Row 90 repeats the place of row 0, and row 91 has none.
fn tickets() -> String {
    let ticket = |row: usize| {
        let ((x, y), topic) = (in_disc(row % 30, 30), row / 30 % 3);
        let subject = ["lost card", "Wire Transfer", "phone app"][topic];
        let place =
            if row == 91 { ",".to_owned() } else { format!("{:.4},{:.1}", x + 9.0 * topic as f64, 1e3 * y) };
        let (size, day) = ([10, 9, 100][row % 3], 28 - row % 20);
        format!("T-{row:05},please help me with the {subject} case {row},{size},{day}/1/2020,{place}\n")
    };
    "id,text,size,day,x,y\n".to_owned() + &(0..92).map(ticket).collect::<String>()
}

const PLACES: &str = "in.csv --columns x,y";

#[test]
fn clusters_are_named_and_captioned_by_the_text_and_not_the_id() {
    let folder = Folder::with(tickets());
    let running = Running::start(&folder, &format!("{PLACES} --scale"));
    let caption = &running.ask("clusters", settings(4, 20)).facts["listed"][0]["typical"][0][1];
    assert!(caption.as_str().unwrap().starts_with("please help"), "{caption}");
    let names = running.ask("names", with(settings(4, 20), json!({"of": "clusters"}))).facts;
    let named = names["layers"][names["selected"].as_u64().unwrap() as usize]["clusters"].as_array().unwrap();
    let mut named = Vec::from_iter(named.iter().map(|cluster| cluster["name"].as_str().unwrap()));
    named.sort_unstable();
    assert_eq!(named, ["lost card", "phone app", "wire transfer"]);
}

#[test]
fn columns_rank_as_what_they_hold_and_the_search_wants_every_word() {
    let folder = Folder::with(tickets());
    let running = Running::start(&folder, PLACES);
    let column = |column: usize| running.ask("column", json!({"column": column}));
    assert_eq!(column(0).integers("/ranks"), Vec::from_iter(0..92));
    assert_eq!(column(2).integers("/ranks")[..3], [1, 0, 2]);
    assert_eq!(column(2).facts["categories"][2]["name"], "100");
    assert_eq!(column(3).integers("/ranks")[18..21], [1, 0, 19]);
    assert_eq!(column(3).facts["scale"]["are_dates"], true);
    assert_eq!(column(4).integers("/ranks")[91], -1);

    let found = |words: Value| running.ask("search", json!({"words": words})).integers("");
    assert_eq!(found(json!(["wire", "CASE 3"])), Vec::from_iter(30..40));
    assert_eq!(found(json!(["t-00077"])), [77]);
    assert!(found(json!(["wire", "card"])).is_empty());
}

#[test]
fn neighbours_are_the_nearest_rows_with_equal_ones_first() {
    let folder = Folder::with(tickets());
    let running = Running::start(&folder, &format!("{PLACES} --no-scale"));
    let table = tickets();
    let place = |row: usize| {
        let cells = Vec::from_iter(table.lines().nth(row + 1).unwrap().split(','));
        [4, 5].map(|at| cells[at].parse::<f64>().unwrap())
    };
    let mut nearest = Vec::from_iter(1..91);
    let distance = |row: &usize| (place(*row)[0] - place(0)[0]).hypot(place(*row)[1] - place(0)[1]);
    nearest.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
    assert_eq!(nearest[0], 90);
    assert_eq!(running.ask("neighbours", json!({"row": 0})).facts, json!(nearest[..10]));
    assert_eq!(running.ask("neighbours", json!({"row": 91})).facts, json!([]));
}

#[test]
fn outlier_scores_are_those_of_the_command() {
    let folder = Folder::with(tickets().replace(",10,", ",,"));
    for args in [
        "--columns x,y",
        "--columns x,y,size",
        "--columns x,y --metric euclidean --scale",
        "--columns x,size --metric cosine",
    ] {
        let shown =
            Running::start(&folder, &format!("in.csv {args}")).ask("outliers", json!({})).floats("/scores");
        let written = folder.run(&format!("outliers in.csv {args}")).column("outlier_score");
        let written =
            Vec::from_iter(written.iter().map(|cell| cell.parse::<f64>().unwrap_or(f64::NAN) as f32));
        assert_eq!(format!("{shown:?}"), format!("{written:?}"), "{args}");
    }
}

#[test]
fn a_row_that_takes_no_part_is_noise_nowhere() {
    let folder = Folder::with(tickets());
    let sizes = format!("{PLACES} --scale --min-samples 4 --min-cluster-size 20");
    let running = Running::start(&folder, &sizes);
    assert_eq!(running.ask("clusters", settings(4, 20)).facts["noise"], 0);
    let swept = &running.ask("sweep", settings(4, 20)).facts["settings"][2];
    assert_eq!([&swept["min_samples"], &swept["noise"]], [4, 0]);
    assert_eq!(folder.run(&format!("cluster {sizes} --json")).json()["noise"], 0);
    assert_eq!(folder.run(&format!("sweep {sizes} --json")).json()["settings"][0]["noise_share"], 0.0);
}

#[test]
fn a_restart_with_the_same_options_brings_back_the_view() {
    let folder = Folder::with(three_blobs());
    let view = |args: &str| Running::start(&folder, args).ask("overview", json!({})).facts["view"].clone();
    let first = view("in.csv");
    let moved = with(first.clone(), json!({"settings": settings(7, 11), "method": "peaks", "colour": 1}));
    let running = Running::start(&folder, "in.csv");
    running.ask("remember", moved.clone());
    running.refuses("remember", with(moved.clone(), json!({"settings": settings(51, 11)})), "no such view");
    assert_eq!(view("in.csv"), moved);
    assert_eq!(view("in.csv --min-samples 3")["settings"]["min_samples"], 3);
    folder.write("in.csv.labels.view.json", "{");
    assert_eq!(view("in.csv"), first);
}

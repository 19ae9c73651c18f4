// Generated from `question.rs` by `UPDATE_PROTOCOL=1 cargo test --workspace --test protocol`.

/**
 * A row, its density, and its distance to a denser row.
 */
export type Candidate = [number, number, number];

export type Category = { name: string, size: number, colour: number, };

export type Class = { name: string, size: number,
/**
 * The position of its thickest part.
 */
spot: [number, number],
/**
 * How far most of its rows are from there, across and upwards.
 */
spread: [number, number], };

export type Cluster = { stability: number | null,
/**
 * The labels of its rows with their counts, commonest first.
 */
classes: Array<[string, number]>,
/**
 * Its densest rows, with their captions.
 */
typical: Array<[number, string]>, size: number,
/**
 * The position of its thickest part.
 */
spot: [number, number],
/**
 * How far most of its rows are from there, across and upwards.
 */
spread: [number, number], };

/**
 * Some clusters, by the settings that give them.
 */
export type Clustered = { "of": "clusters" } & Settings | { "of": "peaks" } & PeakSettings;

export type Clusters = { tree: Array<Icicle>, labels: I32s,
/**
 * A place in the palette for each cluster.
 */
colours: U8s, count: number,
/**
 * The largest clusters, by label.
 */
listed: Array<Cluster>, noise: number,
/**
 * The number of pairs that are not met.
 */
violated: number,
/**
 * In whole percentages.
 */
probabilities: U8s | null,
/**
 * In whole percentages.
 */
glosh: U8s | null,
/**
 * What to try, if there is no cluster.
 */
advice: string | null, };

export type Column = {
/**
 * For each row, the place of its value among the distinct ones in order, or -1 if it has none.
 */
ranks: I32s,
/**
 * For numbers and dates.
 */
scale: Scale | null,
/**
 * One for each rank, unless there are too many.
 */
categories: Array<Category> | null, };

export type Content = "numbers" | "words" | "vectors";

export type DecisionGraph = { points: Array<Candidate>, centres: Array<Candidate>, has_cutoff: boolean, labels: I32s,
/**
 * A place in the palette for each cluster.
 */
colours: U8s, count: number,
/**
 * The largest clusters, by label.
 */
listed: Array<Cluster>, noise: number,
/**
 * The number of pairs that are not met.
 */
violated: number,
/**
 * In whole percentages.
 */
probabilities: U8s | null,
/**
 * In whole percentages.
 */
glosh: U8s | null,
/**
 * What to try, if there is no cluster.
 */
advice: string | null, };

/**
 * What is beneath the map.
 */
export type Dock = "rows" | "plots" | "sweep" | "folded";

export type Doubts = {
/**
 * The chance that each row's label is wrong, or NaN.
 */
doubts: F32s,
/**
 * The likeliest class of each labelled row, or -1.
 */
likeliest: I32s,
/**
 * The names of those classes.
 */
names: Array<string>, };

export type Edit = { "action": "label", rows: Array<number>, label: string, } | { "action": "clear", rows: Array<number>, } | { "action": "link", rows: [number, number], together: boolean, } | { "action": "unlink", rows: [number, number], } | { "action": "rename", class: string, label: string, } | { "action": "delete", class: string, } | { "action": "undo", seen: number | null, } | { "action": "redo", seen: number | null, };

export type F32s = Float32Array;

export type F64s = Float64Array;

/**
 * Something that each row has a value of: a result, or a column by its place among the headings.
 */
export type Field = "row" | "cluster" | "probability" | "glosh" | "label" | "class" | "confidence" | "doubt" | "outlier" | number;

/**
 * What the positions mean.
 */
export type Frame = {
/**
 * Those of the axes. A layout has none.
 */
names: [string, string] | null,
/**
 * The values that -1 and 1 stand for.
 */
extents: [[number, number], [number, number]],
/**
 * The width over the height, unless the axes are stretched to fill the view.
 */
aspect: number | null,
/**
 * The number of rows without a position.
 */
hidden: number,
/**
 * The first row of each large pile of equal rows, and their number. As dots they would look like one row.
 */
piles: Array<[number, number]>, };

/**
 * What the classifier makes of that.
 */
export type Guesses = {
/**
 * In whole percentages.
 */
confidences: U8s, classes: Array<Class>, labels: I32s,
/**
 * A place in the palette for each class.
 */
colours: U8s, };

export type Heading = { name: string, content: Content,
/**
 * The length of a usual cell, and of a long one.
 */
letters: number, most_letters: number, is_searched: boolean, };

export type I32s = Int32Array;

export type Icicle = { parent: number | null, cluster: number | null, centre: number,
/**
 * Heights and widths. A height is the logarithm of a distance, or null for an infinite one.
 */
outline: Array<[number | null, number]>, };

/**
 * What the user has said.
 */
export type Labels = { pairs: Array<Pair>, file: string | null, classes: Array<Class>, labels: I32s,
/**
 * A place in the palette for each class.
 */
colours: U8s, revision: number,
/**
 * What the last edit did.
 */
last: string | null,
/**
 * The edit that Undo would take back.
 */
undo: string | null, redo: string | null, };

export type LayerOf = { layer: number, min_samples: number, min_cluster_size: number, leaves: boolean, assign_noise: boolean, };

export type Method = "hdbscan" | "peaks" | "other";

export type Name = {
/**
 * Empty if nothing sets the cluster apart.
 */
name: string,
/**
 * Its keywords, or else how it differs from the rest.
 */
detail: string, size: number,
/**
 * The position of its thickest part.
 */
spot: [number, number],
/**
 * How far most of its rows are from there, across and upwards.
 */
spread: [number, number], };

export type NamedLayer = { count: number,
/**
 * The largest, by label.
 */
clusters: Array<Name>, };

export type Names = {
/**
 * From fine to coarse.
 */
layers: Array<NamedLayer>,
/**
 * The place of the selected clusters.
 */
selected: number, };

export type Nothing = Record<symbol, never>;

export type OneColumn = { column: number, };

export type OneRow = { row: number, };

/**
 * The result of a method that the page does not have.
 */
export type Other = { method: string, partition: Partition, names: Names,
/**
 * The height of `eps` in the reachability plot, and the words for it.
 */
eps: [number, string] | null, };

export type Outliers = {
/**
 * NaN for a row that takes no part.
 */
scores: F32s,
/**
 * Whether they are not the default score, since a report's command asked for GLOSH.
 */
are_glosh: boolean, };

/**
 * What never changes, and the view to open with.
 */
export type Overview = { title: string, rows: number, features: number, metric: string,
/**
 * Those of the space that the rows were moved to, if they were.
 */
dimensions: number | null,
/**
 * The rows that take no part, and so are neither in a cluster nor noise.
 */
missing: Array<number>, picture: Frame,
/**
 * Two for each row, from -1 to 1.
 */
positions: F32s, headings: Array<Heading>,
/**
 * The place among the headings of the column that says most about a row.
 */
caption: number | null, has_outliers: boolean,
/**
 * The settings that the options gave.
 */
start: Settings, view: View, max_min_samples: number, max_cluster_size: number, report: Report | null, };

export type Pair = { rows: [number, number], together: boolean,
/**
 * Whether it came with the rows, and so cannot be removed here.
 */
is_given: boolean, };

/**
 * A cluster for each row, or -1.
 */
export type Partition = { labels: I32s,
/**
 * A place in the palette for each cluster.
 */
colours: U8s, count: number,
/**
 * The largest clusters, by label.
 */
listed: Array<Cluster>, noise: number,
/**
 * The number of pairs that are not met.
 */
violated: number,
/**
 * In whole percentages.
 */
probabilities: U8s | null,
/**
 * In whole percentages.
 */
glosh: U8s | null,
/**
 * What to try, if there is no cluster.
 */
advice: string | null, };

export type Passed = {
/**
 * The suggestions that the user did not take.
 */
passed: Array<number>, };

export type PeakSettings = { kernel: string, min_samples: number,
/**
 * The least density and delta of a centre, as shown. Without them, those that stand out are taken.
 */
corner: [number, number] | null, halo: boolean, };

/**
 * What each question takes, and what it gives.
 */
export type Questions = { overview: [Nothing, Overview], remember: [View, null], select: [Selected, null], known: [Nothing, Labels],
/**
 * The number of edits so far, by which a page learns of those made in another.
 */
revision: [Nothing, number], edit: [Edit, Labels], classes: [Nothing, Guesses], doubts: [Nothing, Doubts], suggestion: [Passed, number], clusters: [Settings, Clusters], layer: [LayerOf, Partition], peaks: [PeakSettings, DecisionGraph], names: [Clustered, Names], reachability: [Settings, Reachability], sweep: [Settings, Sweep],
/**
 * The cells of each row, in the order of the headings.
 */
cells: [SomeRows, Array<Array<string>>], column: [OneColumn, Column],
/**
 * The rows that hold all the words, ascending.
 */
search: [Words, U32s], neighbours: [OneRow, Array<number>], outliers: [Nothing, Outliers], command: [Subject, string],
/**
 * The bytes of a CSV file.
 */
table: [Subject, U8s], };

export type Reachability = {
/**
 * In the order of OPTICS.
 */
rows: U32s, heights: F32s, };

/**
 * What the page must know of the answers that a report holds.
 */
export type Report = {
/**
 * The settings that there are clusters for.
 */
frames: Array<Settings>, other: Other | null, block_rows: number, };

export type Scale = {
/**
 * The value of each rank.
 */
levels: F64s,
/**
 * Where nearly all the rows lie.
 */
span: [number, number],
/**
 * Whether they are seconds since 1970.
 */
are_dates: boolean, };

export type Selected = {
/**
 * In base64, a bit for each row, the lowest first.
 */
bits: string, };

/**
 * Those of HDBSCAN.
 */
export type Settings = { min_samples: number, min_cluster_size: number, leaves: boolean, assign_noise: boolean, };

/**
 * What is beside the map.
 */
export type Side = "clusters" | "classes" | "pairs";

export type SomeRows = { rows: Array<number>, };

/**
 * What to export.
 */
export type Subject = { "of": "clusters" } & Settings | { "of": "layers" } & Settings | { "of": "peaks" } & PeakSettings | { "of": "classes" };

export type Sweep = { settings: Array<Tried>, representatives: Array<number>,
/**
 * The recommended setting, which has clusters. There is none if no setting has.
 */
best: number | null,
/**
 * A square matrix.
 */
agreement: F32s, };

export type Tried = { min_samples: number, clusters: number, noise: number, score: number, };

export type U32s = Uint32Array;

export type U8s = Uint8Array<ArrayBuffer>;

/**
 * All that a reload or a restart brings back.
 */
export type View = { method: Method, settings: Settings, peak_settings: PeakSettings,
/**
 * How many layers coarser than the selected clusters, or below 0 finer.
 */
layer: number, colour: Field, side: Side, dock: Dock,
/**
 * The system decides, until the user does.
 */
is_dark: boolean | null, };

export type Words = { words: Array<string>, };

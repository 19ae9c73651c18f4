// The questions of `question.rs`, and their answers. Shares come as whole percentages.

export type Point = [x: number, y: number];
export type Pair = [row: number, row: number];
export type Method = "hdbscan" | "peaks" | "other";
export type Colouring = "cluster" | "class" | "confidence" | "outlier";

export interface Settings {
  min_samples: number;
  min_cluster_size: number;
  leaves: boolean;
  assign_noise: boolean;
}

export interface PeakSettings {
  kernel: string;
  /** The least density and delta of a centre. */
  corner: Point | null;
  halo: boolean;
}

export interface Overview {
  title: string;
  rows: number;
  features: number;
  metric: string;
  /** Those of the space that the rows were moved to, if they were. */
  dimensions: number | null;
  missing: number;
  picture: { names: [string, string] | null; extents: [Point, Point]; aspect: number | null; hidden: number };
  columns: { names: string[]; more: number };
  settings: Settings;
  kernel: string;
  max_min_samples: number;
  max_cluster_size: number;
  /** Two for each row, from -1 to 1. */
  positions: Float32Array;
  /** Scores that a report's command gave, to show in place of the hierarchy's. */
  outliers?: Uint8Array;
  report?: {
    frames: Settings[];
    method: Method;
    colour: Colouring;
    other: string | null;
    block_rows: number;
  };
}

/** A group for each row, or -1, and a place in the palette for each group. */
export interface Groups {
  labels: Int32Array;
  colours: Uint8Array;
}

export interface Cluster {
  size: number;
  spot: Point;
  stability: number | null;
  classes: [name: string, count: number][];
  typical: [row: number, caption: string][];
}

export interface Partition extends Groups {
  /** The largest clusters. */
  listed: Cluster[];
  noise: number;
  violated: number;
  strengths?: Uint8Array;
  outliers?: Uint8Array;
}

export interface Icicle {
  parent: number | null;
  cluster: number | null;
  centre: number;
  size: number;
  /** A height is the logarithm of a distance, or null for an infinite one. */
  outline: [height: number | null, width: number][];
}

export interface Clusters extends Partition {
  tree: Icicle[];
}

export type Candidate = [row: number, density: number, delta: number];

export interface Peaks extends Partition {
  points: Candidate[];
  centres: Candidate[];
  has_cutoff: boolean;
}

export interface Classes extends Groups {
  classes: { name: string; size: number; spot: Point }[];
}

export interface Known extends Classes {
  must_link: Pair[];
  cannot_link: Pair[];
  can_undo: boolean;
  can_redo: boolean;
  file: string | null;
}

export interface Sweep {
  settings: {
    min_samples: number;
    min_cluster_size: number;
    clusters: number;
    noise: number;
    score: number;
  }[];
  representatives: number[];
  best: number;
  agreement: Float32Array;
}

export type Edit =
  | { action: "label"; rows: number[]; label: string }
  | { action: "link"; rows: number[]; together: boolean }
  | { action: "clear"; rows: number[] }
  | { action: "undo" | "redo" };

type PeakQuestion = PeakSettings & Pick<Settings, "min_samples">;
export type Subject = ({ of: "clusters" } & Settings) | ({ of: "peaks" } & PeakQuestion) | { of: "classes" };

/** What each question takes, and what it gives. */
export interface Questions {
  overview: [object, Overview];
  known: [object, Known];
  edit: [Edit, Known];
  clusters: [Settings, Clusters];
  reachability: [Settings, { rows: Uint32Array; heights: Float32Array }];
  sweep: [Settings, Sweep];
  peaks: [PeakQuestion, Peaks];
  /** Only in a report: the clusters of its command's own method. */
  other: [object, Partition];
  classes: [object, Classes & { confidences: Uint8Array }];
  suggestion: [{ skipped: number }, { row: number }];
  row: [{ row: number }, { cells: string[] }];
  command: [Subject, { command: string }];
  table: [Subject, { csv: Uint8Array<ArrayBuffer> }];
}

export type Answer<Name extends keyof Questions> = Questions[Name][1];

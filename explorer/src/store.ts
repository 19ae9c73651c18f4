// The one state that all views are drawn from.

import type { Theme } from "./palette";
import type * as protocol from "./protocol";

export type Point = [x: number, y: number];

/** Keeps the rows whose value is one of some, or lies in a range. `words` say so to the user. */
export type Filter = { field: protocol.Field; words: string } & (
  | { chosen: Set<string> }
  | { low: number; high: number }
);

export interface State extends protocol.View {
  theme: Theme;
  known: protocol.Labels;
  clusters?: protocol.Clusters;
  peaks?: protocol.DecisionGraph;
  /** The clusters of the method and the layer that are shown. */
  partition?: protocol.Partition;
  /** They follow the clusters, and so may be those of earlier ones. */
  names?: protocol.Names;
  classes?: protocol.Guesses;
  doubts?: protocol.Doubts;
  outliers?: protocol.Outliers;
  /** Those that have been needed so far, by their place among the headings. */
  columns: ReadonlyMap<number, protocol.Column>;
  reachability?: protocol.Reachability;
  sweep?: protocol.Sweep;
  /** Whether the sweep is for earlier settings or labels. */
  sweeping: boolean;
  /** Each row's colour and layer, as `paint.ts` packs them. */
  paint: Uint32Array;
  /** The cluster that is pointed at. */
  focus: number | null;
  /** The row that is pointed at. */
  hover: number | null;
  selected: number[];
  /** The selection that the table is narrowed to. It outlasts picking single lines in it. */
  scope: number[] | null;
  /** The clusters whose rows are all selected. */
  marked: ReadonlySet<number>;
  /** The rows nearest to the one that is selected. */
  neighbours: number[];
  /** The rows that the search has found. */
  found: Uint32Array | null;
  filters: Filter[];
  sort: { field: protocol.Field; isDescending: boolean };
  /** The rows of the table, in its order. */
  lines: Uint32Array;
}

export class Store {
  private readonly watchers: { keys: (keyof State)[]; react: () => void }[] = [];
  private readonly due = new Set<() => void>();

  constructor(
    readonly overview: protocol.Overview,
    readonly state: Readonly<State>,
  ) {}

  set(changes: Partial<State>): void {
    const changed = (key: keyof State) => key in changes && changes[key] !== this.state[key];
    for (const { keys, react } of this.watchers) if (keys.some(changed)) this.schedule(react);
    Object.assign(this.state, changes);
  }

  /** Calls `react` now, and once after each batch of changes to these keys. */
  watch(keys: (keyof State)[], react: () => void): void {
    this.watchers.push({ keys, react });
    this.schedule(react);
  }

  private schedule(react: () => void): void {
    if (this.due.has(react)) return;
    this.due.add(react);
    queueMicrotask(() => {
      this.due.delete(react);
      react();
    });
  }
}

// Which rows are selected, and which clusters that marks.

import type { State, Store } from "./store";

export function rowsWhere(count: number, isWanted: (row: number) => boolean): number[] {
  const rows = [];
  for (let row = 0; row < count; row++) if (isWanted(row)) rows.push(row);
  return rows;
}

export const rowsOf = ({ labels }: { labels: Int32Array }, group: number): number[] =>
  rowsWhere(labels.length, (row) => labels[row] === group);

/** 1 for each of these rows. */
export function maskOf({ overview }: Store, rows: Iterable<number>): Uint8Array {
  const mask = new Uint8Array(overview.rows);
  for (const row of rows) mask[row] = 1;
  return mask;
}

/** Selects rows, or adds them. Several narrow the table to them, and one leaves it as it is if it is there. */
export function select(store: Store, rows: number[], adds = false): void {
  const { selected: before, scope } = store.state;
  const mask = adds ? maskOf(store, before) : undefined;
  const selected = mask ? before.concat(rows.filter((row) => !mask[row])) : rows;
  const isWithin = selected.length === 1 && scope?.includes(selected[0]!);
  store.set({ selected, scope: selected.length > 1 ? selected : isWithin ? scope : null });
}

/** The selection with these rows added, or without them if it has them all. */
export function toggled(store: Store, rows: number[]): number[] {
  const { selected } = store.state;
  const [has, given] = [maskOf(store, selected), maskOf(store, rows)];
  const added = rows.filter((row) => !has[row]);
  return added.length ? selected.concat(added) : selected.filter((row) => !given[row]);
}

export const toggle = (store: Store, rows: number[]): void => select(store, toggled(store, rows));

/** The groups whose rows are all among these. `sizes` are theirs, and may leave out the last. */
export function wholeGroups(rows: number[], labels: Int32Array, sizes: { size: number }[]): Set<number> {
  const counts = new Uint32Array(sizes.length);
  for (const row of rows) if (labels[row]! >= 0 && labels[row]! < counts.length) counts[labels[row]!]!++;
  return new Set(
    rowsWhere(sizes.length, (group) => counts[group]! > 0 && counts[group] === sizes[group]!.size),
  );
}

/** Whether a cluster is drawn at full strength: the one that is pointed at, or else the marked ones, or else all. */
export function standsOut({ focus, marked }: State, cluster: number | null): boolean {
  return focus === null ? marked.size === 0 || marked.has(cluster ?? -1) : focus === cluster;
}

export function followSelection(store: Store): void {
  store.watch(["selected", "scope", "partition"], () => {
    const { selected, scope, partition } = store.state;
    if (partition) store.set({ marked: wholeGroups(scope ?? selected, partition.labels, partition.listed) });
  });
}

// Keeps the answers in the store up to date with its settings and labels.

import { inTurn, latestOnly } from "./activity";
import { exists } from "./fields";
import type { Field, Labels } from "./protocol";
import { ask } from "./source";
import type { State, Store } from "./store";

/** Milliseconds without a change before slow work starts, so that it leaves the cores to the sliders. */
const PAUSE = 150;

function followClusters(store: Store): void {
  const { state, overview } = store;
  const partition = inTurn(async () => {
    const { method, settings, peak_settings, layer } = state;
    if (method === "peaks") {
      const peaks = await ask("peaks", peak_settings);
      store.set({ peaks, partition: peaks, focus: null });
    } else if (method === "other") {
      store.set({ partition: overview.report?.other?.partition, focus: null });
    } else {
      const clusters = await ask("clusters", settings);
      store.set({
        clusters,
        partition: layer ? await ask("layer", { ...settings, layer }) : clusters,
        focus: null,
      });
    }
  });
  store.watch(["method", "settings", "peak_settings", "layer", "known"], partition);

  const names = latestOnly(PAUSE, async (signal) => {
    const { method, settings, peak_settings } = state;
    if (method === "other") store.set({ names: overview.report?.other?.names });
    else if (method === "peaks")
      store.set({ names: await ask("names", { of: method, ...peak_settings }, signal) });
    else store.set({ names: await ask("names", { of: "clusters", ...settings }, signal) });
  });
  store.watch(["partition"], () => state.partition && names());
}

/** The plots that can fold away cost nothing while they are. */
function followPlots(store: Store): void {
  const { state } = store;
  // It follows the clusters, which have by then left their spanning tree for it.
  let ordered: number | undefined;
  const reachability = inTurn(async () => {
    const { settings } = state;
    if (!state.partition || state.dock !== "plots" || settings.min_samples === ordered) return;
    store.set({ reachability: await ask("reachability", settings) });
    ordered = settings.min_samples;
  });
  store.watch(["partition", "dock"], reachability);

  let swept: unknown[] = [];
  const sweep = latestOnly(2 * PAUSE, async (signal) => {
    if (state.dock === "sweep")
      store.set({ sweep: await ask("sweep", state.settings, signal), sweeping: false });
  });
  store.watch(["dock", "settings", "known"], () => {
    const { min_samples: _, ...others } = state.settings;
    const causes = [state.known, ...Object.values(others)];
    if (causes.some((cause, at) => cause !== swept[at])) store.set({ sweeping: true });
    swept = causes;
    if (state.sweeping && state.dock === "sweep") sweep();
  });
}

function followFields(store: Store): void {
  const { state } = store;
  const uses: (keyof State)[] = ["colour", "sort", "filters"];
  const used = (): Field[] => [state.colour, state.sort.field, ...state.filters.map(({ field }) => field)];

  // The clusters follow every label, and are quicker, so they come first.
  let classified: Labels | undefined;
  const classes = latestOnly(0, async (signal) =>
    store.set({ classes: exists(store, "class") ? await ask("classes", {}, signal) : undefined }),
  );
  store.watch(["partition"], () => {
    if (!state.partition || classified === state.known) return;
    classified = state.known;
    classes();
  });

  let audited: Labels | undefined;
  const doubts = latestOnly(0, async (signal) => store.set({ doubts: await ask("doubts", {}, signal) }));
  store.watch([...uses, "known"], () => {
    if (audited === state.known) return;
    audited = used().includes("doubt") && exists(store, "doubt") ? state.known : undefined;
    if (audited) doubts();
    else store.set({ doubts: undefined });
  });

  const columns = inTurn(async () => {
    for (const field of used()) await load(store, field);
  });
  store.watch(uses, columns);

  // The first clusters come first.
  let isScored = !exists(store, "outlier");
  const outliers = inTurn(async () => {
    if (isScored || !state.partition) return;
    isScored = true;
    store.set({ outliers: await ask("outliers", {}) });
  });
  store.watch(["partition"], outliers);

  // Taking away the last labels takes away what followed from them.
  store.watch(["known", "partition"], () => {
    if (!state.partition) return;
    if (!exists(store, state.colour)) store.set({ colour: "cluster" });
    if (!exists(store, state.sort.field)) store.set({ sort: { field: "row", isDescending: false } });
    const filters = state.filters.filter(({ field }) => exists(store, field));
    if (filters.length < state.filters.length) store.set({ filters });
  });
}

/** Fetches a field's values, if it is a column that has not been needed before. */
export async function load(store: Store, field: Field): Promise<void> {
  if (typeof field !== "number" || store.state.columns.has(field)) return;
  const column = await ask("column", { column: field });
  store.set({ columns: new Map(store.state.columns).set(field, column) });
}

export function followSettings(store: Store): void {
  followClusters(store);
  followPlots(store);
  followFields(store);
}

// Keeps the answers in the store up to date with its settings and labels.

import { inTurn, latestOnly } from "./activity";
import { ask, holds } from "./source";
import type { Store } from "./store";

/** Milliseconds without a change before a sweep starts, so that it leaves the cores to the sliders. */
const SWEEP_PAUSE = 400;

export const hasClasses = ({ state }: Store): boolean => state.known.classes.length > 0 || holds("classes");

export function followSettings(store: Store): void {
  const { state } = store;

  const partition = inTurn(async () => {
    const { method, settings, peakSettings } = state;
    if (method === "peaks") {
      const peaks = await ask("peaks", { ...peakSettings, min_samples: settings.min_samples });
      store.set({ peaks, partition: peaks, focus: null });
    } else if (method === "other") {
      store.set({ partition: await ask("other", {}), focus: null });
    } else {
      const clusters = await ask("clusters", settings);
      store.set({ clusters, partition: clusters, focus: null });
    }
  });
  store.watch(["method", "settings", "peakSettings", "known"], partition);

  // It follows the clusters, which have by then left their spanning tree for it.
  let ordered: number | undefined;
  const reachability = inTurn(async () => {
    const { settings } = state;
    if (!state.partition || settings.min_samples === ordered) return;
    store.set({ reachability: await ask("reachability", settings) });
    ordered = settings.min_samples;
  });
  store.watch(["partition"], reachability);

  let classified = state.known;
  const classes = latestOnly(0, async (signal) => {
    if (!hasClasses(store)) {
      return store.set({ classes: undefined, colour: state.colour === "class" ? "cluster" : state.colour });
    }
    const { known, colour } = state;
    if (known !== classified || !state.classes) {
      const isShown = colour === "class" || colour === "confidence";
      store.set({ classes: isShown ? await ask("classes", {}, signal) : undefined });
      classified = known;
    }
  });
  store.watch(["known", "colour"], classes);

  let swept: unknown[] = [];
  const sweep = latestOnly(holds("sweep") ? 0 : SWEEP_PAUSE, async (signal) => {
    if (state.method !== "peaks")
      store.set({ sweep: await ask("sweep", state.settings, signal), sweeping: false });
  });
  store.watch(["method", "settings", "known"], () => {
    const { min_samples: _, ...others } = state.settings;
    const causes = [state.known, ...Object.values(others)];
    if (causes.some((cause, at) => cause !== swept[at])) store.set({ sweeping: true });
    swept = causes;
    if (state.sweeping) sweep();
  });
}

// The title, the sliders and the switches.

import { scaleLog } from "d3-scale";
import { byId, counted, segments, whole } from "./dom";
import { switchTheme } from "./palette";
import type { Method, PeakSettings, Settings } from "./protocol";
import type { Store } from "./store";

const SIZE_STOPS = 160;

/** Ties a slider with these stops to a number field, which always ends up showing the value that is in effect. */
function slider(
  store: Store,
  id: string,
  stops: number[],
  value: () => number,
  change: (value: number) => void,
) {
  const [field, range] = [byId<HTMLInputElement>(id), byId<HTMLInputElement>(`${id}-slider`)];
  const [least, most] = [stops[0]!, stops.at(-1)!];
  const show = () => {
    field.value = range.ariaValueText = String(value());
    range.value = String(stops.findLastIndex((stop) => stop <= value()));
  };
  Object.assign(field, { min: least, max: most, title: `From ${whole(least)} to ${whole(most)}` });
  field.style.width = `${Math.max(3, String(most).length) + 2}ch`;
  range.max = String(stops.length - 1);
  range.oninput = () => change(stops[range.valueAsNumber]!);
  field.onchange = () => {
    if (field.value) change(Math.max(least, Math.min(most, Math.round(field.valueAsNumber))));
    show();
  };
  store.watch(["settings", "peak_settings", "method"], show);
}

/** Goes to a value of `min_samples`, or in a report to the nearest setting that it holds. */
export function goTo(store: Store, min_samples: number): void {
  const distance = (frame: Settings) => Math.abs(frame.min_samples - min_samples);
  const frame = store.overview.report?.frames.reduce((a, b) => (distance(b) < distance(a) ? b : a));
  store.set({ settings: frame ?? { ...store.state.settings, min_samples } });
}

function describe({ overview: { title, rows, features, metric, dimensions, missing, report } }: Store): void {
  document.title = `${title} · tepui`;
  byId("title").textContent = title;
  const facts = [counted(rows, "row"), counted(features, "feature"), metric];
  if (dimensions) facts.push(`moved to ${counted(dimensions, "dimension")}`);
  if (missing.length) facts.push(`${whole(missing.length)} unusable`);
  byId("about").textContent = byId("about").title = facts.join(" · ");
  document.body.classList.toggle("report", report !== null);
}

function showSettings(store: Store): void {
  const { state, overview } = store;
  const change = (changes: Partial<Settings>) => store.set({ settings: { ...state.settings, ...changes } });
  const changePeaks = (changes: Partial<PeakSettings>) =>
    store.set({ peak_settings: { ...state.peak_settings, ...changes } });

  const all = Array.from({ length: overview.max_min_samples }, (_, at) => at + 1);
  slider(
    store,
    "min-samples",
    overview.report?.frames.map((frame) => frame.min_samples) ?? all,
    () => (state.method === "peaks" ? state.peak_settings : state.settings).min_samples,
    (value) =>
      state.method === "peaks" ? changePeaks({ min_samples: Math.max(2, value) }) : goTo(store, value),
  );
  const sizeAt = scaleLog([2, Math.max(2, overview.max_cluster_size)], [0, SIZE_STOPS]).invert;
  const sizes = new Set(Array.from({ length: SIZE_STOPS + 1 }, (_, stop) => Math.round(sizeAt(stop))));
  slider(
    store,
    "min-cluster-size",
    [...sizes],
    () => state.settings.min_cluster_size,
    (min_cluster_size) => change({ min_cluster_size }),
  );
  for (const input of byId("size").querySelectorAll("input")) input.disabled = overview.report !== null;

  const box = (id: string, isOn: () => boolean, toggle: (on: boolean) => void) => {
    const input = byId<HTMLInputElement>(id);
    input.onchange = () => toggle(input.checked);
    store.watch(["settings", "peak_settings"], () => {
      input.checked = isOn();
    });
  };
  box(
    "assign-noise",
    () => state.settings.assign_noise,
    (assign_noise) => change({ assign_noise }),
  );
  box(
    "leaves",
    () => state.settings.leaves,
    (leaves) => change({ leaves }),
  );
  box(
    "halo",
    () => state.peak_settings.halo,
    (halo) => changePeaks({ halo }),
  );
  box(
    "knn",
    () => state.peak_settings.kernel === "knn",
    (on) => changePeaks({ kernel: on ? "knn" : "gaussian", corner: null }),
  );

  byId("reset").onclick = () => store.set({ settings: overview.start, layer: 0 });
  store.watch(["settings"], () => {
    byId<HTMLButtonElement>("reset").disabled =
      JSON.stringify(state.settings) === JSON.stringify(overview.start);
  });
}

function showMethods(store: Store): void {
  const { state, overview } = store;
  const other = overview.report?.other;
  const methods = {
    ...(other && { other: other.method.toUpperCase() }),
    hdbscan: "HDBSCAN",
    peaks: "Density peaks",
  };
  const showMethod = segments<Method>("method", methods, (method) => {
    if (method === "other") store.set({ settings: overview.start });
    // Centres are picked in the decision graph, and only HDBSCAN has a sweep.
    if (method === "peaks" || (method === "other" && state.dock === "sweep")) store.set({ dock: "plots" });
    store.set({ method });
  });
  const eps = other?.eps ? ` · eps ${other.eps[1]}` : "";
  byId("other-options").textContent = `min_samples ${overview.start.min_samples}${eps}`;
  store.watch(["method", "peak_settings"], () => {
    const { method, peak_settings } = state;
    showMethod(method);
    const visible = {
      samples:
        method === "hdbscan" || (method === "peaks" && peak_settings.kernel === "knn" && !overview.report),
      size: method === "hdbscan",
      reset: method === "hdbscan",
      "selection-options": method === "hdbscan",
      "peak-options": method === "peaks",
      "other-options": method === "other",
      "tree-view": method === "hdbscan",
      "reachability-view": method !== "peaks",
      "decision-view": method === "peaks",
    };
    for (const [id, isVisible] of Object.entries(visible)) byId(id).hidden = !isVisible;
  });
}

function showTheme(store: Store): void {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const isDark = () => store.state.is_dark ?? system.matches;
  const follow = () => {
    byId("theme").ariaPressed = String(isDark());
    store.set({ theme: switchTheme(isDark()) });
  };
  system.onchange = follow;
  byId("theme").onclick = () => store.set({ is_dark: isDark() === system.matches ? !isDark() : null });
  store.watch(["is_dark"], follow);
}

export function showControls(store: Store): void {
  describe(store);
  showTheme(store);
  showSettings(store);
  showMethods(store);
}

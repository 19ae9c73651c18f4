// The title, the sliders and the switches.

import { scaleLog } from "d3-scale";
import { hasClasses } from "./answers";
import { byId, counted, segments, whole } from "./dom";
import type { Colouring, Method, PeakSettings, Settings } from "./protocol";
import type { Store } from "./store";

const SIZE_STOPS = 160;

/** Ties a slider with these stops to a number field, and returns the function that shows a value. */
function slider(id: string, stops: number[], change: (value: number) => void): (value: number) => void {
  const [field, range] = [byId<HTMLInputElement>(id), byId<HTMLInputElement>(`${id}-slider`)];
  range.max = String(stops.length - 1);
  field.max = String(stops.at(-1));
  range.oninput = () => change(stops[range.valueAsNumber]!);
  field.onchange = () => field.value && field.reportValidity() && change(field.valueAsNumber);
  return (value) => {
    field.value = String(value);
    range.value = String(stops.findLastIndex((stop) => stop <= value));
    range.ariaValueText = String(value);
  };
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
  if (missing) facts.push(`${whole(missing)} unusable`);
  byId("about").textContent = facts.join(" · ");
  document.body.classList.toggle("report", report !== undefined);
}

function showSettings(store: Store): void {
  const { state, overview } = store;
  const change = (changes: Partial<Settings>) => store.set({ settings: { ...state.settings, ...changes } });
  const changePeaks = (changes: Partial<PeakSettings>) =>
    store.set({ peakSettings: { ...state.peakSettings, ...changes } });

  const all = Array.from({ length: overview.max_min_samples }, (_, at) => at + 1);
  const samples = overview.report?.frames.map((frame) => frame.min_samples) ?? all;
  const showSamples = slider("min-samples", samples, (value) => goTo(store, value));
  const sizeAt = scaleLog([2, overview.max_cluster_size], [0, SIZE_STOPS]).invert;
  const sizes = new Set(Array.from({ length: SIZE_STOPS + 1 }, (_, stop) => Math.round(sizeAt(stop))));
  const showSize = slider("min-cluster-size", [...sizes], (min_cluster_size) => change({ min_cluster_size }));
  for (const input of byId("size").querySelectorAll("input")) input.disabled = overview.report !== undefined;

  const box = (id: string, isOn: boolean, toggle: (on: boolean) => void) => {
    const input = byId<HTMLInputElement>(id);
    input.checked = isOn;
    input.onchange = () => toggle(input.checked);
  };
  box("assign-noise", state.settings.assign_noise, (assign_noise) => change({ assign_noise }));
  box("leaves", state.settings.leaves, (leaves) => change({ leaves }));
  box("halo", state.peakSettings.halo, (halo) => changePeaks({ halo }));
  box("knn", state.peakSettings.kernel === "knn", (on) =>
    changePeaks({ kernel: on ? "knn" : "gaussian", corner: null }),
  );
  byId("automatic").onclick = () => changePeaks({ corner: null });

  store.watch(["settings"], () => {
    showSamples(state.settings.min_samples);
    showSize(state.settings.min_cluster_size);
  });
}

function showChoices(store: Store): void {
  const { state, overview } = store;
  const other = overview.report?.other;
  const methods = {
    ...(other && { other: other.toUpperCase() }),
    hdbscan: "HDBSCAN",
    peaks: "Density peaks",
  };
  const showMethod = segments<Method>("method", methods, (method) => store.set({ method }));
  store.watch(["method", "peakSettings"], () => {
    const { method, peakSettings } = state;
    showMethod(method);
    const visible = {
      samples:
        method === "hdbscan" || (method === "peaks" && peakSettings.kernel === "knn" && !overview.report),
      size: method === "hdbscan",
      "selection-options": method === "hdbscan",
      "peak-options": method === "peaks",
      "tree-view": method === "hdbscan",
      "sweep-view": method !== "peaks",
      "decision-view": method === "peaks",
    };
    for (const [id, isVisible] of Object.entries(visible)) byId(id).hidden = !isVisible;
    byId<HTMLButtonElement>("automatic").disabled = !peakSettings.corner;
  });

  const colourings = {
    cluster: "Cluster",
    class: "Class",
    confidence: "Confidence",
    outlier: "Outlier score",
  };
  const showColour = segments<Colouring>("colour", colourings, (colour) => store.set({ colour }));
  store.watch(["colour", "known", "partition"], () => {
    const available = {
      cluster: true,
      class: hasClasses(store),
      confidence: hasClasses(store) || state.partition?.strengths,
      outlier: state.partition?.outliers ?? state.clusters,
    };
    showColour(state.colour, (colour) => Boolean(available[colour]));
  });
}

export function showControls(store: Store): void {
  describe(store);
  showSettings(store);
  showChoices(store);
}

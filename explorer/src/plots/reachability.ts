// The reachability plot: a bar for each row, in the order of OPTICS, in the row's colour.

import { isAdding } from "../dom";
import { css } from "../paint";
import { theme } from "../palette";
import { rowsOf, select } from "../selection";
import type { Point, Store } from "../store";
import { distanceAxis, MARGIN, nameWriter, Plot, span } from "./plot";

const SAMPLE = 2000;

/** From a little below nearly all heights to the highest. The few lowest would take most of a log axis. */
function range(heights: Float32Array): Point {
  const step = Math.ceil(heights.length / SAMPLE);
  const sample = heights.filter((height, at) => at % step === 0 && Number.isFinite(height)).sort();
  const [low, high] = span([sample[Math.floor(sample.length / 200)] ?? 0, span(heights, 0)[1]], 0.3);
  return [low - 0.08 * (high - low), high];
}

export function showReachability(store: Store): void {
  const { state } = store;
  let heightRange: Point = [0, 1];

  const plot = new Plot("reachability", (pen) => {
    if (!state.reachability) return;
    const { rows, heights } = state.reachability;
    const eps = state.method === "other" ? store.overview.report?.other?.eps : null;
    const shown = eps ? span([...heightRange, eps[0] - 0.05, eps[0] + 0.05], 0) : heightRange;
    const y = distanceAxis(plot, shown, store.overview.metric);
    const [pixel, bottom] = [1 / devicePixelRatio, plot.height - MARGIN.bottom];
    const bar = (x: number, height: number, colour: string) => {
      pen.fillStyle = colour;
      pen.fillRect(x, Math.min(y(height), bottom - 1), pixel, Math.max(1, bottom - y(height)));
    };
    for (let x = Math.ceil(MARGIN.left / pixel) * pixel; x < plot.width - MARGIN.right; x += pixel) {
      const [first, last] = [placeAt(x), placeAt(x + pixel)];
      let highest = heights[first]!;
      for (let at = first + 1; at < last; at++) highest = Math.max(highest, heights[at]!);
      const middle = (first + last) >> 1;
      // Where rows share a column of pixels, the highest of them shows behind the middle one.
      bar(x, highest, theme.envelope);
      bar(x, heights[middle]!, css(state.paint[rows[middle]!]!));
    }
    pen.fillStyle = theme.ink;
    const row = state.hover ?? (state.selected.length === 1 ? state.selected[0]! : null);
    if (row !== null) pen.fillRect(plot.across((rows.indexOf(row) + 0.5) / rows.length) - 0.5, 0, 1, bottom);
    if (eps) {
      pen.fillRect(MARGIN.left, y(eps[0]), plot.frameWidth, 1);
      nameWriter(pen, 11)(`eps ${eps[1]}`, [MARGIN.left + 44, Math.max(8, y(eps[0]) - 8)]);
    }
  });

  function placeAt(x: number): number {
    const count = state.reachability?.rows.length ?? 0;
    return Math.max(0, Math.min(count - 1, Math.floor(plot.shareAt(x) * count)));
  }

  const pointAt = ({ offsetX }: MouseEvent) => {
    const hover = state.reachability?.rows[placeAt(offsetX)] ?? null;
    const cluster = state.partition?.labels[hover ?? -1] ?? -1;
    store.set({ hover, focus: cluster < 0 ? null : cluster });
  };
  plot.canvas.onpointermove = pointAt;
  plot.canvas.onpointerleave = () => store.set({ hover: null, focus: null });
  plot.canvas.onclick = (event) => {
    pointAt(event);
    const { partition, focus, hover } = state;
    const rows = partition && focus !== null ? rowsOf(partition, focus) : hover === null ? [] : [hover];
    select(store, rows, isAdding(event));
  };
  plot.zoomAcross();
  store.watch(["reachability"], () => {
    if (state.reachability) heightRange = range(state.reachability.heights);
  });
  store.watch(["reachability", "paint", "hover", "selected", "method"], plot.redraw);
}

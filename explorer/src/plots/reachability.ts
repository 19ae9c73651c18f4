// The reachability plot: a bar for each row, in the order of OPTICS, in the row's colour.

import { css } from "../paint";
import { INK } from "../palette";
import type { Point } from "../protocol";
import { rowsOf } from "../selection";
import type { Store } from "../store";
import { distanceAxis, MARGIN, Plot, span } from "./plot";

/** Where rows share a column of pixels, the highest of them shows behind the middle one. */
const ENVELOPE = "#e3e6eb";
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
    const y = distanceAxis(plot, heightRange, store.overview.metric);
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
      bar(x, highest, ENVELOPE);
      bar(x, heights[middle]!, css(state.paint[rows[middle]!]!));
    }
    if (state.hover !== null) {
      pen.fillStyle = INK;
      pen.fillRect(plot.across((rows.indexOf(state.hover) + 0.5) / rows.length) - 0.5, 0, 1, bottom);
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
    store.set({
      selected: partition && focus !== null ? rowsOf(partition, focus) : hover === null ? [] : [hover],
    });
  };
  plot.zoomAcross();
  store.watch(["reachability"], () => {
    if (state.reachability) heightRange = range(state.reachability.heights);
  });
  store.watch(["reachability", "paint", "hover"], plot.redraw);
}

// The decision graph of density peaks. Centres are dense, and far from any denser row.

import { scaleLinear, scaleLog, scaleSqrt } from "d3-scale";
import { brief, byId } from "../dom";
import { colourOf, theme } from "../palette";
import type { Candidate, DecisionGraph } from "../protocol";
import { standsOut } from "../selection";
import type { Point, Store } from "../store";
import { dot, MARGIN, nameWriter, type Pen, Plot, roundValues, span, type Tick, write } from "./plot";

const BELOW = 34;
const PADDING = 10;
const MAX_NAMED = 20;

/** Densities from nearest neighbours span many orders of magnitude, and so need a logarithmic axis. */
function densityAxis(values: number[], pixels: Point, isLinear: boolean) {
  const most = (pixels[1] - pixels[0]) / 50;
  if (isLinear) {
    const scale = scaleLinear([0, span(values, 0)[1] || 1], pixels).clamp(true);
    return { scale, ticks: scale.ticks(most) };
  }
  const [low, high] = span(values.map(Math.log10), 0.3);
  return {
    scale: scaleLog([10 ** low, 10 ** high], pixels).clamp(true),
    ticks: roundValues(low, high, most),
  };
}

/** On a scale of roots, the lesser centres rise from the crowd too. */
function deltaAxis(values: number[], pixels: Point) {
  const high = span(values, 0)[1] || 1;
  const ticks = [0, ...roundValues(Math.log10(high) - 1.8, Math.log10(high), (pixels[0] - pixels[1]) / 28)];
  return { scale: scaleSqrt([0, high], pixels).clamp(true), ticks };
}

export function showDecisionGraph(store: Store): void {
  const { state } = store;
  let valuesAt: ((pixels: Point) => Point) | undefined;
  const plot = new Plot("decision", (pen) => state.peaks && draw(pen, state.peaks));

  function draw(pen: Pen, peaks: DecisionGraph): void {
    const { points, centres, has_cutoff } = peaks;
    const [right, bottom] = [plot.width - MARGIN.right, plot.height - BELOW];
    const column = (at: 1 | 2) => points.map((point) => point[at]);
    const across = densityAxis(column(1), [MARGIN.left + 4, right - PADDING], has_cutoff);
    const upwards = deltaAxis(column(2), [bottom, 2 * PADDING]);
    const [x, y] = [across.scale, upwards.scale];
    valuesAt = (pixels) => [x.invert(pixels[0]), y.invert(pixels[1])];
    plot.leftAxis(
      upwards.ticks.map((value): Tick => [y(value), brief(value)]),
      "distance to a denser row",
    );
    for (const value of across.ticks) write(pen, brief(value), [x(value), bottom + 11]);
    write(pen, "density", [(MARGIN.left + right) / 2, bottom + 24]);

    const { corner } = state.peak_settings;
    if (corner) {
      const box = [x(corner[0]), 1, right - x(corner[0]), y(corner[1]) - 1] as const;
      Object.assign(pen, { fillStyle: `${theme.accent}10`, strokeStyle: theme.accent });
      pen.fillRect(...box);
      pen.strokeRect(...box);
    }
    const at = ([, density, delta]: Candidate): Point => [x(density), y(delta)];
    pen.globalAlpha = 0.6;
    for (const point of points) {
      const [left, top] = at(point);
      pen.fillStyle = colourOf(peaks, peaks.labels[point[0]]!);
      pen.fillRect(left - 1, top - 1, 2, 2);
    }
    pen.globalAlpha = 1;
    const name = nameWriter(pen, 10, 6);
    centres.slice(0, MAX_NAMED).forEach((centre, label) => {
      const [left, top] = at(centre);
      name(String(label), [left, top - 13]);
    });
    centres.forEach((centre, label) => {
      pen.globalAlpha = standsOut(state, label) ? 1 : 0.25;
      dot(pen, at(centre), centres.length > MAX_NAMED ? 3 : 4.5, colourOf(peaks, label), theme.ink);
    });
  }

  const setCorner = (corner: Point | null) =>
    store.set({ peak_settings: { ...state.peak_settings, corner } });
  const drag = (event: PointerEvent) => {
    if (!valuesAt || event.buttons !== 1 || store.overview.report) return;
    plot.canvas.setPointerCapture(event.pointerId);
    // Few digits keep the exported command short.
    const corner = valuesAt([event.offsetX, event.offsetY]).map((value) =>
      Number(value.toPrecision(3)),
    ) as Point;
    setCorner(corner);
  };
  plot.canvas.onpointerdown = drag;
  plot.canvas.onpointermove = drag;

  const fields = ["min-density", "min-delta"].map((id) => byId<HTMLInputElement>(id));
  for (const field of fields) {
    field.onchange = () => setCorner(fields.map((own) => Math.max(0, own.valueAsNumber || 0)) as Point);
  }
  byId("automatic").onclick = () => setCorner(null);
  store.watch(["peak_settings"], () => {
    const { corner } = state.peak_settings;
    for (const [at, field] of fields.entries()) field.value = String(corner?.[at] ?? "");
    byId<HTMLButtonElement>("automatic").disabled = !corner;
  });
  store.watch(["peaks", "peak_settings", "focus", "marked", "theme"], plot.redraw);
}

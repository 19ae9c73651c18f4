// The colour of each row, which the map and the reachability plot share.

import { remembered } from "./activity";
import { SOURCES, type Values, valuesOf } from "./fields";
import { ramp, theme } from "./palette";
import type { Field } from "./protocol";
import type { Store } from "./store";

/** Rows are drawn in this order. A row's paint is its red, green, blue and layer, a byte each. */
export const LAYERS = { back: 0, front: 1 };
/** A larger selection fades the other rows, and a smaller one is ringed. */
export const MAX_RINGED = 12;
/** How much of its class's colour a guess has, from no confidence to full. A labelled row has all. */
export const GUESSED: [number, number] = [0.25, 0.7];
const FRONT = LAYERS.front << 24;

/** In these fields it is the low values that deserve a look. */
export const isReversed = (field: Field): boolean => field === "confidence" || field === "probability";

const probe = document.createElement("canvas").getContext("2d")!;

function packed(colour: string): number {
  probe.fillStyle = colour;
  const rgb = Number.parseInt(probe.fillStyle.slice(1), 16);
  return (rgb >> 16) | (rgb & 0xff00) | ((rgb & 0xff) << 16);
}

export const css = (paint: number): string =>
  `rgb(${paint & 255} ${(paint >> 8) & 255} ${(paint >> 16) & 255})`;

/** The paint of each whole percentage along some colours. */
const percentages = (stops: string[]): number[] => {
  const colour = ramp(stops);
  return Array.from({ length: 101 }, (_, share) => packed(colour(share / 100)));
};

/** Returns the paint of a row from its key. */
function painter({ state }: Store, { colours, scale }: Values): (key: number, row: number) => number {
  const palette = theme.palette.map((colour) => packed(colour) | FRONT);
  if (state.colour === "class" && state.classes && colours) {
    const [{ confidences }, { labels }] = [state.classes, state.known];
    const faint = theme.palette.map((colour) => percentages(GUESSED.map(ramp([theme.paper, colour]))));
    return (key, row) =>
      labels[row]! >= 0 ? palette[colours[key]!]! : faint[colours[key]!]![confidences[row]!]!;
  }
  if (colours) return (key) => palette[colours[key]!]!;
  if (!scale) return (key) => palette[key % palette.length]!;
  const steps = percentages(theme.ramp).map((paint, share) => paint | (share >= 50 ? FRONT : 0));
  if (isReversed(state.colour)) steps.reverse();
  const [low, high] = scale.span;
  return (key) =>
    steps[Math.max(0, Math.min(100, Math.round((100 * (scale.of(key) - low)) / (high - low)) || 0))]!;
}

function paintRows(store: Store, values: Values | undefined): Uint32Array {
  // Noise is pale so that clusters stand out. Where there are none, it is all that there is to see.
  const isAllNoise = store.state.colour === "cluster" && store.state.partition?.count === 0;
  const paint = new Uint32Array(store.overview.rows).fill(packed(isAllNoise ? theme.soft : theme.noise));
  if (!values) return paint;
  const [{ keys }, paintOf] = [values, painter(store, values)];
  for (let row = 0; row < paint.length; row++) if (keys[row]! >= 0) paint[row] = paintOf(keys[row]!, row);
  return paint;
}

/** The rows that stand out from the rest, if any do. */
function singledOut({ state }: Store): Iterable<number> | null {
  const { selected, scope, found, filters, lines } = state;
  if (found || filters.length) return lines;
  return [selected, scope].find((rows) => rows && rows.length > MAX_RINGED) ?? null;
}

/** Returns `paint` itself where nothing stands out, which spares drawing the rows again. */
function highlighted(paint: Uint32Array, rows: Iterable<number> | null, { state }: Store): Uint32Array {
  const { focus, partition } = state;
  // A quarter of the colour and three of the paper, in the back layer.
  const paper = 3 * ((packed(theme.paper) >> 2) & 0x3f3f3f);
  const faded = (own: number) => ((own >> 2) & 0x3f3f3f) + paper;
  if (focus !== null && partition)
    return paint.map((own, row) => (partition.labels[row] === focus ? own | FRONT : faded(own)));
  if (!rows) return paint;
  // Noise that stands out must not look like a faded cluster.
  const [dimmed, noise, soft] = [paint.map(faded), packed(theme.noise), packed(theme.soft)];
  for (const row of rows) dimmed[row] = (paint[row] === noise ? soft : paint[row]!) | FRONT;
  return dimmed;
}

export function followColours(store: Store): void {
  const [{ state }, plain, final] = [store, remembered<Uint32Array>(), remembered<Uint32Array>()];
  store.watch([...SOURCES, "colour", "theme", "focus", "selected", "scope", "lines"], () => {
    const [values, rows] = [valuesOf(store, state.colour), singledOut(store)];
    const causes = [values?.keys, state.colour, state.theme, state.colour === "class" && state.known];
    const paint = plain(causes, () => paintRows(store, values));
    store.set({ paint: final([paint, rows, state.focus], () => highlighted(paint, rows, store)) });
  });
}

// The colour of each row, which the scatter and the reachability plot share, and its legend.

import { byId, element, swatch } from "./dom";
import { colourOf, NOISE, PALETTE, ramp, WARM } from "./palette";
import type { Groups } from "./protocol";
import type { Store } from "./store";

/** Rows are drawn in this order. A row's paint is its red, green, blue and layer, a byte each. */
export const LAYERS = { back: 0, front: 1 };
/** A larger selection fades the other rows, and a smaller one is ringed. */
export const MAX_RINGED = 12;
const MAX_LEGEND_CLASSES = 6;

/** Either groups, or a percentage for each row of which the high or the low ones matter. */
type Scheme =
  { groups: Groups; rest: string } | { shares: Uint8Array; name: string; isHighStriking: boolean };

function schemeOf({ state: { colour, classes, partition, clusters }, overview }: Store): Scheme | undefined {
  const outliers = overview.outliers ?? partition?.outliers ?? clusters?.outliers;
  if (colour === "outlier" && outliers)
    return { shares: outliers, name: "Outlier score", isHighStriking: true };
  if (colour === "class" && classes) return { groups: classes, rest: "unknown" };
  const shares = classes?.confidences ?? partition?.strengths;
  if (colour === "confidence" && shares) {
    return { shares, name: `Confidence in the ${classes ? "class" : "cluster"}`, isHighStriking: false };
  }
  return partition && { groups: partition, rest: "noise" };
}

const probe = document.createElement("canvas").getContext("2d")!;

function packed(colour: string, layer: number): number {
  probe.fillStyle = colour;
  const rgb = Number.parseInt(probe.fillStyle.slice(1), 16);
  return (rgb >> 16) | (rgb & 0xff00) | ((rgb & 0xff) << 16) | (layer << 24);
}

export const css = (paint: number): string =>
  `rgb(${paint & 255} ${(paint >> 8) & 255} ${(paint >> 16) & 255})`;

/** A quarter of the colour, on white, in the back layer. */
const faded = (paint: number): number => ((paint >> 2) & 0x3f3f3f) + 0xc0c0c0;

const PACKED_PALETTE = PALETTE.map((colour) => packed(colour, LAYERS.front));
const PACKED_NOISE = packed(NOISE, LAYERS.back);
const PACKED_RAMP = Array.from({ length: 101 }, (_, share) =>
  packed(ramp(WARM)(share / 100), share >= 50 ? LAYERS.front : LAYERS.back),
);

function paintRows(store: Store): Uint32Array {
  const scheme = schemeOf(store);
  const paint = new Uint32Array(store.overview.rows).fill(PACKED_NOISE);
  if (scheme && "groups" in scheme) {
    const { labels, colours } = scheme.groups;
    for (let row = 0; row < paint.length; row++) {
      if (labels[row]! >= 0) paint[row] = PACKED_PALETTE[colours[labels[row]!]!]!;
    }
  } else if (scheme) {
    const table = scheme.isHighStriking ? PACKED_RAMP : PACKED_RAMP.toReversed();
    for (let row = 0; row < paint.length; row++) paint[row] = table[scheme.shares[row]!]!;
  }
  return paint;
}

/** Returns `paint` itself where nothing stands out, which spares drawing the rows again. */
function highlighted(paint: Uint32Array, { state: { focus, selected, partition } }: Store): Uint32Array {
  if (focus !== null && partition) {
    return paint.map((own, row) =>
      partition.labels[row] === focus ? own | (LAYERS.front << 24) : faded(own),
    );
  }
  if (selected.length <= MAX_RINGED) return paint;
  const dimmed = paint.map(faded);
  for (const row of selected) dimmed[row] = paint[row]! | (LAYERS.front << 24);
  return dimmed;
}

function legend(store: Store): (Node | string)[] {
  const [scheme, { classes, known }] = [schemeOf(store), store.state];
  if (!scheme) return [];
  const parts: (Node | string)[] = [];
  if ("shares" in scheme) {
    const stops = scheme.isHighStriking ? WARM : WARM.toReversed();
    parts.push(`${scheme.name}: 0`, swatch(`linear-gradient(to right, ${stops.join()})`, "ramp"), "1");
  } else {
    if (scheme.groups === classes && classes.classes.length <= MAX_LEGEND_CLASSES) {
      parts.push(...classes.classes.flatMap(({ name }, at) => [swatch(colourOf(classes, at)), name]));
    }
    if (scheme.groups.labels.includes(-1)) parts.push(swatch(NOISE), scheme.rest);
  }
  return known.classes.length ? [...parts, element("span", "swatch ring"), "labelled"] : parts;
}

export function followColours(store: Store): void {
  const causes = ["colour", "partition", "classes"] as const;
  let plain = store.state.paint;
  const highlight = () => store.set({ paint: highlighted(plain, store) });
  store.watch([...causes], () => {
    plain = paintRows(store);
    highlight();
  });
  store.watch(["focus", "selected"], highlight);
  store.watch([...causes, "known"], () => byId("legend").replaceChildren(...legend(store)));
}

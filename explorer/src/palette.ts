// Colours that people with any common colour blindness can tell apart.

import { scaleLinear } from "d3-scale";
import type { Groups } from "./protocol";

/** Paul Tol's muted scheme. Its length is `COLOURS` in `colours.rs`. */
export const PALETTE = [
  "#332288",
  "#cc6677",
  "#44aa99",
  "#ddcc77",
  "#88ccee",
  "#117733",
  "#aa4499",
  "#999933",
  "#882255",
];
export const NOISE = "#cdd1d8";
export const INK = "#1c2230";
export const SOFT = "#5d6675";
export const GRID = "#eef0f4";
export const ACCENT = "#332288";

/** Both ramps darken steadily, so they read in grey too. */
export const WARM = ["#e9e4cf", "#f6c25b", "#e8763f", "#b0306a", "#3b0f70"];
export const COOL = ["#f4f7e1", "#b5dfc4", "#5cb8c4", "#2f6fb0", "#2a1f7a"];

/** The colour for each share from 0 to 1. */
export function ramp(stops: string[]): (share: number) => string {
  const shares = stops.map((_, at) => at / (stops.length - 1));
  return scaleLinear<string>(shares, stops).clamp(true);
}

export const colourOf = ({ colours }: Groups, group: number): string =>
  PALETTE[colours[group] ?? -1] ?? NOISE;

// The two themes, in colours that people with any common colour blindness can tell apart.

import { scaleLinear } from "d3-scale";

const LIGHT = {
  /** Paul Tol's muted scheme. Its length is `COLOURS` in `colours.rs`. */
  palette: [
    "#332288",
    "#cc6677",
    "#44aa99",
    "#ddcc77",
    "#88ccee",
    "#117733",
    "#aa4499",
    "#999933",
    "#882255",
  ],
  /** It moves steadily away from the paper, so it reads in grey too. */
  ramp: ["#e2dcc0", "#f6c25b", "#e8763f", "#b0306a", "#3b0f70"],
  paper: "#ffffff",
  ink: "#1c2230",
  soft: "#5d6675",
  noise: "#c4c9d2",
  branch: "#b4bac6",
  envelope: "#e3e6eb",
  grid: "#eef0f4",
  accent: "#332288",
};

export type Theme = typeof LIGHT;

const DARK: Theme = {
  /** The same hues, with the three darkest lightened. */
  palette: [
    "#8473f0",
    "#e07f8f",
    "#44b8a5",
    "#e3d27c",
    "#9ad6f5",
    "#3a9c4e",
    "#cf66bd",
    "#a3a338",
    "#b8436f",
  ],
  ramp: ["#414863", "#7d4f9e", "#d1567a", "#f59a4a", "#fdf0a0"],
  paper: "#181b22",
  ink: "#e8eaf0",
  soft: "#9ba3b3",
  noise: "#474d5a",
  branch: "#5c6373",
  envelope: "#2d323d",
  grid: "#262a34",
  accent: "#b0a5ff",
};

/** The colours that canvases are drawn in. `style.css` has the same for the elements. */
export let theme = LIGHT;

export function switchTheme(isDark: boolean): Theme {
  document.documentElement.style.colorScheme = isDark ? "dark" : "light";
  theme = isDark ? DARK : LIGHT;
  return theme;
}

export const COOL = ["#f4f7e1", "#b5dfc4", "#5cb8c4", "#2f6fb0", "#2a1f7a"];

/** The colour for each share from 0 to 1. */
export function ramp(stops: string[]): (share: number) => string {
  const shares = stops.map((_, at) => at / (stops.length - 1));
  return scaleLinear<string>(shares, stops).clamp(true);
}

export const colourOf = ({ colours }: { colours: ArrayLike<number> }, group: number): string =>
  theme.palette[colours[group] ?? -1] ?? theme.noise;

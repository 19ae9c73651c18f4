// The choice of what the colours mean, and their key.

import { byId, element, swatch, whole } from "./dom";
import { columns, fieldFrom, fieldName, results, SOURCES, spelled, valuesOf } from "./fields";
import { GUESSED, isReversed } from "./paint";
import { colourOf, ramp, theme } from "./palette";
import type { Field } from "./protocol";
import type { Store } from "./store";

const MAX_CATEGORIES = 9;

const MEANINGS: Partial<Record<Field, string>> = {
  outlier: "as in tepui outliers, which flags a row above 0.5",
  glosh: "how far a row is from the densest part of its cluster, at these sizes",
  probability: "how firmly a row is in its cluster",
  confidence: "the chance that the class is right",
  doubt: "the chance that the label is wrong",
};

const entry = (mark: HTMLElement, words: string) => element("span", "entry", mark, words);

function key(store: Store): (Node | string)[] {
  const { colour, outliers, partition } = store.state;
  const values = valuesOf(store, colour);
  if (!values) return [];
  const { categories, colours, scale } = values;
  if (colour === "cluster") return partition?.noise ? [entry(swatch(theme.noise), "noise")] : [];
  if (categories && colours) {
    const largest = [...categories.entries()].sort((a, b) => b[1].size - a[1].size).slice(0, MAX_CATEGORIES);
    const parts = largest.map(([at, { name }]) => entry(swatch(colourOf({ colours }, at)), name));
    const rest = categories.length - largest.length;
    if (rest) parts.push(element("span", "", `and ${whole(rest)} more, whose colours repeat`));
    if (colour !== "class") return parts;
    const faint = GUESSED.map(ramp([theme.paper, theme.ink]));
    return [
      entry(swatch(`linear-gradient(to right, ${faint.join()})`, "ramp short"), "guessed, by confidence"),
      ...parts,
    ];
  }
  if (!scale) return ["Too many values to list; equal ones share a colour"];
  const stops = isReversed(colour) ? theme.ramp.toReversed() : theme.ramp;
  const [low, high] = scale.span.map((end) => spelled(end, scale.areDates)) as [string, string];
  const meaning =
    colour === "outlier" && outliers?.are_glosh ? "the scores of this command" : MEANINGS[colour];
  const bar = element(
    "span",
    "entry",
    low,
    swatch(`linear-gradient(to right, ${stops.join()})`, "ramp"),
    high,
  );
  return [bar, element("span", "", fieldName(store, colour) + (meaning ? `: ${meaning}` : ""))];
}

/** Fills a menu with the results and the columns. */
export function offerFields(store: Store, menu: HTMLSelectElement, except?: Field): void {
  const group = (label: string, fields: Field[]) => {
    const options = fields
      .filter((field) => field !== except)
      .map((field) => new Option(fieldName(store, field), String(field)));
    return Object.assign(element("optgroup", "", ...options), { label });
  };
  menu.replaceChildren(group("Results", results(store)), group("Columns", columns(store)));
}

export function showLegend(store: Store): void {
  const [{ state }, menu] = [store, byId<HTMLSelectElement>("colour")];
  menu.onchange = () => {
    const colour = fieldFrom(menu.value);
    const side =
      colour === "cluster" ? "clusters" : colour === "class" || colour === "label" ? "classes" : state.side;
    store.set({ colour, side });
  };
  let offered = "";
  store.watch([...SOURCES, "colour", "theme"], () => {
    // Filling the menu again would close it.
    const fields = String(results(store).map((field) => fieldName(store, field)));
    if (fields !== offered) offerFields(store, menu);
    [offered, menu.value] = [fields, String(state.colour)];
    const ring = state.known.classes.length ? [entry(element("span", "swatch ring"), "labelled")] : [];
    byId("legend").replaceChildren(...ring, ...key(store));
  });
}

// The names on the map: those of a coarse layer from afar, and finer ones as it is zoomed.

import { shortened } from "../dom";
import { layerIn, nameOf } from "../names";
import { nameWriter, type Plot } from "../plots/plot";
import type { Class } from "../protocol";
import type { State, Store } from "../store";
import type { Camera } from "./camera";

/** The square pixels of the map for each name. */
const ROOM = 11_000;
/** A layer is shown if it has up to this many times the names that there is room for. The largest are written. */
const CROWDING = 1.6;
const LETTERS = 30;
/** Each layer finer than the chosen one waits for this much more zoom. */
const ZOOM_STEP = 2.5;
/** A group within this many pixels above and below would be hidden by its name, which then stands above it. */
const FLAT = 16;

/** Those of the chosen layer, where a number stands in for a name that is absent. */
function shownClusters(state: State): Class[] {
  const listed = state.partition?.listed ?? [];
  return listed.map((cluster, label) => ({ ...cluster, name: nameOf(state, label)?.name || String(label) }));
}

function candidates(state: State, zoom: number, fits: (groups: Class[]) => boolean): Class[] {
  const { colour, known, partition, names, focus, marked } = state;
  // Guesses may lie anywhere, so a class is named where its labels are.
  if (colour === "class" || colour === "label") return known.classes.toSorted((a, b) => b.size - a.size);
  const own = shownClusters(state);
  if (focus !== null) return own.slice(focus, focus + 1);
  const chosen = names && partition && nameOf(state, 0) ? layerIn(names, partition.count) : -1;
  const layers =
    chosen < 0 ? [own] : names!.layers.map(({ clusters }, at) => (at === chosen ? own : clusters));
  const finest = Math.max(0, chosen - Math.max(0, Math.floor(Math.log(zoom) / Math.log(ZOOM_STEP))));
  // The user who picks a layer wants its names, even if only the largest have room.
  const offered = layers.slice(finest, state.layer ? Math.max(0, chosen) + 1 : undefined);
  const named = offered.filter((groups) => groups.some(({ name }) => name));
  return [...own.filter((_, label) => marked.has(label)), ...(named.find(fits) ?? named.at(-1) ?? [])];
}

export function writeNames({ state, overview }: Store, plot: Plot, camera: Camera): void {
  const most = Math.max(8, (plot.width * plot.height) / ROOM);
  const seen = (groups: Class[]) =>
    groups.filter(({ name, size, spot }) => name && size > 0 && camera.sees(camera.pixelOf(spot)));
  const groups = seen(candidates(state, camera.zoom, (groups) => seen(groups).length <= CROWDING * most));
  const [write, written, { unit }] = [nameWriter(plot.pen, 11.5, 5), [] as string[], camera];
  const piles = overview.picture.piles.map(([row]) => camera.pixelOf(camera.positionOf(row)));
  for (const { name, spot, spread } of groups) {
    const [[x, y], height] = [camera.pixelOf(spot), spread[1] * unit[1]];
    const isOnPile = piles.some((pile) => Math.abs(pile[1] - y) < FLAT && Math.abs(pile[0] - x) < 4 * FLAT);
    const lift = height < FLAT || isOnPile ? Math.max(Math.min(height, FLAT), 10) + 9 : 0;
    const at = Math.min(plot.height - 22, y - lift < 8 ? y + lift : y - lift);
    plot.pen.globalAlpha = state.marked.size && written.length >= state.marked.size ? 0.5 : 1;
    if (written.length < most && write(shortened(name, LETTERS), [x, at])) written.push(name);
  }
  plot.pen.globalAlpha = 1;
  plot.canvas.ariaLabel = `Map of the rows: ${written.join("; ")}`;
}

// The condensed tree. Each cluster hangs from its parent, and narrows as its rows become noise.

import { byId, isAdding } from "../dom";
import { colourOf, theme } from "../palette";
import type { Clusters, Icicle } from "../protocol";
import { rowsOf, select, standsOut } from "../selection";
import type { Store } from "../store";
import { distanceAxis, nameWriter, type Pen, Plot, span } from "./plot";

/** The least width of a selected cluster that has its number written on it. */
const NAMED_WIDTH = 13;

/** The room of a selected cluster with all that hangs from it. */
interface Box {
  left: number;
  right: number;
  top: number;
  bottom: number;
}

const heightOf = ([height]: Icicle["outline"][number]) => height ?? Number.POSITIVE_INFINITY;

export function showTree(store: Store): void {
  const { state } = store;
  let boxes = new Map<number, Box>();

  /** The tree marks the selected clusters, which are not those of another layer. */
  const isLinked = () => state.partition === state.clusters;

  const plot = new Plot("tree", (pen) => state.clusters && draw(pen, state.clusters));

  function draw(pen: Pen, clusters: Clusters): void {
    const { tree } = clusters;
    const [low, high] = span(
      tree.flatMap(({ outline }) => outline.map(heightOf)),
      0.3,
    );
    const y = distanceAxis(plot, [low, high + 0.06 * (high - low)], store.overview.metric);
    const shapes = tree.map(({ centre, outline, cluster, parent }) => {
      let level = 0;
      const steps = outline.map((step) => {
        level = Math.max(level, y(heightOf(step)));
        return { y: level, half: Math.max(0.5, (plot.across(step[1]) - plot.across(0)) / 2) };
      });
      return {
        x: plot.across(centre),
        top: steps[0]!.y,
        half: steps[0]!.half,
        bottom: level,
        steps,
        cluster,
        parent,
      };
    });

    boxes = new Map();
    for (const { x, half, top, bottom, cluster } of shapes) {
      if (cluster === null) continue;
      const box = boxes.get(cluster) ?? { left: x, right: x, top, bottom };
      const [left, right] = [Math.min(box.left, x - half), Math.max(box.right, x + half)];
      boxes.set(cluster, { left, right, top: box.top, bottom: Math.max(box.bottom, bottom) });
    }
    const { count } = clusters;
    const shaded = `${boxes.size < count ? `${boxes.size} of the ` : "the "}clusters are shaded`;
    byId("tree-hint").textContent = boxes.size
      ? shaded
      : count
        ? "none of these clusters is a node of it"
        : "";
    const strength = (cluster: number | null) => (!isLinked() || standsOut(state, cluster) ? 1 : 0.3);
    // Elsewhere the palette may stand for something else now.
    const colour = (cluster: number) =>
      isLinked() && state.colour === "cluster" ? colourOf(clusters, cluster) : theme.soft;
    for (const [cluster, { left, right, top, bottom }] of boxes) {
      Object.assign(pen, { fillStyle: colour(cluster), globalAlpha: 0.13 * strength(cluster) });
      pen.fillRect(left, top, right - left, bottom - top);
      if (!isLinked() || !state.marked.has(cluster)) continue;
      Object.assign(pen, { strokeStyle: theme.ink, globalAlpha: 1 });
      pen.strokeRect(left - 1.5, top - 1.5, right - left + 3, bottom - top + 3);
    }
    for (const { x, top, steps, cluster, parent } of shapes) {
      const above = shapes[parent ?? -1];
      pen.globalAlpha = strength(cluster);
      if (above) {
        pen.fillStyle = above.cluster === null ? theme.branch : colour(above.cluster);
        pen.fillRect(above.x, top - 0.4, x - above.x, 0.8);
      }
      pen.fillStyle = cluster === null ? theme.noise : colour(cluster);
      pen.beginPath();
      for (const step of steps) pen.lineTo(x - step.half, step.y);
      for (const step of steps.toReversed()) pen.lineTo(x + step.half, step.y);
      pen.fill();
    }
    pen.globalAlpha = 1;
    const name = nameWriter(pen, 10);
    for (const [cluster, { left, right, top }] of [...boxes].sort((a, b) => a[0] - b[0])) {
      if (isLinked() && (right - left >= NAMED_WIDTH || cluster === state.focus))
        name(String(cluster), [(left + right) / 2, top + 10]);
    }
  }

  const clusterAt = ({ offsetX }: MouseEvent) =>
    [...boxes].find(([, box]) => offsetX >= box.left - 1 && offsetX <= box.right + 1)?.[0] ?? null;
  plot.canvas.onpointermove = (event) => store.set({ focus: isLinked() ? clusterAt(event) : null });
  plot.canvas.onpointerleave = () => store.set({ focus: null });
  plot.canvas.onclick = (event) => {
    const cluster = clusterAt(event);
    select(
      store,
      cluster === null || !state.clusters ? [] : rowsOf(state.clusters, cluster),
      isAdding(event),
    );
  };
  plot.zoomAcross();
  store.watch(["partition", "focus", "marked", "colour", "theme"], plot.redraw);
}

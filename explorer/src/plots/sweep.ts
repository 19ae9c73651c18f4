// The sweep: how far the hierarchies of each two values of min_samples agree, and which values stand for the rest.

import { goTo } from "../controls";
import { button, byId, counted, element, percent, refill } from "../dom";
import { COOL, ramp, theme } from "../palette";
import type { Sweep } from "../protocol";
import type { Store } from "../store";
import { dot, type Pen, Plot, span, write } from "./plot";

const [LEFT, TOP, BELOW, BESIDE] = [30, 8, 22, 36];
const LABEL_ROOM = 17;

export function showSweep(store: Store): void {
  const { state } = store;
  const hint = byId("sweep-hint");
  const usualHint = hint.textContent;
  const plot = new Plot("agreement", (pen) => state.sweep && draw(pen, state.sweep));
  const side = () => Math.min(plot.width - LEFT - BESIDE, plot.height - TOP - BELOW);
  const choose = (min_samples: number) => {
    store.set({ method: "hdbscan" });
    goTo(store, min_samples);
  };

  function draw(pen: Pen, { settings, agreement, representatives, best }: Sweep): void {
    const [count, cell, colour] = [settings.length, side() / settings.length, ramp(COOL)];
    const [least] = span(agreement, 0.01);
    const edge = (place: number) => Math.round(place * cell * devicePixelRatio) / devicePixelRatio;
    agreement.forEach((index, at) => {
      const [column, row] = [at % count, count - 1 - Math.floor(at / count)];
      pen.fillStyle = colour((index - least) / (1 - least));
      pen.fillRect(
        LEFT + edge(column),
        TOP + edge(row),
        edge(column + 1) - edge(column),
        edge(row + 1) - edge(row),
      );
    });
    const [x, y] = [
      (place: number) => LEFT + (place + 0.5) * cell,
      (place: number) => TOP + side() - (place + 0.5) * cell,
    ];
    const every = Math.ceil(LABEL_ROOM / cell);
    settings.forEach(({ min_samples }, place) => {
      if ((count - 1 - place) % every) return;
      write(pen, String(min_samples), [x(place), TOP + side() + 10]);
      write(pen, String(min_samples), [LEFT - 5, y(place)], "right");
    });
    for (const place of representatives) dot(pen, [x(place), y(place)], 2.5, "white");
    pen.lineWidth = 1.2;
    if (best !== null) dot(pen, [x(best), y(best)], 4, "#f6c25b", "black");
    const current = settings.findLastIndex(({ min_samples }) => min_samples <= state.settings.min_samples);
    pen.fillStyle = theme.accent;
    pen.beginPath();
    for (const [right, up] of [
      [0, 1],
      [-4, 7],
      [4, 7],
    ] as const)
      pen.lineTo(x(Math.max(0, current)) + right, TOP - up);
    pen.fill();

    const [left, scale] = [LEFT + side() + 15, pen.createLinearGradient(0, TOP + side() - 14, 0, TOP + 14)];
    for (const [at, stop] of COOL.entries()) scale.addColorStop(at / (COOL.length - 1), stop);
    pen.fillStyle = scale;
    pen.fillRect(left, TOP + 14, 6, side() - 28);
    write(pen, "1", [left + 3, TOP + 5]);
    write(pen, least.toFixed(2), [left + 3, TOP + side() - 5]);
  }

  const cellAt = ({ offsetX, offsetY }: MouseEvent) => {
    const settings = state.sweep?.settings ?? [];
    const place = (offset: number) => Math.floor((offset / side()) * settings.length);
    const [column, row] = [place(offsetX - LEFT), place(TOP + side() - offsetY)];
    const [first, second] = [settings[column], settings[row]];
    return (
      first && second && { first, second, index: state.sweep!.agreement[row * settings.length + column]! }
    );
  };
  plot.canvas.onpointermove = (event) => {
    const cell = cellAt(event);
    hint.textContent = cell
      ? `${cell.first.min_samples} gives ${counted(cell.first.clusters, "cluster")}, and agrees with ` +
        `${cell.second.min_samples} by ${cell.index.toFixed(3)}`
      : usualHint;
    plot.canvas.style.cursor = cell ? "pointer" : "";
  };
  plot.canvas.onpointerleave = () => {
    hint.textContent = usualHint;
  };
  plot.canvas.onclick = (event) => {
    const cell = cellAt(event);
    if (cell) choose(cell.first.min_samples);
  };

  store.watch(["sweep", "settings", "theme"], () => {
    plot.redraw();
    if (!state.sweep) return;
    const { settings, representatives, best } = state.sweep;
    const buttons = settings.flatMap(({ min_samples, clusters, noise, score }, place) => {
      if (best === null || (place !== best && !representatives.includes(place))) return [];
      const facts = `${counted(clusters, "cluster")}, ${percent(noise / store.overview.rows)} noise`;
      const line = button("", () => choose(min_samples), element("strong", "", String(min_samples)), facts);
      if (place === best) line.append(element("em", "", "Recommended"));
      line.title = `min_samples ${min_samples} scores ${score.toFixed(3)}`;
      line.ariaPressed = String(min_samples === state.settings.min_samples);
      line.dataset.key = String(min_samples);
      return [line];
    });
    const heading =
      best === null ? "No value gives a cluster at this min_cluster_size" : "Representative values";
    refill(byId("representatives"), [element("p", "", heading), ...buttons]);
  });
  store.watch(["sweeping"], () => byId("sweep-panel").classList.toggle("stale", state.sweeping));
}

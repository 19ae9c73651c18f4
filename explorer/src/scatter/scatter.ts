// The scatter plot: pointing at rows, and selecting them by click and by lasso.

import { polygonContains } from "d3-polygon";
import { complain } from "../activity";
import { byId } from "../dom";
import { ACCENT } from "../palette";
import { type Pen, Plot, span } from "../plots/plot";
import type { Point } from "../protocol";
import { rowsWhere } from "../selection";
import type { Store } from "../store";
import { Camera } from "./camera";
import { Card } from "./card";
import { Marks } from "./marks";
import { Points } from "./points";

/** How many pixels from a row the pointer may be. */
const REACH = 10;
/** The pixels between the corners of a lasso. */
const LASSO_STEP = 5;
/** The share of the view that framed rows fill. */
const FRAMED = 0.6;

const pixelOf = (event: MouseEvent): Point => [event.offsetX, event.offsetY];

export class Scatter {
  private readonly plot = new Plot("scatter", (pen) => this.draw(pen));
  private readonly camera: Camera;
  private readonly marks: Marks;
  private readonly card: Card;
  private points?: Points;
  private lasso: Point[] | null = null;
  /** Whether the last press drew a lasso, in which case its click selects nothing. */
  private wasLasso = false;

  constructor(private readonly store: Store) {
    const { plot } = this;
    const tool = byId("lasso");
    const isLasso = (event: MouseEvent) => event.shiftKey || tool.ariaPressed === "true";
    this.camera = new Camera(plot, store.overview, (event) => !isLasso(event));
    this.marks = new Marks(store, plot, this.camera);
    this.card = new Card(store, plot.redraw);
    try {
      this.points = new Points(byId("points"), store.overview.positions, plot.redraw);
    } catch (error) {
      complain(error);
    }
    tool.onclick = () => {
      tool.ariaPressed = String(plot.canvas.classList.toggle("lasso"));
    };
    byId("fit").onclick = () => this.camera.reset();

    plot.canvas.onpointerdown = (event) => {
      this.wasLasso = false;
      if (event.button || !isLasso(event)) return;
      event.preventDefault();
      plot.canvas.setPointerCapture(event.pointerId);
      this.lasso = [pixelOf(event)];
    };
    plot.canvas.onpointermove = (event) => this.move(event);
    plot.canvas.onpointerup = () => this.closeLasso();
    plot.canvas.onpointerleave = () => store.set({ hover: null });
    plot.canvas.onclick = (event) => this.click(event);
    store.watch(["paint", "known", "hover", "selected"], plot.redraw);
  }

  /** Moves a row into view, if it is not. */
  reveal(row: number): void {
    const position = this.camera.positionOf(row);
    if (!this.camera.sees(this.camera.pixelOf(position), REACH)) this.camera.moveTo(position);
  }

  /** Zooms to these rows. */
  frame(rows: number[]): void {
    const extent = (axis: number) =>
      span(
        rows.map((row) => this.store.overview.positions[2 * row + axis]!),
        1e-4,
      );
    const [[left, right], [bottom, top], { unit }] = [extent(0), extent(1), this.camera];
    const fit = Math.min(
      this.plot.width / unit[0] / (right - left),
      this.plot.height / unit[1] / (top - bottom),
    );
    this.camera.moveTo([(left + right) / 2, (bottom + top) / 2], FRAMED * fit);
  }

  private draw(pen: Pen): void {
    const [{ camera, plot }, { paint, hover, selected }] = [this, this.store.state];
    this.points?.draw(
      paint,
      camera.positionAt([plot.width / 2, plot.height / 2]),
      camera.unit,
      camera.dotSize,
    );
    this.marks.draw();
    if (this.lasso) {
      Object.assign(pen, { fillStyle: `${ACCENT}14`, strokeStyle: ACCENT, lineWidth: 1.5 }).beginPath();
      for (const corner of this.lasso) pen.lineTo(...corner);
      pen.fill("evenodd");
      pen.stroke();
    }
    const row = hover ?? (selected.length === 1 ? selected[0]! : null);
    const pixel = row === null ? null : camera.pixelOf(camera.positionOf(row));
    this.card.show(row, pixel && camera.sees(pixel) ? pixel : null);
  }

  private move(event: PointerEvent): void {
    const [pixel, last] = [pixelOf(event), this.lasso?.at(-1)];
    if (last && Math.hypot(pixel[0] - last[0], pixel[1] - last[1]) >= LASSO_STEP) {
      this.lasso?.push(pixel);
      this.plot.redraw();
    }
    this.store.set({ hover: event.buttons ? null : this.nearest(pixel) });
  }

  private click(event: MouseEvent): void {
    if (this.wasLasso) return;
    const [row, isAdding] = [this.nearest(pixelOf(event)), event.shiftKey || event.ctrlKey || event.metaKey];
    const before = isAdding ? this.store.state.selected : [];
    const others = before.filter((other) => other !== row);
    this.store.set({ selected: row === null || others.length < before.length ? others : [...others, row] });
  }

  private closeLasso(): void {
    const polygon = this.lasso?.map((pixel) => this.camera.positionAt(pixel)) ?? [];
    [this.lasso, this.wasLasso] = [null, polygon.length > 2];
    this.plot.redraw();
    if (!this.wasLasso) return;
    const extent = (axis: 0 | 1) =>
      span(
        polygon.map((corner) => corner[axis]),
        0,
      );
    const [[left, right], [bottom, top], { positions, rows }] = [extent(0), extent(1), this.store.overview];
    const isInside = (row: number) => {
      const [x, y] = [positions[2 * row]!, positions[2 * row + 1]!];
      return x >= left && x <= right && y >= bottom && y <= top && polygonContains(polygon, [x, y]);
    };
    this.store.set({ selected: rowsWhere(rows, isInside) });
  }

  private nearest(pixel: Point): number | null {
    const [[x, y], [across, upwards]] = [this.camera.positionAt(pixel), this.camera.unit];
    const { positions, rows } = this.store.overview;
    let [nearest, least]: [number | null, number] = [null, REACH ** 2];
    for (let row = 0; row < rows; row++) {
      const squared =
        ((positions[2 * row]! - x) * across) ** 2 + ((positions[2 * row + 1]! - y) * upwards) ** 2;
      if (squared < least) [nearest, least] = [row, squared];
    }
    return nearest;
  }
}

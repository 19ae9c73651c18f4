// The scatter plot: pointing at rows, and selecting them by click and by lasso.

import { polygonContains } from "d3-polygon";
import { byId, isAdding } from "../dom";
import { theme } from "../palette";
import { type Pen, Plot, span } from "../plots/plot";
import { rowsWhere, select, toggle } from "../selection";
import type { Point, Store } from "../store";
import { Camera } from "./camera";
import { Marks } from "./marks";
import { Pixels } from "./pixels";
import { Points } from "./points";
import { Tip } from "./tip";

/** How many pixels from a row the pointer may be. */
const REACH = 10;
/** The pixels between the corners of a lasso. */
const LASSO_STEP = 5;
/** The share of the view that framed rows fill. */
const FRAMED = 0.6;

/** What each key moves the view by, and zooms it by. */
const KEYS: Record<string, [pixels: Point, factor: number]> = {
  ArrowLeft: [[-60, 0], 1],
  ArrowRight: [[60, 0], 1],
  ArrowUp: [[0, -60], 1],
  ArrowDown: [[0, 60], 1],
  "+": [[0, 0], 1.5],
  "=": [[0, 0], 1.5],
  "-": [[0, 0], 1 / 1.5],
};

const pixelOf = (event: MouseEvent): Point => [event.offsetX, event.offsetY];

export class Scatter {
  private readonly plot = new Plot("scatter", (pen) => this.draw(pen));
  private readonly camera: Camera;
  private readonly marks: Marks;
  private readonly tip: Tip;
  private readonly points: Points | Pixels;
  private lasso: Point[] | null = null;
  /** Whether the last press drew a lasso, in which case its click selects nothing. */
  private wasLasso = false;

  constructor(private readonly store: Store) {
    const { plot } = this;
    const tool = byId("lasso");
    const isLasso = (event: MouseEvent) => event.shiftKey || tool.ariaPressed === "true";
    this.camera = new Camera(plot, store.overview, (event) => !isLasso(event));
    this.marks = new Marks(store, plot, this.camera);
    this.tip = new Tip(store, plot.redraw);
    const [canvas, { positions }] = [byId<HTMLCanvasElement>("points"), store.overview];
    this.points = Points.on(canvas, positions, plot.redraw) ?? new Pixels(canvas, positions);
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
    plot.canvas.onpointerup = (event) => this.closeLasso(isAdding(event));
    plot.canvas.onpointerleave = () => store.set({ hover: null });
    plot.canvas.onclick = (event) => this.click(event);
    plot.canvas.onkeydown = (event) => {
      const move = KEYS[event.key];
      if (!move || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      this.camera.nudge(...move);
    };
    store.watch(["paint", "known", "names", "hover", "selected", "marked", "neighbours"], plot.redraw);
  }

  /** Selects a row, or adds it to the selection, and moves it into view if it is not. */
  find(row: number, adds = false): void {
    if (adds) toggle(this.store, [row]);
    else select(this.store, [row]);
    this.reveal(row);
  }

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
    const [{ camera, plot }, { paint, hover }] = [this, this.store.state];
    this.points.draw(
      paint,
      camera.positionAt([plot.width / 2, plot.height / 2]),
      camera.unit,
      camera.dotSize,
    );
    this.marks.draw();
    if (this.lasso) {
      Object.assign(pen, {
        fillStyle: `${theme.accent}14`,
        strokeStyle: theme.accent,
        lineWidth: 1.5,
      }).beginPath();
      for (const corner of this.lasso) pen.lineTo(...corner);
      pen.fill("evenodd");
      pen.stroke();
    }
    const isPointed = hover !== null && plot.canvas.matches(":hover");
    this.tip.show(isPointed ? hover : null, camera.pixelOf(camera.positionOf(hover ?? 0)));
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
    const row = this.nearest(pixelOf(event));
    if (isAdding(event)) toggle(this.store, row === null ? [] : [row]);
    else select(this.store, row === null ? [] : [row]);
    this.offerLabel();
  }

  /** The label's field is shown once the store has reacted. */
  private offerLabel(): void {
    queueMicrotask(() => byId("label").focus({ preventScroll: true }));
  }

  private closeLasso(adds: boolean): void {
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
    select(this.store, rowsWhere(rows, isInside), adds);
    this.offerLabel();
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

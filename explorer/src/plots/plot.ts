// What all the plots share: a sharp canvas that redraws itself, axes, and zooming.

import { select } from "d3-selection";
import { type ZoomTransform, zoom, zoomIdentity } from "d3-zoom";
import { brief, byId } from "../dom";
import { theme } from "../palette";
import type { Point } from "../store";

export type Pen = CanvasRenderingContext2D;
export type Tick = [position: number, text: string];

/** The space around the frame of a plot with axes. */
export const MARGIN = { left: 58, right: 12, top: 4, bottom: 12 };

/** The pixels that a press may move and still be a click. */
export const SLIP = 5;

export class Plot {
  readonly canvas: HTMLCanvasElement;
  readonly pen: Pen;
  width = 0;
  height = 0;
  /** The zoom across the frame. */
  private transform: ZoomTransform = zoomIdentity;
  private isDue = false;

  constructor(
    id: string,
    private readonly draw: (pen: Pen) => void,
  ) {
    this.canvas = byId(id);
    this.pen = this.canvas.getContext("2d")!;
    new ResizeObserver(() => {
      [this.width, this.height] = [this.canvas.clientWidth, this.canvas.clientHeight];
      this.redraw();
    }).observe(this.canvas);
  }

  readonly redraw = (): void => {
    if (this.isDue) return;
    this.isDue = true;
    requestAnimationFrame(() => {
      this.isDue = false;
      if (!this.width || !this.height) return;
      this.canvas.width = Math.round(this.width * devicePixelRatio);
      this.canvas.height = Math.round(this.height * devicePixelRatio);
      this.pen.scale(devicePixelRatio, devicePixelRatio);
      this.pen.textBaseline = "middle";
      this.pen.lineJoin = "round";
      this.draw(this.pen);
    });
  };

  get frameWidth(): number {
    return this.width - MARGIN.left - MARGIN.right;
  }

  /** Lets the wheel and dragging zoom and pan across the frame. */
  zoomAcross(): void {
    const behaviour = zoom<HTMLCanvasElement, unknown>()
      .scaleExtent([1, 1e5])
      .clickDistance(SLIP)
      .extent(() => [
        [MARGIN.left, 0],
        [this.width - MARGIN.right, 0],
      ])
      .constrain((wanted) => {
        const [least, most] = [(this.width - MARGIN.right) * (1 - wanted.k), MARGIN.left * (1 - wanted.k)];
        return zoomIdentity.translate(Math.min(most, Math.max(least, wanted.x)), 0).scale(wanted.k);
      })
      .on("zoom", ({ transform }) => {
        this.transform = transform;
        this.redraw();
      });
    select(this.canvas)
      .call(behaviour)
      .on("dblclick.zoom", () => select(this.canvas).call(behaviour.transform, zoomIdentity));
  }

  /** The position of a share of the frame's width, after zooming. */
  across(share: number): number {
    return this.transform.applyX(MARGIN.left + share * this.frameWidth);
  }

  shareAt(x: number): number {
    return (this.transform.invertX(x) - MARGIN.left) / this.frameWidth;
  }

  /** Draws the left axis with its grid, and keeps all later drawing to its right. */
  leftAxis(ticks: Tick[], name: string): void {
    const { pen } = this;
    for (const [y, text] of ticks) {
      pen.fillStyle = theme.grid;
      pen.fillRect(MARGIN.left, Math.round(y), this.frameWidth, 1);
      write(pen, text, [MARGIN.left - 6, Math.max(y, 6)], "right");
    }
    pen.save();
    pen.rotate(-Math.PI / 2);
    write(pen, name, [-this.height / 2, 13]);
    pen.restore();
  }

  clipToFrame(): void {
    this.pen.beginPath();
    this.pen.rect(MARGIN.left, 0, this.frameWidth, this.height);
    this.pen.clip();
  }
}

export const font = (size: number, weight = 400): string =>
  `${weight} ${size}px Inter, system-ui, sans-serif`;

export function write(pen: Pen, text: string, [x, y]: Point, align: CanvasTextAlign = "center"): void {
  Object.assign(pen, { font: font(10.5), fillStyle: theme.soft, textAlign: align });
  pen.fillText(text, x, y);
}

/** Writes names with a rim that sets them off, and leaves out those that would collide. It says whether it wrote one. */
export function nameWriter(pen: Pen, size: number, gap = 2): (text: string, at: Point) => boolean {
  const taken: [x: number, y: number, halfWidth: number][] = [];
  return (text, [wanted, y]) => {
    Object.assign(pen, { font: font(size, 600), textAlign: "center" });
    const half = pen.measureText(text).width / 2 + 2;
    const x = Math.max(half, Math.min(pen.canvas.width / devicePixelRatio - half, wanted));
    const collides = (box: (typeof taken)[number]) =>
      Math.abs(box[0] - x) < box[2] + half + gap && Math.abs(box[1] - y) < size + 2 + gap;
    if (taken.some(collides)) return false;
    taken.push([x, y, half]);
    Object.assign(pen, { strokeStyle: `${theme.paper}e0`, lineWidth: text.length > 3 ? 4 : 7 }).strokeText(
      text,
      x,
      y,
    );
    Object.assign(pen, { fillStyle: theme.ink, lineWidth: 1 }).fillText(text, x, y);
    return true;
  };
}

export function dot(pen: Pen, [x, y]: Point, radius: number, fill: string | null, stroke?: string): void {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  if (fill) Object.assign(pen, { fillStyle: fill }).fill();
  if (stroke) Object.assign(pen, { strokeStyle: stroke }).stroke();
}

/** Up to about `most` round values between two logarithms. */
export function roundValues(low: number, high: number, most: number): number[] {
  const decades = high - low;
  const every = Math.ceil(decades / most);
  const sets = [
    [1, 1.5, 2, 3, 4, 5, 7],
    [1, 2, 5],
    [1, 3],
  ];
  const digits = sets.find((set) => set.length * decades <= most) ?? [1];
  const values = [];
  for (let power = every * Math.floor(low / every); power <= high; power += every) {
    values.push(...digits.map((digit) => digit * 10 ** power));
  }
  return values.filter((value) => Math.log10(value) >= low && Math.log10(value) <= high);
}

/** Draws an axis of distances between two logarithms, and returns the position of any such height. */
export function distanceAxis(plot: Plot, [low, high]: Point, metric: string): (height: number) => number {
  const [top, bottom] = [MARGIN.top, plot.height - MARGIN.bottom];
  const y = (height: number) =>
    top + Math.min(1, Math.max(0, (high - height) / (high - low))) * (bottom - top);
  const ticks = roundValues(low, high, plot.height / 24).map(
    (value): Tick => [y(Math.log10(value)), brief(value)],
  );
  plot.leftAxis(ticks, metric === "haversine" ? "distance in degrees" : "distance");
  plot.clipToFrame();
  return y;
}

/** The least and the largest finite value, at least `gap` apart. */
export function span(values: Iterable<number>, gap: number): Point {
  let [low, high] = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];
  for (const value of values) {
    if (Number.isFinite(value)) [low, high] = [Math.min(low, value), Math.max(high, value)];
  }
  return low > high ? [0, gap] : [Math.min(low, high - gap), high];
}

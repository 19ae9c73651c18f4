// Which part of the picture is in view.

import { select } from "d3-selection";
import { type ZoomTransform, zoom, zoomIdentity } from "d3-zoom";
import { type Plot, SLIP } from "../plots/plot";
import type { Overview } from "../protocol";
import type { Point } from "../store";

const PADDING = 22;
const MAX_ZOOM = 2e5;

export class Camera {
  private transform: ZoomTransform = zoomIdentity;
  private readonly behaviour = zoom<HTMLCanvasElement, unknown>()
    .scaleExtent([0.5, MAX_ZOOM])
    .clickDistance(SLIP);

  constructor(
    private readonly plot: Plot,
    private readonly overview: Overview,
    mayPan: (event: MouseEvent) => boolean,
  ) {
    this.behaviour
      .filter((event) => event.type === "wheel" || (!event.button && mayPan(event)))
      .on("zoom", ({ transform }) => {
        this.transform = transform;
        plot.redraw();
      });
    select(plot.canvas).call(this.behaviour).on("dblclick.zoom", null);
  }

  /** 1 shows all the rows. */
  get zoom(): number {
    return this.transform.k;
  }

  /** The pixels of one unit of position, across and upwards. */
  get unit(): Point {
    const [width, height] = [this.plot.width / 2 - PADDING, this.plot.height / 2 - PADDING];
    const [aspect, { k }] = [this.overview.picture.aspect ?? width / height, this.transform];
    return [k * Math.min(width, height * aspect), k * Math.min(height, width / aspect)];
  }

  /** The diameter of a row, which grows as the rows thin out. */
  get dotSize(): number {
    const [across, upwards] = this.unit;
    const room = Math.sqrt((4 * across * upwards) / this.overview.rows);
    return Math.min(8, Math.max(1.1, 1.25 * room ** 0.5));
  }

  /** The pixel of position (0, 0). */
  private get origin(): Point {
    return this.transform.apply([this.plot.width / 2, this.plot.height / 2]);
  }

  pixelOf([x, y]: Point): Point {
    const { origin, unit } = this;
    return [origin[0] + x * unit[0], origin[1] - y * unit[1]];
  }

  positionAt([x, y]: Point): Point {
    const { origin, unit } = this;
    return [(x - origin[0]) / unit[0], (origin[1] - y) / unit[1]];
  }

  positionOf(row: number): Point {
    return [this.overview.positions[2 * row]!, this.overview.positions[2 * row + 1]!];
  }

  sees([x, y]: Point, margin = 0): boolean {
    return x >= margin && x <= this.plot.width - margin && y >= margin && y <= this.plot.height - margin;
  }

  reset(): void {
    select(this.plot.canvas).call(this.behaviour.transform, zoomIdentity);
  }

  /** Moves the view by some pixels, and zooms about its middle. */
  nudge([right, down]: Point, factor: number): void {
    const { k } = this.transform;
    select(this.plot.canvas)
      .call(this.behaviour.translateBy, -right / k, -down / k)
      .call(this.behaviour.scaleBy, factor);
  }

  /** Brings a position to the middle, and then zooms by a factor, but never out beyond the whole. */
  moveTo(position: Point, factor = 1): void {
    const k = Math.min(MAX_ZOOM, this.transform.k * factor);
    if (!Number.isFinite(position[0] + position[1])) return;
    const [x, y] = this.transform.invert(this.pixelOf(position));
    const moved = zoomIdentity
      .translate(this.plot.width / 2, this.plot.height / 2)
      .scale(k)
      .translate(-x, -y);
    select(this.plot.canvas).call(this.behaviour.transform, k > 1 ? moved : zoomIdentity);
  }
}

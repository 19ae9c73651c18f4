// The rows written straight into pixels, for a browser without WebGL 2, as on many a remote desktop.

import { LAYERS } from "../paint";
import type { Point } from "../store";

export class Pixels {
  private readonly pen: CanvasRenderingContext2D;
  private last?: [paint: Uint32Array, view: string];

  constructor(
    private readonly canvas: HTMLCanvasElement,
    private readonly positions: Float32Array,
  ) {
    this.pen = canvas.getContext("2d")!;
  }

  /** As `Points.draw`. */
  draw(paint: Uint32Array, centre: Point, unit: Point, size: number): void {
    const { canvas, positions } = this;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((length) =>
      Math.round(length * devicePixelRatio),
    ) as Point;
    const view = String([centre, unit, width, height]);
    if (paint === this.last?.[0] && view === this.last[1]) return;
    [this.last, canvas.width, canvas.height] = [[paint, view], width, height];

    const radius = (size * devicePixelRatio) / 2;
    const [reach, disc] = [Math.floor(radius), [] as number[]];
    for (let y = -reach; y <= reach; y++)
      for (let x = -reach; x <= reach; x++) if (Math.hypot(x, y) <= radius) disc.push(y * width + x);
    const image = new ImageData(width, height);
    const pixels = new Uint32Array(image.data.buffer);
    const [across, upwards] = [unit[0] * devicePixelRatio, unit[1] * devicePixelRatio];
    for (const layer of Object.values(LAYERS)) {
      for (let row = 0; row < paint.length; row++) {
        if (paint[row]! >>> 24 !== layer) continue;
        const x = Math.floor(width / 2 + (positions[2 * row]! - centre[0]) * across);
        const y = Math.floor(height / 2 - (positions[2 * row + 1]! - centre[1]) * upwards);
        if (!(x >= reach && x < width - reach && y >= reach && y < height - reach)) continue;
        for (const offset of disc) pixels[y * width + x + offset] = paint[row]! | 0xff000000;
      }
    }
    this.pen.putImageData(image, 0, 0);
  }
}

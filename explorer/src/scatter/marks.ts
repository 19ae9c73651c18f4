// What is drawn over the rows: axes, labelled rows, pairs, names and the selection.

import { scaleLinear } from "d3-scale";
import { shortened } from "../dom";
import { css, MAX_RINGED } from "../paint";
import { colourOf, theme } from "../palette";
import { dot, type Plot, write } from "../plots/plot";
import type { Point, Store } from "../store";
import type { Camera } from "./camera";
import { writeNames } from "./names";

/** More rings than these would hide the picture, so they wait until it is zoomed in. */
const MAX_LABELLED_RINGS = 600;
const MAX_PAIRS = 2000;
const AXIS_LETTERS = 26;
/** The radius of the largest pile of equal rows. */
const PILE_RADIUS = 11;

export class Marks {
  constructor(
    private readonly store: Store,
    private readonly plot: Plot,
    private readonly camera: Camera,
  ) {}

  draw(): void {
    this.axes();
    this.piles();
    this.pairs();
    this.labelled();
    writeNames(this.store, this.plot, this.camera);
    this.neighbours();
    const { pen } = this.plot;
    const { selected, hover, paint } = this.store.state;
    pen.lineWidth = 2;
    for (const row of [
      ...(selected.length <= MAX_RINGED ? selected : []),
      ...(hover === null ? [] : [hover]),
    ]) {
      dot(pen, this.pixelOf(row), 8, `${theme.paper}cc`, selected.includes(row) ? theme.accent : theme.soft);
      dot(pen, this.pixelOf(row), 4, css(paint[row]!));
    }
  }

  private pixelOf(row: number): Point {
    return this.camera.pixelOf(this.camera.positionOf(row));
  }

  private axes(): void {
    const [{ pen, width, height }, { names, extents }] = [this.plot, this.store.overview.picture];
    if (!names) {
      write(pen, "A layout: it shows who is near whom, but not how near", [12, height - 8], "left");
      return;
    }
    const ends = [this.camera.positionAt([0, height]), this.camera.positionAt([width, 0])];
    for (const axis of [0, 1] as const) {
      const values = ends.map((end) => scaleLinear([-1, 1], extents[axis])(end[axis]));
      const scale = scaleLinear(values, axis ? [height, 0] : [0, width]);
      const count = (axis ? height : width) / 110;
      for (const tick of scale.ticks(count)) {
        const [at, text] = [scale(tick), scale.tickFormat(count, "~f")(tick)];
        if (axis && at > 28 && at < height - 24) write(pen, text, [12, at], "left");
        if (!axis && at > 40 && at < width - 110) write(pen, text, [at, height - 8]);
      }
    }
    write(pen, `${shortened(names[0], AXIS_LETTERS)} →`, [width - 12, height - 8], "right");
    write(pen, `↑ ${shortened(names[1], AXIS_LETTERS)}`, [12, 8], "left");
  }

  private piles(): void {
    const { piles } = this.store.overview.picture;
    const most = Math.max(...piles.map(([, count]) => count));
    for (const [row, count] of piles) {
      const radius = Math.max(this.camera.dotSize / 2 + 1, PILE_RADIUS * Math.sqrt(count / most));
      dot(this.plot.pen, this.pixelOf(row), radius, css(this.store.state.paint[row]!), theme.paper);
    }
  }

  private join(rows: number[], colour: string, dashes: number[] = []): void {
    const [{ pen }, ends] = [this.plot, rows.map((row) => this.pixelOf(row))];
    Object.assign(pen, { strokeStyle: colour, lineWidth: 1.2 }).setLineDash(dashes);
    pen.beginPath();
    for (const end of ends) pen.lineTo(...end);
    pen.stroke();
    pen.setLineDash([]);
    for (const end of ends) dot(pen, end, 3, theme.paper, colour);
  }

  private pairs(): void {
    for (const { rows, together } of this.store.state.known.pairs.slice(-MAX_PAIRS))
      this.join(rows, theme.ink, together ? [] : [4, 4]);
  }

  private neighbours(): void {
    const { selected, neighbours } = this.store.state;
    if (selected.length === 1) for (const row of neighbours) this.join([selected[0]!, row], theme.accent);
  }

  private labelled(): void {
    const [{ pen, width, height }, { known, paint, colour }] = [this.plot, this.store.state];
    if (!known.classes.length) return;
    const [[left, top], [right, bottom]] = [
      this.camera.positionAt([0, 0]),
      this.camera.positionAt([width, height]),
    ];
    const [{ positions }, rows] = [this.store.overview, [] as number[]];
    for (let row = 0; row < known.labels.length; row++) {
      const [x, y] = [positions[2 * row]!, positions[2 * row + 1]!];
      const isSeen = known.labels[row]! >= 0 && x >= left && x <= right && y >= bottom && y <= top;
      if (isSeen && rows.push(row) > MAX_LABELLED_RINGS) return;
    }
    const isCrowded = rows.length > MAX_LABELLED_RINGS / 10;
    pen.lineWidth = isCrowded ? 0.7 : 1.5;
    for (const row of rows) {
      const fill = colour === "class" ? colourOf(known, known.labels[row]!) : css(paint[row]!);
      dot(
        pen,
        this.pixelOf(row),
        this.camera.dotSize / 2 + (isCrowded ? 0.8 : 2.5),
        fill,
        isCrowded ? `${theme.ink}70` : theme.ink,
      );
    }
  }
}

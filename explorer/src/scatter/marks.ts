// What is drawn over the rows: axes, labelled rows, pairs, names and the selection.

import { scaleLinear } from "d3-scale";
import { css, MAX_RINGED } from "../paint";
import { ACCENT, colourOf, INK } from "../palette";
import { dot, nameWriter, type Plot, write } from "../plots/plot";
import type { Point } from "../protocol";
import type { Store } from "../store";
import type { Camera } from "./camera";

/** More rings than these would hide the picture, so they wait until it is zoomed in. */
const MAX_LABELLED_RINGS = 600;
const MAX_PAIRS = 2000;
const MAX_NAMES = 30;
const NAME_LETTERS = 26;

export class Marks {
  constructor(
    private readonly store: Store,
    private readonly plot: Plot,
    private readonly camera: Camera,
  ) {}

  draw(): void {
    this.axes();
    this.pairs();
    this.labelled();
    this.names();
    const { pen } = this.plot;
    const { selected, hover, paint } = this.store.state;
    pen.lineWidth = 2;
    for (const row of [
      ...(selected.length <= MAX_RINGED ? selected : []),
      ...(hover === null ? [] : [hover]),
    ]) {
      dot(pen, this.pixelOf(row), 8, "#ffffffcc", row === hover ? INK : ACCENT);
      dot(pen, this.pixelOf(row), 4, css(paint[row]!));
    }
  }

  private pixelOf(row: number): Point {
    return this.camera.pixelOf(this.camera.positionOf(row));
  }

  private axes(): void {
    const [{ pen, width, height }, { names, extents }] = [this.plot, this.store.overview.picture];
    if (!names) {
      write(
        pen,
        "A layout of the neighbour graph: it shows who is near whom, but not how near",
        [12, height - 8],
        "left",
      );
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
    write(pen, `${shortened(names[0])} →`, [width - 12, height - 8], "right");
    write(pen, `↑ ${shortened(names[1])}`, [12, 8], "left");
  }

  private pairs(): void {
    const [{ pen }, { must_link, cannot_link }] = [this.plot, this.store.state.known];
    for (const [pairs, dashes] of [
      [must_link, []],
      [cannot_link, [4, 4]],
    ] as const) {
      for (const pair of pairs.slice(-MAX_PAIRS)) {
        const ends = pair.map((row) => this.pixelOf(row));
        Object.assign(pen, { strokeStyle: INK, lineWidth: 1.2 }).setLineDash(dashes);
        pen.beginPath();
        for (const end of ends) pen.lineTo(...end);
        pen.stroke();
        pen.setLineDash([]);
        for (const end of ends) dot(pen, end, 3, "white", INK);
      }
    }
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
      dot(pen, this.pixelOf(row), this.camera.dotSize / 2 + (isCrowded ? 0.8 : 2.5), fill, INK);
    }
  }

  /** Names keep the groups apart where colours repeat, or cannot be told apart. */
  private names(): void {
    const { colour, classes, partition, focus } = this.store.state;
    let named: { name: string; spot: Point }[] = [];
    if (colour === "class" && classes) {
      named = classes.classes.filter(({ size }) => size > 0).sort((a, b) => b.size - a.size);
    } else if (colour === "cluster" && partition) {
      named = partition.listed.map(({ spot }, label) => ({ name: String(label), spot }));
      if (focus !== null) named = named.slice(focus, focus + 1);
    }
    const name = nameWriter(this.plot.pen, 10.5, colour === "class" ? 26 : 10);
    const placed = named.map(({ name, spot }) => ({ text: shortened(name), at: this.camera.pixelOf(spot) }));
    for (const { text, at } of placed.filter(({ at }) => this.camera.sees(at)).slice(0, MAX_NAMES))
      name(text, at);
  }
}

function shortened(text: string): string {
  const letters = [...text];
  return letters.length > NAME_LETTERS ? `${letters.slice(0, NAME_LETTERS - 1).join("")}…` : text;
}

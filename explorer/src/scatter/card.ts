// The card with a row's own columns and its results.

import { byId, element } from "../dom";
import type { Point } from "../protocol";
import { ask } from "../source";
import type { Store } from "../store";

const GAP = 14;

type Entry = [name: string, value: string | undefined];

function list(entries: Entry[]): HTMLElement {
  const parts = entries.flatMap(([name, value]) =>
    value ? [element("dt", "", name), element("dd", "", value)] : [],
  );
  return element("dl", "", ...parts);
}

export class Card {
  private readonly box = byId("card");
  private shown?: { row: number; cells: string[] };
  private isFetching = false;

  constructor(
    private readonly store: Store,
    private readonly redraw: () => void,
  ) {}

  /** Shows the card of a row beside its pixel, as soon as its cells are here. */
  show(row: number | null, pixel: Point | null): void {
    if (row !== null && row !== this.shown?.row) this.fetch(row);
    this.box.hidden = !pixel || row !== this.shown?.row;
    if (!pixel || row !== this.shown?.row) return;

    const { names, more } = this.store.overview.columns;
    const cells = this.shown.cells.map((cell, at): Entry => [names[at]!, cell]);
    if (more) cells.push(["…", `${more} more`]);
    this.box.replaceChildren(...(cells.length ? [list(cells)] : []), list(this.results(row)));
    const [{ offsetWidth, offsetHeight }, frame] = [this.box, this.box.parentElement!];
    const left =
      pixel[0] + GAP + offsetWidth < frame.clientWidth ? pixel[0] + GAP : pixel[0] - GAP - offsetWidth;
    const top = Math.min(pixel[1] - offsetHeight / 2, frame.clientHeight - offsetHeight - 4);
    Object.assign(this.box.style, { left: `${Math.max(0, left)}px`, top: `${Math.max(4, top)}px` });
  }

  private async fetch(row: number): Promise<void> {
    if (this.isFetching) return;
    this.isFetching = true;
    // Pointing is no request of the user's, so a failure shows only as a card without cells.
    const { cells } = await ask("row", { row }).catch(() => ({ cells: [] }));
    [this.shown, this.isFetching] = [{ row, cells }, false];
    this.redraw();
  }

  private results(row: number): Entry[] {
    const [{ partition, classes, known }, { outliers }] = [this.store.state, this.store.overview];
    const share = (shares?: Uint8Array) => shares && (shares[row]! / 100).toFixed(2);
    const withShare = (text?: string, shares?: Uint8Array) =>
      text && shares ? `${text} (${share(shares)})` : text;
    const [cluster, label] = [partition?.labels[row] ?? -1, known.classes[known.labels[row]!]?.name];
    return [
      ["row", String(row)],
      ["cluster", cluster < 0 ? "noise" : withShare(String(cluster), partition?.strengths)],
      label
        ? ["label", label]
        : ["class", withShare(classes?.classes[classes.labels[row]!]?.name, classes?.confidences)],
      ["outlier score", share(outliers ?? partition?.outliers)],
    ];
  }
}

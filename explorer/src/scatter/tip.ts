// A few words beside the row that is pointed at.

import { cellsOf } from "../cells";
import { byId, shortened } from "../dom";
import type { Point, Store } from "../store";

const GAP = 14;
const LETTERS = 140;

export class Tip {
  private readonly box = byId("tip");
  private shown?: number;
  private isFetching = false;

  constructor(
    private readonly store: Store,
    private readonly redraw: () => void,
  ) {}

  /** Shows a row's caption beside its pixel, as soon as that is here. */
  show(row: number | null, [x, y]: Point): void {
    if (row !== null && row !== this.shown) this.fetch(row);
    this.box.hidden = row !== this.shown;
    if (this.box.hidden) return;
    const [{ offsetWidth, offsetHeight }, frame] = [this.box, this.box.parentElement!];
    const left = x + GAP + offsetWidth < frame.clientWidth ? x + GAP : x - GAP - offsetWidth;
    const top = Math.min(y - offsetHeight / 2, frame.clientHeight - offsetHeight - 4);
    Object.assign(this.box.style, { left: `${Math.max(0, left)}px`, top: `${Math.max(4, top)}px` });
  }

  private async fetch(row: number): Promise<void> {
    if (this.isFetching) return;
    this.isFetching = true;
    // Pointing is no request of the user's, so a failure only leaves the row's number.
    const [cells] = await cellsOf([row]).catch((): string[][] => []);
    this.box.textContent = shortened(cells?.[this.store.overview.caption ?? -1] || `Row ${row}`, LETTERS);
    [this.shown, this.isFetching] = [row, false];
    this.redraw();
  }
}

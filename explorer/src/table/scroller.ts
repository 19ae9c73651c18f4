// Scrolling through any number of lines of any heights, of which only those in view are in the page.
//
// Browsers cap an element's height at about half a million lines, which rules out the usual virtual lists. Here the
// scroll bar gives a share of the way, and the point at that share of the lines is put at that share of the view.

import { byId } from "../dom";

/** That of a line of one line of text, as in `table.css`. */
export const LINE_HEIGHT = 26;
/** Below the cap of every browser. */
const MAX_HEIGHT = 15e6;
/** The further lines on each side, which let the view move before more have come. */
const MARGIN = 10;

export class Scroller {
  readonly box = byId("table");
  private readonly body = byId("table-body");
  private readonly lines = byId("table-lines");
  private count = 0;
  /** The place of the first line that is in the page. */
  private first = 0;

  constructor(moved: () => void) {
    this.box.onscroll = () => {
      this.place();
      moved();
    };
    new ResizeObserver(() => {
      byId("table-view").style.height = `${this.box.clientHeight}px`;
      moved();
    }).observe(this.box);
  }

  /** More lines than the view can hold. */
  get page(): number {
    return Math.ceil(this.body.clientHeight / LINE_HEIGHT) + 1;
  }

  private get range(): number {
    return this.box.scrollHeight - this.box.clientHeight;
  }

  private get share(): number {
    return this.range > 0 ? Math.max(0, Math.min(1, this.box.scrollTop / this.range)) : 0;
  }

  /** The places of the lines to draw, from the first up to the last. */
  window(count: number, usualHeight: number): [number, number] {
    this.count = count;
    if (count <= this.page) return [0, count];
    this.makeRoom(Math.min(MAX_HEIGHT, count * usualHeight));
    const { page, share } = this;
    const anchor = Math.floor(share * count);
    const [above, below] = [Math.ceil(share * page) + MARGIN, Math.ceil((1 - share) * page) + MARGIN];
    return [Math.max(0, anchor - above), Math.min(count, anchor + below)];
  }

  fill(first: number, lines: HTMLElement[]): void {
    // Lines that are as they were stay in the page, which spares laying them out again.
    const { children } = this.lines;
    const kept = lines.map((line, at) => {
      const old = children[first + at - this.first];
      return old?.isEqualNode(line) ? old : line;
    });
    for (const old of [...children]) if (!kept.includes(old)) old.remove();
    for (const [at, line] of kept.entries())
      if (children[at] !== line) this.lines.insertBefore(line, children[at] ?? null);
    this.first = first;
    if (this.count <= this.page) this.makeRoom(this.lines.offsetHeight);
    this.place();
  }

  /** Scrolls to a line, unless all of it is in view. */
  reveal(place: number): void {
    const line = this.lines.children[place - this.first] as HTMLElement | undefined;
    const [own, view] = [line?.getBoundingClientRect(), this.body.getBoundingClientRect()];
    if (own && own.top >= view.top - 1 && own.bottom <= view.bottom + 1) return;
    if (this.count <= this.page) this.box.scrollTop = line?.offsetTop ?? 0;
    else this.box.scrollTop = (this.range * place) / Math.max(1, this.count - 1);
  }

  private makeRoom(height: number): void {
    byId("table-room").style.height = `${Math.max(0, height - this.body.clientHeight)}px`;
  }

  private place(): void {
    const { share, count } = this;
    const anchor = Math.min(count - 1, Math.floor(share * count));
    const line = this.lines.children[anchor - this.first] as HTMLElement | undefined;
    if (count > this.page && !line) return;
    const point = line ? line.offsetTop + (share * count - anchor) * line.offsetHeight : 0;
    const offset = count > this.page ? point - share * this.body.clientHeight : this.box.scrollTop;
    // Where the next lines are late, the view waits at the last ones and shows no gap.
    const most = Math.max(0, this.lines.offsetHeight - this.body.clientHeight);
    this.lines.style.transform = `translateY(${-Math.round(Math.max(0, Math.min(most, offset)))}px)`;
  }
}

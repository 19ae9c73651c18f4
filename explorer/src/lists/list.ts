// What the lists of clusters, classes and pairs share.

import { element, isAdding, refill, swatch } from "../dom";
import type { Scatter } from "../scatter/scatter";
import { select, toggle } from "../selection";
import type { Store } from "../store";

/** A line whose first button stands for it. The others act on it. */
export function line(key: string, main: HTMLElement, ...others: HTMLElement[]): HTMLElement {
  main.classList.add("main");
  for (const [at, control] of [main, ...others].entries()) control.dataset.key = `${at} ${key}`;
  return element("li", "", main, ...(others.length ? [element("span", "actions", ...others)] : []));
}

/** A hollow swatch says that the map's colours mean something else now. */
export const keySwatch = (colour: string, isKey: boolean): HTMLElement =>
  isKey ? swatch(colour) : element("span", "swatch hollow");

/** Selects the rows of a line and zooms to them, or with Shift adds them. */
export function pick(store: Store, scatter: Scatter, rows: number[], event: MouseEvent): void {
  if (isAdding(event)) toggle(store, rows);
  else select(store, rows);
  if (store.state.selected.length) scatter.frame(store.state.selected);
}

/** Tab stops at one line of a list, and the arrows move among them. */
export class List {
  constructor(readonly box: HTMLElement) {
    box.addEventListener("focusin", ({ target }) => this.enter((target as HTMLElement).closest("li")));
    box.onkeydown = (event) => {
      const lines = [...box.children];
      const at = lines.indexOf((event.target as HTMLElement).closest("li")!);
      const to = { ArrowUp: at - 1, ArrowDown: at + 1, Home: 0, End: lines.length - 1 }[event.key];
      if (to === undefined) return;
      event.preventDefault();
      lines[to]?.querySelector("button")?.focus();
    };
  }

  fill(lines: HTMLElement[]): void {
    for (const control of lines.flatMap((own) => [...own.querySelectorAll("button")])) control.tabIndex = -1;
    refill(this.box, lines);
    if (!this.box.contains(document.activeElement)) this.enter(lines[0] ?? null);
  }

  /** Shows which lines are selected, and scrolls to the first unless one of them is in view. */
  mark(isMarked: (line: HTMLElement) => boolean, scrolls: boolean): void {
    const lines = [...this.box.children] as HTMLElement[];
    for (const own of lines) own.firstElementChild!.ariaPressed = String(isMarked(own));
    if (scrolls) this.scrollTo(lines.filter(isMarked));
  }

  scrollTo(lines: HTMLElement[]): void {
    const { scrollTop, clientHeight } = this.box;
    const isSeen = ({ offsetTop, offsetHeight }: HTMLElement) =>
      offsetTop + offsetHeight > scrollTop + 8 && offsetTop < scrollTop + clientHeight - 8;
    if (lines[0] && !lines.some(isSeen)) this.box.scrollTop = lines[0].offsetTop - clientHeight / 3;
  }

  private enter(own: Element | null): void {
    for (const control of this.box.querySelectorAll<HTMLElement>('[tabindex="0"]')) control.tabIndex = -1;
    for (const control of own?.querySelectorAll("button") ?? []) control.tabIndex = 0;
  }
}

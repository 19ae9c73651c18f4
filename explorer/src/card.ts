// All that there is to say about one row: its cells, its results and its nearest neighbours.

import { latestOnly } from "./activity";
import { cellsOf } from "./cells";
import { button, byId, element, isAdding, refill, shortened } from "./dom";
import { fieldName, results, SOURCES, valuesOf } from "./fields";
import { MAX_RINGED } from "./paint";
import type { Scatter } from "./scatter/scatter";
import { select } from "./selection";
import { ask } from "./source";
import type { Store } from "./store";

/** The pointer must rest on a row this long, so that it can cross others on its way to the card. */
const REST_MILLISECONDS = 120;
/** Beneath more columns than these, the results would not be found. */
const MANY_COLUMNS = 20;
const NEIGHBOUR_LETTERS = 200;

type Entry = [name: string, value: string | undefined];

interface Shown {
  row: number;
  cells: string[];
  neighbours: [row: number, caption: string][];
}

function list(entries: Entry[]): HTMLElement {
  const parts = entries.flatMap(([name, value]) =>
    value ? [Object.assign(element("dt", "", name), { title: name }), element("dd", "", value)] : [],
  );
  return element("dl", "", ...parts);
}

export function showCard(store: Store, scatter: Scatter): void {
  const [{ state, overview }, card] = [store, byId("card")];
  const pinned = () => (state.selected.length === 1 ? state.selected[0]! : null);
  /** The row that stands for a larger selection: a cluster's most typical one, or else the last that was added. */
  const example = () => {
    const [cluster] = state.marked;
    const isWithin = shown && state.selected.includes(shown.row) && state.selected.length > MAX_RINGED;
    return isWithin
      ? null
      : (state.partition?.listed[cluster ?? -1]?.typical[0]?.[0] ?? state.selected.at(-1) ?? null);
  };
  let shown: Shown | undefined;

  const neighbourList = ({ row, neighbours }: Shown) => {
    const line = ([other, caption]: Shown["neighbours"][number]) => {
      const made = button("link", (event) => scatter.find(other, isAdding(event)), caption);
      made.dataset.key = String(other);
      return element("li", "", made);
    };
    const all = button("small", () => select(store, [row, ...neighbours.map(([other]) => other)]), "Select");
    all.ariaLabel = "Select this row and its neighbours";
    return [element("h3", "", "Nearest rows", all), element("ol", "", ...neighbours.map(line))];
  };

  const draw = () => {
    if (!shown) return;
    const { row, cells } = shown;
    const own = overview.headings.map(
      ({ name }, at): Entry => [name, at === overview.caption ? "" : cells[at]],
    );
    const found = results(store).map(
      (field): Entry => [fieldName(store, field), valuesOf(store, field)?.text?.(row)],
    );
    const caption = cells[overview.caption ?? -1];
    byId("card-title").textContent = `Row ${row}`;
    byId("card-hint").textContent = row === pinned() ? "selected" : "click it to keep it here";
    refill(card, [
      ...(caption ? [element("p", "caption", caption)] : []),
      ...(own.length > MANY_COLUMNS ? [found, own] : [own, found]).map(list),
      ...(shown.neighbours.length ? neighbourList(shown) : []),
    ]);
  };

  const fetch = async (signal: AbortSignal) => {
    const row = pinned() ?? state.hover ?? example();
    if (row === null) return;
    if (row !== shown?.row) {
      const near = await ask("neighbours", { row }, signal);
      const [cells, ...others] = await cellsOf([row, ...near]);
      // A later row has taken this one's place.
      if (signal.aborted || (pinned() ?? row) !== row) return;
      const caption = (other: number, at: number) =>
        shortened(others[at]![overview.caption ?? -1] || `Row ${other}`, NEIGHBOUR_LETTERS);
      shown = { row, cells: cells!, neighbours: near.map((other, at) => [other, caption(other, at)]) };
      card.scrollTop = 0;
    }
    if (row === pinned()) store.set({ neighbours: shown.neighbours.map(([other]) => other) });
    draw();
  };
  const [atOnce, afterRest] = [latestOnly(0, fetch), latestOnly(REST_MILLISECONDS, fetch)];
  store.watch(["selected"], () => {
    store.set({ neighbours: [] });
    // The card must never show another row than the one that a label would go to.
    if (pinned() !== null && pinned() !== shown?.row) {
      shown = undefined;
      byId("card-title").textContent = `Row ${pinned()}`;
      if (card.contains(document.activeElement)) card.focus();
      card.replaceChildren();
    }
    draw();
    if (state.selected.length) atOnce();
  });
  store.watch(["hover"], () => pinned() === null && state.hover !== null && afterRest());
  store.watch([...SOURCES, "names"], draw);
}

// The search, the filters, and the chips that say what the table is narrowed to.

import { attempt, latestOnly } from "../activity";
import { load } from "../answers";
import { button, byId, counted, element, refill, whole } from "../dom";
import { exists, fieldFrom, fieldName, spelled, type Values, valuesOf } from "../fields";
import { offerFields } from "../legend";
import { titleOf } from "../names";
import type { Field } from "../protocol";
import { select } from "../selection";
import { ask } from "../source";
import type { Filter, Store } from "../store";

const TYPING_MILLISECONDS = 120;
const DAY_SECONDS = 86_400;

/** Words, and phrases in quotes. */
const wordsOf = (text: string) =>
  [...text.matchAll(/"([^"]+)"?|[^\s"]+/g)].map(([word, phrase]) => phrase ?? word);

function showSearch(store: Store): void {
  const field = byId<HTMLInputElement>("search");
  const search = latestOnly(TYPING_MILLISECONDS, async (signal) => {
    const [words, row] = [wordsOf(field.value), Number(/^\s*row (\d+)\s*$/i.exec(field.value)?.[1])];
    if (row < store.overview.rows) store.set({ found: Uint32Array.of(row) });
    else store.set({ found: words.length ? await ask("search", { words }, signal) : null });
  });
  field.oninput = () => {
    store.set({ dock: "rows" });
    search();
  };
  field.onkeydown = (event) => {
    if (event.key === "Escape") field.value = "";
    else if (event.key === "Enter" || event.key === "ArrowDown") byId("table").focus();
    else return;
    event.preventDefault();
    search();
  };
}

/** The controls for a filter, and the function that reads them. */
type Form = [controls: HTMLElement[], read: () => Filter | undefined];

function categoryForm(
  field: Field,
  name: string,
  categories: NonNullable<Values["categories"]>,
  rows: number,
): Form {
  const empty = { name: "", size: rows - categories.reduce((sum, { size }) => sum + size, 0) };
  const offered = [...categories.toSorted((a, b) => b.size - a.size), ...(empty.size ? [empty] : [])];
  const boxes = offered.map((own) =>
    Object.assign(element("input", ""), { type: "checkbox", value: own.name }),
  );
  const lines = offered.map((own, at) =>
    element(
      "label",
      "",
      boxes[at]!,
      element("span", "", own.name || "(none)"),
      element("small", "", whole(own.size)),
    ),
  );
  const read = () => {
    const chosen = boxes.filter(({ checked }) => checked).map(({ value }) => value);
    const words = `${name}: ${chosen.map((own) => own || "none").join(", ")}`;
    return chosen.length ? { field, words, chosen: new Set(chosen) } : undefined;
  };
  return [[element("div", "choices", ...lines)], read];
}

function rangeForm(field: Field, name: string, { span, areDates }: NonNullable<Values["scale"]>): Form {
  const input = (end: number) =>
    Object.assign(element("input", ""), {
      type: areDates ? "date" : "number",
      step: "any",
      placeholder: spelled(end),
    });
  const [from, to] = [input(span[0]), input(span[1])];
  const read = () => {
    const unit = areDates ? 1000 : 1;
    const low = from.value ? from.valueAsNumber / unit : Number.NEGATIVE_INFINITY;
    // The last day counts whole.
    const high = to.value
      ? to.valueAsNumber / unit + (areDates ? DAY_SECONDS - 1e-3 : 0)
      : Number.POSITIVE_INFINITY;
    const words = [name, from.value && `from ${from.value}`, to.value && `to ${to.value}`]
      .filter(Boolean)
      .join(" ");
    return from.value || to.value ? { field, words, low, high } : undefined;
  };
  return [[element("label", "", "From", from), element("label", "", "To", to)], read];
}

function showFilters(store: Store): void {
  const [{ state, overview }, dialog] = [store, byId<HTMLDialogElement>("filtering")];
  const menu = byId<HTMLSelectElement>("filter-field");
  let read: Form[1] | undefined;

  const offer = () =>
    attempt(async () => {
      const field = fieldFrom(menu.value);
      read = undefined;
      byId("filter-form").replaceChildren();
      if (field === "doubt" && !state.doubts) store.set({ doubts: await ask("doubts", {}) });
      await load(store, field);
      if (field !== fieldFrom(menu.value)) return;
      const [values, name] = [valuesOf(store, field), fieldName(store, field)];
      const words = values
        ? "This column has too many different words to list. Search for them."
        : "Not ready yet.";
      let form: Form = [[element("p", "", words)], () => undefined];
      if (values?.categories) form = categoryForm(field, name, values.categories, overview.rows);
      else if (values?.scale) form = rangeForm(field, name, values.scale);
      byId("filter-form").replaceChildren(...form[0]);
      read = form[1];
    });
  menu.onchange = offer;
  byId("filter").onclick = () => {
    const last = menu.value;
    // Clusters are picked in their own list.
    offerFields(store, menu, "cluster");
    if ([...menu.options].some(({ value }) => value === last)) menu.value = last;
    offer();
    dialog.showModal();
  };
  byId("keep-filters").onclick = () => dialog.close();
  dialog.querySelector("form")!.onsubmit = () => {
    const filter = read?.();
    if (filter)
      store.set({ filters: [...state.filters.filter(({ field }) => field !== filter.field), filter] });
  };
}

function showChips(store: Store): void {
  const { state, overview } = store;
  const chip = (words: string, remove: () => void): HTMLElement => {
    const made = button("chip", remove, element("span", "", words), "✕");
    return Object.assign(made, { title: words, ariaLabel: `Remove ${words}` });
  };
  store.watch(["lines", "scope", "filters", "marked", "names"], () => {
    const { lines, scope, filters, marked, found, partition } = state;
    const [first] = marked;
    const isCluster = first !== undefined && partition?.listed[first]?.size === scope?.length;
    const scopeWords = isCluster
      ? `Cluster ${titleOf(state, first)}`
      : `${whole(scope?.length ?? 0)} selected`;
    const chips = filters.map((own) =>
      chip(own.words, () => store.set({ filters: filters.filter((other) => other !== own) })),
    );
    if (scope) chips.unshift(chip(scopeWords, () => store.set({ scope: null })));
    const isNarrowed = found !== null || filters.length > 0;
    if (isNarrowed && lines.length)
      chips.push(button("small", () => select(store, [...lines]), "Select these"));
    for (const [at, own] of chips.entries()) own.dataset.key = String(at);
    refill(byId("chips"), chips);
    const total = counted(overview.rows, "row");
    byId("shown").textContent = scope || isNarrowed ? `${whole(lines.length)} of ${total}` : total;
  });
}

export function showFinding(store: Store): void {
  showSearch(store);
  showFilters(store);
  showChips(store);
  for (const field of ["outlier", "doubt"] as const) {
    const shortcut = byId(`top-${field}`);
    shortcut.onclick = () => {
      store.set({ sort: { field, isDescending: true }, scope: null });
      if (field === "outlier") store.set({ colour: field });
    };
    store.watch(["known", "sort"], () => {
      shortcut.hidden = !exists(store, field);
      shortcut.ariaPressed = String(store.state.sort.field === field && store.state.sort.isDescending);
    });
  }
}

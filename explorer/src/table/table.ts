// The table of rows.

import { inTurn, remembered } from "../activity";
import { cellsOf } from "../cells";
import { button, byId, element, isAdding, refill, swatch } from "../dom";
import { exists, fieldName, SOURCES, valuesOf } from "../fields";
import { colourOf } from "../palette";
import type { Field } from "../protocol";
import type { Scatter } from "../scatter/scatter";
import { maskOf, toggled } from "../selection";
import type { Store } from "../store";
import { LINE_HEIGHT, Scroller } from "./scroller";

const [LETTER_WIDTH, TEXT_HEIGHT, PADDING] = [7, 17, 28];
const WIDTHS = { least: 64, most: 430 };
const RESULT_LETTERS: Partial<Record<Field, number>> = {
  row: 5,
  cluster: 26,
  label: 18,
  class: 18,
  doubt: 24,
};
/** A table of more columns than this draws only those in view. */
const MANY_COLUMNS = 40;

interface Column {
  field: Field;
  left: number;
  width: number;
  isNumber: boolean;
}

/** The caption and the chief results come first, and then the user's other columns. */
function layOut(store: Store): Column[] {
  const { headings, caption } = store.overview;
  // Doubts are there only while they are used, and are then read with the caption and the label.
  const doubts: Field[] = store.state.doubts ? ["label", "doubt"] : [];
  const chief: Field[] = [
    ...new Set<Field>([...doubts, "cluster", "outlier", "label", "class", "confidence"]),
  ];
  const minor: Field[] = ["probability", "glosh"];
  const own = [...headings.keys()].filter((field) => field !== caption);
  const fields: Field[] = ["row", ...(caption === null ? [] : [caption]), ...chief, ...own, ...minor];
  let left = 0;
  return fields
    .filter((field) => typeof field === "number" || exists(store, field))
    .map((field) => {
      const heading = typeof field === "number" ? headings[field] : undefined;
      const letters = Math.max(
        fieldName(store, field).length,
        RESULT_LETTERS[field] ?? heading?.most_letters ?? 0,
      );
      const width = Math.round(
        Math.max(WIDTHS.least, Math.min(WIDTHS.most, letters * LETTER_WIDTH + PADDING)),
      );
      const isNumber = heading
        ? heading.content === "numbers"
        : field === "row" || !(field in RESULT_LETTERS);
      left += width;
      return { field, left: left - width, width, isNumber };
    });
}

export function showTable(store: Store, scatter: Scatter): void {
  const { state, overview } = store;
  const [wrap, selection, head] = [
    byId<HTMLInputElement>("wrap"),
    remembered<Uint8Array>(),
    remembered<void>(),
  ];
  const draw = inTurn(drawLines);
  const scroller = new Scroller(draw);
  const { box } = scroller;
  let columns: Column[] = [];
  /** The place of the line that the keyboard is on. */
  let cursor = -1;

  const mostLetters = Math.max(1, ...overview.headings.map(({ letters }) => letters));
  const wrappedLines = Math.ceil((mostLetters * LETTER_WIDTH) / WIDTHS.most);
  const usualHeight = () => LINE_HEIGHT + (wrap.checked ? (wrappedLines - 1) * TEXT_HEIGHT : 0);

  const cell = (role: string, { width, isNumber }: Column, ...children: (Node | string)[]) => {
    const made = Object.assign(element("div", isNumber ? "number" : "", ...children), { role });
    made.style.width = `${width}px`;
    return made;
  };

  function heading(column: Column): HTMLElement {
    const [{ field }, { sort }] = [column, state];
    // Scores are wanted from the highest.
    const startsHigh = field === "outlier" || field === "doubt" || field === "glosh";
    const isDescending = field === sort.field ? !sort.isDescending : startsHigh;
    const sorter = button("", () => store.set({ sort: { field, isDescending } }), fieldName(store, field));
    Object.assign(sorter, { disabled: !exists(store, field), title: fieldName(store, field) }).dataset.key =
      String(field);
    const made = cell("columnheader", column, sorter);
    if (field === sort.field) made.ariaSort = sort.isDescending ? "descending" : "ascending";
    return made;
  }

  /** Returns the function that makes a column's cell for a row. */
  function writer(column: Column): (row: number, cells: string[]) => HTMLElement {
    const { field } = column;
    if (typeof field === "number") return (_, cells) => cell("gridcell", column, cells[field]!);
    const values = valuesOf(store, field);
    return (row) => {
      const text = field === "row" ? String(row) : (values?.text?.(row) ?? "");
      const made = Object.assign(cell("gridcell", column, text), { title: text });
      made.classList.add("result", field);
      if (field === state.colour && values?.colours && text)
        made.prepend(swatch(colourOf({ colours: values.colours }, values.keys[row]!)));
      if (field === "class") made.classList.toggle("guess", state.known.labels[row]! < 0);
      return made;
    };
  }

  async function drawLines(): Promise<void> {
    if (!box.clientHeight) return;
    const { lines } = state;
    const [first, end] = scroller.window(lines.length, usualHeight());
    const rows = [...lines.subarray(first, end)];
    const cells = await cellsOf(rows);

    const [from, to] = [box.scrollLeft - WIDTHS.most, box.scrollLeft + box.clientWidth + WIDTHS.most];
    const seen = columns.filter(
      ({ left, width }) => columns.length <= MANY_COLUMNS || (left + width > from && left < to),
    );
    const last = columns.at(-1)!;
    Object.assign(byId("table-view").style, {
      width: `${last.left + last.width}px`,
      paddingLeft: `${seen[0]!.left}px`,
    });
    head([columns, seen[0], seen.length, state.sort], () => refill(byId("table-head"), seen.map(heading)));

    const [writers, isSelected] = [
      seen.map(writer),
      selection([state.selected], () => maskOf(store, state.selected)),
    ];
    const made = rows.map((row, at) => {
      const line = element(
        "div",
        first + at === cursor ? "cursor" : "",
        ...writers.map((write) => write(row, cells[at]!)),
      );
      const facts = { ariaRowIndex: String(first + at + 2), ariaSelected: String(isSelected[row] === 1) };
      Object.assign(line, { role: "row", id: `line-${first + at}`, ...facts }).dataset.place = String(
        first + at,
      );
      return line;
    });
    scroller.fill(first, made);
    box.ariaRowCount = String(lines.length + 1);
    box.setAttribute("aria-activedescendant", cursor < 0 ? "" : `line-${cursor}`);
    byId("table-note").hidden = lines.length > 0;
  }

  /** Lines are picked within the table's scope, which so stays as it is. */
  function pickLine(place: number, how: "alone" | "toggled" | "added"): void {
    const row = state.lines[place];
    if (row === undefined) return;
    cursor = place;
    const isKept = how === "added" && state.selected.includes(row);
    // The rows of the scope are all selected at first, and the first line that is picked starts anew.
    const isAlone = how === "alone" || state.selected === state.scope;
    store.set({ selected: isAlone ? [row] : isKept ? state.selected : toggled(store, [row]) });
    scatter.reveal(row);
    draw();
  }
  const placeAt = ({ target }: Event) =>
    Number((target as HTMLElement).closest<HTMLElement>("[data-place]")?.dataset.place);

  // Lines are drawn again at any time, and a click is lost if its line is replaced between press and release.
  byId("table-lines").onmousedown = (event) => {
    if (event.button) return;
    // Shift would otherwise select text.
    if (event.shiftKey) event.preventDefault();
    box.focus({ preventScroll: true });
    pickLine(placeAt(event), isAdding(event) ? "toggled" : "alone");
  };
  byId("table-lines").onpointermove = (event) => store.set({ hover: state.lines[placeAt(event)] ?? null });
  byId("table-lines").onpointerleave = () => store.set({ hover: null });
  box.onkeydown = (event) => {
    const [step, last] = [Math.max(1, scroller.page - 3), state.lines.length - 1];
    const moves = {
      ArrowUp: cursor - 1,
      ArrowDown: cursor + 1,
      PageUp: cursor - step,
      PageDown: cursor + step,
      Home: 0,
      End: last,
    };
    const to = moves[event.key as keyof typeof moves];
    if (event.target !== box || (to === undefined && event.key !== " ")) return;
    event.preventDefault();
    if (to === undefined) return pickLine(cursor, "toggled");
    const place = Math.max(0, Math.min(last, to));
    // With Ctrl the keyboard moves without selecting, and Space then adds its line.
    if (event.ctrlKey || event.metaKey) cursor = place;
    else pickLine(place, event.shiftKey ? "added" : "alone");
    scroller.reveal(place);
    draw();
  };
  wrap.onchange = () => {
    box.classList.toggle("wrapped", wrap.checked);
    draw();
  };

  let shown = "";
  store.watch([...SOURCES, "sort"], () => {
    const next = layOut(store);
    if (JSON.stringify(next) !== JSON.stringify(columns)) columns = next;
    // The column that is sorted by comes into view, as soon as it is there.
    const sorted = columns.find(({ field }) => field === state.sort.field);
    if (!sorted || shown === String(sorted.field)) return;
    shown = String(sorted.field);
    byId("table-view").style.width = `${columns.at(-1)!.left + columns.at(-1)!.width}px`;
    box.scrollLeft = Math.min(
      sorted.left,
      Math.max(box.scrollLeft, sorted.left + sorted.width - box.clientWidth),
    );
  });
  store.watch(["sort", "scope", "found", "filters"], () => {
    [cursor, box.scrollTop] = [-1, 0];
  });
  store.watch(["selected"], () => {
    const [row] = state.selected;
    if (state.selected.length !== 1 || state.lines[cursor] === row) return;
    // A change of scope comes with its lines a moment later.
    setTimeout(() => {
      cursor = state.lines.indexOf(row!);
      scroller.window(state.lines.length, usualHeight());
      if (cursor >= 0) scroller.reveal(cursor);
      draw();
    });
  });
  store.watch([...SOURCES, "lines", "selected", "names", "colour", "theme", "sort"], draw);
}

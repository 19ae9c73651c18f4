// Selected rows, and labelling them.

import { attempt } from "./activity";
import { byId, counted, element, whole } from "./dom";
import type { Edit, Groups } from "./protocol";
import type { Scatter } from "./scatter/scatter";
import { ask } from "./source";
import type { Store } from "./store";

const MAX_OFFERED_LABELS = 1000;

export function rowsWhere(count: number, isWanted: (row: number) => boolean): number[] {
  const rows = [];
  for (let row = 0; row < count; row++) if (isWanted(row)) rows.push(row);
  return rows;
}

export const rowsOf = ({ labels }: Groups, group: number): number[] =>
  rowsWhere(labels.length, (row) => labels[row] === group);

function status({ state: { known, partition }, overview }: Store): string {
  const labelled = known.classes.reduce((sum, { size }) => sum + size, 0);
  const pairs = known.must_link.length + known.cannot_link.length;
  const parts = [
    overview.picture.hidden > 0 && `${counted(overview.picture.hidden, "row")} without a position`,
    labelled > 0 && `${counted(labelled, "row")} labelled in ${counted(known.classes.length, "class")}`,
    pairs > 0 &&
      counted(pairs, "pair") + (partition?.violated ? `, ${whole(partition.violated)} not met` : ""),
  ];
  if (!overview.report) {
    const saved = known.file ? `saved in ${known.file}` : "not saved in any file";
    parts.push(
      known.can_undo || known.can_redo ? saved : "Click or Shift-drag to select rows and label them",
    );
  }
  return parts.filter(Boolean).join(" · ");
}

export function showLabelling(store: Store, scatter: Scatter): void {
  const { state } = store;
  const field = byId<HTMLInputElement>("label");
  const button = (id: string) => byId<HTMLButtonElement>(id);

  // Edits go one after the other, so the last answer is the last state.
  let [queue, skipped] = [Promise.resolve(true), 0];
  const edit = (change: Edit) => {
    const earlier = queue;
    queue = attempt(async () => {
      await earlier;
      const known = await ask("edit", change);
      const isDone = "rows" in change && change.rows === state.selected;
      store.set({ known, selected: isDone ? [] : state.selected });
      skipped = 0;
    });
  };
  byId("selection").onsubmit = (event) => {
    event.preventDefault();
    edit({ action: "label", rows: state.selected, label: field.value });
  };
  button("must-link").onclick = () => edit({ action: "link", rows: state.selected, together: true });
  button("cannot-link").onclick = () => edit({ action: "link", rows: state.selected, together: false });
  button("clear").onclick = () => edit({ action: "clear", rows: state.selected });
  button("undo").onclick = () => edit({ action: "undo" });
  button("redo").onclick = () => edit({ action: "redo" });
  button("deselect").onclick = () => store.set({ selected: [] });
  button("suggest").onclick = () =>
    attempt(async () => {
      const { row } = await ask("suggestion", { skipped: skipped++ });
      store.set({ selected: [row], hover: null });
      scatter.reveal(row);
    });

  document.onkeydown = (event) => {
    if (byId<HTMLDialogElement>("exporting").open) return;
    if (event.key === "Escape") store.set({ selected: [] });
    if (store.overview.report || event.target === field) return;
    const [key, isCommand] = [event.key.toLowerCase(), event.ctrlKey || event.metaKey];
    if (key === "z" && isCommand) button(event.shiftKey ? "redo" : "undo").click();
    else if (key === "n" && !isCommand) button("suggest").click();
    else return;
    event.preventDefault();
  };

  store.watch(["selected"], () => {
    const { length } = state.selected;
    byId("selected").textContent = length === 1 ? `Row ${state.selected[0]}` : counted(length, "row");
    button("must-link").hidden = button("cannot-link").hidden = length !== 2;
    if (length === 0) field.blur();
    byId("selection").hidden = length === 0;
    field.value = "";
    if (length > 0) field.focus({ preventScroll: true });
  });
  store.watch(["known"], () => {
    const offered = state.known.classes.slice(0, MAX_OFFERED_LABELS);
    byId("labels").replaceChildren(...offered.map(({ name }) => element("option", "", name)));
    button("undo").disabled = !state.known.can_undo;
    button("redo").disabled = !state.known.can_redo;
  });
  store.watch(["known", "partition"], () => {
    byId("known").textContent = status(store);
  });
}

// Labelling the selected rows, undoing that, and asking which row to label next.

import { attempt } from "./activity";
import { byId, counted, element, whole } from "./dom";
import type { Edit } from "./protocol";
import type { Scatter } from "./scatter/scatter";
import { select } from "./selection";
import { catchUp } from "./session";
import { ask } from "./source";
import type { Store } from "./store";

const MAX_OFFERED_LABELS = 1000;
/** Nobody reads a new row and starts its label this soon after N, so a letter then goes on with a word in n. */
const WORD_MILLISECONDS = 600;

let queue = Promise.resolve(true);

/** Edits go one after the other, so the last answer is the last state. `change` is called when its turn has come. */
export function edit(store: Store, change: () => Edit): Promise<boolean> {
  const earlier = queue;
  queue = attempt(async () => {
    await earlier;
    try {
      store.set({ known: await ask("edit", change()) });
      byId("problem").hidePopover();
    } catch (error) {
      await catchUp(store).catch(() => {});
      throw error;
    }
  });
  return queue;
}

function status({ state: { known, partition }, overview }: Store): string {
  const labelled = known.classes.reduce((sum, { size }) => sum + size, 0);
  const unmet = partition?.violated ? `, ${whole(partition.violated)} not met` : "";
  const parts = [
    overview.picture.hidden > 0 && `${counted(overview.picture.hidden, "row")} without a position`,
    labelled > 0 && `${counted(labelled, "row")} labelled in ${counted(known.classes.length, "class")}`,
    known.pairs.length > 0 && counted(known.pairs.length, "pair") + unmet,
  ];
  const saved = known.file ? `saved in ${known.file}` : "not saved in any file";
  const hint = `Click or Shift-drag to select rows${overview.report ? "" : ", then type a label"}`;
  parts.push(known.revision && !overview.report ? saved : hint);
  return parts.filter(Boolean).join(" · ");
}

/** Says what a new label would replace. */
function held({ state: { known, selected } }: Store): string {
  const classes = selected.map((row) => known.labels[row]!).filter((label) => label >= 0);
  const distinct = new Set(classes).size;
  const names = distinct === 1 ? `“${known.classes[classes[0]!]!.name}”` : `in ${counted(distinct, "class")}`;
  return distinct ? `${selected.length > 1 ? `${whole(classes.length)} ` : ""}labelled ${names}` : "";
}

function showSelection(store: Store): void {
  const [{ state }, field] = [store, byId<HTMLInputElement>("label")];
  const editSelected = async (change: (rows: number[]) => Edit) => {
    const rows = state.selected;
    if ((await edit(store, () => change(rows))) && state.selected === rows)
      store.set({ selected: [], scope: state.scope === rows ? null : state.scope });
  };
  const link = (together: boolean) => () =>
    editSelected(([first, second]) => ({ action: "link", rows: [first!, second!], together }));
  byId("selection").onsubmit = (event) => {
    event.preventDefault();
    const label = field.value;
    editSelected((rows) => ({ action: "label", rows, label }));
  };
  byId("must-link").onclick = link(true);
  byId("cannot-link").onclick = link(false);
  byId("clear").onclick = () => editSelected((rows) => ({ action: "clear", rows }));
  byId("deselect").onclick = () => select(store, []);

  // The keyboard goes back to the list or the table that the rows were picked in.
  let origin: HTMLElement | null = null;
  byId("selection").addEventListener("focusin", ({ relatedTarget }) => {
    if (!byId("selection").contains(relatedTarget as Node)) origin = relatedTarget as HTMLElement | null;
  });
  store.watch(["selected"], () => {
    const { length } = state.selected;
    byId("selected").textContent = length === 1 ? `Row ${state.selected[0]}` : counted(length, "row");
    byId("must-link").hidden = byId("cannot-link").hidden = length !== 2;
    if (length === 0 && byId("selection").contains(document.activeElement))
      (origin?.isConnected ? origin : byId("scatter")).focus({ preventScroll: true });
    byId("selection").hidden = length === 0;
    byId("status").hidden = length > 0;
    if (length === 0) field.value = "";
  });
  store.watch(["selected", "known"], () => {
    byId("held").textContent = held(store);
  });
}

/** Returns what a key does when it is typed outside any field, and whether it has dealt with it. */
function showSuggestions(store: Store, scatter: Scatter): (event: KeyboardEvent) => boolean {
  const [{ state }, field] = [store, byId<HTMLInputElement>("label")];
  let [passed, suggested] = [[] as number[], undefined as number | undefined];
  /** The last N that passed over a row, which may turn out to be a letter. */
  let pass: { row: number; letter: string; time: number } | undefined;
  let asking = new AbortController();
  const isOnSuggestion = () => state.selected.length === 1 && state.selected[0] === suggested;

  const suggest = () => {
    const earlier = queue;
    asking.abort();
    asking = new AbortController();
    const { signal } = asking;
    return attempt(async () => {
      await earlier;
      const isLabelled = (row: number) => state.known.labels[row]! >= 0;
      passed = [...new Set([...passed, suggested ?? []].flat())].filter((row) => !isLabelled(row));
      suggested = await ask("suggestion", { passed }, signal);
      // Once every row has been passed over, they start again.
      if (passed.includes(suggested)) passed = [];
      field.value = "";
      scatter.find(suggested);
      byId("card").focus({ preventScroll: true });
    });
  };
  byId("suggest").onclick = suggest;

  return ({ key, timeStamp }) => {
    const isN = key.toLowerCase() === "n";
    if (isN && (state.selected.length === 0 || isOnSuggestion())) {
      pass = isOnSuggestion() ? { row: suggested!, letter: key, time: timeStamp } : undefined;
      suggest();
      return true;
    }
    if (state.selected.length === 0 || !/^[\p{L}\p{N}]$/u.test(key)) return false;
    if (pass && timeStamp - pass.time < WORD_MILLISECONDS) {
      asking.abort();
      [suggested, field.value] = [pass.row, pass.letter];
      scatter.find(pass.row);
    }
    pass = undefined;
    // The letter goes where the focus is by the time that it is typed.
    field.focus({ preventScroll: true });
    return false;
  };
}

function followKeys(store: Store, typed: (event: KeyboardEvent) => boolean): void {
  const [{ state, overview }, field] = [store, byId<HTMLInputElement>("label")];
  document.onkeydown = (event) => {
    if (event.defaultPrevented || document.querySelector("dialog[open]")) return;
    const [target, key] = [event.target as HTMLElement, event.key.toLowerCase()];
    const isTyping = target.matches("select, input:not([type=range], [type=checkbox])");
    const isCommand = event.ctrlKey || event.metaKey;
    if (key === "escape" && !target.matches("#search")) {
      byId("problem").hidePopover();
      store.set({
        selected: [],
        scope: state.selected.length && state.selected !== state.scope ? state.scope : null,
      });
      return;
    }
    // While a field has text, undo is the field's own.
    if (key === "z" && isCommand && !overview.report && !(isTyping && (target as HTMLInputElement).value))
      byId(event.shiftKey ? "redo" : "undo").click();
    else if (isTyping || isCommand || event.altKey) return;
    else if (key === "/") byId("search").focus();
    else if (key === "enter" && target.matches("#card, #scatter, #table")) field.focus();
    else if (overview.report || !typed(event)) return;
    event.preventDefault();
  };
}

export function showLabelling(store: Store, scatter: Scatter): void {
  const { state } = store;
  showSelection(store);
  followKeys(store, showSuggestions(store, scatter));
  for (const action of ["undo", "redo"] as const) {
    const button = byId<HTMLButtonElement>(action);
    const shortcut = button.title;
    button.onclick = () => edit(store, () => ({ action, seen: state.known.revision }));
    store.watch(["known"], () => {
      button.disabled = !state.known[action];
      button.title = state.known[action] ? `${state.known[action]} (${shortcut})` : shortcut;
    });
  }
  store.watch(["known"], () => {
    const offered = state.known.classes.slice(0, MAX_OFFERED_LABELS);
    byId("labels").replaceChildren(...offered.map(({ name }) => element("option", "", name)));
    byId("last-edit").textContent = byId("last-edit").title = store.overview.report
      ? ""
      : (state.known.last ?? "");
  });
  store.watch(["known", "partition"], () => {
    byId("known").textContent = byId("known").title = status(store);
  });
}

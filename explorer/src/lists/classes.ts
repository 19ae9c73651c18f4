// The list of classes, where they are selected, renamed, merged and deleted.

import { button, byId, element, whole } from "../dom";
import { edit } from "../labelling";
import { colourOf } from "../palette";
import type { Guesses, Labels } from "../protocol";
import type { Scatter } from "../scatter/scatter";
import { rowsOf, wholeGroups } from "../selection";
import type { Store } from "../store";
import { keySwatch, List, line, pick } from "./list";

const MAX_LISTED = 1000;

const placeOf = ({ classes }: Labels | Guesses, name: string) =>
  classes.findIndex((own) => own.name === name);

/** Returns the function that opens the dialog for a class. */
function renaming(store: Store): (name: string) => void {
  const [dialog, field] = [byId<HTMLDialogElement>("renaming"), byId<HTMLInputElement>("new-name")];
  let old = "";
  const describe = () => {
    const merges = field.value.trim() !== old && placeOf(store.state.known, field.value.trim()) >= 0;
    byId("rename").textContent = merges ? "Merge" : "Rename";
  };
  field.oninput = describe;
  byId("keep-name").onclick = () => dialog.close();
  dialog.querySelector("form")!.onsubmit = () => {
    const change = { action: "rename", class: old, label: field.value } as const;
    edit(store, () => change);
  };
  return (name) => {
    [old, field.value, field.placeholder] = [name, "", name];
    byId("renaming-title").textContent = `Rename or merge “${name}”`;
    describe();
    dialog.showModal();
  };
}

export function showClasses(store: Store, scatter: Scatter): void {
  const [{ state }, list, rename] = [store, new List(byId("classes")), renaming(store)];

  const lineOf = (name: string, at: number) => {
    const { known, classes } = state;
    const guessed = classes ? placeOf(classes, name) : -1;
    const [labelled, all] = [known.classes[at]!.size, classes?.classes[guessed]?.size];
    const rows = () => (classes && guessed >= 0 ? rowsOf(classes, guessed) : rowsOf(known, at));
    const guesses = all === undefined ? "" : `, ${whole(Math.max(0, all - labelled))} guessed`;
    const main = button(
      "",
      (event) => pick(store, scatter, rows(), event),
      keySwatch(colourOf(known, at), state.colour === "class" || state.colour === "label"),
      element("strong", "", name),
      element("span", "number", whole(all ?? labelled)),
      element("span", "detail", `${whole(labelled)} labelled${guesses}`),
    );
    main.title = `Select the rows of ${name}, with the guessed ones`;
    const action = (words: string, title: string, className: string, act: (event: MouseEvent) => void) =>
      Object.assign(button(`small ${className}`, act, words), { title, ariaLabel: title });
    const made = line(
      name,
      main,
      action("Labelled", `Select the rows labelled ${name}`, "", (event) =>
        pick(store, scatter, rowsOf(known, at), event),
      ),
      action("Rename", `Rename or merge ${name}`, "live", () => rename(name)),
      action("Delete", `Delete ${name}`, "live", () =>
        edit(store, () => ({ action: "delete", class: name })),
      ),
    );
    made.dataset.name = name;
    return made;
  };

  const mark = (scrolls: boolean) => {
    const { labels, classes } = state.classes ?? state.known;
    const whole = wholeGroups(state.scope ?? state.selected, labels, classes);
    const names = new Set([...whole].map((at) => classes[at]!.name));
    list.mark((own) => names.has(own.dataset.name!), scrolls);
  };
  store.watch(["known", "classes", "colour", "theme", "side"], () => {
    if (state.side !== "classes") return;
    const { classes } = state.known;
    list.fill(classes.slice(0, MAX_LISTED).map(({ name }, at) => lineOf(name, at)));
    mark(false);
    const rest = classes.length > MAX_LISTED ? `and ${whole(classes.length - MAX_LISTED)} more` : "";
    byId("classes-note").textContent = classes.length
      ? rest
      : "No row has a label yet. Select some rows, and type one.";
  });
  store.watch(["selected", "scope"], () => state.side === "classes" && mark(true));
}

// The list of must-links and cannot-links.

import { latestOnly } from "../activity";
import { cellsOf } from "../cells";
import { button, byId, element, whole } from "../dom";
import { edit } from "../labelling";
import type { Pair } from "../protocol";
import type { Scatter } from "../scatter/scatter";
import type { Store } from "../store";
import { List, line, pick } from "./list";

const MAX_LISTED = 500;

export function showPairs(store: Store, scatter: Scatter): void {
  const [{ state, overview }, list] = [store, new List(byId("pairs"))];

  const lineOf = ({ rows, together, is_given }: Pair, cells: string[][]) => {
    const kind = together ? "Must-link" : "Cannot-link";
    const [first, second] = rows.map((row) => state.partition?.labels[row] ?? -1);
    const isMet = (first === second && first !== -1) === together;
    const captions = cells.map((own) => own[overview.caption ?? -1] ?? "").filter(Boolean);
    const main = button(
      "",
      (event) => pick(store, scatter, rows, event),
      element("span", together ? "swatch tie" : "swatch tie dashed"),
      element("strong", "", `${kind} ${rows.join(" and ")}`),
      element("span", "number", isMet ? "" : "not met"),
      ...captions.map((caption) => element("span", "detail", caption)),
    );
    const remove = button("small live", () => edit(store, () => ({ action: "unlink", rows })), "Remove");
    remove.ariaLabel = `Remove the pair of ${rows.join(" and ")}`;
    remove.disabled = is_given;
    if (is_given) remove.title = "This pair came with the rows. Remove it where it was given";
    return line(String(rows), main, remove);
  };

  const draw = latestOnly(0, async (signal) => {
    // Those that can be removed here come first.
    const all = state.known.pairs.toSorted((a, b) => Number(a.is_given) - Number(b.is_given));
    const pairs = all.slice(0, MAX_LISTED);
    const cells = await cellsOf(pairs.flatMap(({ rows }) => rows));
    signal.throwIfAborted();
    list.fill(pairs.map((pair, at) => lineOf(pair, cells.slice(2 * at, 2 * at + 2))));
    const rest = all.length > pairs.length ? `and ${whole(all.length - pairs.length)} more` : "";
    byId("pairs-note").textContent = all.length
      ? rest
      : "Select two rows, and press Must-link or Cannot-link.";
  });
  store.watch(["known", "partition", "side"], () => state.side === "pairs" && draw());
}

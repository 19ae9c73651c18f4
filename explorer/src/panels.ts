// Which list is beside the map, and what is beneath it.

import { byId, segments } from "./dom";
import { exists } from "./fields";
import type { Dock, Side } from "./protocol";
import type { Store } from "./store";

export function showPanels(store: Store): void {
  const { state, overview } = store;
  const sides = { clusters: "Clusters", classes: "Classes", pairs: "Pairs" };
  const showSide = segments<Side>("side", sides, (side) => {
    // The list is the key to the colours, so the two change together.
    const isKeyed = state.colour === "cluster" || state.colour === "class";
    const colour = side === "classes" && exists(store, "class") ? "class" : "cluster";
    store.set({ side, colour: isKeyed && side !== "pairs" ? colour : state.colour });
  });
  store.watch(["side"], () => {
    const holds = { clusters: true, classes: exists(store, "class"), pairs: state.known.pairs.length > 0 };
    showSide(state.side, (side) => !overview.report || holds[side]);
    for (const side of Object.keys(sides)) byId(`${side}-panel`).hidden = side !== state.side;
  });

  const docks = { rows: "Rows", plots: "Plots", sweep: "Sweep" };
  const showDock = segments<Dock>("dock", docks, (dock) => store.set({ dock }));
  let unfolded: Dock = "rows";
  byId("fold").onclick = () => store.set({ dock: state.dock === "folded" ? unfolded : "folded" });
  store.watch(["dock", "method"], () => {
    const isFolded = state.dock === "folded";
    if (!isFolded) unfolded = state.dock;
    showDock(state.dock, (dock) => dock !== "sweep" || state.method === "hdbscan");
    for (const dock of Object.keys(docks)) byId(`${dock}-panel`).hidden = dock !== state.dock;
    byId("table-tools").hidden = state.dock !== "rows";
    byId("fold").textContent = isFolded ? "Unfold" : "Fold";
    document.body.classList.toggle("folded", isFolded);
    document.body.classList.toggle("deciding", state.dock === "plots" && state.method === "peaks");
  });
}

import { attempt } from "./activity";
import { followSettings } from "./answers";
import { showCard } from "./card";
import { showControls } from "./controls";
import { showExport } from "./exporting";
import { showLabelling } from "./labelling";
import { showLegend } from "./legend";
import { showClasses } from "./lists/classes";
import { showClusters } from "./lists/clusters";
import { showPairs } from "./lists/pairs";
import { followColours } from "./paint";
import { theme } from "./palette";
import { showPanels } from "./panels";
import { showDecisionGraph } from "./plots/decision";
import { showReachability } from "./plots/reachability";
import { showSweep } from "./plots/sweep";
import { showTree } from "./plots/tree";
import { Scatter } from "./scatter/scatter";
import { followSelection } from "./selection";
import { keepInTouch } from "./session";
import { ask } from "./source";
import { Store } from "./store";
import { showFinding } from "./table/finding";
import { followLines } from "./table/lines";
import { showTable } from "./table/table";

attempt(async () => {
  const [overview, known] = await Promise.all([ask("overview", {}), ask("known", {})]);
  const store = new Store(overview, {
    ...overview.view,
    theme,
    known,
    columns: new Map(),
    sweeping: true,
    paint: new Uint32Array(overview.rows),
    focus: null,
    hover: null,
    selected: [],
    scope: null,
    marked: new Set(),
    neighbours: [],
    found: null,
    filters: [],
    sort:
      overview.view.colour === "outlier"
        ? { field: "outlier", isDescending: true }
        : { field: "row", isDescending: false },
    lines: new Uint32Array(),
  });
  showControls(store);
  showPanels(store);
  followSettings(store);
  followSelection(store);
  followLines(store);
  followColours(store);
  if (!overview.report) keepInTouch(store);

  const scatter = new Scatter(store);
  for (const show of [showLabelling, showClusters, showClasses, showPairs, showCard, showTable])
    show(store, scatter);
  for (const show of [
    showLegend,
    showFinding,
    showTree,
    showReachability,
    showSweep,
    showDecisionGraph,
    showExport,
  ])
    show(store);
});

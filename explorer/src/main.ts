import { attempt } from "./activity";
import { followSettings } from "./answers";
import { showControls } from "./controls";
import { showExport } from "./exporting";
import { followColours } from "./paint";
import { showDecisionGraph } from "./plots/decision";
import { showReachability } from "./plots/reachability";
import { showSweep } from "./plots/sweep";
import { showTree } from "./plots/tree";
import { Scatter } from "./scatter/scatter";
import { showLabelling } from "./selection";
import { ask } from "./source";
import { Store } from "./store";
import { showTable } from "./table";

attempt(async () => {
  const [overview, known] = await Promise.all([ask("overview", {}), ask("known", {})]);
  const store = new Store(overview, {
    method: overview.report?.method ?? "hdbscan",
    colour: overview.report?.colour ?? "cluster",
    settings: overview.settings,
    peakSettings: { kernel: overview.kernel, corner: null, halo: false },
    known,
    sweeping: true,
    paint: new Uint32Array(overview.rows),
    focus: null,
    hover: null,
    selected: [],
  });
  followSettings(store);
  followColours(store);
  showControls(store);
  const scatter = new Scatter(store);
  showLabelling(store, scatter);
  showTable(store, scatter);
  showTree(store);
  showReachability(store);
  showSweep(store);
  showDecisionGraph(store);
  showExport(store);
});

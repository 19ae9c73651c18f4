// The list of clusters, and the choice of their layer.

import { brief, button, byId, counted, element, percent, refill, whole } from "../dom";
import { layerIn, nameOf } from "../names";
import { colourOf } from "../palette";
import type { Cluster, Partition } from "../protocol";
import type { Scatter } from "../scatter/scatter";
import { rowsOf } from "../selection";
import type { Store } from "../store";
import { keySwatch, List, line, pick } from "./list";

const SHOWN_CLASSES = 3;

function knownClasses({ classes }: Cluster): HTMLElement[] {
  const named = ([name, count]: [string, number]) =>
    element("span", "class", `${name} `, element("small", "", whole(count)));
  const more = classes.length > SHOWN_CLASSES ? [`and ${classes.length - SHOWN_CLASSES} more`] : [];
  return classes.length
    ? [element("span", "detail", ...classes.slice(0, SHOWN_CLASSES).map(named), ...more)]
    : [];
}

function showLayers(store: Store): void {
  const { state } = store;
  store.watch(["names", "partition", "method"], () => {
    const { names, partition, method } = state;
    byId("layering").hidden = method !== "hdbscan" || !names || names.layers.length < 2;
    if (!names || !partition) return;
    const choices = names.layers.map(({ count }, at) => {
      const choice = button("", () => store.set({ layer: at - names.selected }), whole(count));
      choice.title = `${counted(count, "cluster")}${at === names.selected ? ", as the settings select them" : ""}`;
      choice.ariaPressed = String(at === layerIn(names, partition.count));
      choice.dataset.key = String(at - names.selected);
      return choice;
    });
    refill(byId("layers"), choices.reverse());
  });
}

export function showClusters(store: Store, scatter: Scatter): void {
  const [{ state, overview }, list] = [store, new List(byId("clusters"))];
  const labelOf = (own: Element) => Number((own as HTMLElement).dataset.label);

  const lineOf = (partition: Partition, cluster: Cluster, label: number) => {
    const name = nameOf(state, label);
    const typical =
      overview.caption === null ? "" : cluster.typical.map(([, caption]) => caption).join(" · ");
    const main = button(
      "",
      (event) => pick(store, scatter, rowsOf(partition, label), event),
      keySwatch(colourOf(partition, label), state.colour === "cluster"),
      element("strong", "", element("small", "", `${label} `), name?.name ?? ""),
      element("span", "number", whole(cluster.size)),
      element("span", "detail", typical || name?.detail || "\u00a0"),
      ...knownClasses(cluster),
    );
    const stability = cluster.stability === null ? "" : `Stability ${brief(cluster.stability)}`;
    main.title = [name?.detail, typical, stability].filter(Boolean).join("\n\n");
    const made = line(String(label), main);
    made.dataset.label = String(label);
    made.onpointermove = () => store.set({ focus: label });
    return made;
  };
  list.box.onpointerleave = () => store.set({ focus: null });
  const mark = (scrolls: boolean) => list.mark((own) => state.marked.has(labelOf(own)), scrolls);

  store.watch(["partition", "names", "colour", "theme"], () => {
    const { partition } = state;
    if (!partition) return;
    const { count, listed, noise, advice } = partition;
    const lines = listed.flatMap((cluster, label) =>
      cluster.size ? [lineOf(partition, cluster, label)] : [],
    );
    list.fill(lines);
    mark(false);
    byId("count").textContent = counted(count, "cluster");
    byId("noise").textContent = noise
      ? `${whole(noise)} noise (${percent(noise / overview.rows)})`
      : "no noise";
    const rest = count > lines.length ? `and ${counted(count - lines.length, "smaller cluster")}` : "";
    byId("unlisted").textContent = advice ? `Every row is noise. ${advice}` : rest;
  });
  store.watch(["marked", "side"], () => mark(true));
  store.watch(["focus", "selected"], () => {
    const { focus, selected, partition } = state;
    const own = selected.length === 1 ? partition?.labels[selected[0]!] : undefined;
    const pointed = list.box.querySelector<HTMLElement>(`[data-label="${focus ?? own}"]`);
    list.box.querySelector(".focus")?.classList.remove("focus");
    pointed?.classList.add("focus");
    if (pointed && focus === null && !list.box.matches(":hover")) list.scrollTo([pointed]);
  });
  showLayers(store);
}

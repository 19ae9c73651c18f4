// The table of clusters.

import { brief, byId, counted, element, percent, swatch, whole } from "./dom";
import { colourOf } from "./palette";
import type { Cluster, Partition } from "./protocol";
import type { Scatter } from "./scatter/scatter";
import { rowsOf } from "./selection";
import type { Store } from "./store";

const SHOWN_CLASSES = 3;

function knownClasses({ classes }: Cluster): HTMLElement {
  const named = ([name, count]: [string, number]) =>
    element("span", "class", `${name} `, element("small", "", whole(count)));
  const line = element("div", classes.length ? "" : "new", ...classes.slice(0, SHOWN_CLASSES).map(named));
  if (classes.length > SHOWN_CLASSES) line.append(`and ${classes.length - SHOWN_CLASSES} more`);
  if (!classes.length) line.append("no label yet");
  line.title = classes.map(([name, count]) => `${name}: ${whole(count)}`).join("\n");
  return line;
}

export function showTable(store: Store, scatter: Scatter): void {
  const { state } = store;
  const lines = byId("lines");

  const typicalRows = ({ typical }: Cluster) => {
    const links = typical.map(([row, caption]) => {
      const link = Object.assign(element("a", "", caption), { href: "#", title: caption });
      link.onclick = (event) => {
        event.preventDefault();
        event.stopPropagation();
        store.set({ selected: [row] });
        scatter.reveal(row);
      };
      return link;
    });
    return element("div", "typical", ...links.flatMap((link, at) => (at ? [" · ", link] : [link])));
  };

  const hasStabilities = (partition: Partition) =>
    partition.listed.some(({ stability }) => stability !== null);

  const line = (partition: Partition, cluster: Cluster, label: number) => {
    const stability = cluster.stability === null ? "" : brief(cluster.stability);
    const made = element(
      "tr",
      "",
      element("td", "", swatch(colourOf(partition, label)), String(label)),
      element("td", "number", whole(cluster.size)),
      ...(hasStabilities(partition) ? [element("td", "number", stability)] : []),
      element("td", "", ...(state.known.classes.length ? [knownClasses(cluster)] : []), typicalRows(cluster)),
    );
    made.onpointermove = () => store.set({ focus: label });
    made.onclick = () => {
      store.set({ selected: rowsOf(partition, label) });
      scatter.frame(state.selected);
    };
    return made;
  };
  lines.onpointerleave = () => store.set({ focus: null });

  store.watch(["partition"], () => {
    const { partition } = state;
    if (!partition) return;
    const [count, { listed, noise }] = [partition.colours.length, partition];
    byId("count").textContent = counted(count, "cluster");
    const share = percent(noise / store.overview.rows);
    byId("noise").textContent = noise ? `${counted(noise, "row")} of noise (${share})` : "no noise";
    byId("stability").hidden = !hasStabilities(partition);
    byId("contents").textContent = state.known.classes.length
      ? "Known classes, typical rows"
      : "Typical rows";
    lines.replaceChildren(...listed.map((cluster, label) => line(partition, cluster, label)));
    const rest = count > listed.length ? `and ${counted(count - listed.length, "smaller cluster")}` : "";
    byId("unlisted").textContent = count ? rest : "Every row is noise. Try a smaller min_cluster_size.";
  });
  store.watch(["focus"], () => {
    lines.querySelector(".focus")?.classList.remove("focus");
    lines.children[state.focus ?? -1]?.classList.add("focus");
  });
}

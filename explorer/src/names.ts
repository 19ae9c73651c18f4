// The names of the clusters that are shown.

import type { Cluster, Name, Names } from "./protocol";
import type { State } from "./store";

/** Names come later than clusters, whose numbers change. The same rows have the same size and spot under any number. */
const keyOf = ({ size, spot }: Name | Cluster) => `${size} ${spot}`;

const indices = new WeakMap<Names, Map<string, Name>>();

export function nameOf({ names, partition }: State, label: number): Name | undefined {
  const cluster = partition?.listed[label];
  if (!names || !cluster) return undefined;
  if (!indices.has(names)) {
    const all = names.layers.flatMap(({ clusters }) => clusters);
    indices.set(names, new Map(all.map((name) => [keyOf(name), name])));
  }
  const own = names.layers[layerIn(names, partition.count)]?.clusters[label];
  return own && keyOf(own) === keyOf(cluster) ? own : indices.get(names)!.get(keyOf(cluster));
}

/** The place of the layer with so many clusters, or -1. */
export const layerIn = ({ layers }: Names, count: number): number =>
  layers.findIndex((layer) => layer.count === count);

/** A cluster's number, and its name if it has one. */
export const titleOf = (state: State, label: number): string =>
  [label, nameOf(state, label)?.name].filter((part) => part !== undefined && part !== "").join(" · ");

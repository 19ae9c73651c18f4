// Where answers come from: the server, or the report itself.

import { unpack } from "./packet";
import type { Overview, Questions } from "./protocol";

type Name = keyof Questions;
export type Answer<Asked extends Name> = Questions[Asked][1];
type Ask = <Asked extends Name>(
  name: Asked,
  details: Questions[Asked][0],
  signal?: AbortSignal,
) => Promise<Answer<Asked>>;

const server: Ask = async (name, details, signal) => {
  const body = JSON.stringify({ ask: name, ...details });
  const response = await fetch(`ask${location.search}`, { method: "POST", body, signal }).catch((error) => {
    throw signal?.aborted ? error : new Error("the explorer has stopped; start it again to go on");
  });
  if (!response.ok) throw new Error(await response.text());
  return unpack(await response.arrayBuffer());
};

/** Whether this page is a report that holds such an answer. */
export const holds = (key: string): boolean => document.getElementById(`answer-${key}`) !== null;

const unpacked = new Map<string, Promise<unknown>>();

function embedded<T>(key: string): Promise<T> {
  if (!unpacked.has(key)) {
    const text = atob(document.getElementById(`answer-${key}`)?.textContent ?? "");
    const bytes = new Uint8Array(text.length).map((_, at) => text.charCodeAt(at));
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
    unpacked.set(key, new Response(stream).arrayBuffer().then(unpack));
  }
  return unpacked.get(key) as Promise<T>;
}

async function ofRow<T>(name: string, row: number): Promise<T> {
  const size = (await embedded<Overview>("overview")).report!.block_rows;
  return (await embedded<T[]>(`${name}-${Math.floor(row / size)}`))[row % size]!;
}

/** The one answer that a report cannot hold ready. */
async function search({ words }: Questions["search"][0]): Promise<Uint32Array> {
  const { rows, headings, report } = await embedded<Overview>("overview");
  const [wanted, found] = [words.map((word) => word.toLowerCase()), [] as number[]];
  for (let first = 0; first < rows; first += report!.block_rows) {
    for (const [at, cells] of (await embedded<string[][]>(`cells-${first / report!.block_rows}`)).entries()) {
      const searched = cells.filter((_, place) => headings[place]!.is_searched);
      const text = searched.join("\n").toLowerCase();
      if (wanted.every((word) => text.includes(word))) found.push(first + at);
    }
  }
  return Uint32Array.from(found);
}

/** The questions whose answers depend on their details, under the keys that `report.rs` gives them. */
const LOOKUPS: { [Asked in Name]?: (details: Questions[Asked][0]) => Promise<Answer<Asked>> } = {
  clusters: ({ min_samples }) => embedded(`clusters-${min_samples}`),
  reachability: ({ min_samples }) => embedded(`reachability-${min_samples}`),
  names: ({ of, min_samples }) => embedded(`names-${of === "peaks" ? of : min_samples}`),
  layer: ({ layer, min_samples }) => {
    const key = `layer${layer}-${min_samples}`;
    return embedded(holds(key) ? key : `clusters-${min_samples}`);
  },
  column: ({ column }) => embedded(`column-${column}`),
  cells: ({ rows }) => Promise.all(rows.map((row) => ofRow<string[]>("cells", row))),
  neighbours: ({ row }) => ofRow("neighbours", row),
  search,
};

const report: Ask = async (name, details, signal) => {
  const answer = await (LOOKUPS[name]?.(details) ?? embedded<Answer<typeof name>>(name));
  signal?.throwIfAborted();
  return answer;
};

export const ask: Ask = holds("overview") ? report : server;

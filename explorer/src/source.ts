// Where answers come from: the server, or the report itself.

import { unpack } from "./packet";
import type { Answer, Overview, Questions } from "./protocol";

export type Ask = <Name extends keyof Questions>(
  name: Name,
  details: Questions[Name][0],
  signal?: AbortSignal,
) => Promise<Answer<Name>>;

const server: Ask = async (name, details, signal) => {
  const body = JSON.stringify({ ask: name, ...details });
  const response = await fetch(`ask${location.search}`, { method: "POST", body, signal }).catch((error) => {
    throw signal?.aborted ? error : new Error("the explorer has stopped; start it again to go on");
  });
  if (!response.ok) throw new Error(await response.text());
  return unpack(await response.arrayBuffer());
};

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

const report: Ask = async (name, details) => {
  if ("row" in details && typeof details.row === "number") {
    const size = (await embedded<Overview>("overview")).report!.block_rows;
    const block = await embedded<{ cells: string[][] }>(`rows-${Math.floor(details.row / size)}`);
    return { cells: block.cells[details.row % size] ?? [] };
  }
  const varies = (name === "clusters" || name === "reachability") && "min_samples" in details;
  return embedded(varies ? `${name}-${details.min_samples}` : name);
};

/** Whether this page is a report that holds such an answer. */
export const holds = (name: keyof Questions): boolean => document.getElementById(`answer-${name}`) !== null;

export const ask: Ask = holds("overview") ? report : server;

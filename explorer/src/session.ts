// What a live page and its server tell each other unasked: the view, the selection, and edits made in other tabs.

import { inTurn } from "./activity";
import type { View } from "./protocol";
import { ask } from "./source";
import type { Store } from "./store";

const POLL_MILLISECONDS = 1000;

function asBits(rows: number[], count: number): string {
  const bytes = new Uint8Array(Math.ceil(count / 8));
  for (const row of rows) bytes[row >> 3]! |= 1 << (row & 7);
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
}

/** Takes the server's labels, if they are later than the page's. */
export async function catchUp(store: Store): Promise<void> {
  if ((await ask("revision", {})) <= store.state.known.revision) return;
  const known = await ask("known", {});
  if (known.revision > store.state.known.revision) store.set({ known });
}

export function keepInTouch(store: Store): void {
  const { state, overview } = store;
  const keys = Object.keys(overview.view) as (keyof View)[];
  let told = JSON.stringify(overview.view);
  const remember = inTurn(async () => {
    const view = Object.fromEntries(keys.map((key) => [key, state[key]])) as View;
    if (JSON.stringify(view) === told) return;
    told = JSON.stringify(view);
    await ask("remember", view);
  });
  store.watch(keys, remember);

  const select = inTurn(async () => {
    await ask("select", { bits: state.selected.length ? asBits(state.selected, overview.rows) : "" });
  });
  store.watch(["selected"], select);

  // The user asked for nothing here, and learns of a stopped server at the next thing that they do.
  const poll = () => document.hidden || catchUp(store).catch(() => {});
  setInterval(poll, POLL_MILLISECONDS);
  document.addEventListener("visibilitychange", poll);
}

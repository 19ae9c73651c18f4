// Work in progress, and its failures.

import { byId } from "./dom";

let running = 0;

/** Shows that `work` is under way, and why it failed if it does. It resolves to whether it succeeded. */
export async function attempt(work: () => Promise<void>): Promise<boolean> {
  running++;
  document.body.ariaBusy = "true";
  try {
    await work();
    return true;
  } catch (error) {
    if (!(error instanceof DOMException && error.name === "AbortError")) complain(error);
    return false;
  } finally {
    // Whatever reacts to the result starts first, so the page is never idle in between.
    setTimeout(() => {
      document.body.ariaBusy = String(--running > 0);
    });
  }
}

function complain(error: unknown): void {
  const message = error instanceof Error ? error.message : String(error);
  byId("problem").textContent = message.charAt(0).toUpperCase() + message.slice(1);
  byId("problem").showPopover();
}

/** Returns a function that works again only when one of its inputs is another object. */
export function remembered<T>(): (inputs: unknown[], work: () => T) => T {
  let last: { inputs: unknown[]; result: T } | undefined;
  return (inputs, work) => {
    const isSame =
      last?.inputs.length === inputs.length && last.inputs.every((own, at) => own === inputs[at]);
    if (!last || !isSame) last = { inputs, result: work() };
    return last.result;
  };
}

/** For quick work: one run at a time, and then the latest. A dragged slider so shows results on its way. */
export function inTurn(work: () => Promise<void>): () => Promise<void> {
  let [isWanted, isRunning] = [false, false];
  return async () => {
    isWanted = true;
    while (isWanted && !isRunning) {
      [isWanted, isRunning] = [false, true];
      await attempt(work);
      isRunning = false;
    }
  };
}

/** For slow work: a new run cancels the last, and starts after a pause of `delay` milliseconds. */
export function latestOnly(delay: number, work: (signal: AbortSignal) => Promise<void>): () => void {
  let last = new AbortController();
  return () => {
    last.abort();
    last = new AbortController();
    const { signal } = last;
    attempt(async () => {
      await new Promise((resolve) => setTimeout(resolve, delay));
      signal.throwIfAborted();
      await work(signal);
    });
  };
}

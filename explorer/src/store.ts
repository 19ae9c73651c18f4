// The one state that all views are drawn from.

import type * as protocol from "./protocol";

export interface State {
  method: protocol.Method;
  colour: protocol.Colouring;
  settings: protocol.Settings;
  peakSettings: protocol.PeakSettings;
  known: protocol.Known;
  clusters?: protocol.Clusters;
  peaks?: protocol.Peaks;
  /** The clusters of the method that is shown. */
  partition?: protocol.Partition;
  classes?: protocol.Answer<"classes">;
  reachability?: protocol.Answer<"reachability">;
  sweep?: protocol.Sweep;
  /** Whether the sweep is for earlier settings or labels. */
  sweeping: boolean;
  /** Each row's colour and layer, as `paint.ts` packs them. */
  paint: Uint32Array;
  /** The cluster that is pointed at. */
  focus: number | null;
  /** The row that is pointed at. */
  hover: number | null;
  selected: number[];
}

export class Store {
  private readonly watchers: { keys: (keyof State)[]; react: () => void }[] = [];
  private readonly due = new Set<() => void>();

  constructor(
    readonly overview: protocol.Overview,
    readonly state: Readonly<State>,
  ) {}

  set(changes: Partial<State>): void {
    const changed = (key: keyof State) => key in changes && changes[key] !== this.state[key];
    for (const { keys, react } of this.watchers) if (keys.some(changed)) this.schedule(react);
    Object.assign(this.state, changes);
  }

  /** Calls `react` now, and once after each batch of changes to these keys. */
  watch(keys: (keyof State)[], react: () => void): void {
    this.watchers.push({ keys, react });
    this.schedule(react);
  }

  private schedule(react: () => void): void {
    if (this.due.has(react)) return;
    this.due.add(react);
    queueMicrotask(() => {
      this.due.delete(react);
      react();
    });
  }
}

// Which rows the table has, and in what order.

import { remembered } from "../activity";
import { SOURCES, type Values, valuesOf } from "../fields";
import { maskOf } from "../selection";
import type { Filter, Store } from "../store";

/** All the rows by their keys. Equal ones keep their order, and those without a value come last. */
function sorted(count: number, keys: ArrayLike<number> | undefined, isDescending: boolean): Uint32Array {
  const rows = new Uint32Array(count);
  if (!keys) return rows.map((_, at) => (isDescending ? count - 1 - at : at));
  // The bits of a number that is not negative sort as it does. With the row below them, the browser's own sort of
  // 64-bit integers does the work, several times as fast as with a function that compares.
  const [bits, pairs] = [new Uint32Array(Float32Array.from(keys).buffer), new Uint32Array(2 * count)];
  for (let row = 0; row < count; row++) {
    pairs[2 * row] = row;
    pairs[2 * row + 1] = keys[row]! >= 0 ? (isDescending ? 0x7fffffff - bits[row]! : bits[row]!) : 0xffffffff;
  }
  new BigUint64Array(pairs.buffer).sort();
  return rows.map((_, at) => pairs[2 * at]!);
}

function test(filter: Filter, { keys, categories, scale }: Values): (row: number) => boolean {
  if ("chosen" in filter) {
    const isChosen = categories?.map(({ name }) => filter.chosen.has(name)) ?? [];
    return (row) => (keys[row]! >= 0 ? isChosen[keys[row]!]! : filter.chosen.has(""));
  }
  return (row) => {
    const value = keys[row]! >= 0 && scale ? scale.of(keys[row]!) : Number.NaN;
    return value >= filter.low && value <= filter.high;
  };
}

export function followLines(store: Store): void {
  const [{ state, overview }, order, kept] = [store, remembered<Uint32Array>(), remembered<Uint32Array>()];
  store.watch([...SOURCES, "sort", "scope", "found", "filters"], () => {
    const { sort, scope, found, filters } = state;
    const keys = valuesOf(store, sort.field)?.keys;
    // The old order stays until the values for the new one have come.
    if (!keys && sort.field !== "row") return;
    const all = order([keys, sort.isDescending], () => sorted(overview.rows, keys, sort.isDescending));
    const values = filters.map(({ field }) => valuesOf(store, field));
    const lines = kept([all, scope, found, filters, ...values.map((own) => own?.keys)], () => {
      const masks = [scope, found].flatMap((rows) => (rows ? [maskOf(store, rows)] : []));
      const tests = masks.map((mask) => (row: number) => mask[row] === 1);
      tests.push(...filters.flatMap((filter, at) => (values[at] ? [test(filter, values[at])] : [])));
      return tests.reduce((rows, passes) => rows.filter(passes), all);
    });
    store.set({ lines });
  });
}

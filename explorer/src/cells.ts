// The cells of the rows that were shown lately, so that scrolling and pointing ask only for new ones.

import { ask } from "./source";

const MAX_KEPT_ROWS = 2000;
const kept = new Map<number, string[]>();

export async function cellsOf(rows: number[]): Promise<string[][]> {
  const present = rows.map((row) => kept.get(row));
  const absent = rows.filter((_, at) => !present[at]);
  const fetched = absent.length ? await ask("cells", { rows: absent }) : [];
  if (kept.size > MAX_KEPT_ROWS) kept.clear();
  for (const [at, row] of absent.entries()) kept.set(row, fetched[at]!);
  return rows.map((row, at) => present[at] ?? kept.get(row)!);
}

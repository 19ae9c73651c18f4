// Results and the user's own columns in one form, which the table, the filters and the colours all read.

import { brief } from "./dom";
import { titleOf } from "./names";
import type { Column, Field, Guesses, Labels } from "./protocol";
import { holds } from "./source";
import type { Point, State, Store } from "./store";

export interface Values {
  /** What the rows sort by. It is negative or NaN for a row without a value. */
  keys: ArrayLike<number>;
  /** For a result. A column has its own cells. */
  text?: (row: number) => string;
  /** By key, where the values are few. */
  categories?: { name: string; size: number }[];
  /** By key, a place in the palette. */
  colours?: ArrayLike<number>;
  /** Where the values are numbers or dates. */
  scale?: { of: (key: number) => number; span: Point; areDates?: boolean };
}

/** The parts of the state that values come from. */
export const SOURCES: (keyof State)[] = ["partition", "known", "classes", "doubts", "outliers", "columns"];

const RESULTS = {
  cluster: "cluster",
  label: "label",
  class: "class",
  confidence: "confidence",
  doubt: "label doubt",
  outlier: "outlier score",
  probability: "probability",
  glosh: "GLOSH",
};

export function fieldName({ overview, state }: Store, field: Field): string {
  if (typeof field === "number") return overview.headings[field]!.name;
  if (field === "outlier" && state.outliers?.are_glosh) return "GLOSH outlier score";
  return field === "row" ? field : RESULTS[field];
}

/** Whether a field has values now, or would have once they are asked for. */
export function exists({ overview, state: { known, partition } }: Store, field: Field): boolean {
  if (typeof field === "number") return overview.headings[field]?.content !== "vectors";
  const hasClasses = known.classes.length > 0 || holds("classes");
  const rules = {
    row: true,
    cluster: true,
    label: known.classes.length > 0,
    class: hasClasses,
    confidence: hasClasses,
    doubt: known.classes.length > 1,
    outlier: overview.has_outliers,
    probability: Boolean(partition?.probabilities),
    glosh: Boolean(partition?.glosh),
  };
  return rules[field];
}

export const results = (store: Store): Field[] =>
  (Object.keys(RESULTS) as Field[]).filter((field) => exists(store, field));

export const columns = (store: Store): Field[] =>
  [...store.overview.headings.keys()].filter((field) => exists(store, field));

export const fieldFrom = (text: string): Field => (/^\d+$/.test(text) ? Number(text) : (text as Field));

/** Numbers from 0 to 1, which `keys` has as multiples of `1 / whole`. */
function shares(keys: ArrayLike<number>, whole: number, digits = 2): Values {
  const text = (row: number) => (keys[row]! >= 0 ? (keys[row]! / whole).toFixed(digits) : "");
  return { keys, text, scale: { of: (key) => key / whole, span: [0, 1] } };
}

function ofClasses({ labels, classes, colours }: Labels | Guesses): Values {
  return { keys: labels, text: (row) => classes[labels[row]!]?.name ?? "", categories: classes, colours };
}

function ofColumn({ ranks, scale, categories }: Column): Values {
  return {
    keys: ranks,
    categories: categories ?? undefined,
    colours: categories?.map(({ colour }) => colour),
    scale: scale
      ? { of: (rank) => scale.levels[rank]!, span: scale.span, areDates: scale.are_dates }
      : undefined,
  };
}

/** Returns nothing until the values have come. */
export function valuesOf({ state, overview }: Store, field: Field): Values | undefined {
  const { partition, known, classes, doubts, outliers } = state;
  switch (field) {
    case "row":
      return undefined;
    case "cluster": {
      if (!partition) return undefined;
      const { labels, colours } = partition;
      const unclustered = (row: number) => (overview.missing.includes(row) ? "takes no part" : "noise");
      const text = (row: number) => (labels[row]! < 0 ? unclustered(row) : titleOf(state, labels[row]!));
      return { keys: labels, colours, text };
    }
    case "probability":
      return partition?.probabilities ? shares(partition.probabilities, 100) : undefined;
    case "glosh":
      return partition?.glosh ? shares(partition.glosh, 100) : undefined;
    case "label":
      return ofClasses(known);
    case "class":
      return classes && ofClasses(classes);
    case "confidence":
      return classes && shares(classes.confidences, 100);
    case "outlier":
      return outliers && shares(outliers.scores, 1, 3);
    case "doubt": {
      if (!doubts) return undefined;
      const values = shares(doubts.doubts, 1);
      const text = (row: number) => {
        const [likeliest, own] = [
          doubts.names[doubts.likeliest[row]!],
          known.classes[known.labels[row]!]?.name,
        ];
        return values.text!(row) + (likeliest && likeliest !== own ? ` → ${likeliest}` : "");
      };
      return { ...values, text };
    }
    default: {
      const column = state.columns.get(field);
      return column && ofColumn(column);
    }
  }
}

export const spelled = (value: number, areDates?: boolean): string =>
  areDates ? new Date(1000 * value).toISOString().slice(0, 10) : brief(value);

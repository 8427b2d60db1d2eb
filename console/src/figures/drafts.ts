/** The figures of a page while a person is editing them, and the edit that they amount to. */

import type { Box, FigureInput } from "../gql/graphql";

export type Edges = Omit<Box, "__typename">;
export type Edge = keyof Edges;
export type Saved = { id: string; label?: string | null; box?: Edges | null };
/** `key` is the image's id for a figure that is already on the page. */
export type Draft = { key: string; label: string; boxes: Edges[] };

export const EDGES: Edge[] = ["x0", "y0", "x1", "y1"];
const MIN_SIDE = 0.01;

let drafted = 0;
export const newDraft = (boxes: Edges[], label = ""): Draft => ({ key: `new ${++drafted}`, label, boxes });

export function draftsOf(images: Saved[]): Draft[] {
  return images.flatMap(({ id, label, box }) =>
    box ? [{ key: id, label: label ?? "", boxes: [{ x0: box.x0, y0: box.y0, x1: box.x1, y1: box.y1 }] }] : [],
  );
}

export const nameOf = ({ label }: Draft, at: number) => (label ? `FIG. ${label}` : `Unlabelled ${at + 1}`);

const clamp = (value: number, low: number, high: number) => Math.min(Math.max(value, low), high);

/** Move some of a box's edges, or with all four the whole box. It stays on the page, and never collapses. */
export function moved(box: Edges, edges: Edge[], dx: number, dy: number): Edges {
  const next = { ...box };
  for (const [low, high, by] of [["x0", "x1", dx] as const, ["y0", "y1", dy] as const]) {
    if (edges.includes(low) && edges.includes(high)) {
      const step = clamp(by, -box[low], 1 - box[high]);
      next[low] += step;
      next[high] = Math.min(box[high] + step, 1);
    } else if (edges.includes(low)) next[low] = clamp(box[low] + by, 0, box[high] - MIN_SIDE);
    else if (edges.includes(high)) next[high] = clamp(box[high] + by, box[low] + MIN_SIDE, 1);
  }
  return next;
}

/** Return the box between two corners, or undefined if it is too small to be meant. */
export function between([ax, ay]: [number, number], [bx, by]: [number, number]): Edges | undefined {
  const [x, y] = [clamp(bx, 0, 1), clamp(by, 0, 1)];
  const box = { x0: Math.min(ax, x), y0: Math.min(ay, y), x1: Math.max(ax, x), y1: Math.max(ay, y) };
  return Math.min(box.x1 - box.x0, box.y1 - box.y0) >= MIN_SIDE ? box : undefined;
}

/** Split a figure into its boxes or, if it has only one, into two halves along an axis. */
export function split(draft: Draft, axis: "x" | "y"): Draft[] {
  const [box] = draft.boxes as [Edges];
  const middle = (box[`${axis}0`] + box[`${axis}1`]) / 2;
  const halves = [
    { ...box, [`${axis}1`]: middle },
    { ...box, [`${axis}0`]: middle },
  ];
  const parts = draft.boxes.length > 1 ? draft.boxes : halves;
  return parts.map((part, at) => newDraft([part], at ? "" : draft.label));
}

export function joined(drafts: Draft[]): Draft {
  return newDraft(
    drafts.flatMap((each) => each.boxes),
    drafts.find((each) => each.label)?.label,
  );
}

/** Return the arguments of `editFigures` that turn the `saved` figures into the `drafts`. */
export function editOf(saved: Draft[], drafts: Draft[]) {
  const hasSavedBoxes = (draft: Draft) =>
    JSON.stringify(saved.find((each) => each.key === draft.key)?.boxes) === JSON.stringify(draft.boxes);
  const kept = drafts.filter(
    (draft) =>
      hasSavedBoxes(draft) && saved.some(({ key, label }) => key === draft.key && label === draft.label),
  );
  const figures = drafts
    .filter((draft) => !kept.includes(draft))
    .map(
      (draft): FigureInput =>
        hasSavedBoxes(draft)
          ? { label: draft.label, pictureOf: draft.key }
          : { label: draft.label, boxes: draft.boxes },
    );
  const replace = saved.map((each) => each.key).filter((key) => !kept.some((each) => each.key === key));
  return { replace, figures };
}

import type { ReactNode } from "react";

export type Span = { start: number; end: number };

/** Text with some spans marked. The API's offsets count code points, where a string counts UTF-16 units. */
export function Marked({ text, spans, offset = 0 }: { text: string; spans: Span[]; offset?: number }) {
  const characters = spans.length ? Array.from(text) : [];
  const parts: ReactNode[] = [];
  let done = 0;
  for (const span of spans.toSorted((one, other) => one.start - other.start)) {
    const [start, end] = [
      Math.max(span.start - offset, done),
      Math.min(span.end - offset, characters.length),
    ];
    if (start >= end) continue;
    parts.push(
      characters.slice(done, start).join(""),
      <mark key={start}>{characters.slice(start, end).join("")}</mark>,
    );
    done = end;
  }
  return done ? [...parts, characters.slice(done).join("")] : text;
}

/** What is selected, in the offsets of the nearest elements that have a `data-start`. */
export function selectedSpan(): Span | undefined {
  const selection = getSelection();
  if (!selection?.rangeCount || selection.isCollapsed) return;
  const range = selection.getRangeAt(0);
  const start = offsetOf(range.startContainer, range.startOffset);
  const end = offsetOf(range.endContainer, range.endOffset);
  if (start === undefined || end === undefined) return;
  const selected = range.toString();
  const blanks = (part: string) => selected.length - part.length;
  const span = { start: start + blanks(selected.trimStart()), end: end - blanks(selected.trimEnd()) };
  return span.start < span.end ? span : undefined;
}

function offsetOf(node: Node, within: number) {
  const holder = (node instanceof Element ? node : node.parentElement)?.closest<HTMLElement>("[data-start]");
  if (!holder) return;
  const before = new Range();
  before.setStart(holder, 0);
  before.setEnd(node, within);
  return Number(holder.dataset.start) + Array.from(before.toString()).length;
}

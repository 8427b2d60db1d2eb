import type { ReactNode } from "react";

export type Span = { start: number; end: number };

/**
 * Text with some spans highlighted. The API's offsets count code points, whereas strings count UTF-16 units.
 */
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
      <mark key={start} data-end={span.end}>
        {characters.slice(start, end).join("")}
      </mark>,
    );
    done = end;
  }
  return done ? [...parts, characters.slice(done).join("")] : text;
}

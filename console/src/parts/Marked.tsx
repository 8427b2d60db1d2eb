import type { ReactNode } from "react";
import type { CertifiedFragment, DoubtFragment } from "../gql/graphql";
import { CertifiedWords, certifiedSpans } from "../reader/Certified";
import { DoubtedWord } from "./Doubts";

export type Span = { start: number; end: number };

type Props = {
  text: string;
  spans?: Span[];
  doubts?: DoubtFragment[];
  certified?: CertifiedFragment[];
  offset?: number;
};

/**
 * Text with some spans highlighted, and its words in doubt marked. `offset` is where it starts in what they
 * count from. The API's offsets count code points, whereas strings count UTF-16 units.
 */
export function Marked({ text, spans = [], doubts = [], certified = [], offset = 0 }: Props) {
  if (!spans.length && !doubts.length && !certified.length) return text;
  const characters = Array.from(text);
  const plain = ({ start, end }: Span) => characters.slice(start - offset, end - offset).join("");
  const highlighted = (part: Span) =>
    wrap(part, spans, plain, (own, span) => (
      <mark key={own.start} data-end={span.end}>
        {plain(own)}
      </mark>
    ));
  const changes = certifiedSpans(certified, offset);
  const noted = (part: Span) =>
    wrap(part, changes, highlighted, (own, { change, end }) => (
      <CertifiedWords key={`change ${own.start}`} change={change} isLast={own.end === end}>
        {highlighted(own)}
      </CertifiedWords>
    ));
  return wrap({ start: offset, end: offset + characters.length }, doubts, noted, (own, doubt) => (
    <DoubtedWord key={`doubt ${own.start}`} doubt={doubt}>
      {noted(own)}
    </DoubtedWord>
  ));
}

/** Render `whole` in pieces: with `inside` where one of the spans covers it, and elsewhere with `outside`. */
function wrap<Each extends Span>(
  whole: Span,
  spans: Each[],
  outside: (part: Span) => ReactNode,
  inside: (part: Span, span: Each) => ReactNode,
) {
  const parts: ReactNode[] = [];
  let done = whole.start;
  for (const span of spans.toSorted((one, other) => one.start - other.start)) {
    const [start, end] = [Math.max(span.start, done), Math.min(span.end, whole.end)];
    if (start >= end) continue;
    parts.push(outside({ start: done, end: start }), inside({ start, end }, span));
    done = end;
  }
  return [...parts, outside({ start: done, end: whole.end })];
}

type Quotable = {
  text?: string | null;
  start?: number | null;
  doubts: DoubtFragment[];
  certified?: CertifiedFragment[];
};

/** A citation's words, with those in doubt marked. */
export function Quoted({ of: { text, start, doubts, certified } }: { of: Quotable }) {
  return <Marked text={text ?? ""} doubts={doubts} certified={certified} offset={start ?? 0} />;
}

import { Stack, Text } from "@mantine/core";
import { memo, useEffect, useRef } from "react";
import { useLive } from "../api/hooks";
import { graphql } from "../gql";
import type { ReaderPageFragment } from "../gql/graphql";
import { DoubtNote } from "../parts/Doubts";
import type { Span } from "../parts/Marked";
import { Picture, Regions } from "../parts/Picture";
import { Notice } from "../parts/states";
import { useDocument } from "./DocumentView";
import { SheetFigures } from "./Figures";
import { Passages } from "./Passages";
import type { Section } from "./Reader";

const Words = graphql(`query Words($id: ID!, $page: Int!) {
  document(id: $id) { page(number: $page) { words { start end box { ...Box } } } }
}`);
const Doubts = graphql(`query PageDoubts($id: ID!, $page: Int!) {
  document(id: $id) { page(number: $page) { doubts { ...Doubt } } }
}`);

const overlaps = (one: Span, other: Span) => one.start < other.end && other.start < one.end;

type Props = { section: Section; marks: Span[]; selection?: Span; reveal: number };

/**
 * A section's text, beside its page's picture. It scrolls to the first highlight at or after offset `reveal`.
 */
export const ReaderSection = memo(function ReaderSection({ section, marks, selection, reveal }: Props) {
  const { page, parts } = section;
  const { id, contentType, doubts: inDocument } = useDocument();
  const asked = useLive(Doubts, { id, page: page?.number ?? 0 }, { pause: !page || !inDocument.totalCount });
  const doubts = asked.data?.document?.page?.doubts ?? [];
  const text = useRef<HTMLDivElement>(null);
  const isHere = (span: Span) => parts.some((part) => overlaps(span, part));
  const own = marks.filter(isHere);
  useEffect(() => {
    const all = reveal < 0 ? [] : Array.from(text.current?.querySelectorAll("mark") ?? []);
    const mark = all.find((each) => Number(each.dataset.end) > reveal);
    // Wait until the virtual list has measured this page and finished scrolling to it.
    const timer = setTimeout(() => mark?.scrollIntoView({ block: "center" }), 250);
    return () => clearTimeout(timer);
  }, [reveal]);
  return (
    <div className={page ? "spread" : "spread unpaged"}>
      {page && <PageImage page={page} marks={selection && isHere(selection) ? [selection] : own} />}
      <div>
        {page?.problem && <Notice tone="bad">{page.problem}</Notice>}
        {page?.kind === "DRAWING" && <SheetFigures page={page.number} />}
        {asked.error && <Notice tone="bad">Words in doubt may not be marked here. {asked.error}</Notice>}
        <Stack ref={text} gap="lg">
          {parts.map(({ text, start }) => (
            <Passages
              key={start}
              text={text}
              start={start}
              marks={own}
              doubts={doubts}
              hasTables={contentType !== "TXT"}
            />
          ))}
          <DoubtNote of={doubts} />
        </Stack>
      </div>
    </div>
  );
});

function PageImage({ page, marks }: { page: ReaderPageFragment; marks: Span[] }) {
  const { id, contentHash } = useDocument();
  const options = { live: false, pause: !marks.length, round: contentHash ?? "" };
  const { data } = useLive(Words, { id, page: page.number }, options);
  const words =
    data?.document?.page?.words.filter((word) => marks.some((mark) => overlaps(word, mark))) ?? [];
  const facts = [
    `Page ${page.number}`,
    page.bates,
    page.method === "OCR" && "read by OCR",
    page.method === "FORM_DATA" && "read from the form's data",
    page.method === "PERSON" && "typed in by a person",
  ];
  return (
    <figure style={{ userSelect: "none" }}>
      <Text component="figcaption" size="xs" c="dimmed" mb={4}>
        {facts.filter(Boolean).join(" · ")}
      </Text>
      <Picture url={page.imageUrl} alt={`Page ${page.number}`} ratio={page.width / page.height}>
        <Regions boxes={words.map((word) => word.box)} />
      </Picture>
    </figure>
  );
}

import { Button, Group, NumberInput, Text, TextInput } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import { useVirtualizer } from "@tanstack/react-virtual";
import { useEffect, useMemo, useRef, useState } from "react";
import { useLocation, useNavigate, useSearchParams } from "react-router";
import { showError, useFetch, useLive } from "../api/hooks";
import { useCorpus } from "../corpus";
import { graphql } from "../gql";
import type { ReaderPageFragment } from "../gql/graphql";
import type { Span } from "../parts/Marked";
import { useSelection } from "../parts/selection";
import { Await, Empty } from "../parts/states";
import { Pane } from "../parts/View";
import { useDocument } from "./DocumentView";
import { Quotation } from "./Quotation";
import { ReaderSection } from "./ReaderSection";

const DocumentText = graphql(`
  query DocumentText($id: ID!) { document(id: $id) { text pages { ...ReaderPage } } }
  fragment ReaderPage on Page { number kind width height imageUrl spans { start end } problem bates printedNumber method }
`);
const AtCite = graphql(`query AtCite($id: ID!, $words: String!) {
  document(id: $id) { textAt(cite: $words) { page start end } }
}`);
const Locate = graphql(`query Locate($id: ID!, $words: String!, $offset: Int!) {
  document(id: $id) {
    locate(quote: $words, first: 1, offset: $offset) { page start end verbatimExceptDoubts doubts { start } document { id } }
    locateCount(quote: $words)
  }
}`);

/** One row of the reader's virtual list: a page, or a few paragraphs of a document that has no pages. */
export type Section = { parts: (Span & { text: string })[]; page?: ReaderPageFragment };

const UNPAGED_SECTION_LENGTH = 4000;
const HALF_HOUR = 30 * 60_000;

/** Split a document's text by page or, if it has no pages, at line ends into sections of similar length. */
function splitIntoSections(text: string, pages: ReaderPageFragment[]): Section[] {
  const characters = Array.from(text);
  const part = ({ start, end }: Span) => ({ start, end, text: characters.slice(start, end).join("") });
  if (pages.length) return pages.map((page) => ({ parts: page.spans.map(part), page }));
  const sections: Section[] = [];
  for (let start = 0; start < characters.length; ) {
    const lineEnd = characters.indexOf("\n", start + UNPAGED_SECTION_LENGTH);
    const end = lineEnd < 0 ? characters.length : lineEnd;
    sections.push({ parts: [part({ start, end })] });
    start = end + (characters[end + 1] === "\n" ? 2 : 1);
  }
  return sections;
}

export function Reader() {
  const { id, contentHash, state } = useDocument();
  // The text is large, so it is refetched only when it changes, or before its pictures' URLs expire.
  // The old text stays meanwhile, so that a correction does not lose the reader's place.
  const variables = { id, isReprocessing: state === "REPROCESSING" };
  const loaded = useLive(DocumentText, variables, {
    live: false,
    pause: !contentHash,
    round: `${contentHash} ${Math.floor(Date.now() / HALF_HOUR)}`,
  });
  if (!contentHash)
    return <Empty title="No text yet">The text appears here once the document has been read.</Empty>;
  return (
    <Await on={loaded}>
      {({ document }) => <Sections text={document?.text ?? ""} pages={document?.pages ?? []} />}
    </Await>
  );
}

function Sections({ text, pages }: { text: string; pages: ReaderPageFragment[] }) {
  const sections = useMemo(() => splitIntoSections(text, pages), [text, pages]);
  const [params] = useSearchParams();
  const pane = useRef<HTMLElement>(null);
  const selection = useSelection(pane);
  const rows = useVirtualizer({
    count: sections.length,
    getScrollElement: () => pane.current,
    estimateSize: () => 1100,
    overscan: 1,
  });
  const marks = useMemo(() => marksIn(params.get("marks") ?? ""), [params]);
  const [page, at] = [Number(params.get("page")), Number(params.get("at") ?? -1)];
  const wanted = page
    ? page - 1
    : sections.findIndex(({ parts }) => at >= 0 && parts.some((part) => at < part.end));
  const { key: visit } = useLocation();
  useEffect(() => {
    if (visit && wanted >= 0) rows.scrollToIndex(wanted, { align: "start" });
  }, [rows, wanted, visit]);
  return (
    <>
      <Tools pages={pages.length} shown={(rows.range?.startIndex ?? 0) + 1} />
      <Pane label="Pages" ref={pane}>
        <div style={{ height: rows.getTotalSize(), position: "relative", marginTop: pages.length ? 0 : 20 }}>
          {rows.getVirtualItems().map(({ index, start }) => (
            <div
              key={index}
              ref={rows.measureElement}
              data-index={index}
              style={{ position: "absolute", top: start, width: "100%" }}
            >
              <ReaderSection
                section={sections[index] as Section}
                marks={marks}
                selection={selection}
                reveal={index === wanted ? at : -1}
              />
            </div>
          ))}
        </div>
      </Pane>
      {selection && <Quotation span={selection} />}
    </>
  );
}

function marksIn(param: string): Span[] {
  return Array.from(param.matchAll(/(\d+)-(\d+)/g), ([, start, end]) => ({
    start: Number(start),
    end: Number(end),
  }));
}

function Tools({ pages, shown }: { pages: number; shown: number }) {
  const { id } = useDocument();
  const { to, may } = useCorpus();
  const navigate = useNavigate();
  const [, setParams] = useSearchParams();
  const fetchData = useFetch();
  const [place, setPlace] = useState<{ words: string; offset: number; total: number }>();
  const go = (words: string, offset = 0) =>
    find(words, offset).catch((error: Error) => showError(error.message));
  async function find(words: string, offset: number) {
    // Try the input as a cite first, ignoring errors. Any real fault recurs when it is tried as a quotation.
    const cited = (await fetchData(AtCite, { id, words }).catch(() => null))?.document?.textAt;
    const located = cited ? null : (await fetchData(Locate, { id, words, offset })).document;
    const quoted = located?.locate[0];
    setPlace(located && quoted ? { words, offset, total: located.locateCount } : undefined);
    const found = cited ?? quoted;
    if (!found) return showError(`“${words}” is neither a cite nor a quotation in this document.`);
    if (quoted && !quoted.verbatimExceptDoubts) {
      showError("That is not word for word what the document says. The closest passage is highlighted.");
    } else if (quoted?.doubts.length) {
      notifications.show({
        color: "yellow",
        message: "That matches, except where a word may have been misread.",
      });
    }
    const params = new URLSearchParams({
      page: String(found.page ?? ""),
      at: String(found.start),
      marks: `${found.start}-${found.end}`,
    });
    // A portfolio's quotation may be in one of its files.
    navigate(`${to("documents", quoted?.document.id ?? id)}?${params}`);
  }
  return (
    <Group px={24} py={8} gap="xs" className="washed" style={{ borderBottom: "1px solid var(--line)" }}>
      {pages > 0 && (
        <form action={(form) => setParams({ page: String(form.get("page")) })}>
          <Group gap={6}>
            <NumberInput
              key={shown}
              name="page"
              aria-label="Page"
              size="xs"
              w={56}
              defaultValue={shown}
              min={1}
              max={pages}
              hideControls
            />
            <Text size="xs">of {pages}</Text>
          </Group>
        </form>
      )}
      <form action={(form) => go(String(form.get("words")))}>
        <TextInput
          name="words"
          aria-label="Go to a cite or a quotation"
          placeholder="Go to 4:12-18, [0045] or a quotation"
          size="xs"
          w={280}
          required
        />
      </form>
      {place && place.total > 1 && (
        <>
          <Text size="xs" role="status">
            Match {place.offset + 1} of {place.total.toLocaleString("en")}
          </Text>
          <Button
            size="xs"
            variant="default"
            onClick={() => go(place.words, (place.offset + place.total - 1) % place.total)}
          >
            Previous
          </Button>
          <Button
            size="xs"
            variant="default"
            onClick={() => go(place.words, (place.offset + 1) % place.total)}
          >
            Next
          </Button>
        </>
      )}
      <Text size="xs" c="dimmed" ml="auto">
        Select text to copy it with its cite{may("REVIEWER") && ", or to correct it"}.
      </Text>
    </Group>
  );
}

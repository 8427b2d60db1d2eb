import { Group, Stack, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { graphql } from "../gql";
import type { HitFragment } from "../gql/graphql";
import { Cite } from "../parts/Cite";
import { DoubtNote } from "../parts/Doubts";
import { Marked } from "../parts/Marked";
import { sentenceCase } from "../words";

export const Hits = graphql(`
  query Hits($corpus: String!, $query: String!, $filter: SearchFilter, $first: Int!) {
    searchResults(corpus: $corpus, query: $query, filter: $filter, first: $first) { truncated hits { ...Hit } }
  }
  fragment Hit on SearchHit {
    text
    matches { start end }
    inDoubt { start end }
    citation { ...Cite document { kind contentHash } }
    chunk { id start citation { doubts { ...Doubt } certified: corrections(kind: CERTIFICATE) { ...Certified } } }
    image { id url }
    alsoAt { ...Cite }
    appearances { id citation { ...Cite } }
  }
`);

const CONTEXT = 130;
const FIGURE_TEXT = 360;

/**
 * Return the excerpt to show for a hit: the cited text, with context if it is short, cut at word boundaries.
 */
function excerptOf({ text, chunk, citation }: HitFragment) {
  const characters = Array.from(text);
  const [first, last] = chunk
    ? [(citation.start ?? 0) - chunk.start, (citation.end ?? 0) - chunk.start]
    : [0, FIGURE_TEXT];
  const around = last - first < 2 * CONTEXT ? CONTEXT : 0;
  const start =
    first > around ? Math.max(characters.lastIndexOf(" ", first - around) + 1, first - around - 20) : 0;
  const space = characters.indexOf(" ", last + around);
  const end = Math.min(space < 0 ? characters.length : space, last + around + 20);
  return {
    start,
    end: Math.min(end, characters.length),
    text: characters.slice(start, end).join("").replace(/\s/g, " "),
    isTruncated: end < characters.length,
  };
}

export function Hit({ hit, children }: { hit: HitFragment; children?: ReactNode }) {
  const { chunk, image, citation } = hit;
  const excerpt = excerptOf(hit);
  const shift = chunk?.start ?? 0;
  const marks = hit.matches.map(({ start, end }) => ({ start: shift + start, end: shift + end }));
  // A figure's text is not a span of its document, so its words cannot be opened from here.
  const inFigure = hit.inDoubt.map(({ start, end }) => ({
    start,
    end,
    text: "",
    otherReadings: [],
    current: false,
    document: citation.document,
  }));
  const doubts = (chunk?.citation.doubts ?? inFigure).filter(
    ({ start, end }) => start < shift + excerpt.end && shift + excerpt.start < end,
  );
  const others = [
    ...hit.alsoAt,
    ...hit.appearances.filter((each) => each.id !== image?.id).map((each) => each.citation),
  ];
  return (
    <Group component="article" className="item" px={24} py="md" wrap="nowrap" align="flex-start">
      {image && (
        <img
          className="thumbnail"
          src={image.url}
          alt=""
          style={{ width: 150, height: 120 }}
          loading="lazy"
        />
      )}
      <Stack gap={4} flex={1} maw={image ? 734 : 900}>
        <Group gap="xs">
          <Cite of={citation} marks={chunk ? marks : []} />
          <Text size="xs" c="dimmed">
            {sentenceCase(citation.document.kind ?? "")}
            {image && " · a figure's description, not a quotation"}
          </Text>
        </Group>
        <Text
          className={chunk ? "prose" : undefined}
          size={chunk ? undefined : "sm"}
          style={{ whiteSpace: "normal" }}
        >
          {excerpt.start > 0 && "… "}
          <Marked
            text={excerpt.text}
            spans={marks}
            doubts={doubts}
            certified={chunk?.citation.certified}
            offset={shift + excerpt.start}
          />
          {excerpt.isTruncated && " …"}
        </Text>
        <DoubtNote of={doubts} />
        {others.length > 0 && (
          <Group gap="xs" style={{ rowGap: 0 }}>
            <Text size="xs" c="dimmed">
              Also at
            </Text>
            {others.map((cite) => (
              <Cite key={cite.full} of={cite} />
            ))}
          </Group>
        )}
      </Stack>
      {children}
    </Group>
  );
}

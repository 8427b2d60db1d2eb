import { Anchor, Text } from "@mantine/core";
import { Link } from "react-router";
import { useCorpus } from "../corpus";
import { graphql } from "../gql";
import type { CiteFragment } from "../gql/graphql";
import type { Span } from "./Marked";

graphql(`
  fragment Cite on Citation {
    label pinpoint page start end legends
    full(withDate: false)
    document { id }
  }
  fragment Quoted on Citation { ...Cite text doubts { ...Doubt } certified: corrections(kind: CERTIFICATE) { ...Certified } }
`);

/** The confidentiality legends that must follow a cite. */
export function Legends({ of }: { of: string[] }) {
  return of.map((legend) => (
    <Text key={legend} span size="xs" fw={700} c="var(--bad)">
      {" "}
      [{legend}]
    </Text>
  ));
}

type Props = { of: CiteFragment; short?: boolean; marks?: Span[] };

/**
 * A cite, as a link that opens the document at that place and highlights `marks`, or else the cited words.
 */
export function Cite({ of: cite, short, marks }: Props) {
  const { to } = useCorpus();
  const own = cite.start == null || cite.end == null ? [] : [{ start: cite.start, end: cite.end }];
  const place = new URLSearchParams();
  if (cite.page) place.set("page", String(cite.page));
  if (own[0]) place.set("at", String(own[0].start));
  const spans = marks?.length ? marks : own;
  if (spans.length) place.set("marks", spans.map((each) => `${each.start}-${each.end}`).join("_"));
  const isUnpagedFigure = !place.size;
  const path = to("documents", cite.document.id, ...(isUnpagedFigure ? ["figures"] : []));
  return (
    <span>
      <Anchor component={Link} to={`${path}?${place}`} size="sm" fw={550}>
        {short ? cite.pinpoint : cite.full}
      </Anchor>
      <Legends of={cite.legends} />
    </span>
  );
}

import { Anchor, Button, Group, Stack, Table, Text, Title } from "@mantine/core";
import { Link } from "react-router";
import { useMutate, usePages } from "../api/hooks";
import { useCorpus } from "../corpus";
import { graphql } from "../gql";
import type { CorrectionKind, CorrectionRowFragment, DocumentCorrectionsFragment } from "../gql/graphql";
import { Cite } from "../parts/Cite";
import { Await, More, Notice } from "../parts/states";
import { Pane } from "../parts/View";
import { count, sentenceCase, when } from "../words";
import { useDocument } from "./DocumentView";

const List = graphql(`
  query Corrections($id: ID!, $kind: CorrectionKind!, $after: String) {
    document(id: $id) { corrections(kind: $kind, after: $after) {
      totalCount pageInfo { hasNextPage endCursor } nodes { ...CorrectionRow } } }
  }
  fragment CorrectionRow on Correction {
    id status before after lost by at reason
    citation { ...Cite }
    instruction { markedText ...Cite }
  }
  fragment DocumentCorrections on Document {
    id
    corrections(first: 0) { totalCount }
    offered: corrections(first: 0, status: OFFERED) { totalCount }
    lost: corrections(first: 0, lost: true) { totalCount }
    certified: corrections(first: 500, kind: CERTIFICATE) { nodes { ...Certified } }
  }
`);
const Accept = graphql(
  `mutation AcceptCorrection($id: ID!) { acceptCorrection(id: $id) { errors { message } } }`,
);
const Dismiss = graphql(
  `mutation DismissCorrection($id: ID!) { dismissCorrection(id: $id) { errors { message } } }`,
);
const Undo = graphql(`mutation UndoCorrection($id: ID!) { undoCorrection(id: $id) { errors { message } } }`);

/** The warnings above a document: that a certificate's changes await a decision, or a correction is lost. */
export function CorrectionNotices({ of: { id, offered, lost } }: { of: DocumentCorrectionsFragment }) {
  const { to } = useCorpus();
  const link = (words: string) => (
    <Anchor component={Link} to={to("documents", id, "corrections")} inherit underline="always">
      {words}
    </Anchor>
  );
  return (
    <>
      {offered.totalCount > 0 && (
        <Notice tone="busy">
          A certificate of correction makes {link(count(offered.totalCount, "change"))} that nobody has
          checked.
        </Notice>
      )}
      {lost.totalCount > 0 && (
        <Notice>
          {link(count(lost.totalCount, "correction"))} could not be placed in the text as it is now read.
        </Notice>
      )}
    </>
  );
}

/** The tab that lists a certificate's changes and people's corrections, each of which can be undone. */
export function Corrections() {
  return (
    <Pane label="Corrections" className="padded">
      <Stack gap="xl" maw={1200}>
        <Section
          kind="CERTIFICATE"
          title="Certificate of correction"
          about="The text stays as printed. Each change is shown beside it, unless you dismiss the change."
          columns={["Printed", "Should read"]}
        />
        <Section
          kind="READING"
          title="Corrected and confirmed words"
          about="To correct a word, select it in the text."
          columns={["Read as", "The page says"]}
        />
      </Stack>
    </Pane>
  );
}

type SectionProps = { kind: CorrectionKind; title: string; about: string; columns: string[] };

function Section({ kind, title, about, columns }: SectionProps) {
  const { id } = useDocument();
  const pages = usePages(List, { id, kind }, (data) => data.document?.corrections);
  return (
    <Await on={pages}>
      {({ items }) =>
        (items.length > 0 || kind === "READING") && (
          <div>
            <Title order={2}>{title}</Title>
            <Text c="dimmed" size="sm">
              {about}
            </Text>
            {items.length > 0 && (
              <Table aria-label={title} mt="xs">
                <Table.Thead>
                  <Table.Tr>
                    {["Place", ...columns, "Status", "Actions"].map((heading) => (
                      <Table.Th key={heading}>{heading}</Table.Th>
                    ))}
                  </Table.Tr>
                </Table.Thead>
                <Table.Tbody>
                  {items.map((each) => (
                    <Row key={each.id} of={each} />
                  ))}
                </Table.Tbody>
              </Table>
            )}
            <More load={pages.more} />
          </div>
        )
      }
    </Await>
  );
}

function Row({ of: correction }: { of: CorrectionRowFragment }) {
  const { id, status, before, after, lost, by, at, reason, citation, instruction } = correction;
  const { may } = useCorpus();
  const [mutate, busy] = useMutate();
  const button = (label: string, act: () => void) => (
    <Button size="xs" variant="default" disabled={busy} onClick={act}>
      {label}
    </Button>
  );
  return (
    <Table.Tr>
      <Table.Td>
        {citation ? (
          <Cite of={citation} short />
        ) : (
          <Text size="sm" c="var(--waiting)">
            {lost ? "Lost: not applied" : "Not found in the text"}
          </Text>
        )}
      </Table.Td>
      <Table.Td className="prose">{before}</Table.Td>
      <Table.Td>
        <span className="prose">{after || (before && <i>deleted</i>)}</span>
        {instruction && (
          <Text size="xs" c="dimmed">
            {instruction.markedText} <Cite of={instruction} short />
          </Text>
        )}
      </Table.Td>
      <Table.Td>
        {sentenceCase(status)}
        {by && at && (
          <Text size="xs" c="dimmed">
            {by}, {when(at)}
            {reason && `: ${reason}`}
          </Text>
        )}
      </Table.Td>
      <Table.Td>
        {may("REVIEWER") && (
          <Group gap={6} wrap="nowrap">
            {status === "OFFERED" && button("Accept", () => mutate(Accept, { id }))}
            {status === "OFFERED" && button("Dismiss", () => mutate(Dismiss, { id }))}
            {status !== "OFFERED" && button(lost ? "Discard" : "Undo", () => mutate(Undo, { id }))}
          </Group>
        )}
      </Table.Td>
    </Table.Tr>
  );
}

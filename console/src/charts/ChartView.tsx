import { Button, Group, Stack, Text } from "@mantine/core";
import { useState } from "react";
import { useParams } from "react-router";
import { useLive, useMutate } from "../api/hooks";
import { useCorpus } from "../corpus";
import { graphql } from "../gql";
import type { ChartRowFragment } from "../gql/graphql";
import { Actions } from "../parts/Actions";
import { Cite } from "../parts/Cite";
import { DoubtNote } from "../parts/Doubts";
import { HistoryButton } from "../parts/LinkButton";
import { Quoted } from "../parts/Marked";
import { Status } from "../parts/Status";
import { Await, Missing, Notice } from "../parts/states";
import { Pane, View } from "../parts/View";
import { count } from "../words";
import { AddEvidence } from "./AddEvidence";
import { Evidence, Note, NoteButton } from "./Evidence";

const One = graphql(`
  query Chart($id: ID!) {
    chart(id: $id) {
      id name status warnings errorMessage actions
      docx: url
      xlsx: url(format: XLSX)
      rows { ...ChartRow }
    }
  }
  fragment ChartRow on ChartRow {
    note searched onlyRefersBack
    limitation { id label text citation { ...Quoted } }
    cells { gap document { id shortName } evidence { ...Evidence } }
  }
`);
const Annotate = graphql(`mutation AnnotateRow($id: ID!, $limitation: ID!, $note: String!) {
  annotateChartRow(id: $id, limitationId: $limitation, note: $note) { errors { message } }
}`);

export function ChartView() {
  const { id = "" } = useParams();
  return (
    <Await on={useLive(One, { id })}>
      {({ chart }) => {
        if (!chart) return <Missing what="chart" />;
        const cells = chart.rows.flatMap((row) => row.cells);
        const quoted = [
          ...chart.rows.map((row) => row.limitation),
          ...cells.flatMap((cell) => cell.evidence),
        ];
        const undecided = cells.flatMap((cell) => cell.evidence).filter((each) => each.status === "PROPOSED");
        return (
          <View
            title={chart.name}
            about={
              <>
                <Status of={chart.status} /> · {count(undecided.length, "proposal")} to review ·{" "}
                {count(cells.filter((cell) => cell.gap).length, "gap")} in the evidence
              </>
            }
            tools={
              <>
                <Actions of={chart} />
                <HistoryButton id={id} />
                <Button component="a" href={chart.xlsx} size="xs" variant="default">
                  Export XLSX
                </Button>
                <Button component="a" href={chart.docx} size="xs">
                  Export DOCX
                </Button>
              </>
            }
          >
            {chart.errorMessage && <Notice tone="bad">{chart.errorMessage}</Notice>}
            {chart.warnings.map((warning) => (
              <Notice key={warning}>{warning}</Notice>
            ))}
            <DoubtNote of={quoted.flatMap((each) => each.citation.doubts)} px={24} py="xs" />
            <Pane label="Chart">
              {chart.rows.map((row) => (
                <Row key={row.limitation.id} chartId={id} row={row} />
              ))}
            </Pane>
          </View>
        );
      }}
    </Await>
  );
}

function Row({ chartId, row }: { chartId: string; row: ChartRowFragment }) {
  const { limitation } = row;
  const mayEdit = useCorpus().may("REVIEWER");
  const [mutate] = useMutate();
  const [adding, setAdding] = useState<ChartRowFragment["cells"][number]["document"]>();
  const annotate = (note: string) =>
    mutate(Annotate, { id: chartId, limitation: limitation.id, note }, { quiet: true });
  return (
    <section className="spread" aria-label={limitation.label} style={{ gridTemplateColumns: "1fr 2fr" }}>
      <Stack gap={6} align="flex-start" pos="sticky" top={12}>
        <Group gap="xs">
          <Text fw={650}>{limitation.label}</Text>
          <Cite of={limitation.citation} short />
        </Group>
        <Text className="prose">
          <Quoted of={limitation.citation} />
        </Text>
        <Note text={row.note} />
        {mayEdit && <NoteButton note={row.note} onSave={annotate} />}
      </Stack>
      <Stack gap="lg">
        {row.cells.map(({ document, gap, evidence }) => (
          <Stack key={document.id} gap="xs">
            <Group gap="sm">
              <Text size="sm" fw={650}>
                {document.shortName}
              </Text>
              {gap && <Status of="GAP" />}
              <Text size="xs" c="dimmed" flex={1}>
                {row.onlyRefersBack
                  ? "This limitation only refers to an earlier claim."
                  : !row.searched && "Searching…"}
              </Text>
              {mayEdit && (
                <Button size="compact-xs" variant="default" onClick={() => setAdding(document)}>
                  Add evidence
                </Button>
              )}
            </Group>
            {evidence.map((each) => (
              <Evidence key={each.id} evidence={each} />
            ))}
          </Stack>
        ))}
      </Stack>
      {adding && (
        <AddEvidence
          chartId={chartId}
          limitation={limitation}
          document={adding}
          onClose={() => setAdding(undefined)}
        />
      )}
    </section>
  );
}

import { Drawer, Group, Stack, Table, Text, Title } from "@mantine/core";
import { useLive } from "../api/hooks";
import { graphql } from "../gql";
import type { Karaka, PhaseTriesFragment } from "../gql/graphql";
import { Cite } from "../parts/Cite";
import { DoubtNote } from "../parts/Doubts";
import { HistoryButton } from "../parts/LinkButton";
import { Marked } from "../parts/Marked";
import { Status } from "../parts/Status";
import { Await, Missing, Notice } from "../parts/states";
import { count, percent, sentenceCase } from "../words";

const One = graphql(`
  query Analysis($id: ID!) {
    sentence(id: $id) {
      text start
      citation { ...Cite doubts { ...Doubt } }
      events(includeUnverified: true) { id kriya negated verified start end roles { karaka start citation { markedText } } }
      analysis { id failureReason phases { ...PhaseTries } reusedFrom { phases { ...PhaseTries } } }
    }
  }
  fragment PhaseTries on Phase {
    id name status consensus calls
    best { id }
    variations { id round number refinement fidelity scores feedback findings { text label } }
  }
`);

/** Plain words for the karakas: the roles that an entity can have in an event. */
export const ROLE_LABELS: Record<Karaka, string> = {
  KARTA: "doer",
  KARMA: "object",
  KARANA: "means",
  SAMPRADANA: "to",
  APADANA: "from",
  ADHIKARANA: "place",
};

const PHASE_LABELS: Record<string, string> = { kriya: "verbs", karaka: "roles" };

/** A drawer that shows a sentence, the events found in it, and every variation that its analysis tried. */
export function Analysis({ id, onClose }: { id: string; onClose: () => void }) {
  return (
    <Drawer opened onClose={onClose} position="right" size="xl" title={<b>Sentence</b>}>
      <Await on={useLive(One, { id })}>
        {({ sentence }) => {
          if (!sentence) return <Missing what="sentence" />;
          const { analysis, events } = sentence;
          return (
            <Stack>
              <Text className="prose">
                <Marked
                  text={sentence.text}
                  spans={events}
                  doubts={sentence.citation.doubts}
                  offset={sentence.start}
                />{" "}
                <Cite of={sentence.citation} short />
              </Text>
              <DoubtNote of={sentence.citation.doubts} />
              {events.map((event) => (
                <div key={event.id}>
                  <Group gap="xs">
                    <Text fw={600}>{event.negated ? `not ${event.kriya}` : event.kriya}</Text>
                    <Status of={event.verified ? "VERIFIED" : "UNVERIFIED"} />
                  </Group>
                  {event.roles.map(({ karaka, citation, start }) => (
                    <Text key={karaka + start} size="sm">
                      <Text span size="sm" c="dimmed" w={170} display="inline-block">
                        {sentenceCase(ROLE_LABELS[karaka])} ({karaka.toLowerCase()})
                      </Text>
                      {citation.markedText}
                    </Text>
                  ))}
                </div>
              ))}
              {!analysis && <Notice tone="busy">This sentence has not been analysed yet.</Notice>}
              {analysis?.failureReason && <Notice tone="bad">{analysis.failureReason}</Notice>}
              {analysis?.reusedFrom && (
                <Notice tone="busy">
                  An identical sentence was analysed earlier, so its analysis is reused here.
                </Notice>
              )}
              {(analysis?.reusedFrom ?? analysis)?.phases.map((phase) => (
                <Phase key={phase.id} phase={phase} />
              ))}
              <Group>{analysis && <HistoryButton id={analysis.id} />}</Group>
            </Stack>
          );
        }}
      </Await>
    </Drawer>
  );
}

function Phase({ phase }: { phase: PhaseTriesFragment }) {
  return (
    <div>
      <Group gap="xs">
        <Title order={2}>Finding the {PHASE_LABELS[phase.name] ?? phase.name}</Title>
        <Status of={phase.status} />
        <Text size="xs" c="dimmed">
          {count(phase.calls, "model call")}
          {phase.consensus && phase.variations.length > 1 && " · all attempts agree"}
        </Text>
      </Group>
      <Table layout="fixed">
        <Table.Thead>
          <Table.Tr>
            <Table.Th w={150}>Attempt</Table.Th>
            <Table.Th w={110}>True to text</Table.Th>
            <Table.Th w={75}>Scores</Table.Th>
            <Table.Th>Findings</Table.Th>
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {phase.variations.map(({ id, number, round, refinement, fidelity, scores, feedback, findings }) => (
            <Table.Tr
              key={id}
              bg={id === phase.best?.id ? "var(--chosen)" : undefined}
              style={{ verticalAlign: "top" }}
            >
              <Table.Td>
                {[
                  number,
                  round && `round ${round + 1}`,
                  refinement && `refinement ${refinement}`,
                  id === phase.best?.id && "chosen",
                ]
                  .filter(Boolean)
                  .join(", ")}
              </Table.Td>
              <Table.Td>{percent(fidelity)}</Table.Td>
              <Table.Td>{scores.join(", ") || "–"}</Table.Td>
              <Table.Td>
                {findings?.map(({ text, label }) => (label ? `${label}: ${text}` : text)).join(" · ")}
                <Text size="xs" c="var(--bad)">
                  {feedback.join(" ")}
                </Text>
              </Table.Td>
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
    </div>
  );
}

import { Anchor, Stack, Table } from "@mantine/core";
import { Link } from "react-router";
import { useLive } from "../api/hooks";
import { useCorpus } from "../corpus";
import { graphql } from "../gql";
import { Cite } from "../parts/Cite";
import { DoubtedWord, DoubtNote } from "../parts/Doubts";
import { Await, Notice } from "../parts/states";

const List = graphql(`query WordsInDoubt($id: ID!) {
  task(id: $id) {
    document { id shortName patent { discrepancies } }
    doubts { ...Doubt citation { ...Cite } }
  }
}`);

/** What a task about a patent's record and claims lists: their discrepancies, and their words in doubt. */
export function WordsInDoubt({ taskId }: { taskId: string }) {
  const { to } = useCorpus();
  return (
    <Await on={useLive(List, { id: taskId })}>
      {({ task }) =>
        task && (
          <Stack gap="xs" flex={1}>
            {task.document.patent?.discrepancies.map((each) => (
              <Notice key={each}>{each}</Notice>
            ))}
            <DoubtNote of={task.doubts} />
            {task.doubts.length > 0 && (
              <Table aria-label="Words in doubt" maw={720}>
                <Table.Thead>
                  <Table.Tr>
                    <Table.Th>Read as</Table.Th>
                    <Table.Th>Other readings</Table.Th>
                    <Table.Th>Cite</Table.Th>
                  </Table.Tr>
                </Table.Thead>
                <Table.Tbody>
                  {task.doubts.map((doubt) => (
                    <Table.Tr key={doubt.start}>
                      <Table.Td className="prose">
                        <DoubtedWord doubt={doubt}>{doubt.text}</DoubtedWord>
                      </Table.Td>
                      <Table.Td className="prose">{doubt.otherReadings.join(" · ")}</Table.Td>
                      <Table.Td>
                        <Cite of={doubt.citation} short />
                      </Table.Td>
                    </Table.Tr>
                  ))}
                </Table.Tbody>
              </Table>
            )}
            <Anchor component={Link} to={to("documents", task.document.id, "record")} size="sm">
              Open {task.document.shortName}
            </Anchor>
          </Stack>
        )
      }
    </Await>
  );
}

import { Button, Checkbox, Kbd, Radio, SimpleGrid, Stack, TextInput } from "@mantine/core";
import { useState } from "react";
import { useLive, useMutate } from "../api/hooks";
import { useCorpus } from "../corpus";
import { graphql } from "../gql";
import type { Decision, PairedFragment } from "../gql/graphql";
import { FormDialog } from "../parts/FormDialog";
import { useKeys } from "../parts/keys";
import { count, percent } from "../words";

const Pair = graphql(`
  query Pair($corpus: String!, $one: ID!, $other: ID!) {
    tasks(corpus: $corpus, first: 100, filter: { documentId: $one, candidateDocumentId: $other }) {
      totalCount
      nodes { ...Paired }
    }
  }
  fragment Paired on Task { id similarity image { title } comparison { overlayUrl } }
`);
const ResolveAll = graphql(`mutation ResolveAll($ids: [ID!]!, $decision: Decision!, $rationale: String) {
  resolveTasks(ids: $ids, decision: $decision, rationale: $rationale) { results { task { id } } errors { message } }
}`);

type Props = {
  pair: [string, string];
  /**
   * Whether to show the button. An open dialog stays open regardless, since it may have a conflict to report.
   */
  isOffered: boolean;
  onDecided: (ids: string[]) => void;
};

/**
 * A button and dialog that decide all possible duplicates between two documents at once, showing each
 * overlay.
 */
export function BatchDecision({ pair: [one, other], isOffered, onDecided }: Props) {
  const found = useLive(Pair, { corpus: useCorpus().corpus, one, other }).data?.tasks;
  const tasks = found?.nodes ?? [];
  const total = found?.totalCount ?? 0;
  const [mutate] = useMutate();
  // A snapshot of the tasks from when the dialog opened, so that no task is decided without being seen.
  const [shown, setShown] = useState<PairedFragment[]>();
  const [ids, setIds] = useState<string[]>([]);
  const mayOpen = isOffered && tasks.length > 1;
  function show(these?: PairedFragment[]) {
    setShown(these);
    setIds(these?.map((each) => each.id) ?? []);
  }
  useKeys([["t", () => mayOpen && show(tasks)]]);
  async function submit(field: (name: string) => string) {
    if (!ids.length || !field("decision")) return "Choose some figures, and say whether they are the same.";
    const variables = { ids, decision: field("decision") as Decision, rationale: field("rationale") || null };
    const { data, refusal } = await mutate(ResolveAll, variables, { quiet: true });
    const done = data?.resolveTasks.results.flatMap(({ task }) => (task ? [task.id] : [])) ?? [];
    if (!refusal) onDecided(done);
    setIds(ids.filter((id) => !done.includes(id)));
    return refusal && `${done.length} of ${ids.length} were decided. Of those still ticked: ${refusal}`;
  }
  return (
    <>
      {mayOpen && (
        <Button variant="default" onClick={() => show(tasks)} rightSection={<Kbd size="xs">T</Kbd>}>
          Decide {total > tasks.length ? `the first ${tasks.length} of ${total}` : tasks.length} together
        </Button>
      )}
      {shown && (
        <FormDialog
          title="Decide together"
          confirm={`Decide ${count(ids.length, "task")}`}
          onClose={() => show()}
          onSubmit={submit}
        >
          <Checkbox.Group
            label="Possible duplicates between these two documents"
            value={ids}
            onChange={setIds}
          >
            <SimpleGrid cols={3} mt="xs">
              {shown.map(({ id, image, similarity, comparison }) => (
                <Stack key={id} gap={4}>
                  <img
                    className="thumbnail"
                    src={comparison?.overlayUrl}
                    alt=""
                    height={150}
                    loading="lazy"
                  />
                  <Checkbox value={id} size="xs" label={`${image?.title} · ${percent(similarity ?? 0)}`} />
                </Stack>
              ))}
            </SimpleGrid>
          </Checkbox.Group>
          <Radio.Group name="decision" label="They are">
            <Radio value="APPROVE" label="The same figures" mt={6} data-autofocus />
            <Radio value="REJECT" label="Different figures" mt={6} />
          </Radio.Group>
          <TextInput name="rationale" label="Reason (optional)" />
        </FormDialog>
      )}
    </>
  );
}

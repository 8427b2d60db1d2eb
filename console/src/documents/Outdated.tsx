import { Button, Group } from "@mantine/core";
import { useState } from "react";
import { useLive, useMutate } from "../api/hooks";
import { useCorpus } from "../corpus";
import { graphql } from "../gql";
import { Reason } from "../parts/Actions";
import { FormDialog } from "../parts/FormDialog";
import { Notice } from "../parts/states";
import { count } from "../words";

const Count = graphql(`query OutdatedCount($corpus: String!) {
  documents(corpus: $corpus, filter: { outdated: true }, first: 1) { totalCount }
}`);
const Reprocess = graphql(`mutation ReprocessOutdated($corpus: String!, $reason: String!) {
  reprocessOutdated(corpus: $corpus, reason: $reason) { started remaining errors { message } }
}`);

type Props = { isFiltered: boolean; onFilter: (isFiltered: boolean) => void };

/** A warning that an older reader read some documents, with buttons that list them and reprocess them. */
export function Outdated({ isFiltered, onFilter }: Props) {
  const { corpus, may } = useCorpus();
  const [mutate] = useMutate();
  const [asking, setAsking] = useState(false);
  const total = useLive(Count, { corpus }).data?.documents.totalCount ?? 0;
  async function reprocess(field: (name: string) => string) {
    for (;;) {
      const { data, refusal } = await mutate(Reprocess, { corpus, reason: field("reason") }, { quiet: true });
      const { started = 0, remaining = 0 } = data?.reprocessOutdated ?? {};
      if (refusal || !remaining) return refusal;
      if (!started)
        return `${count(remaining, "document")} cannot be reprocessed yet. Each must be ready or need attention.`;
    }
  }
  if (!total && !isFiltered && !asking) return null;
  return (
    <Notice>
      <Group gap="xs">
        <span style={{ flex: 1 }}>
          An older reader read {count(total, "document")}. Text that it read may include hidden words and
          comments, until it is reprocessed.
        </span>
        <Button size="xs" variant="default" onClick={() => onFilter(!isFiltered)}>
          {isFiltered ? "Show all documents" : "Show only these"}
        </Button>
        {may("MANAGER") && (
          <Button size="xs" variant="default" onClick={() => setAsking(true)}>
            Reprocess them
          </Button>
        )}
      </Group>
      {asking && (
        <FormDialog
          title="Reprocess"
          about="Each document is out of search while it is read again, and loses its knowledge graph. Cites that were already made still resolve."
          onClose={() => setAsking(false)}
          onSubmit={reprocess}
        >
          <Reason />
        </FormDialog>
      )}
    </Notice>
  );
}

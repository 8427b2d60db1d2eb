import { Button, Group, Paper, Stack, Text, Textarea } from "@mantine/core";
import { useState } from "react";
import { useMutate } from "../api/hooks";
import { useCorpus } from "../corpus";
import { graphql } from "../gql";
import type { EvidenceFragment } from "../gql/graphql";
import { Cite } from "../parts/Cite";
import { FormDialog } from "../parts/FormDialog";
import { Quoted } from "../parts/Marked";
import { Figure } from "../parts/Picture";
import { Status } from "../parts/Status";
import { Notice } from "../parts/states";

graphql(`
  fragment Evidence on Evidence {
    id version status reason note flag
    citation { ...Quoted }
    image { ...Figure }
  }
`);
const Accept = graphql(`mutation Accept($id: ID!, $version: Int) {
  decided: acceptEvidence(id: $id, expectedVersion: $version) { errors { message } }
}`);
const Reject = graphql(`mutation Reject($id: ID!, $version: Int) {
  decided: rejectEvidence(id: $id, expectedVersion: $version) { errors { message } }
}`);
const Annotate = graphql(`mutation AnnotateEvidence($id: ID!, $note: String!) {
  annotateEvidence(id: $id, note: $note) { errors { message } }
}`);

const FLAGS = {
  SOURCE_REPROCESSED: "The source was reprocessed after this evidence was added. Check it against the page.",
  SOURCE_IGNORED: "This figure was marked as ignored after it was added to the chart.",
};

export function Evidence({ evidence }: { evidence: EvidenceFragment }) {
  const { id, version, status, citation, image, flag } = evidence;
  const [mutate, busy] = useMutate();
  const isRejected = status === "REJECTED";
  const button = { size: "compact-xs", variant: "default", disabled: busy };
  return (
    <Paper
      component="article"
      withBorder
      p="sm"
      style={{ borderStyle: status === "ACCEPTED" ? "solid" : "dashed" }}
    >
      <Stack gap={6}>
        {citation.text && (
          <Text
            className="prose"
            lineClamp={isRejected ? 1 : undefined}
            c={isRejected ? "dimmed" : undefined}
          >
            “<Quoted of={citation} />”
          </Text>
        )}
        {image && !isRejected && <Figure image={image} maxHeight="280px" />}
        {flag && <Notice tone="bad">{FLAGS[flag]}</Notice>}
        <Note text={evidence.note} />
        <Group gap="xs">
          <Cite of={citation} short />
          <Status of={status} />
          <Text size="xs" c="dimmed" flex={1} truncate title={evidence.reason ?? undefined}>
            {status === "PROPOSED" && evidence.reason}
          </Text>
          {useCorpus().may("REVIEWER") && (
            <Group gap={4}>
              {status !== "ACCEPTED" && (
                <Button {...button} onClick={() => mutate(Accept, { id, version })}>
                  Accept
                </Button>
              )}
              {!isRejected && (
                <Button {...button} onClick={() => mutate(Reject, { id, version })}>
                  Reject
                </Button>
              )}
              <NoteButton
                note={evidence.note}
                onSave={(note) => mutate(Annotate, { id, note }, { quiet: true })}
              />
            </Group>
          )}
        </Group>
      </Stack>
    </Paper>
  );
}

export function Note({ text }: { text?: string | null }) {
  if (!text) return null;
  return (
    <Text size="sm" fs="italic" style={{ whiteSpace: "pre-wrap" }}>
      Note: {text}
    </Text>
  );
}

type NoteProps = { note?: string | null; onSave: (note: string) => Promise<{ refusal?: string }> };

export function NoteButton({ note, onSave }: NoteProps) {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button size="compact-xs" variant="default" onClick={() => setOpen(true)}>
        Note
      </Button>
      {isOpen && (
        <FormDialog
          title="Note"
          confirm="Save"
          onClose={() => setOpen(false)}
          onSubmit={async (field) => (await onSave(field("note"))).refusal}
        >
          <Textarea
            name="note"
            label="Note"
            description="Notes are included in the exported chart."
            defaultValue={note ?? ""}
            rows={4}
            data-autofocus
          />
        </FormDialog>
      )}
    </>
  );
}

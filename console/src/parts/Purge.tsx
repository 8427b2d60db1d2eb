import { Checkbox, List } from "@mantine/core";
import type { ReactNode } from "react";
import { useLive, useMutate } from "../api/hooks";
import { graphql } from "../gql";
import { FormDialog } from "./FormDialog";
import { Await, Notice } from "./states";

const SameText = graphql(`query SameText($id: ID!) {
  document(id: $id) { sameText { id filename } }
}`);
const Purge = graphql(`mutation Purge($id: ID!, $reason: String!, $keepSameText: Boolean!) {
  purge(id: $id, reason: $reason, keepSameText: $keepSameText) { errors { message } }
}`);
const Unfinished = graphql(`query UnfinishedPurges($corpus: String!) {
  corpus(name: $corpus) { unfinishedPurges { waitingFor } }
}`);

type Props = { id: string; onClose: () => void; children: ReactNode };

/** The dialog that confirms a purge, and lists the documents with the same text that would be deleted too. */
export function PurgeDialog({ id, onClose, children }: Props) {
  const [mutate] = useMutate();
  const copies = useLive(SameText, { id });
  async function purge(field: (name: string) => string) {
    if (!copies.data) return "Still checking for documents with the same text. Try again in a moment.";
    const variables = { id, reason: field("reason"), keepSameText: field("keep") !== "" };
    return (await mutate(Purge, variables, { quiet: true })).refusal;
  }
  return (
    <FormDialog
      title="Purge"
      about="This permanently deletes the document and everything derived from it. It cannot be undone."
      danger
      onClose={onClose}
      onSubmit={purge}
    >
      <Await on={copies}>
        {({ document }) =>
          !!document?.sameText.length && (
            <>
              <Notice>These documents have the same text, and will be deleted too:</Notice>
              <List size="sm">
                {document.sameText.map((copy) => (
                  <List.Item key={copy.id}>{copy.filename}</List.Item>
                ))}
              </List>
              <Checkbox name="keep" label="Keep these documents (the text then stays in the corpus)" />
            </>
          )
        }
      </Await>
      {children}
    </FormDialog>
  );
}

/** A warning that shows for as long as a purged document's text may still be on disk. */
export function UnfinishedPurge({ corpus }: { corpus: string }) {
  const purge = useLive(Unfinished, { corpus }).data?.corpus?.unfinishedPurges[0];
  if (!purge) return null;
  return (
    <Notice tone="bad">
      A purge has not finished, so the deleted text may still be on disk.
      {purge.waitingFor && ` Waiting for: ${purge.waitingFor}`}
    </Notice>
  );
}

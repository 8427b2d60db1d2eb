import { Checkbox, List } from "@mantine/core";
import type { ReactNode } from "react";
import { useLive, useMutate } from "../api/hooks";
import { graphql } from "../gql";
import type { SameTextQuery } from "../gql/graphql";
import { count } from "../words";
import { FormDialog } from "./FormDialog";
import { Await, Notice } from "./states";

const SameText = graphql(`query SameText($id: ID!) {
  document(id: $id) { sameText { id filename } attachments(first: 1) { totalCount } embeddedIn { filename } }
}`);
const Purge =
  graphql(`mutation Purge($id: ID!, $reason: String!, $keepSameText: Boolean!, $keepAttachments: Boolean!) {
  purge(id: $id, reason: $reason, keepSameText: $keepSameText, keepAttachments: $keepAttachments) { errors { message } }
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
    const variables = {
      id,
      reason: field("reason"),
      keepSameText: field("keep") !== "",
      keepAttachments: field("keepFiles") !== "",
    };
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
      <Family of={copies.data?.document} />
      {children}
    </FormDialog>
  );
}

/** What a purge does to the files that are embedded in the document, and to the files that hold it. */
function Family({ of: document }: { of: SameTextQuery["document"] }) {
  if (!document) return null;
  const { attachments, embeddedIn } = document;
  return (
    <>
      {attachments.totalCount > 0 && (
        <>
          <Notice>
            The documents made from its {count(attachments.totalCount, "embedded file")} will be deleted too.
          </Notice>
          <Checkbox name="keepFiles" label="Keep the documents made from its embedded files" />
        </>
      )}
      {embeddedIn.length > 0 && (
        <Notice>
          This file stays embedded in {embeddedIn.map((each) => each.filename).join(", ")}, until that is
          purged too.
        </Notice>
      )}
    </>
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

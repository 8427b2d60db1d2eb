import { Checkbox, List } from "@mantine/core";
import type { ReactNode } from "react";
import { useChange, useLive } from "../api/hooks";
import { graphql } from "../gql";
import { Ask } from "./Ask";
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

/** Asks whether to purge a document, and names the others that would go with it. */
export function AskToPurge({ id, onClose, children }: Props) {
  const [change] = useChange();
  const twins = useLive(SameText, { id });
  async function purge(field: (name: string) => string) {
    if (!twins.data) return "The documents with the same text have not been listed yet.";
    const variables = { id, reason: field("reason"), keepSameText: field("keep") !== "" };
    return (await change(Purge, variables, { quiet: true })).refusal;
  }
  return (
    <Ask
      title="Purge"
      about="The document and all that derives from it are deleted. This cannot be undone."
      danger
      onClose={onClose}
      onSubmit={purge}
    >
      <Await on={twins}>
        {({ document }) =>
          !!document?.sameText.length && (
            <>
              <Notice>These have the same text, and are deleted too:</Notice>
              <List size="sm">
                {document.sameText.map((twin) => (
                  <List.Item key={twin.id}>{twin.filename}</List.Item>
                ))}
              </List>
              <Checkbox name="keep" label="Keep them, and so the text" />
            </>
          )
        }
      </Await>
      {children}
    </Ask>
  );
}

/** Warns for as long as a purged document's text may be on disk. */
export function UnfinishedPurge({ corpus }: { corpus: string }) {
  const purge = useLive(Unfinished, { corpus }).data?.corpus?.unfinishedPurges[0];
  if (!purge) return null;
  return (
    <Notice tone="bad">
      A purge has not finished, so its text may still be on disk.
      {purge.waitingFor && ` It waits for: ${purge.waitingFor}`}
    </Notice>
  );
}

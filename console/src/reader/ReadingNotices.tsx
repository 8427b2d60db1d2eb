import { Anchor } from "@mantine/core";
import { Link } from "react-router";
import { useCorpus } from "../corpus";
import { graphql } from "../gql";
import type { ReadingNoticesFragment } from "../gql/graphql";
import { Notice } from "../parts/states";
import { count } from "../words";

graphql(`
  fragment ReadingNotices on Document {
    id outdated
    embeddedIn { id filename }
    hiddenText: notices(first: 1, kinds: [HIDDEN_TEXT]) { totalCount }
    notices(first: 1) { totalCount }
    doubts(first: 0) { totalCount }
    wordsTask: tasks(first: 1, filter: { types: [VERIFY_WORDS], priorities: [LOW] }) { nodes { id } }
    annotations(first: 1) { totalCount }
    attachments(first: 1) { totalCount }
  }
`);

/** Return whether a document has any notice, comment or embedded file. */
export const hasMoreThanText = ({ notices, annotations, attachments }: ReadingNoticesFragment) =>
  notices.totalCount + annotations.totalCount + attachments.totalCount > 0;

/** The warnings above a document: that it is outdated, in doubt, more than its text, or inside another. */
export function ReadingNotices({ of: document }: { of: ReadingNoticesFragment }) {
  const { to } = useCorpus();
  const { hiddenText, annotations, attachments } = document;
  const [wordsTask] = document.wordsTask.nodes;
  const held = [
    hiddenText.totalCount > 0 && "hidden text",
    annotations.totalCount > 0 && count(annotations.totalCount, "comment"),
    attachments.totalCount > 0 && count(attachments.totalCount, "embedded file"),
  ].filter((each) => each !== false);
  return (
    <>
      {document.outdated && (
        <Notice>
          An older reader read this document. Until it is reprocessed, its text may include hidden words and
          comments.
        </Notice>
      )}
      {wordsTask && (
        <Notice>
          Some of the record or the claims may have been misread.{" "}
          <Anchor
            component={Link}
            to={`${to("review", wordsTask.id)}?document=${document.id}&low=yes`}
            inherit
            underline="always"
          >
            Check them
          </Anchor>
          .
        </Notice>
      )}
      {held.length > 0 && (
        <Notice>
          Besides its text, this file holds{" "}
          <Anchor component={Link} to={to("documents", document.id, "besides")} inherit underline="always">
            {new Intl.ListFormat("en-GB").format(held)}
          </Anchor>
          .
        </Notice>
      )}
      {document.embeddedIn.map(({ id, filename }) => (
        <Notice key={id} tone="busy">
          This file is embedded in{" "}
          <Anchor component={Link} to={to("documents", id, "besides")} inherit underline="always">
            {filename}
          </Anchor>
          .
        </Notice>
      ))}
    </>
  );
}

import { Anchor } from "@mantine/core";
import { Fragment } from "react";
import { Link } from "react-router";
import { useCorpus } from "../corpus";
import { graphql } from "../gql";
import type { BlockersFragment } from "../gql/graphql";

graphql(`
  fragment Blockers on Document {
    id state
    tasks(first: 3) { totalCount nodes { id page image { title } } }
    failedImages: images(first: 3, filter: { states: [FAILED] }) { totalCount nodes { id title } }
  }
`);

/** Return whether a document is held up by figures or pages that `Blockers` can name. */
export const hasBlockers = ({ state, tasks, failedImages }: BlockersFragment) =>
  (state === "BLOCKED" || state === "PARTIALLY_PROCESSED") && tasks.totalCount + failedImages.totalCount > 0;

/**
 * The figures and pages that hold a document up, each linked to its task or, if it failed, to the figures.
 */
export function Blockers({ of: { id, tasks, failedImages } }: { of: BlockersFragment }) {
  const { to } = useCorpus();
  const links = [
    ...tasks.nodes.map((task) => ({
      key: task.id,
      text: `${task.image?.title ?? (task.page ? `Page ${task.page}` : "Unread content")} needs review`,
      path: `${to("review", task.id)}?document=${id}`,
    })),
    ...failedImages.nodes.map((image) => ({
      key: image.id,
      text: `${image.title} could not be processed`,
      path: to("documents", id, "figures"),
    })),
  ];
  const unlisted = tasks.totalCount + failedImages.totalCount - links.length;
  return (
    <>
      {links.map(({ key, text, path }, at) => (
        <Fragment key={key}>
          {at > 0 && ", "}
          <Anchor component={Link} to={path} inherit underline="always">
            {text}
          </Anchor>
        </Fragment>
      ))}
      {unlisted > 0 && `, and ${unlisted} more`}
    </>
  );
}

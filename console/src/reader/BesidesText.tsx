import { Anchor, Stack, Table, Text, Title } from "@mantine/core";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { usePages } from "../api/hooks";
import { useCorpus } from "../corpus";
import { graphql } from "../gql";
import { Status } from "../parts/Status";
import { Await, More } from "../parts/states";
import { Pane } from "../parts/View";
import { useDocument } from "./DocumentView";

const Notices = graphql(`query Notices($id: ID!, $after: String) {
  document(id: $id) { notices(after: $after) {
    totalCount pageInfo { hasNextPage endCursor } nodes { page message } } }
}`);
const Attachments = graphql(`query Attachments($id: ID!, $after: String) {
  document(id: $id) { attachments(after: $after) {
    totalCount pageInfo { hasNextPage endCursor } nodes { page filename document { id state stateReason } } } }
}`);
const Annotations = graphql(`query Annotations($id: ID!, $after: String) {
  document(id: $id) { annotations(after: $after) {
    totalCount pageInfo { hasNextPage endCursor } nodes { page text author about } } }
}`);

/** The tab that lists what a file holds besides its text: embedded files, notices and comments. */
export function BesidesText() {
  const { id } = useDocument();
  const { to } = useCorpus();
  const files = usePages(Attachments, { id }, (data) => data.document?.attachments);
  const notices = usePages(Notices, { id }, (data) => data.document?.notices);
  const comments = usePages(Annotations, { id }, (data) => data.document?.annotations);
  return (
    <Pane label="Besides the text" className="padded">
      <Stack gap="xl" maw={900}>
        <List title="Embedded files" about="Each is a document of its own." of={files}>
          {({ filename, document }) =>
            document ? (
              <>
                <Anchor
                  component={Link}
                  to={to("documents", document.id)}
                  size="sm"
                  mr="sm"
                  underline="always"
                >
                  {filename}
                </Anchor>
                <Status of={document.state} />
                {document.state === "FAILED" && <Text size="xs">{document.stateReason}</Text>}
              </>
            ) : (
              "This file's document has been purged."
            )
          }
        </List>
        <List title="Left out of the text" about="The original file is unchanged." of={notices}>
          {({ message }) => message}
        </List>
        <List
          title="Comments"
          about="These are not evidence: they are never searched or quoted."
          of={comments}
        >
          {({ text, author, about }) => (
            <>
              <Text size="sm" style={{ whiteSpace: "pre-wrap" }}>
                {text}
              </Text>
              <Text size="xs" c="dimmed">
                {[author, about && `on “${about}”`].filter(Boolean).join(", ")}
              </Text>
            </>
          )}
        </List>
      </Stack>
    </Pane>
  );
}

type ListProps<Item> = {
  title: string;
  about: string;
  of: { data?: { items: Item[] }; error?: string; more?: () => void };
  children: (item: Item) => ReactNode;
};

/** A titled list, with a link to each item's page. It is not shown if it is empty. */
function List<Item extends { page?: number | null }>({ title, about, of, children }: ListProps<Item>) {
  const { id } = useDocument();
  const { to } = useCorpus();
  const row = (item: Item, key: number) => (
    <Table.Tr key={key}>
      <Table.Td>{children(item)}</Table.Td>
      <Table.Td w={80} ta="right">
        {item.page && (
          <Anchor component={Link} to={`${to("documents", id)}?page=${item.page}`} size="sm">
            Page {item.page}
          </Anchor>
        )}
      </Table.Td>
    </Table.Tr>
  );
  return (
    <Await on={of}>
      {({ items }) =>
        items.length > 0 && (
          <section>
            <Title order={2}>{title}</Title>
            <Text size="sm" c="dimmed">
              {about}
            </Text>
            <Table aria-label={title} mt="xs">
              <Table.Tbody>{items.map(row)}</Table.Tbody>
            </Table>
            <More load={of.more} />
          </section>
        )
      }
    </Await>
  );
}

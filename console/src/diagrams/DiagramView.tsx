import { Button, Group, Paper, Stack, Text, Textarea, Title } from "@mantine/core";
import { useEffect, useState } from "react";
import { useParams } from "react-router";
import { useLive, useMutate, usePages } from "../api/hooks";
import { graphql } from "../gql";
import type { VersionFragment } from "../gql/graphql";
import { Actions, Reason } from "../parts/Actions";
import { Cite } from "../parts/Cite";
import { FormDialog } from "../parts/FormDialog";
import { HistoryButton } from "../parts/LinkButton";
import { Figure } from "../parts/Picture";
import { Status } from "../parts/Status";
import { Await, Missing, More } from "../parts/states";
import { Pane, View } from "../parts/View";
import { count, DESCRIPTION_SOURCES, percent, when } from "../words";

const One = graphql(`
  query Diagram($id: ID!) {
    diagram(id: $id) {
      id title
      canonical { ...Figure caption: markedCaption }
    }
  }
`);
const Images = graphql(`query DiagramImages($id: ID!, $after: String) {
  diagram(id: $id) {
    images(first: 200, after: $after) {
      totalCount
      pageInfo { hasNextPage endCursor }
      nodes { id url state similarity actions citation { ...Cite } }
    }
  }
}`);
const Descriptions = graphql(`
  query DiagramDescriptions($id: ID!, $after: String) {
    diagram(id: $id) {
      descriptions(first: 100, after: $after) {
        totalCount
        pageInfo { hasNextPage endCursor }
        nodes { ...Version }
      }
    }
  }
  fragment Version on DiagramDescription {
    id number text source confidence state approvedBy createdAt version actions
    request { modelName }
  }
`);
const Edit = graphql(`mutation EditDescription($id: ID!, $text: String!, $reason: String!, $version: Int) {
  editDescription(id: $id, text: $text, reason: $reason, expectedVersion: $version) { errors { message } }
}`);

export function DiagramView() {
  const { id = "" } = useParams();
  const images = usePages(Images, { id }, (found) => found.diagram?.images);
  const descriptions = usePages(Descriptions, { id }, (found) => found.diagram?.descriptions);
  // Load every page of descriptions, since the current one comes last.
  useEffect(() => descriptions.more?.(), [descriptions.more]);
  return (
    <Await on={useLive(One, { id })}>
      {({ diagram }) =>
        diagram ? (
          <View title={diagram.title} about={diagram.canonical.caption} tools={<HistoryButton id={id} />}>
            <div className="panes">
              <Pane label="Figure" className="padded washed">
                <Group justify="center">
                  <Figure image={diagram.canonical} maxHeight="80vh" />
                </Group>
              </Pane>
              <Pane label="Appearances and descriptions" className="padded">
                <Stack gap="sm">
                  <Await on={images}>
                    {({ items, total }) => (
                      <>
                        <Title order={2}>{count(total, "appearance")}</Title>
                        {items.map((image) => (
                          <Group key={image.id} wrap="nowrap">
                            <img
                              className="thumbnail"
                              src={image.url}
                              alt=""
                              style={{ width: 72, height: 60, padding: 2 }}
                              loading="lazy"
                            />
                            <div style={{ flex: 1 }}>
                              <Cite of={image.citation} />
                              <Text size="xs" c="dimmed">
                                {image.id === diagram.canonical.id
                                  ? "Primary copy"
                                  : `${percent(image.similarity ?? 1)} alike`}
                              </Text>
                            </div>
                            <Group gap={6}>
                              <Actions of={image} only={["UNLINK", "PROMOTE"]} />
                            </Group>
                          </Group>
                        ))}
                        <More load={images.more} />
                      </>
                    )}
                  </Await>
                  <Title order={2} mt="md">
                    Description
                  </Title>
                  <Text size="xs" c="dimmed" mt={-8}>
                    A description is not a quotation from any document.
                  </Text>
                  <Await on={descriptions}>
                    {({ items }) =>
                      items.toReversed().map((each) => <Version key={each.id} description={each} />)
                    }
                  </Await>
                </Stack>
              </Pane>
            </div>
          </View>
        ) : (
          <Missing what="diagram" />
        )
      }
    </Await>
  );
}

function Version({ description }: { description: VersionFragment }) {
  const { id, text, source, approvedBy } = description;
  const [mutate] = useMutate();
  const [editing, setEditing] = useState<number>();
  const facts = [
    DESCRIPTION_SOURCES[source],
    description.request?.modelName,
    source !== "HUMAN" && `${percent(description.confidence)} confidence`,
    approvedBy && `approved by ${approvedBy}`,
    when(description.createdAt),
  ];
  async function submit(field: (name: string) => string) {
    return (
      await mutate(
        Edit,
        { id, text: field("text"), reason: field("reason"), version: editing },
        { quiet: true },
      )
    ).refusal;
  }
  return (
    <Paper withBorder p="sm">
      <Group gap="xs">
        <Text size="sm" fw={600}>
          Version {description.number}
        </Text>
        <Status of={description.state} />
        <Group gap={6} ml="auto">
          {description.actions.includes("EDIT") && (
            <Button size="xs" variant="default" onClick={() => setEditing(description.version)}>
              Edit
            </Button>
          )}
          <Actions of={description} />
        </Group>
      </Group>
      <Text size="xs" c="dimmed" mb="xs">
        {facts.filter(Boolean).join(" · ")}
      </Text>
      <Text size="sm" style={{ whiteSpace: "pre-wrap" }}>
        {text}
      </Text>
      {editing !== undefined && (
        <FormDialog
          title="Edit the description"
          confirm="Save"
          about="Your edit applies in every document that shows this figure."
          onClose={() => setEditing(undefined)}
          onSubmit={submit}
        >
          <Textarea
            name="text"
            label="Description"
            defaultValue={text}
            autosize
            minRows={5}
            maxRows={16}
            required
            data-autofocus
          />
          <Reason />
        </FormDialog>
      )}
    </Paper>
  );
}

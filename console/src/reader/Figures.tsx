import { Button, Group, NumberInput, Select, Stack, Text, Title } from "@mantine/core";
import { useState } from "react";
import { useSearchParams } from "react-router";
import { useLive, useMutate, usePages } from "../api/hooks";
import { useCorpus } from "../corpus";
import { FigureEditor } from "../figures/FigureEditor";
import { graphql } from "../gql";
import type { DiagramType, ImageCardFragment } from "../gql/graphql";
import { Actions, Reason } from "../parts/Actions";
import { Cite } from "../parts/Cite";
import { Caption } from "../parts/Doubts";
import { FormDialog } from "../parts/FormDialog";
import { HistoryButton, LinkButton } from "../parts/LinkButton";
import { Figure } from "../parts/Picture";
import { Status } from "../parts/Status";
import { Await, Empty, More } from "../parts/states";
import { Pane } from "../parts/View";
import { options, sentenceCase } from "../words";
import { useDocument } from "./DocumentView";

const List = graphql(`
  query Figures($id: ID!, $page: Int, $after: String) {
    document(id: $id) {
      images(filter: { page: $page }, first: 20, after: $after) {
        totalCount
        pageInfo { hasNextPage endCursor }
        nodes { ...ImageCard }
      }
    }
  }
  fragment ImageCard on Image {
    ...Figure
    page state diagramType caption ignoredReason errorMessage waitingFor actions
    citation { ...Cite }
    diagram { id }
    discussedIn { ...Cite }
    markedCaption
  }
`);
const PageCount = graphql(`query PageCount($id: ID!) { document(id: $id) { pageCount } }`);
const Reclassify = graphql(`mutation Reclassify($id: ID!, $type: DiagramType!, $reason: String!) {
  reclassifyImage(id: $id, type: $type, reason: $reason) { errors { message } }
}`);

export const DIAGRAM_TYPES = options(["CRITICAL", "SUPPORTING", "DECORATIVE"]);

function useFigures(page?: number) {
  return usePages(List, { id: useDocument().id, page }, (data) => data.document?.images);
}

/** A document's figures or, with `?edit=3`, the editor of those on its third page. */
export function Figures() {
  const { id } = useDocument();
  const { to, may } = useCorpus();
  const [params, setParams] = useSearchParams();
  const pages = useLive(PageCount, { id }).data?.document?.pageCount;
  const page = may("REVIEWER") ? Math.trunc(Number(params.get("edit"))) : 0;
  return (
    <>
      {may("REVIEWER") && !!pages && (
        <form action={(form) => setParams({ edit: String(form.get("page")) })} className="washed item">
          <Group gap={6} px={8}>
            <Text size="xs">Page</Text>
            <NumberInput
              key={page}
              name="page"
              aria-label="Page to edit"
              size="xs"
              w={56}
              defaultValue={page || 1}
              min={1}
              max={pages}
              allowDecimal={false}
              hideControls
              required
            />
            <Text size="xs">of {pages}</Text>
            <Button type="submit" size="xs" variant="default">
              Edit its figures
            </Button>
            {page > 0 && <LinkButton to={to("documents", id, "figures")}>All figures</LinkButton>}
          </Group>
        </form>
      )}
      {page > 0 ? <FigureEditor key={page} id={id} page={page} /> : <FigureList />}
    </>
  );
}

function FigureList() {
  const list = useFigures();
  return (
    <Await on={list}>
      {({ items }) => (
        <Pane label="Figures">
          {items.map((image) => (
            <div key={image.id} className="spread">
              <Group justify="center">
                <Figure image={image} maxHeight="62vh" />
              </Group>
              <About image={image} />
            </div>
          ))}
          {!items.length && <Empty title="No figures">No figures have been found in this document.</Empty>}
          <More load={list.more} />
        </Pane>
      )}
    </Await>
  );
}

/** The figures on a drawing sheet, which the reader shows where other pages have their text. */
export function SheetFigures({ page }: { page: number }) {
  return (
    <Stack gap="lg">
      {useFigures(page).data?.items.map((image) => (
        <Stack key={image.id} gap="xs">
          <Title order={2}>{image.title}</Title>
          <Caption text={image.markedCaption} />
          <Figure image={image} maxHeight="50vh" />
        </Stack>
      ))}
    </Stack>
  );
}

function About({ image }: { image: ImageCardFragment }) {
  const { to, may } = useCorpus();
  const parts = new Set(image.numerals.flatMap(({ name, numeral }) => (name ? [`${name} ${numeral}`] : [])));
  return (
    <Stack gap="xs">
      <Group gap="sm">
        <Title order={2}>{image.title}</Title>
        <Status of={image.state} />
        <Text size="xs" c="dimmed">
          {sentenceCase(image.diagramType ?? "")}
        </Text>
      </Group>
      <Caption text={image.markedCaption} />
      <Text size="sm" c="dimmed">
        {image.errorMessage ?? image.ignoredReason ?? image.waitingFor ?? [...parts].join(" · ")}
      </Text>
      <Group gap="xs" style={{ rowGap: 0 }}>
        <Cite of={image.citation} />
        {image.discussedIn.length > 0 && <Text size="sm">is discussed at</Text>}
        {image.discussedIn.map((cite) => (
          <Cite key={cite.start} of={cite} short />
        ))}
      </Group>
      <Group gap={6} mt="xs">
        {image.diagram && <LinkButton to={to("diagrams", image.diagram.id)}>Diagram</LinkButton>}
        <HistoryButton id={image.id} />
        {may("REVIEWER") && image.page && <LinkButton to={`?edit=${image.page}`}>Edit</LinkButton>}
        {image.actions.includes("RECLASSIFY") && <ReclassifyButton image={image} />}
        <Actions of={image} />
      </Group>
    </Stack>
  );
}

function ReclassifyButton({ image }: { image: ImageCardFragment }) {
  const [mutate] = useMutate();
  const [isOpen, setOpen] = useState(false);
  async function submit(field: (name: string) => string) {
    const variables = { id: image.id, type: field("type") as DiagramType, reason: field("reason") };
    return (await mutate(Reclassify, variables, { quiet: true })).refusal;
  }
  return (
    <>
      <Button size="xs" variant="default" onClick={() => setOpen(true)}>
        Reclassify
      </Button>
      {isOpen && (
        <FormDialog
          title="Reclassify"
          about="A document is not ready until all its critical figures are. A decorative figure is left out of the evidence."
          onClose={() => setOpen(false)}
          onSubmit={submit}
        >
          <Select
            name="type"
            label="Importance"
            data={DIAGRAM_TYPES}
            defaultValue={image.diagramType ?? "SUPPORTING"}
            allowDeselect={false}
          />
          <Reason />
        </FormDialog>
      )}
    </>
  );
}

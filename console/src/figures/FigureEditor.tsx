import { Button, Group, Stack, Text, Title } from "@mantine/core";
import { useState } from "react";
import { useLive, useMutate } from "../api/hooks";
import { graphql } from "../gql";
import type { EditedPageFragment, FigureEditFragment } from "../gql/graphql";
import { Reason } from "../parts/Actions";
import { FormDialog } from "../parts/FormDialog";
import { Picture } from "../parts/Picture";
import { Await, Missing } from "../parts/states";
import { Pane } from "../parts/View";
import { DraftRow } from "./DraftRow";
import { type Draft, draftsOf, type Edges, editOf, joined, nameOf, newDraft } from "./drafts";
import { PageBoxes } from "./PageBoxes";

const PageFigures = graphql(`
  query PageFigures($id: ID!, $page: Int!) {
    document(id: $id) {
      page(number: $page) { ...EditedPage }
      images(filter: { page: $page }, first: 200) { nodes { id label box { ...Box } } }
      figureEdits(page: $page) { nodes { ...FigureEdit } }
    }
  }
  fragment EditedPage on Page { number width height imageUrl }
  fragment FigureEdit on FigureEdit { id reason editedBy undoneBy }
`);
const EditFigures = graphql(`
  mutation EditFigures($id: ID!, $page: Int!, $replace: [ID!], $figures: [FigureInput!], $reason: String!) {
    editFigures(id: $id, page: $page, replace: $replace, figures: $figures, reason: $reason) { errors { message } }
  }
`);
const UndoFigureEdit = graphql(`mutation UndoFigureEdit($id: ID!, $editId: ID!, $reason: String!) {
  undoFigureEdit(id: $id, editId: $editId, reason: $reason) { errors { message } }
}`);

const NEW_BOX = { x0: 0.35, y0: 0.4, x1: 0.65, y1: 0.6 };

/** One page of a document, on which a reviewer redraws, splits, joins, adds and labels figures. */
export function FigureEditor({ id, page }: { id: string; page: number }) {
  return (
    <Await on={useLive(PageFigures, { id, page })}>
      {({ document }) =>
        document?.page ? (
          <Editor
            // Start afresh whenever the page's figures change, as they do once an edit is saved.
            key={document.images.nodes.map((each) => each.id).join()}
            id={id}
            page={document.page}
            saved={draftsOf(document.images.nodes)}
            edits={document.figureEdits.nodes}
          />
        ) : (
          <Missing what="page" />
        )
      }
    </Await>
  );
}

type Props = { id: string; page: EditedPageFragment; saved: Draft[]; edits: FigureEditFragment[] };

function Editor({ id, page, saved, edits }: Props) {
  const [mutate] = useMutate();
  const [drafts, setDrafts] = useState(saved);
  const [chosen, setChosen] = useState(saved[0]?.key);
  const [ticks, setTicks] = useState<Record<string, boolean>>({});
  const [isSaving, setSaving] = useState(false);
  const ticked = drafts.filter((each) => ticks[each.key]);
  const edit = editOf(saved, drafts);
  const isChanged = edit.replace.length + edit.figures.length > 0;
  const ratio = page.width / page.height;

  /** Put `added` where the first of `removed` was, or else at the end. */
  function replace(removed: Draft[], added: Draft[]) {
    const keys = removed.map((each) => each.key);
    setDrafts((all) => [
      ...all.flatMap((each) => (each.key === keys[0] ? added : keys.includes(each.key) ? [] : [each])),
      ...(keys.length ? [] : added),
    ]);
    setChosen(added[0]?.key);
  }
  const add = (box: Edges) => replace([], [newDraft([box])]);
  const move = (draft: Draft, at: number, box: Edges) =>
    replace([draft], [{ ...draft, boxes: draft.boxes.map((each, n) => (n === at ? box : each)) }]);
  async function save(field: (name: string) => string) {
    const variables = { id, page: page.number, ...edit, reason: field("reason") };
    return (await mutate(EditFigures, variables, { quiet: true })).refusal;
  }

  return (
    <div className="panes">
      <Pane label="Page" className="padded washed">
        <Picture
          url={page.imageUrl}
          alt={`Page ${page.number}`}
          ratio={ratio}
          style={{ width: `min(100%, max(100dvh - 250px, 600px) * ${ratio})`, margin: "auto" }}
        >
          <PageBoxes drafts={drafts} chosen={chosen} onChoose={setChosen} onMove={move} onDraw={add} />
        </Picture>
      </Pane>
      <Pane label="Figures on this page" className="side">
        <Stack gap="xs" className="item">
          <Text size="xs" c="dimmed">
            Drag on the page to add a figure. Drag an edge of a box to resize it, or its name to move it.
          </Text>
          <Group gap={6}>
            <Button size="xs" disabled={!isChanged} onClick={() => setSaving(true)}>
              Save
            </Button>
            <Button size="xs" variant="default" disabled={!isChanged} onClick={() => setDrafts(saved)}>
              Discard
            </Button>
            <Button size="xs" variant="default" onClick={() => add(NEW_BOX)}>
              Add
            </Button>
            <Button
              size="xs"
              variant="default"
              disabled={ticked.length < 2}
              onClick={() => replace(ticked, [joined(ticked)])}
            >
              Join
            </Button>
          </Group>
        </Stack>
        {drafts.map((draft, n) => (
          <DraftRow
            key={draft.key}
            draft={draft}
            name={nameOf(draft, n)}
            isChosen={draft.key === chosen}
            isTicked={ticked.includes(draft)}
            onChoose={() => setChosen(draft.key)}
            onTick={(isTicked) => setTicks({ ...ticks, [draft.key]: isTicked })}
            onMove={(at, box) => move(draft, at, box)}
            onReplace={(added) => replace([draft], added)}
          />
        ))}
        {edits.length > 0 && <Edits id={id} edits={edits} />}
      </Pane>
      {isSaving && (
        <FormDialog
          title="Save figures"
          about="Each changed figure is checked for duplicates and described again. A chart that cites the figure it replaces is flagged. You can undo this."
          onClose={() => setSaving(false)}
          onSubmit={save}
        >
          <Reason />
        </FormDialog>
      )}
    </div>
  );
}

/** A page's edits, newest first. The last that is in force can be undone. */
function Edits({ id, edits }: Pick<Props, "id" | "edits">) {
  const [mutate] = useMutate();
  const [undoing, setUndoing] = useState<FigureEditFragment>();
  const last = edits.find((each) => !each.undoneBy);
  return (
    <Stack gap="xs" className="item">
      <Title order={2}>Edits</Title>
      {edits.map((edit) => (
        <Group key={edit.id} justify="space-between" wrap="nowrap">
          <Text size="xs" c={edit.undoneBy ? "dimmed" : undefined}>
            {edit.editedBy}: {edit.reason} {edit.undoneBy && `(undone by ${edit.undoneBy})`}
          </Text>
          {edit === last && (
            <Button size="compact-xs" variant="default" flex="none" onClick={() => setUndoing(edit)}>
              Undo
            </Button>
          )}
        </Group>
      ))}
      {undoing && (
        <FormDialog
          title="Undo"
          about="The page gets back the figures that it had before this edit."
          onClose={() => setUndoing(undefined)}
          onSubmit={async (field) =>
            (
              await mutate(
                UndoFigureEdit,
                { id, editId: undoing.id, reason: field("reason") },
                { quiet: true },
              )
            ).refusal
          }
        >
          <Reason />
        </FormDialog>
      )}
    </Stack>
  );
}

import { Anchor, Button, Group, Kbd, Select, Stack, Text, Textarea, TextInput, Title } from "@mantine/core";
import { getHotkeyHandler } from "@mantine/hooks";
import { useEffect, useRef, useState } from "react";
import { Link } from "react-router";
import { showError, useLive, useMutate } from "../api/hooks";
import { useCorpus } from "../corpus";
import { graphql } from "../gql";
import type { Decision, OpenTaskFragment } from "../gql/graphql";
import { Reason } from "../parts/Actions";
import { Cite } from "../parts/Cite";
import { FormDialog } from "../parts/FormDialog";
import { useKeys } from "../parts/keys";
import { Figure, Picture, ratioOf } from "../parts/Picture";
import { Await, Missing, Notice } from "../parts/states";
import { Pane } from "../parts/View";
import { DIAGRAM_TYPES } from "../reader/Figures";
import { DESCRIPTION_SOURCES, percent } from "../words";
import { BatchDecision } from "./BatchDecision";
import { Comparison } from "./Comparison";
import { KEYS, labelOf } from "./choices";
import { WordsInDoubt } from "./WordsInDoubt";

const Open = graphql(`
  query OpenTask($id: ID!) { task(id: $id) { ...OpenTask } }
  fragment OpenTask on Task {
    id type status question page version assignee decision endedBy rationale allowedDecisions actions
    correctionObstacle
    document { id shortName }
    image { ...Figure diagramType lines { text } citation { ...Cite } }
    candidate { document { id } }
    comparison { ...Compared }
    description { text source confidence }
  }
`);
const Unread = graphql(`query UnreadPage($id: ID!, $page: Int!) {
  document(id: $id) { page(number: $page) { imageUrl width height } }
}`);
const Resolve = graphql(`mutation Resolve($id: ID!, $decision: Decision!, $rationale: String, $text: String) {
  resolveTask(id: $id, decision: $decision, rationale: $rationale, text: $text) { errors { message } }
}`);
const Claim = graphql(`mutation Claim($id: ID!) { claimTask(id: $id) { errors { message } } }`);
const Release = graphql(`mutation Release($id: ID!) { releaseTask(id: $id) { errors { message } } }`);

/** Unsaved edits by task id, so that switching to another task loses nothing. */
const drafts = new Map<string, string>();

type Props = { onDecided: (ids: string[]) => void };

export function TaskView({ id, onDecided }: Props & { id: string }) {
  return (
    <Await on={useLive(Open, { id })}>
      {({ task }) => (task ? <Task task={task} onDecided={onDecided} /> : <Missing what="task" />)}
    </Await>
  );
}

function firstDraft({ type, image, description }: OpenTaskFragment) {
  if (type === "CLASSIFY_DIAGRAM") return image?.diagramType ?? "SUPPORTING";
  if (type === "VERIFY_OCR") return image?.lines.map((line) => line.text).join("\n") ?? "";
  return description?.text ?? "";
}

/**
 * One task's question, evidence and buttons. If somebody else decides it, it stays on screen with any edits.
 */
function Task({ task, onDecided }: Props & { task: OpenTaskFragment }) {
  const { to } = useCorpus();
  const [mutate, busy] = useMutate();
  const [original] = useState(firstDraft(task));
  const [draft, setDraft] = useState(drafts.get(task.id) ?? original);
  const [rationale, setRationale] = useState("");
  const [refusal, setRefusal] = useState<string>();
  const [isIgnoring, setIgnoring] = useState(false);
  const pane = useRef<HTMLElement>(null);
  const editor = useRef<HTMLTextAreaElement>(null);
  const isEdited = draft !== original;
  useEffect(() => {
    if (isEdited) drafts.set(task.id, draft);
    else drafts.delete(task.id);
  }, [task.id, draft, isEdited]);
  // Disable Approve after an edit, which it would discard, and Save correction until there is one.
  const isOffered = (decision: Decision) =>
    task.allowedDecisions.includes(decision) &&
    (decision === "CORRECT" ? isEdited : decision !== "APPROVE" || !isEdited);

  async function send(decision: Decision, why = rationale) {
    const text = decision === "CORRECT" ? draft : null;
    const outcome = await mutate(
      Resolve,
      { id: task.id, decision, rationale: why.trim() || null, text },
      { quiet: true },
    );
    // If the user has left this task meanwhile, do not navigate, but still report a refusal.
    if (!pane.current && outcome.refusal) showError(`Your decision was not saved: ${outcome.refusal}`);
    if (pane.current && !outcome.refusal) onDecided([task.id]);
    return outcome.refusal;
  }
  async function decide(decision: Decision) {
    if (busy || !isOffered(decision)) return;
    if (decision === "IGNORE") setIgnoring(true);
    else setRefusal(await send(decision));
  }
  useKeys([
    ...(["APPROVE", "REJECT", "IGNORE"] as const).map((each): [string, (event: KeyboardEvent) => void] => [
      KEYS[each],
      (event) => event.repeat || decide(each), // Holding a key down must not decide the whole queue.
    ]),
    ["e", () => editor.current?.focus()],
    ["mod+Enter", () => decide("CORRECT")],
  ]);
  const onKeyDown = getHotkeyHandler([
    ["mod+Enter", () => decide("CORRECT")],
    ["Escape", () => (document.activeElement as HTMLElement).blur()],
  ]);
  const readOnly = !task.allowedDecisions.includes("CORRECT");
  const [question, ...details] = task.question.split("\n");
  return (
    <Pane
      label="Task"
      ref={pane}
      className="padded"
      style={{ display: "flex", flexDirection: "column", gap: 12 }}
    >
      <Title order={2}>{question}</Title>
      {(refusal || task.status !== "OPEN") && (
        <Notice tone="bad">{task.status === "OPEN" ? refusal : ending(task)}</Notice>
      )}
      {task.correctionObstacle && <Notice>{task.correctionObstacle}</Notice>}
      {task.comparison ? (
        <Comparison comparison={task.comparison} />
      ) : task.type === "VERIFY_WORDS" ? (
        <WordsInDoubt taskId={task.id} />
      ) : task.type === "UNREAD_CONTENT" ? (
        <Stack gap="xs" flex={1}>
          <Text style={{ whiteSpace: "pre-wrap" }}>{details.join("\n")}</Text>
          <Anchor component={Link} to={to("documents", task.document.id, "besides")} size="sm">
            Open {task.document.shortName}
          </Anchor>
        </Stack>
      ) : (
        <Group align="flex-start" grow wrap="nowrap" gap="xl" flex={1}>
          <Subject task={task} />
          {task.type === "CLASSIFY_DIAGRAM" ? (
            <Select
              label="Importance"
              data={DIAGRAM_TYPES}
              value={draft}
              onChange={(value) => setDraft(value ?? original)}
              onKeyDown={onKeyDown}
              readOnly={readOnly}
            />
          ) : (
            task.type !== "MARK_IGNORE" && (
              <Textarea
                ref={editor}
                label={task.type === "VERIFY_OCR" ? "Text" : "Description"}
                description={[
                  task.description &&
                    task.type !== "VERIFY_OCR" &&
                    `${DESCRIPTION_SOURCES[task.description.source]}, ${percent(task.description.confidence)} confidence`,
                  "E to edit, Esc to leave",
                ]
                  .filter(Boolean)
                  .join(" · ")}
                value={draft}
                onChange={(event) => setDraft(event.target.value)}
                onKeyDown={onKeyDown}
                readOnly={readOnly}
                rows={18}
              />
            )
          )}
        </Group>
      )}
      <Group gap="xs">
        {task.allowedDecisions.map((decision) => (
          <Button
            key={decision}
            variant="default"
            disabled={busy || !isOffered(decision)}
            onClick={() => decide(decision)}
            rightSection={<Kbd size="xs">{KEYS[decision]}</Kbd>}
          >
            {labelOf(task.type, decision)}
          </Button>
        ))}
        {task.allowedDecisions.length > 0 && (
          <TextInput
            aria-label="Reason for your decision"
            placeholder="Reason (optional)"
            flex="1 1 120px"
            value={rationale}
            onChange={(event) => setRationale(event.target.value)}
            onKeyDown={onKeyDown}
          />
        )}
        {task.candidate && (
          <BatchDecision
            pair={[task.document.id, task.candidate.document.id]}
            isOffered={task.allowedDecisions.length > 0}
            onDecided={onDecided}
          />
        )}
        {(["CLAIM", "RELEASE"] as const).map(
          (action) =>
            task.actions.includes(action) && (
              <Button
                key={action}
                variant="default"
                onClick={() =>
                  action === "CLAIM" ? mutate(Claim, { id: task.id }) : mutate(Release, { id: task.id })
                }
              >
                {action === "CLAIM" ? "Assign to me" : "Unassign"}
              </Button>
            ),
        )}
        {task.status === "OPEN" && !task.allowedDecisions.length && (
          <Text size="sm" c="dimmed">
            {task.assignee
              ? `This task is assigned to ${task.assignee}.`
              : "You cannot decide this task now."}
          </Text>
        )}
      </Group>
      {isIgnoring && (
        <FormDialog
          title={labelOf(task.type, "IGNORE")}
          about={effectOfIgnoring(task)}
          onClose={() => setIgnoring(false)}
          onSubmit={(field) => send("IGNORE", field("reason"))}
        >
          <Reason />
        </FormDialog>
      )}
    </Pane>
  );
}

function effectOfIgnoring({ type, image, page }: OpenTaskFragment) {
  if (type === "VERIFY_WORDS")
    return "The task ends. Its words stay marked until somebody confirms or corrects them.";
  return `This ${image ? "figure" : page ? "page" : "content"} is left out of the evidence.`;
}

/** Return the sentence that says how a task ended: who decided what, or that it was closed. */
function ending({ type, decision, endedBy, rationale }: OpenTaskFragment) {
  const what = decision
    ? `${endedBy} has decided this: ${labelOf(type, decision).toLowerCase()}.`
    : "This task has been closed.";
  return `${what} ${rationale ?? ""}`;
}

/** What a task is about: its figure, or else the page that could not be read. */
function Subject({ task: { image, document, page } }: { task: OpenTaskFragment }) {
  const sheet = useLive(Unread, { id: document.id, page: page ?? 1 }, { pause: Boolean(image) }).data
    ?.document?.page;
  if (!image)
    return (
      <div>
        {sheet && (
          <Picture
            url={sheet.imageUrl}
            alt={`Page ${page}`}
            ratio={ratioOf(sheet)}
            style={{ width: `min(100%, 66vh * ${ratioOf(sheet)})` }}
          />
        )}
      </div>
    );
  return (
    <Stack gap={6}>
      <Cite of={image.citation} />
      <Figure image={image} maxHeight="62vh" />
    </Stack>
  );
}

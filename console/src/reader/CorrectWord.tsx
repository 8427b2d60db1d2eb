import { Button, Group, Kbd, Modal, Stack, Text, TextInput } from "@mantine/core";
import { type FormEvent, type KeyboardEvent, useState } from "react";
import { useLive, useMutate } from "../api/hooks";
import { graphql } from "../gql";
import type { WordToCorrectFragment } from "../gql/graphql";
import { Picture, Regions } from "../parts/Picture";
import { Await, Notice } from "../parts/states";

const Word = graphql(`
  query WordToCorrect($id: ID!, $start: Int!, $end: Int!) {
    document(id: $id) { contentHash excerpt(start: $start, end: $end) { ...WordToCorrect } }
  }
  fragment WordToCorrect on Citation {
    text pinpoint
    lineImages { url ratio box { ...Box } }
    doubts { start end otherReadings }
    corrections(kind: READING) { id status before by }
  }
`);
const Correct = graphql(`mutation CorrectWord($id: ID!, $hash: String!, $word: WordInput!, $reason: String) {
  correctWords(id: $id, contentHash: $hash, words: [$word], reason: $reason) { errors { message } }
}`);

const MAX_CHOICES = 9;

type Props = { documentId: string; start: number; end: number; text?: string; onClose: () => void };

/** The dialog in which a reviewer confirms or corrects a few words, beside their image. */
export function CorrectWord(props: Props) {
  const { documentId, start, end, text, onClose } = props;
  // Not live: if the text changes meanwhile, these offsets name other words, and the server must refuse.
  const loaded = useLive(Word, { id: documentId, start, end }, { live: false });
  return (
    <Modal
      opened
      onClose={onClose}
      title={<b>What does the page say?</b>}
      size="xl"
      closeOnClickOutside={false}
    >
      <Await on={loaded}>
        {({ document }) =>
          document?.excerpt &&
          document.contentHash &&
          (text ?? document.excerpt.text) === document.excerpt.text ? (
            <Form {...props} word={document.excerpt} hash={document.contentHash} />
          ) : (
            <Notice tone="bad">The text has changed, so these words have moved. Look at it again.</Notice>
          )
        }
      </Await>
    </Modal>
  );
}

/** Return the words as they would be with each other reading of each doubt that lies within them. */
function choicesFor({ text, doubts }: WordToCorrectFragment, start: number) {
  const characters = Array.from(text ?? "");
  const choices = doubts
    .filter((doubt) => doubt.start >= start && doubt.end <= start + characters.length)
    .flatMap((doubt) =>
      doubt.otherReadings.map((reading) =>
        characters
          .toSpliced(doubt.start - start, doubt.end - doubt.start, reading)
          .join("")
          .trim(),
      ),
    );
  return [...new Set(choices)].slice(0, MAX_CHOICES);
}

function Form({
  documentId,
  start,
  word,
  hash,
  onClose,
}: Props & { word: WordToCorrectFragment; hash: string }) {
  const selected = word.text ?? "";
  const asRead = selected.trim();
  // A selection often takes in a space, which must stay in the text.
  const from = start + selected.length - selected.trimStart().length;
  const [typed, setTyped] = useState(asRead);
  const [reason, setReason] = useState("");
  const [refusal, setRefusal] = useState<string>();
  const [mutate, busy] = useMutate();
  const choices = choicesFor(word, start);
  async function save(text: string) {
    if (busy) return;
    const span = { start: from, end: from + Array.from(asRead).length, text };
    const result = await mutate(Correct, { id: documentId, hash, word: span, reason }, { quiet: true });
    if (result.refusal) setRefusal(result.refusal);
    else onClose();
  }
  function submit(event: FormEvent) {
    event.preventDefault();
    event.stopPropagation();
    save(typed.trim());
  }
  function chooseByKey(event: KeyboardEvent) {
    const choice = event.altKey ? choices[Number(event.code.replace("Digit", "")) - 1] : undefined;
    if (choice === undefined) return;
    event.preventDefault();
    save(choice);
  }
  const action = typed.trim() === asRead ? "Confirm" : typed.trim() ? "Correct" : "Delete";
  return (
    <form onSubmit={submit} onKeyDown={chooseByKey}>
      <Stack>
        {word.lineImages.map(({ url, ratio, box }) => (
          <Picture key={url} url={url} ratio={ratio} alt={`The printed line at ${word.pinpoint}`}>
            <Regions boxes={[box]} />
          </Picture>
        ))}
        {!word.lineImages.length && (
          <Text size="sm">These words have no picture. Check them against the original file.</Text>
        )}
        <TextInput
          label={`The words at ${word.pinpoint}`}
          description="Type what is printed, even a printer's error. Add a missed word, or clear a stray one."
          value={typed}
          onChange={(event) => setTyped(event.currentTarget.value)}
          onFocus={(event) => event.currentTarget.select()}
          size="md"
          classNames={{ input: "prose" }}
          maxLength={200}
          autoComplete="off"
          spellCheck={false}
          autoFocus
          data-autofocus
        />
        {choices.length > 0 && (
          <Group gap="xs" role="group" aria-label="Other readings">
            <Text size="sm">Or choose another reading:</Text>
            {choices.map((choice, at) => (
              <Button
                key={choice}
                variant="default"
                disabled={busy}
                onClick={() => save(choice)}
                aria-keyshortcuts={`Alt+${at + 1}`}
                rightSection={
                  <Kbd size="xs" aria-hidden>
                    Alt {at + 1}
                  </Kbd>
                }
              >
                <span className="prose">{choice || "(nothing)"}</span>
              </Button>
            ))}
          </Group>
        )}
        {word.corrections.map(({ id, status, before, by }) => (
          <Text key={id} size="sm" c="dimmed">
            {status === "CONFIRMED"
              ? `${by} confirmed “${before}”.`
              : `${by} corrected this from “${before}”.`}
          </Text>
        ))}
        <TextInput
          label="Reason (optional)"
          value={reason}
          onChange={(event) => setReason(event.currentTarget.value)}
        />
        {refusal && <Notice tone="bad">{refusal}</Notice>}
        <Group justify="flex-end" gap="xs">
          <Button variant="default" onClick={onClose}>
            Back
          </Button>
          <Button type="submit" loading={busy}>
            {action}
          </Button>
        </Group>
      </Stack>
    </form>
  );
}

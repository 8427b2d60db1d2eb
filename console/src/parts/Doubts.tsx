import { Button, Text, type TextProps } from "@mantine/core";
import { createContext, type ReactNode, use, useCallback, useState } from "react";
import { useCorpus } from "../corpus";
import { graphql } from "../gql";
import type { DoubtFragment } from "../gql/graphql";
import { CorrectWord } from "../reader/CorrectWord";

graphql(`fragment Doubt on Doubt { text start end otherReadings current document { id } }`);

const DOUBT_MARK = "[?]";
export const DOUBT_NOTE = `${DOUBT_MARK} marks a word that may have been misread. Check it against the page.`;
/** The longest selection, in characters, that is offered for correction. */
const MAX_CORRECTED_LENGTH = 200;

/** Some words of a document. `text`, if given, is what they said when their offsets were taken. */
type Words = { documentId: string; start: number; end: number; text?: string };
const Open = createContext((_: Words) => {});
const Round = createContext(0);

/** Return a number that changes whenever the dialog closes, for a view that is not live to refetch by. */
export const useCorrectionRound = () => use(Round);

/** Holds the dialog that corrects words, so that it stays open when the words that opened it are redrawn. */
export function WordCorrector({ children }: { children: ReactNode }) {
  const [words, setWords] = useState<Words>();
  const [round, setRound] = useState(0);
  const close = () => {
    setWords(undefined);
    setRound(round + 1);
  };
  const open = useCallback((chosen: Words) => {
    setWords(chosen);
    // A selection's offsets do not outlast a correction, and while it lasts Ctrl-C copies its quotation.
    getSelection()?.empty();
  }, []);
  return (
    <Open value={open}>
      <Round value={round}>{children}</Round>
      {words && <CorrectWord {...words} onClose={close} />}
    </Open>
  );
}

/**
 * A word in doubt, which a reviewer can open. Its mark is real text, so that it is copied with the word.
 */
export function DoubtedWord({ doubt, children }: { doubt: DoubtFragment; children: ReactNode }) {
  const open = use(Open);
  const { start, end, text, otherReadings, current, document } = doubt;
  const others = otherReadings.map((each) => `“${each}”`).join(" or ");
  const correct = () => open({ documentId: document.id, start, end, text });
  // An earlier revision's offsets would name other words of the current text.
  const control = useCorpus().may("REVIEWER") &&
    current && {
      role: "button",
      tabIndex: 0,
      // In the bar that quotes a selection, a press must not end the selection and so remove the bar.
      onMouseDown: (event: React.MouseEvent) =>
        event.currentTarget.closest("[role=status]") && event.preventDefault(),
      onClick: ({ currentTarget }: React.MouseEvent) => isBeingSelected(currentTarget) || correct(),
      onKeyDown: (event: React.KeyboardEvent) => {
        if (event.key !== "Enter" && event.key !== " ") return;
        event.preventDefault();
        correct();
      },
    };
  return (
    <span
      className="doubt"
      title={`May have been misread.${others && ` It may say ${others}.`}`}
      {...control}
    >
      {children}
      <DoubtMark />
    </span>
  );
}

/** Return whether a click on an element is only the end of a drag that selected some of its text. */
function isBeingSelected(element: Element) {
  const selection = getSelection();
  return selection?.isCollapsed === false && element.contains(selection.focusNode);
}

export const DoubtMark = () => <span className="doubt-mark">{DOUBT_MARK}</span>;

/** The note that explains the marks, if there are any. */
export function DoubtNote({ of: doubts, ...style }: { of: readonly { current?: boolean }[] } & TextProps) {
  const mayCorrect = useCorpus().may("REVIEWER") && doubts.some((each) => each.current !== false);
  if (!doubts.length) return null;
  return (
    <Text size="xs" c="dimmed" {...style}>
      {DOUBT_NOTE}
      {mayCorrect && <span style={{ userSelect: "none" }}> Click it to do so.</span>}
    </Text>
  );
}

/** A figure's caption with its marks, and the note that explains any. */
export function Caption({ text }: { text?: string | null }) {
  return (
    <>
      <Text className="prose">{text}</Text>
      <DoubtNote of={text?.includes(DOUBT_MARK) ? [{ current: false }] : []} />
    </>
  );
}

/** The button that corrects a few selected words. */
export function CorrectButton(words: Words) {
  const open = use(Open);
  if (!useCorpus().may("REVIEWER") || words.end - words.start > MAX_CORRECTED_LENGTH) return null;
  return (
    <Button size="xs" variant="default" onClick={() => open(words)}>
      Correct
    </Button>
  );
}

import type { ReactNode } from "react";
import { graphql } from "../gql";
import type { CertifiedFragment } from "../gql/graphql";

graphql(`fragment Certified on Correction { id status before after start end }`);

/** Say in words what a certificate of correction changes. */
function describe({ status, before, after }: CertifiedFragment) {
  const source = `Certificate of correction${status === "OFFERED" ? ", not yet checked" : ""}`;
  if (!before) return `${source}: insert “${after.trim()}”`;
  return `${source}: ${after ? `“${before}” should read “${after}”` : `delete “${before}”`}`;
}

/** Return the notes that follow a copied quotation, one for each change that a certificate makes in it. */
export const certifiedNotes = (changes: CertifiedFragment[]) =>
  changes.map((each) => ` (${describe(each)}.)`).join("");

/**
 * Return the changes to show in a text that starts at `offset`, each with the span that its note follows. An
 * insertion has no printed words, so it takes the character before it, or else the first.
 */
export function certifiedSpans(changes: CertifiedFragment[], offset: number) {
  return changes.flatMap((change) => {
    const { start, end, status } = change;
    if (start == null || end == null || status === "DISMISSED") return [];
    if (start < end) return [{ change, start, end }];
    return [start === offset ? { change, start, end: end + 1 } : { change, start: start - 1, end }];
  });
}

type Props = { change: CertifiedFragment; isLast: boolean; children: ReactNode };

/**
 * Printed words that a certificate of correction changes. The style sheet draws the note after their last
 * piece, so that it never gets into a selection.
 */
export function CertifiedWords({ change, isLast, children }: Props) {
  return (
    <span
      className={change.before ? "certified replaced" : "certified"}
      data-note={isLast ? describe(change) : undefined}
    >
      {children}
    </span>
  );
}

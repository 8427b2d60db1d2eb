import { Text } from "@mantine/core";
import { graphql } from "../gql";
import type { CertifiedFragment } from "../gql/graphql";

graphql(`fragment Certified on Correction { id status before after start end }`);

/** Say in words what a certificate of correction changes. */
export function describeChange({ before, after }: { before: string; after: string }) {
  if (!before) return `insert “${after.trim()}”`;
  return after ? `“${before}” should read “${after}”` : `delete “${before}”`;
}

const source = ({ status }: CertifiedFragment) =>
  `Certificate of correction${status === "OFFERED" ? ", not yet checked" : ""}`;

/** The note that follows a copied quotation for each change that a certificate makes in it. */
export const certifiedNotes = (changes: CertifiedFragment[]) =>
  changes.map((each) => ` (${source(each)}: ${describeChange(each)}.)`).join("");

/** The changes that a certificate of correction makes in some printed words, to be shown beside them. */
export function CertifiedChanges({ of: changes }: { of: CertifiedFragment[] }) {
  return changes.map((each) => (
    <Text key={each.id} span display="block" size="xs" c="var(--busy)" style={{ userSelect: "none" }}>
      {source(each)}: {describeChange(each)}.
    </Text>
  ));
}

import type { DescriptionSource } from "./gql/graphql";

/** Turn an enum value into words: OFFICE_ACTION becomes "Office action". */
export function sentenceCase(name: string) {
  const words = name
    .replaceAll("_", " ")
    .toLowerCase()
    .replace(/\bocr\b/, "OCR");
  return words.charAt(0).toUpperCase() + words.slice(1);
}

/** Plain labels for the states whose own names describe the pipeline. Most name the work that comes next. */
const STATE_LABELS: Record<string, string> = {
  // Documents
  INGESTED: "Queued",
  NORMALIZED: "Reading pages",
  TEXT_EXTRACTED: "Finding figures",
  IMAGES_EXTRACTED: "Processing figures",
  PARTIALLY_PROCESSED: "Mostly ready",
  BLOCKED: "Needs attention",
  // Images
  IMAGE_EXTRACTED: "Figure found",
  HASHED: "Checking for duplicates",
  DUPLICATE_CHECKED: "Checked for duplicates",
  DUPLICATE_LINKED: "Duplicate",
  UNIQUE: "New figure",
  NEEDS_INTERPRETATION: "Being described",
  INTERPRETED: "Described",
  NEEDS_HITL: "Needs review",
  CANONICALIZED: "Adding to search",
  // Claim charts
  PROPOSING: "Finding evidence",
  GAP: "No evidence",
};

export const stateLabel = (state: string) => STATE_LABELS[state] ?? sentenceCase(state);

/** Turn enum values into the options of a select. */
export const options = (names: readonly string[], labelOf = sentenceCase) =>
  names.map((value) => ({ value, label: labelOf(value) }));

/** Format a number with its noun in the singular or plural, such as "1,200 pages". */
export const count = (number: number, noun: string, plural = `${noun}s`) =>
  `${number.toLocaleString("en")} ${number === 1 ? noun : plural}`;

/** Format a fraction as a percentage, rounded down so that only the whole shows as 100%. */
export const percent = (share: number) => `${Math.floor(share * 100)}%`;

/** Format a timestamp in the user's locale and time zone. */
export const when = (time: string) =>
  new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

export const DOCUMENT_KINDS = ["PATENT", "OFFICE_ACTION", "PRODUCT_DOC", "LEGAL_TEXT", "OTHER"] as const;

export const DESCRIPTION_SOURCES: Record<DescriptionSource, string> = {
  EXTRACTED: "Compiled from the document's text",
  MODEL: "Written by an AI model",
  HUMAN: "Written by a person",
};

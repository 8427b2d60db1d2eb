import type { Decision, TaskType } from "../gql/graphql";

export const TASK_NAMES: Record<TaskType, string> = {
  APPROVE_DUPLICATE: "Near-duplicate",
  VERIFY_OCR: "Check the text",
  WRITE_DESCRIPTION: "Describe a figure",
  APPROVE_CANONICALIZATION: "Approve a description",
  MARK_IGNORE: "Possible ornament",
  CLASSIFY_DIAGRAM: "Classify a figure",
};

export const KEYS: Record<Decision, string> = {
  APPROVE: "A",
  REJECT: "R",
  CORRECT: "Ctrl+Enter",
  IGNORE: "I",
};

const USUAL: Record<Decision, string> = {
  APPROVE: "Approve",
  REJECT: "Keep the earlier one",
  CORRECT: "Save correction",
  IGNORE: "Ignore",
};
const SPECIAL: Partial<Record<TaskType, Partial<Record<Decision, string>>>> = {
  APPROVE_DUPLICATE: { APPROVE: "Same figure", REJECT: "Different figures" },
  MARK_IGNORE: { APPROVE: "Leave it out", REJECT: "Keep it" },
};

/** What a decision does, since "approve" alone would not say. */
export const labelOf = (type: TaskType, decision: Decision) => SPECIAL[type]?.[decision] ?? USUAL[decision];

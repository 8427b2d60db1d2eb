import type { Decision, TaskType } from "../gql/graphql";

export const TASK_NAMES: Record<TaskType, string> = {
  APPROVE_DUPLICATE: "Possible duplicate",
  VERIFY_OCR: "Check the text",
  WRITE_DESCRIPTION: "Describe a figure",
  APPROVE_CANONICALIZATION: "Approve a description",
  MARK_IGNORE: "Possibly decorative",
  CLASSIFY_DIAGRAM: "Classify a figure",
  UNREAD_CONTENT: "Unread content",
  VERIFY_WORDS: "Words in doubt",
};

export const KEYS: Record<Decision, string> = {
  APPROVE: "A",
  REJECT: "R",
  CORRECT: "Ctrl+Enter",
  IGNORE: "I",
};

const DEFAULT_LABELS: Record<Decision, string> = {
  APPROVE: "Approve",
  REJECT: "Keep the earlier one",
  CORRECT: "Save correction",
  IGNORE: "Ignore",
};
const LABELS_BY_TYPE: Partial<Record<TaskType, Partial<Record<Decision, string>>>> = {
  APPROVE_DUPLICATE: { APPROVE: "Same figure", REJECT: "Different figures" },
  MARK_IGNORE: { APPROVE: "Leave it out", REJECT: "Keep it" },
  VERIFY_WORDS: { IGNORE: "Leave as read" },
};

/** Return a decision's button label for a type of task, since "Approve" alone may not say what it does. */
export const labelOf = (type: TaskType, decision: Decision) =>
  LABELS_BY_TYPE[type]?.[decision] ?? DEFAULT_LABELS[decision];

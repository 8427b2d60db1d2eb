import type { CSSProperties } from "react";
import { sentenceCase } from "../words";

const TONES = {
  good: /^(READY|COMPLETED?|ACCEPTED|RESOLVED|DUPLICATE_LINKED|CURRENT|VERIFIED)$/,
  waiting: /^(BLOCKED|NEEDS_HITL|PARTIALLY_PROCESSED|OPEN|PAUSED|PROPOSED|OVERDUE|DRAFT|UNVERIFIED)$/,
  bad: /^(FAILED|CRITICAL|GAP)$/,
  quiet: /^(IGNORED|ARCHIVED|RETIRED|REJECTED|CLOSED|CANCELL?ED|ABORTED|PENDING|NOT_STARTED|LOW|STANDARD)$/,
};
const PLAINER: Record<string, string> = { NEEDS_HITL: "Needs a person", DUPLICATE_LINKED: "Linked" };

export function Status({ of }: { of: string }) {
  const tone = Object.entries(TONES).find(([, names]) => names.test(of))?.[0] ?? "busy";
  return (
    <span className="status" style={{ "--tone": `var(--${tone})` } as CSSProperties}>
      {PLAINER[of] ?? sentenceCase(of)}
    </span>
  );
}

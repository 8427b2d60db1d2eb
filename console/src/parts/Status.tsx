import type { CSSProperties } from "react";
import { stateLabel } from "../words";

/** The states that get each colour. Any other state is work in progress, and gets the colour `busy`. */
const TONES = {
  good: /^(READY|COMPLETED?|ACCEPTED|RESOLVED|DUPLICATE_LINKED|CURRENT|VERIFIED)$/,
  waiting: /^(BLOCKED|NEEDS_HITL|PARTIALLY_PROCESSED|OPEN|PAUSED|PROPOSED|OVERDUE|DRAFT|UNVERIFIED)$/,
  bad: /^(FAILED|CRITICAL|GAP)$/,
  quiet: /^(IGNORED|ARCHIVED|RETIRED|REJECTED|CLOSED|CANCELL?ED|ABORTED|PENDING|NOT_STARTED|LOW|STANDARD)$/,
};

/**
 * A state's plain label, in colour. Its tooltip is the name that the API, the command line and the docs use.
 */
export function Status({ of }: { of: string }) {
  const tone = Object.entries(TONES).find(([, names]) => names.test(of))?.[0] ?? "busy";
  return (
    <span className="status" title={of} style={{ "--tone": `var(--${tone})` } as CSSProperties}>
      {stateLabel(of)}
    </span>
  );
}

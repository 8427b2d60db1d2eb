import { Text } from "@mantine/core";
import { More } from "../parts/states";

const MAX_HITS = 500;

type Props = { shown: number; first: number; step: number; onAsk: (first: number) => void };

/**
 * The footer of a truncated list of hits: a "Show more" button or, at the limit, advice to narrow the search.
 */
export function MoreHits({ shown, first, step, onAsk }: Props) {
  if (shown === first && first < MAX_HITS)
    return <More load={() => onAsk(Math.min(first + step, MAX_HITS))} />;
  return (
    <Text size="sm" c="dimmed" ta="center" p="md" role="status">
      The list stops here, and there may be more. Narrow the search to see them.
    </Text>
  );
}

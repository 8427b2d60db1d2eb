import { Text } from "@mantine/core";
import { More } from "../parts/states";

const MOST_HITS = 500;

type Props = { shown: number; first: number; step: number; onAsk: (first: number) => void };

/** Ends a list of hits that is cut: offers more, or says that the search must be narrowed. */
export function MoreHits({ shown, first, step, onAsk }: Props) {
  if (shown === first && first < MOST_HITS)
    return <More load={() => onAsk(Math.min(first + step, MOST_HITS))} />;
  return (
    <Text size="sm" c="dimmed" ta="center" p="md" role="status">
      The list stops here, and there may be more. Narrow the search to see them.
    </Text>
  );
}

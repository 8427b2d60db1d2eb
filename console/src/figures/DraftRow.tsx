import { Button, Checkbox, Group, NumberInput, Stack, TextInput } from "@mantine/core";
import { type Draft, EDGES, type Edges, split } from "./drafts";

const EDGE_NAMES = { x0: "Left", y0: "Top", x1: "Right", y1: "Bottom" };

type Props = {
  draft: Draft;
  name: string;
  isChosen: boolean;
  isTicked: boolean;
  onChoose: () => void;
  onTick: (isTicked: boolean) => void;
  onMove: (at: number, box: Edges) => void;
  onReplace: (drafts: Draft[]) => void;
};

/** One figure's label and, while it is chosen, its edges and what can be done with it. */
export function DraftRow({ draft, name, isChosen, isTicked, onChoose, onTick, onMove, onReplace }: Props) {
  const action = (title: string, drafts: () => Draft[]) => (
    <Button size="compact-xs" variant="default" onClick={() => onReplace(drafts())}>
      {title}
    </Button>
  );
  return (
    <Stack
      gap="xs"
      className="item"
      role="group"
      aria-label={name}
      bg={isChosen ? "var(--chosen)" : undefined}
      onFocus={onChoose}
    >
      <Group gap="xs" wrap="nowrap">
        <Checkbox
          aria-label="Select to join"
          checked={isTicked}
          onChange={({ target }) => onTick(target.checked)}
        />
        <TextInput
          aria-label="Label"
          size="xs"
          flex={1}
          leftSection="FIG."
          leftSectionProps={{ style: { fontSize: 12 } }}
          leftSectionWidth={36}
          placeholder="No label"
          value={draft.label}
          onChange={({ target }) => onReplace([{ ...draft, label: target.value }])}
        />
      </Group>
      {isChosen && (
        <>
          {draft.boxes.map((box, at) => (
            // biome-ignore lint/suspicious/noArrayIndexKey: a figure's boxes never change places
            <Group key={at} gap={6} grow wrap="nowrap">
              {EDGES.map((edge) => (
                <NumberInput
                  key={edge}
                  label={EDGE_NAMES[edge]}
                  size="xs"
                  suffix="%"
                  min={0}
                  max={100}
                  step={0.5}
                  hideControls
                  value={Math.round(box[edge] * 1000) / 10}
                  onValueChange={({ floatValue }, { source }) =>
                    source !== "prop" &&
                    floatValue !== undefined &&
                    onMove(at, { ...box, [edge]: floatValue / 100 })
                  }
                />
              ))}
            </Group>
          ))}
          <Group gap={6}>
            {action(draft.boxes.length > 1 ? "Separate" : "Split top and bottom", () => split(draft, "y"))}
            {draft.boxes.length === 1 && action("Split left and right", () => split(draft, "x"))}
            {action("Remove", () => [])}
          </Group>
        </>
      )}
    </Stack>
  );
}

import { Button, Group, Kbd, Stack, Switch, Text } from "@mantine/core";
import { type CSSProperties, type PointerEvent, useState, type WheelEvent } from "react";
import { graphql } from "../gql";
import type { Box, ComparedFragment, SideFragment } from "../gql/graphql";
import { Cite } from "../parts/Cite";
import { useKeys } from "../parts/keys";
import { Picture, Regions, ratioOf } from "../parts/Picture";
import { count, percent } from "../words";

graphql(`
  fragment Side on Image { url width height title citation { ...Cite } }
  fragment Compared on Comparison {
    similarity alignment overlayUrl
    image { ...Side }
    candidate { ...Side }
    differences { text candidateText box { ...Box } candidateBox { ...Box } }
  }
`);

/** The point of a picture that is in the middle of its frame, in fractions, and how much it is enlarged. */
type Look = { x: number; y: number; zoom: number };
type Affine = [number, number, number, number, number, number];

const WHOLE: Look = { x: 0.5, y: 0.5, zoom: 1 };
const MOST_ZOOM = 12;
const clamp = (value: number, least: number, most: number) => Math.min(Math.max(value, least), most);

function mapped([a, b, c, d, e, f]: Affine, look: Look): Look {
  return { ...look, x: a * look.x + b * look.y + c, y: d * look.x + e * look.y + f };
}

function inverse([a, b, c, d, e, f]: Affine): Affine {
  const size = a * e - b * d;
  return [e / size, -b / size, (b * f - c * e) / size, -d / size, a / size, (c * d - a * f) / size];
}

function lookAt({ x0, y0, x1, y1 }: Box): Look {
  return { x: (x0 + x1) / 2, y: (y0 + y1) / 2, zoom: clamp(0.4 / Math.max(x1 - x0, y1 - y0), 1.2, 6) };
}

/** Two figures that zoom and pan as one, through the alignment that was found between them. */
export function Comparison({ comparison }: { comparison: ComparedFragment }) {
  const { image, candidate, differences } = comparison;
  const there = (comparison.alignment ?? [1, 0, 0, 0, 1, 0]) as Affine;
  const [look, setLook] = useState(WHOLE);
  const [at, setAt] = useState(-1);
  const [overlaid, setOverlaid] = useState(false);
  const zoomBy = (factor: number) => setLook({ ...look, zoom: clamp(look.zoom * factor, 1, MOST_ZOOM) });
  function show(next: number) {
    const difference = differences[next];
    setAt(difference ? next : -1);
    setLook(difference ? lookAt(difference.box) : WHOLE);
  }
  useKeys([
    ["n", () => show(at + 1)],
    ["o", () => setOverlaid(!overlaid)],
    ["z", () => zoomBy(1.5)],
    ["x", () => zoomBy(1 / 1.5)],
  ]);
  const current = differences[at];
  const rewording =
    (current?.text || current?.candidateText) &&
    `: “${current.text ?? ""}” against “${current.candidateText ?? ""}”`;
  return (
    <>
      <Group gap="sm">
        <Text size="sm" flex={1} role="status">
          {percent(comparison.similarity)} alike ·{" "}
          {current
            ? `Difference ${at + 1} of ${differences.length}${rewording || ""}`
            : count(differences.length, "difference")}
        </Text>
        <Text size="xs" c="dimmed">
          Scroll, or <Kbd size="xs">Z</Kbd> <Kbd size="xs">X</Kbd>, to zoom
        </Text>
        {differences.length > 0 && (
          <Button
            size="xs"
            variant="default"
            onClick={() => show(at + 1)}
            rightSection={<Kbd size="xs">N</Kbd>}
          >
            {at + 1 < differences.length ? "Next difference" : "Whole figure"}
          </Button>
        )}
        <Switch
          checked={overlaid}
          onChange={() => setOverlaid(!overlaid)}
          label={
            <>
              Overlay <Kbd size="xs">O</Kbd>
            </>
          }
        />
      </Group>
      <Group grow align="stretch" flex={1} wrap="nowrap">
        <Frame
          name="New"
          side={image}
          boxes={differences.map((each) => each.box)}
          look={look}
          onLook={setLook}
        />
        {overlaid ? (
          <Frame
            name="Overlay"
            side={{ ...image, url: comparison.overlayUrl, title: "The two figures, overlaid" }}
            boxes={[]}
            look={look}
            onLook={setLook}
            isOverlay
          />
        ) : (
          <Frame
            name="Registered"
            side={candidate}
            boxes={differences.map((each) => each.candidateBox)}
            look={look.zoom === 1 ? WHOLE : mapped(there, look)}
            onLook={(own) => setLook(mapped(inverse(there), own))}
          />
        )}
      </Group>
    </>
  );
}

type FrameProps = {
  name: string;
  side: SideFragment;
  boxes: Box[];
  look: Look;
  onLook: (look: Look) => void;
  isOverlay?: boolean;
};

function Frame({ name, side, boxes, look: given, onLook, isOverlay }: FrameProps) {
  const look = given.zoom === 1 ? WHOLE : given;
  const ratio = ratioOf(side);
  const pictureIn = (event: PointerEvent | WheelEvent) =>
    (event.currentTarget.firstElementChild as Element).getBoundingClientRect();
  function onWheel(event: WheelEvent) {
    const { left, top, width, height } = pictureIn(event);
    const zoom = clamp(look.zoom * Math.exp(-event.deltaY / 400), 1, MOST_ZOOM);
    // The point under the pointer stays there.
    const [x, y, kept] = [(event.clientX - left) / width, (event.clientY - top) / height, look.zoom / zoom];
    onLook({ zoom, x: x + (look.x - x) * kept, y: y + (look.y - y) * kept });
  }
  function onPointerMove(event: PointerEvent) {
    if (!event.buttons) return;
    const { width, height } = pictureIn(event);
    onLook({
      ...look,
      x: clamp(look.x - event.movementX / width, 0, 1),
      y: clamp(look.y - event.movementY / height, 0, 1),
    });
  }
  const style = {
    "--zoom": look.zoom,
    width: `min(96cqw, 96cqh * ${ratio})`,
    outline: "none",
    transform: `scale(${look.zoom}) translate(${(0.5 - look.x) * 100}%, ${(0.5 - look.y) * 100}%)`,
  } as CSSProperties;
  return (
    <Stack gap={4}>
      <Text size="sm" truncate>
        {name}: {isOverlay ? "ink that only one has is in colour" : <Cite of={side.citation} />}
      </Text>
      <div className="viewport" onWheel={onWheel} onPointerMove={onPointerMove}>
        <Picture url={side.url} alt={side.title} ratio={ratio} style={style}>
          <Regions boxes={boxes} className="difference" />
        </Picture>
      </div>
    </Stack>
  );
}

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

/** The point of a picture that is centred in its frame, in fractions of its size, and the zoom factor. */
type Viewpoint = { x: number; y: number; zoom: number };
type Affine = [number, number, number, number, number, number];

const WHOLE: Viewpoint = { x: 0.5, y: 0.5, zoom: 1 };
const MAX_ZOOM = 12;
const clamp = (value: number, least: number, most: number) => Math.min(Math.max(value, least), most);

function mapped([a, b, c, d, e, f]: Affine, viewpoint: Viewpoint): Viewpoint {
  return { ...viewpoint, x: a * viewpoint.x + b * viewpoint.y + c, y: d * viewpoint.x + e * viewpoint.y + f };
}

function inverse([a, b, c, d, e, f]: Affine): Affine {
  const size = a * e - b * d;
  return [e / size, -b / size, (b * f - c * e) / size, -d / size, a / size, (c * d - a * f) / size];
}

function viewpointOn({ x0, y0, x1, y1 }: Box): Viewpoint {
  return { x: (x0 + x1) / 2, y: (y0 + y1) / 2, zoom: clamp(0.4 / Math.max(x1 - x0, y1 - y0), 1.2, 6) };
}

/** Two figures side by side, which zoom and pan together using the alignment that was found between them. */
export function Comparison({ comparison }: { comparison: ComparedFragment }) {
  const { image, candidate, differences } = comparison;
  const there = (comparison.alignment ?? [1, 0, 0, 0, 1, 0]) as Affine;
  const [viewpoint, setViewpoint] = useState(WHOLE);
  const [at, setAt] = useState(-1);
  const [overlaid, setOverlaid] = useState(false);
  const zoomBy = (factor: number) =>
    setViewpoint({ ...viewpoint, zoom: clamp(viewpoint.zoom * factor, 1, MAX_ZOOM) });
  function show(next: number) {
    const difference = differences[next];
    setAt(difference ? next : -1);
    setViewpoint(difference ? viewpointOn(difference.box) : WHOLE);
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
    `: “${current.text ?? ""}” versus “${current.candidateText ?? ""}”`;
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
          name="New figure"
          side={image}
          boxes={differences.map((each) => each.box)}
          viewpoint={viewpoint}
          onMove={setViewpoint}
        />
        {overlaid ? (
          <Frame
            name="Overlay"
            side={{ ...image, url: comparison.overlayUrl, title: "The two figures, overlaid" }}
            boxes={[]}
            viewpoint={viewpoint}
            onMove={setViewpoint}
            isOverlay
          />
        ) : (
          <Frame
            name="Existing figure"
            side={candidate}
            boxes={differences.map((each) => each.candidateBox)}
            viewpoint={viewpoint.zoom === 1 ? WHOLE : mapped(there, viewpoint)}
            onMove={(own) => setViewpoint(mapped(inverse(there), own))}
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
  viewpoint: Viewpoint;
  onMove: (viewpoint: Viewpoint) => void;
  isOverlay?: boolean;
};

function Frame({ name, side, boxes, viewpoint: given, onMove, isOverlay }: FrameProps) {
  const viewpoint = given.zoom === 1 ? WHOLE : given;
  const ratio = ratioOf(side);
  const pictureIn = (event: PointerEvent | WheelEvent) =>
    (event.currentTarget.firstElementChild as Element).getBoundingClientRect();
  function onWheel(event: WheelEvent) {
    const { left, top, width, height } = pictureIn(event);
    const zoom = clamp(viewpoint.zoom * Math.exp(-event.deltaY / 400), 1, MAX_ZOOM);
    // Zoom around the pointer, so that the point under it stays still.
    const [x, y, kept] = [
      (event.clientX - left) / width,
      (event.clientY - top) / height,
      viewpoint.zoom / zoom,
    ];
    onMove({ zoom, x: x + (viewpoint.x - x) * kept, y: y + (viewpoint.y - y) * kept });
  }
  function onPointerMove(event: PointerEvent) {
    if (!event.buttons) return;
    const { width, height } = pictureIn(event);
    onMove({
      ...viewpoint,
      x: clamp(viewpoint.x - event.movementX / width, 0, 1),
      y: clamp(viewpoint.y - event.movementY / height, 0, 1),
    });
  }
  const style = {
    "--zoom": viewpoint.zoom,
    width: `min(96cqw, 96cqh * ${ratio})`,
    outline: "none",
    transform: `scale(${viewpoint.zoom}) translate(${(0.5 - viewpoint.x) * 100}%, ${(0.5 - viewpoint.y) * 100}%)`,
  } as CSSProperties;
  return (
    <Stack gap={4}>
      <Text size="sm" truncate>
        {name}: {isOverlay ? "lines that only one figure has are in colour" : <Cite of={side.citation} />}
      </Text>
      <div className="viewport" onWheel={onWheel} onPointerMove={onPointerMove}>
        <Picture url={side.url} alt={side.title} ratio={ratio} style={style}>
          <Regions boxes={boxes} className="difference" />
        </Picture>
      </div>
    </Stack>
  );
}

import { type KeyboardEvent, type PointerEvent, useRef, useState } from "react";
import { boxStyle } from "../parts/Picture";
import { between, type Draft, EDGES, type Edge, type Edges, moved, nameOf } from "./drafts";
import "./boxes.css";

const HANDLES: Edge[][] = [
  ["x0"],
  ["y0"],
  ["x1"],
  ["y1"],
  ["x0", "y0"],
  ["x1", "y0"],
  ["x0", "y1"],
  ["x1", "y1"],
];
const KEY_STEP = 0.005;
const ARROWS: Record<string, [number, number]> = {
  ArrowLeft: [-KEY_STEP, 0],
  ArrowRight: [KEY_STEP, 0],
  ArrowUp: [0, -KEY_STEP],
  ArrowDown: [0, KEY_STEP],
};

type Point = [number, number];
type Props = {
  drafts: Draft[];
  chosen?: string;
  onChoose: (key: string) => void;
  onMove: (draft: Draft, at: number, box: Edges) => void;
  onDraw: (box: Edges) => void;
};

/** The figures' boxes over a page. Drag on the page to draw a box, or drag a box's name or edge to change it. */
export function PageBoxes({ drafts, chosen, onChoose, onMove, onDraw }: Props) {
  const layer = useRef<HTMLDivElement>(null);
  const drag = useRef<(to: Point) => void>(undefined);
  const [drawn, setDrawn] = useState<Edges>();

  function pointOf({ clientX, clientY }: PointerEvent): Point {
    const { left, top, width, height } = (layer.current as HTMLElement).getBoundingClientRect();
    return [(clientX - left) / width, (clientY - top) / height];
  }
  function startDrag(event: PointerEvent, follow: (from: Point, to: Point) => void) {
    if (event.button !== 0) return;
    event.stopPropagation();
    const from = pointOf(event);
    drag.current = (to) => follow(from, to);
    layer.current?.setPointerCapture(event.pointerId);
  }
  function endDrag() {
    drag.current = undefined;
    setDrawn(undefined);
  }

  function renderBox(draft: Draft, name: string, box: Edges, at: number) {
    const grab = (edges: Edge[]) => (event: PointerEvent) => {
      onChoose(draft.key);
      startDrag(event, ([x, y], to) => onMove(draft, at, moved(box, edges, to[0] - x, to[1] - y)));
    };
    function nudge(event: KeyboardEvent) {
      const step = ARROWS[event.key];
      if (!step) return;
      event.preventDefault();
      onMove(draft, at, moved(box, event.shiftKey ? ["x1", "y1"] : EDGES, ...step));
    }
    return (
      <div
        key={`${draft.key} ${at}`}
        className="figure-box"
        style={boxStyle(box)}
        data-chosen={draft.key === chosen}
      >
        {HANDLES.map((edges) => (
          <span key={edges.join()} className={edges.join(" ")} onPointerDown={grab(edges)} />
        ))}
        <button
          type="button"
          aria-label={`${name}: the arrow keys move its box, and with Shift resize it`}
          onPointerDown={grab(EDGES)}
          onFocus={() => onChoose(draft.key)}
          onKeyDown={nudge}
        >
          {name}
        </button>
      </div>
    );
  }

  return (
    <div
      ref={layer}
      className="figure-boxes"
      onPointerDown={(event) => startDrag(event, (from, to) => setDrawn(between(from, to)))}
      onPointerMove={(event) => drag.current?.(pointOf(event))}
      onPointerUp={() => {
        if (drawn) onDraw(drawn);
        endDrag();
      }}
      onPointerCancel={endDrag}
    >
      {drafts.map((draft, n) => draft.boxes.map((box, at) => renderBox(draft, nameOf(draft, n), box, at)))}
      {drawn && <div className="figure-box" style={boxStyle(drawn)} data-chosen />}
    </div>
  );
}

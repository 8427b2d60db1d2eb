import "@xyflow/react/dist/style.css";

import dagre from "@dagrejs/dagre";
import { useComputedColorScheme } from "@mantine/core";
import { Controls, type Edge, MarkerType, type Node, Position, ReactFlow } from "@xyflow/react";
import type { ReactNode } from "react";

export type Vertex = {
  id: string;
  label: ReactNode;
  name: string;
  className?: string;
  width?: number;
  height?: number;
};
export type Arrow = { source: string; target: string; label: string };

function layOut(vertices: Vertex[], arrows: Arrow[]): Node[] {
  const graph = new dagre.graphlib.Graph().setGraph({ rankdir: "LR", nodesep: 14, ranksep: 110 });
  for (const { id, width = 190, height = 56 } of vertices) graph.setNode(id, { width, height });
  for (const { source, target } of arrows) graph.setEdge(source, target, {});
  dagre.layout(graph);
  return vertices.map(({ id, label, name, className }) => {
    const { x, y, width, height } = graph.node(id);
    const sides = { sourcePosition: Position.Right, targetPosition: Position.Left };
    const position = { x: x - width / 2, y: y - height / 2 };
    return { id, className, ariaLabel: name, data: { label }, position, width, height, ...sides };
  });
}

type Props = { vertices: Vertex[]; arrows: Arrow[]; onOpen: (id: string) => void };

/** A directed graph, laid out from left to right. */
export function Flow({ vertices, arrows, onOpen }: Props) {
  const edges: Edge[] = arrows.map((arrow, at) => ({
    ...arrow,
    id: String(at),
    markerEnd: { type: MarkerType.ArrowClosed },
  }));
  return (
    <ReactFlow
      key={vertices.map((each) => each.id).join()}
      nodes={layOut(vertices, arrows)}
      edges={edges}
      forceColorMode={useComputedColorScheme()}
      fitView
      fitViewOptions={{ maxZoom: 1.1 }}
      minZoom={0.15}
      nodesConnectable={false}
      nodesDraggable={false}
      edgesFocusable={false}
      proOptions={{ hideAttribution: true }}
      onNodeClick={(_, node) => onOpen(node.id)}
      onKeyDown={({ key, target }) => {
        const id = (target as HTMLElement).dataset.id;
        if (key === "Enter" && id) onOpen(id);
      }}
    >
      <Controls showInteractive={false} />
    </ReactFlow>
  );
}

import { Group, SegmentedControl, Switch, Text, Timeline, Title } from "@mantine/core";
import { useLocation, useNavigate, useParams } from "react-router";
import { useLive, usePages } from "../api/hooks";
import { useCorpus, useParam } from "../corpus";
import { graphql } from "../gql";
import type { EntityKind } from "../gql/graphql";
import { Actions } from "../parts/Actions";
import { Flow } from "../parts/Flow";
import { LinkButton } from "../parts/LinkButton";
import { Status } from "../parts/Status";
import { Await, Missing, More, Notice } from "../parts/states";
import { Pane, View } from "../parts/View";
import { count, sentenceCase, when } from "../words";

const LineageQuery = graphql(`query Lineage($id: ID!, $depth: Int!, $kinds: [EntityKind!], $limit: Int!) {
  node(id: $id) { id title nodeKind nodeStatus actions }
  lineage(id: $id, depth: $depth, kinds: $kinds, limit: $limit) {
    truncated
    nodes { id title nodeKind nodeStatus }
    edges { relation source { id } target { id } }
  }
}`);
const History = graphql(`query History($id: ID!, $after: String) {
  node(id: $id) {
    history(orderBy: NEWEST, after: $after) {
      totalCount
      pageInfo { hasNextPage endCursor }
      nodes { hash at actor action fromState toState reason }
    }
  }
}`);

/** The kinds of entity that show by default. A document's thousands of sentences would hide the rest. */
const MAIN_KINDS: EntityKind[] = [
  "JOB",
  "DOCUMENT",
  "IMAGE",
  "DIAGRAM",
  "DESCRIPTION",
  "TASK",
  "REVISION",
  "REPROCESSING",
  "MODEL_REQUEST",
  "GRAPH_RUN",
  "CHART",
];
const VIEWS: Partial<Record<EntityKind, string>> = {
  DOCUMENT: "documents",
  DIAGRAM: "diagrams",
  TASK: "review",
  CHART: "charts",
};
const MAX_EDGES = 120;

export default function Lineage() {
  const { id = "" } = useParams();
  const { to } = useCorpus();
  const { search } = useLocation();
  const navigate = useNavigate();
  const [depth, setDepth] = useParam("depth");
  const [all, setAll] = useParam("all");
  const around = useLive(LineageQuery, {
    id,
    depth: Number(depth) || 2,
    kinds: all ? null : MAIN_KINDS,
    limit: MAX_EDGES,
  });
  return (
    <Await on={around}>
      {({ node, lineage }) => {
        if (!node) return <Missing what="item" />;
        const view = VIEWS[node.nodeKind];
        const vertices = lineage.nodes.map((each) => ({
          id: each.id,
          name: each.title,
          className: each.id === id ? "focus" : undefined,
          label: (
            <>
              <Text size="xs" fw={600} truncate>
                {each.title}
              </Text>
              <Group gap={6} wrap="nowrap" mt={4}>
                <Text size="xs" c="dimmed" truncate>
                  {sentenceCase(each.nodeKind)}
                </Text>
                <Status of={each.nodeStatus} />
              </Group>
            </>
          ),
        }));
        const arrows = lineage.edges.map((each) => ({
          source: each.source.id,
          target: each.target.id,
          label: sentenceCase(each.relation).toLowerCase(),
        }));
        return (
          <View
            title={node.title}
            about={
              <>
                <Status of={node.nodeStatus} /> · {sentenceCase(node.nodeKind)} · where it came from, and its
                history
              </>
            }
            tools={
              <>
                <Actions of={node} />
                {view && <LinkButton to={to(view, id)}>Open</LinkButton>}
              </>
            }
            below={
              <Group mt="xs">
                <SegmentedControl
                  size="xs"
                  aria-label="Depth"
                  value={depth || "2"}
                  onChange={setDepth}
                  data={["1", "2", "3", "5"].map((value) => ({
                    value,
                    label: count(Number(value), "level"),
                  }))}
                />
                <Switch
                  size="xs"
                  label="Include passages, claims and evidence"
                  checked={Boolean(all)}
                  onChange={() => setAll(all ? null : "yes")}
                />
              </Group>
            }
          >
            {lineage.truncated && (
              <Notice tone="busy">
                Only the nearest {MAX_EDGES} links are shown. Select an item to see the links around it.
              </Notice>
            )}
            <div className="panes">
              <section className="pane" aria-label="Lineage">
                <Flow
                  vertices={vertices}
                  arrows={arrows}
                  onOpen={(other) => navigate(to("lineage", other) + search)}
                />
              </section>
              <Events id={id} />
            </div>
          </View>
        );
      }}
    </Await>
  );
}

function Events({ id }: { id: string }) {
  const history = usePages(History, { id }, (data) => data.node?.history);
  return (
    <Pane label="History" className="side padded">
      <Title order={2} mb="md">
        History
      </Title>
      <Await on={history}>
        {({ items }) =>
          items.length ? (
            <Timeline bulletSize={12} lineWidth={1}>
              {items.map(({ hash, at, actor, action, toState, reason }) => (
                <Timeline.Item
                  key={hash}
                  mt={14}
                  title={
                    toState ? <Status of={toState} /> : <Text size="sm">{sentenceCase(action ?? "")}</Text>
                  }
                >
                  <Text size="sm">{reason}</Text>
                  <Text size="xs" c="dimmed">
                    {actor} · {when(at)}
                  </Text>
                </Timeline.Item>
              ))}
            </Timeline>
          ) : (
            <Text size="sm" c="dimmed">
              This item has not changed since it was created.
            </Text>
          )
        }
      </Await>
      <More load={history.more} />
    </Pane>
  );
}

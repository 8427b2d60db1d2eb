import { Box, SegmentedControl, Text, TextInput } from "@mantine/core";
import { useDebouncedCallback } from "@mantine/hooks";
import { Link, useSearchParams } from "react-router";
import { useLive, usePages } from "../api/hooks";
import { useCorpus, useParam } from "../corpus";
import { graphql } from "../gql";
import { type Arrow, Flow, type Vertex } from "../parts/Flow";
import { Status } from "../parts/Status";
import { Await, Empty, More, Notice } from "../parts/states";
import { Pane } from "../parts/View";
import { useDocument } from "../reader/DocumentView";
import { count } from "../words";
import { Analysis, ROLE_LABELS } from "./Analysis";
import { Run } from "./Run";

const EntityList = graphql(`query Entities($corpus: String!, $id: ID!, $called: String, $after: String) {
  entities(corpus: $corpus, documentId: $id, called: $called, first: 100, after: $after) {
    totalCount
    pageInfo { hasNextPage endCursor }
    nodes { id title mentions(first: 0) { totalCount } }
  }
}`);
const SentenceList = graphql(`query Sentences($id: ID!, $after: String) {
  document(id: $id) {
    sentences(first: 100, after: $after) {
      totalCount
      pageInfo { hasNextPage endCursor }
      nodes { id graphStatus citation { markedText } }
    }
  }
}`);
const Near = graphql(`query Neighbourhood($id: ID!) {
  node(id: $id) {
    ... on Entity {
      __typename
      events(first: 25) {
        totalCount
        nodes { id kriya negated sentence { id } roles { karaka text entity { id title } } }
      }
    }
  }
}`);

export default function Graph() {
  const [list, setList] = useParam("list");
  const [entity] = useParam("entity");
  const [sentence, setSentence] = useParam("sentence");
  return (
    <>
      <Run />
      <div className="panes">
        <Pane label="Entities and sentences" className="side">
          <Box p="xs">
            <SegmentedControl
              fullWidth
              size="xs"
              aria-label="List"
              data={["Entities", "Sentences"]}
              value={list || "Entities"}
              onChange={setList}
            />
          </Box>
          {list === "Sentences" ? <Sentences /> : <Entities />}
        </Pane>
        <section className="pane" aria-label="Graph" style={{ display: "flex", flexDirection: "column" }}>
          {entity ? (
            <Neighbourhood id={entity} />
          ) : (
            <Empty title="Choose an entity">
              An entity is anything that the document names, such as a part. See what it does and what is done
              to it, and select a verb to open its sentence.
            </Empty>
          )}
        </section>
      </div>
      {sentence && <Analysis id={sentence} onClose={() => setSentence(null)} />}
    </>
  );
}

function Choice({ name, id, children }: { name: string; id: string; children: React.ReactNode }) {
  const [params] = useSearchParams();
  return (
    <Link
      to={`?${new URLSearchParams({ ...Object.fromEntries(params), [name]: id })}`}
      className="item"
      aria-current={params.get(name) === id}
    >
      {children}
    </Link>
  );
}

function Entities() {
  const [called, setCalled] = useParam("called");
  const list = usePages(
    EntityList,
    { corpus: useCorpus().corpus, id: useDocument().id, called: called || null },
    (data) => data.entities,
  );
  const onType = useDebouncedCallback(setCalled, 250);
  return (
    <>
      <TextInput
        size="xs"
        px="xs"
        pb="xs"
        aria-label="Name or numeral"
        placeholder="valve, valve 104 or 104"
        defaultValue={called}
        onChange={(event) => onType(event.target.value)}
      />
      <Await on={list}>
        {({ items }) =>
          items.length ? (
            items.map(({ id, title, mentions }) => (
              <Choice key={id} name="entity" id={id}>
                <Text size="sm" span>
                  {title}{" "}
                </Text>
                <Text size="xs" c="dimmed" span>
                  {count(mentions.totalCount, "mention")}
                </Text>
              </Choice>
            ))
          ) : (
            <Empty title={called ? "No entity has that name or numeral" : "No entities yet"} />
          )
        }
      </Await>
      <More load={list.more} />
    </>
  );
}

function Sentences() {
  const list = usePages(SentenceList, { id: useDocument().id }, (data) => data.document?.sentences);
  return (
    <>
      <Await on={list}>
        {({ items }) =>
          items.map(({ id, citation, graphStatus }) => (
            <Choice key={id} name="sentence" id={id}>
              <Text size="sm" lineClamp={3}>
                {citation.markedText}
              </Text>
              <Status of={graphStatus} />
            </Choice>
          ))
        }
      </Await>
      <More load={list.more} />
    </>
  );
}

function Neighbourhood({ id }: { id: string }) {
  const [, setEntity] = useParam("entity");
  const [, setSentence] = useParam("sentence");
  return (
    <Await on={useLive(Near, { id })}>
      {({ node }) => {
        if (node?.__typename !== "Entity" || !node.events.nodes.length)
          return <Empty title="No verb was found for this entity" />;
        const events = node.events.nodes;
        const vertices = new Map<string, Vertex>();
        const arrows: Arrow[] = [];
        for (const event of events) {
          const verb = event.negated ? `not ${event.kriya}` : event.kriya;
          vertices.set(event.id, {
            id: event.id,
            name: verb,
            label: <i>{verb}</i>,
            className: "round",
            width: 110,
            height: 32,
          });
          for (const { karaka, entity } of event.roles) {
            if (!entity) continue;
            const label = (
              <Text size="xs" truncate>
                {entity.title}
              </Text>
            );
            vertices.set(entity.id, {
              id: entity.id,
              name: entity.title,
              label,
              className: entity.id === id ? "focus" : undefined,
              width: 170,
              height: 32,
            });
            const [source, target] = karaka === "KARTA" ? [entity.id, event.id] : [event.id, entity.id];
            arrows.push({ source, target, label: ROLE_LABELS[karaka] });
          }
        }
        const open = (chosen: string) => {
          const event = events.find((each) => each.id === chosen);
          return event ? setSentence(event.sentence.id) : setEntity(chosen);
        };
        return (
          <>
            {node.events.totalCount > events.length && (
              <Notice tone="busy">
                Showing the first {events.length} of the {node.events.totalCount} statements about this
                entity.
              </Notice>
            )}
            <Flow vertices={[...vertices.values()]} arrows={arrows} onOpen={open} />
          </>
        );
      }}
    </Await>
  );
}

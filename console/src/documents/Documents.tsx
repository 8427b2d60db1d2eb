import { Anchor, Group, Progress, Select, Text, TextInput } from "@mantine/core";
import { useDebouncedCallback } from "@mantine/hooks";
import { useVirtualizer } from "@tanstack/react-virtual";
import { useEffect, useRef } from "react";
import { Link } from "react-router";
import { usePages } from "../api/hooks";
import { useCorpus, useParam } from "../corpus";
import { graphql } from "../gql";
import type { DocumentRowFragment, DocumentState } from "../gql/graphql";
import { Actions } from "../parts/Actions";
import { Blockers, hasBlockers } from "../parts/Blockers";
import { LinkButton } from "../parts/LinkButton";
import { Status } from "../parts/Status";
import { Await, Empty } from "../parts/states";
import { Pane, View } from "../parts/View";
import { count, options, sentenceCase, stateLabel } from "../words";
import { AddDocuments } from "./AddDocuments";
import { Outdated } from "./Outdated";

const List = graphql(`
  query Documents($corpus: String!, $filter: DocumentFilter, $after: String) {
    documents(corpus: $corpus, filter: $filter, after: $after, first: 200, orderBy: NEWEST) {
      totalCount
      pageInfo { hasNextPage endCursor }
      nodes { ...DocumentRow }
    }
  }
  fragment DocumentRow on Document {
    id filename shortName kind state stateReason settled completion pageCount pagesRead actions outdated
    ...Blockers
  }
`);
const STATES: DocumentState[] = ["READY", "PARTIALLY_PROCESSED", "BLOCKED", "FAILED", "REPROCESSING"];

export function Documents() {
  const { corpus, may } = useCorpus();
  const [name, setName] = useParam("name");
  const [state, setState] = useParam("state");
  const [outdated, setOutdated] = useParam("outdated");
  const filter = {
    filenameContains: name || null,
    states: state ? [state as DocumentState] : null,
    outdated: outdated ? true : null,
  };
  const list = usePages(List, { corpus, filter }, (data) => data.documents);
  const onType = useDebouncedCallback(setName, 200);
  return (
    <View
      title="Documents"
      about={list.data ? count(list.data.total, "document") : " "}
      tools={
        <>
          <TextInput
            size="xs"
            aria-label="File name"
            placeholder="File name"
            defaultValue={name}
            onChange={(event) => onType(event.target.value)}
          />
          <Select
            size="xs"
            aria-label="State"
            placeholder="Any state"
            data={options(STATES, stateLabel)}
            value={state || null}
            onChange={setState}
          />
          {may("MANAGER") && <AddDocuments />}
        </>
      }
    >
      <Outdated isFiltered={!!outdated} onFilter={(isOn) => setOutdated(isOn ? "yes" : "")} />
      <Await on={list}>
        {({ items }) =>
          items.length ? (
            <Rows documents={items} more={list.more} />
          ) : name || state || outdated ? (
            <Empty title="No document matches" />
          ) : (
            <Empty title="No documents yet">
              {may("MANAGER")
                ? "Drop patents, office actions and manuals anywhere on this page, or a whole folder of them."
                : "A manager can add documents."}
            </Empty>
          )
        }
      </Await>
    </View>
  );
}

function Rows({ documents, more }: { documents: DocumentRowFragment[]; more?: () => void }) {
  const pane = useRef<HTMLElement>(null);
  const rows = useVirtualizer({
    count: documents.length,
    getScrollElement: () => pane.current,
    estimateSize: () => 61,
    overscan: 8,
  });
  const isNearEnd = (rows.range?.endIndex ?? 0) > documents.length - 100;
  useEffect(() => {
    if (isNearEnd) more?.();
  }, [isNearEnd, more]);
  return (
    <Pane label="Documents" ref={pane}>
      <ul style={{ height: rows.getTotalSize(), position: "relative", margin: 0, padding: 0 }}>
        {rows.getVirtualItems().map(({ index, start }) => {
          const document = documents[index] as DocumentRowFragment;
          return (
            <li
              key={document.id}
              ref={rows.measureElement}
              data-index={index}
              className="item document-row"
              style={{ position: "absolute", top: start, width: "100%" }}
            >
              <Row document={document} />
            </li>
          );
        })}
      </ul>
    </Pane>
  );
}

function Row({ document }: { document: DocumentRowFragment }) {
  const { to } = useCorpus();
  const { id, filename, shortName, kind, pageCount, pagesRead, tasks } = document;
  const isReading = pageCount != null && pagesRead < pageCount;
  const facts = [
    shortName !== filename && shortName,
    pageCount && count(pageCount, "page"),
    document.outdated && "read by an older reader",
  ];
  return (
    <>
      <div>
        <Anchor component={Link} to={to("documents", id)} size="sm" fw={550} truncate display="block">
          {filename}
        </Anchor>
        <Text size="xs" c="dimmed" truncate>
          {facts.filter(Boolean).join(" · ")}
        </Text>
      </div>
      <Text size="sm">{kind && sentenceCase(kind)}</Text>
      <div>
        <Status of={document.state} />
        {!document.settled && (
          <Progress
            size="xs"
            mt={4}
            aria-label="Progress"
            value={100 * (isReading ? pagesRead / pageCount : document.completion)}
          />
        )}
      </div>
      <Text size="xs" c="dimmed" lineClamp={3}>
        {isReading && !document.settled ? (
          `Read ${pagesRead} of ${count(pageCount, "page")}.`
        ) : hasBlockers(document) ? (
          <Blockers of={document} />
        ) : (
          document.stateReason
        )}
      </Text>
      <Group gap={6} justify="flex-end">
        {tasks.nodes[0] && (
          <LinkButton to={`${to("review", tasks.nodes[0].id)}?document=${id}`}>
            Review {count(tasks.totalCount, "task")}
          </LinkButton>
        )}
        <Actions of={document} only={["RETRY", "UNLOCK", "CANCEL", "ABORT"]} />
      </Group>
    </>
  );
}

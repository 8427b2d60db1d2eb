import { Button, Checkbox, Group, Kbd, Select, Text } from "@mantine/core";
import { useEffect, useRef } from "react";
import { Link, Navigate, useLocation, useNavigate, useParams } from "react-router";
import { usePages } from "../api/hooks";
import { useCorpus, useParam } from "../corpus";
import { graphql } from "../gql";
import type { QueuedFragment, TaskPriority, TaskType } from "../gql/graphql";
import { useKeys } from "../parts/keys";
import { Status } from "../parts/Status";
import { Await, Empty, More } from "../parts/states";
import { Pane, View } from "../parts/View";
import { count } from "../words";
import { TASK_NAMES } from "./choices";
import { TaskView } from "./TaskView";

const List = graphql(`
  query Queue($corpus: String!, $filter: TaskFilter, $after: String) {
    tasks(corpus: $corpus, filter: $filter, first: 100, after: $after) {
      totalCount
      pageInfo { hasNextPage endCursor }
      nodes { ...Queued }
    }
  }
  fragment Queued on Task {
    id type priority page assignee
    document { shortName }
    image { title }
    candidate { title document { shortName } }
  }
`);
const EVERY_PRIORITY: TaskPriority[] = ["CRITICAL", "STANDARD", "LOW"];

export function Queue() {
  const { corpus, to } = useCorpus();
  const { id } = useParams();
  const { search } = useLocation();
  const navigate = useNavigate();
  const [type, setType] = useParam("type");
  const [low, setLow] = useParam("low");
  const [documentId, setDocument] = useParam("document");
  const filter = {
    types: type ? [type as TaskType] : null,
    priorities: low ? EVERY_PRIORITY : null,
    documentId: documentId || null,
  };
  const list = usePages(List, { corpus, filter }, (data) => data.tasks);
  // Hide the tasks that this user has decided at once, without waiting for the list to be refetched.
  const decided = useRef(new Set<string>()).current;
  const tasks = list.data?.items.filter((each) => !decided.has(each.id)) ?? [];
  const at = tasks.findIndex((each) => each.id === id);
  const linkTo = (task?: QueuedFragment) => (task ? to("review", task.id) : to("review")) + search;
  const step = (by: number) => tasks[at + by] && navigate(linkTo(tasks[at + by]), { replace: true });
  useKeys([
    ["j", () => step(1)],
    ["k", () => step(-1)],
  ]);
  function openNextTask(ids: string[]) {
    for (const each of ids) decided.add(each);
    navigate(linkTo([...tasks.slice(at + 1), ...tasks].find((each) => !decided.has(each.id))));
  }
  return (
    <View
      title="Review"
      about={
        <>
          {count(list.data?.total ?? 0, "open task")} · <Kbd size="xs">J</Kbd> next, <Kbd size="xs">K</Kbd>{" "}
          previous
        </>
      }
      tools={
        <>
          {documentId && (
            <Button size="xs" variant="default" onClick={() => setDocument(null)}>
              Show all documents
            </Button>
          )}
          <Checkbox
            size="xs"
            label="Include low priority"
            checked={Boolean(low)}
            onChange={() => setLow(low ? null : "yes")}
          />
          <Select
            size="xs"
            aria-label="Type"
            placeholder="Any type"
            data={Object.entries(TASK_NAMES).map(([value, label]) => ({ value, label }))}
            value={type || null}
            onChange={setType}
          />
        </>
      }
    >
      <Await on={list}>
        {() =>
          id ? (
            <div className="panes">
              <Pane label="Tasks" className="side" style={{ flexBasis: 250 }}>
                {tasks.map((task) => (
                  <Item key={task.id} task={task} to={linkTo(task)} isOpen={task.id === id} />
                ))}
                <More load={list.more} />
              </Pane>
              <TaskView key={id} id={id} onDecided={openNextTask} />
            </div>
          ) : tasks.length ? (
            <Navigate to={linkTo(tasks[0])} replace />
          ) : (
            <Empty title="Nothing to review">
              Tasks appear here when a figure or a page needs your decision.
            </Empty>
          )
        }
      </Await>
    </View>
  );
}

function Item({ task, to, isOpen }: { task: QueuedFragment; to: string; isOpen: boolean }) {
  const link = useRef<HTMLAnchorElement>(null);
  useEffect(() => {
    if (isOpen) link.current?.scrollIntoView({ block: "nearest" });
  }, [isOpen]);
  return (
    <Link ref={link} to={to} className="item" aria-current={isOpen}>
      <Group justify="space-between" gap={4}>
        <Text size="sm" fw={600}>
          {TASK_NAMES[task.type]}
        </Text>
        {task.priority !== "STANDARD" && <Status of={task.priority} />}
      </Group>
      <Text size="xs">
        {[task.document.shortName, task.image?.title ?? (task.page && `page ${task.page}`)]
          .filter(Boolean)
          .join(", ")}
      </Text>
      <Text size="xs" c="dimmed">
        {task.candidate && `similar to ${task.candidate.document.shortName}, ${task.candidate.title}`}
        {task.assignee && ` · assigned to ${task.assignee}`}
      </Text>
    </Link>
  );
}

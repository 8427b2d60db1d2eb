import { notifications } from "@mantine/notifications";
import { useCallback, useEffect, useRef, useState } from "react";
import { type AnyVariables, type TypedDocumentNode, useClient } from "urql";
import type { UserError } from "../gql/graphql";
import { explain } from "./client";
import { refresh, staleness } from "./session";

export type Loaded<Data> = { data?: Data; error?: string };
/**
 * `live` refetches whenever the corpus changes, and `pause` fetches nothing. Changing `round` refetches, and
 * keeps the old data on screen meanwhile.
 */
type Options = { live?: boolean; pause?: boolean; round?: number | string };

/**
 * Run `load` for each new key, and again whenever the corpus changes. A change never cancels a request, so a
 * busy corpus cannot starve a view. Old data stays on screen until newer data arrives or access is refused.
 */
function useLoad<Data>(
  key: string,
  load: () => Promise<Data>,
  { live = true, pause = false, round = 0 }: Options,
) {
  const stale = staleness.useValue();
  const [result, setResult] = useState<Loaded<Data> & { key?: string; revision?: string }>({});
  // A failed load is retried at the next refresh, even if it is not live.
  const revision = `${live || result.error ? stale : "once"} ${round}`;
  const [asking, setAsking] = useState<string>();
  const latest = useRef(key);
  latest.current = key;
  const isFresh = result.key === key && result.revision === revision;
  useEffect(() => {
    if (pause || isFresh || asking === key) return;
    setAsking(key);
    const settle = (outcome: Loaded<Data>) => {
      if (latest.current === key) {
        setResult((before) => ({
          data: before.key === key ? before.data : undefined,
          ...outcome,
          key,
          revision,
        }));
      }
      setAsking((now) => (now === key ? undefined : now));
    };
    load().then(
      (data) => settle({ data }),
      (error: Error) =>
        settle({ error: error.message, ...(error.cause === "FORBIDDEN" && { data: undefined }) }),
    );
  });
  return (result.key === key && !pause ? result : {}) as Loaded<Data>;
}

/** Return a function that runs a query once, and throws if the query fails. */
export function useFetch() {
  const client = useClient();
  return useCallback(
    async <Data, Variables extends AnyVariables>(
      query: TypedDocumentNode<Data, Variables>,
      variables: Variables,
    ) => {
      const { data, error } = await client.query(query, variables);
      if (error) throw new Error(explain(error), { cause: error.graphQLErrors[0]?.extensions.code });
      return data as Data;
    },
    [client],
  );
}

/** Run a query, and by default keep its result up to date as the corpus changes. */
export function useLive<Data, Variables extends AnyVariables>(
  query: TypedDocumentNode<Data, Variables>,
  variables: Variables,
  options: Options = {},
) {
  const fetchData = useFetch();
  return useLoad(JSON.stringify(variables), () => fetchData(query, variables), options);
}

type Connection<Item> = {
  nodes: Item[];
  totalCount: number;
  pageInfo: { hasNextPage: boolean; endCursor?: string | null };
};

/** Load a connection's first page and keep it up to date. `more`, if there is more, adds the next page. */
export function usePages<Data, Variables extends { after?: string | null }, Item>(
  query: TypedDocumentNode<Data, Variables>,
  variables: Variables,
  connectionIn: (data: Data) => Connection<Item> | undefined,
) {
  const fetchData = useFetch();
  const key = JSON.stringify(variables);
  const [wanted, setWanted] = useState({ key, pages: 1 });
  const pages = wanted.key === key ? wanted.pages : 1;
  const load = async () => {
    const list = { items: [] as Item[], total: 0, pages: 0, after: undefined as string | null | undefined };
    do {
      const page = connectionIn(await fetchData(query, { ...variables, after: list.after }));
      list.items.push(...(page?.nodes ?? []));
      list.total = page?.totalCount ?? 0;
      list.after = page?.pageInfo.hasNextPage ? page.pageInfo.endCursor : null;
    } while (++list.pages < pages && list.after);
    return list;
  };
  const loaded = useLoad(key, load, { round: pages });
  const next = loaded.data?.after ? loaded.data.pages + 1 : 0;
  const more = useCallback(() => setWanted({ key, pages: next }), [key, next]);
  return { ...loaded, more: next ? more : undefined };
}

export function showError(message: string) {
  notifications.show({ color: "red", message, autoClose: 12_000 });
}

/**
 * Return a function that runs a mutation, and whether one is running. The function's `refusal` is the error
 * message, if any. It is also shown as a notification, unless the caller passes `quiet` to show it elsewhere.
 */
export function useMutate() {
  const client = useClient();
  const [busy, setBusy] = useState(false);
  async function mutate<Data extends object, Variables extends AnyVariables>(
    mutation: TypedDocumentNode<Data, Variables>,
    variables: Variables,
    { quiet = false } = {},
  ) {
    setBusy(true);
    const { data, error } = await client.mutation(mutation, variables);
    setBusy(false);
    refresh();
    const payloads = Object.values(data ?? {}) as { errors?: Pick<UserError, "message">[] }[];
    const refusal = error ? explain(error) : payloads.flatMap((each) => each.errors ?? [])[0]?.message;
    if (refusal && !quiet) showError(refusal);
    return { data, refusal };
  }
  return [mutate, busy] as const;
}

import { notifications } from "@mantine/notifications";
import { useCallback, useEffect, useRef, useState } from "react";
import { type AnyVariables, type TypedDocumentNode, useClient } from "urql";
import type { UserError } from "../gql/graphql";
import { explain } from "./client";
import { refresh, staleness } from "./session";

export type Loaded<Data> = { data?: Data; error?: string };
/** A new `round` asks again, and keeps what is on screen meanwhile. */
type Options = { live?: boolean; pause?: boolean; round?: number | string };

/**
 * Runs `load` for each key, and again when the corpus changes. A change never cuts a request short, so a
 * busy corpus cannot starve a view; and what is on screen stays until there is something newer, or until
 * the token may no longer see it.
 */
function useLoad<Data>(
  key: string,
  load: () => Promise<Data>,
  { live = true, pause = false, round = 0 }: Options,
) {
  const stale = staleness.useValue();
  const [result, setResult] = useState<Loaded<Data> & { key?: string; revision?: string }>({});
  // What failed is tried again, live or not.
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

export function useAsk() {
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

export function useLive<Data, Variables extends AnyVariables>(
  query: TypedDocumentNode<Data, Variables>,
  variables: Variables,
  options: Options = {},
) {
  const ask = useAsk();
  return useLoad(JSON.stringify(variables), () => ask(query, variables), options);
}

type Connection<Item> = {
  nodes: Item[];
  totalCount: number;
  pageInfo: { hasNextPage: boolean; endCursor?: string | null };
};

/** As many pages of a connection as `more` has asked for. */
export function usePages<Data, Variables extends { after?: string | null }, Item>(
  query: TypedDocumentNode<Data, Variables>,
  variables: Variables,
  connectionIn: (data: Data) => Connection<Item> | undefined,
) {
  const ask = useAsk();
  const key = JSON.stringify(variables);
  const [wanted, setWanted] = useState({ key, pages: 1 });
  const pages = wanted.key === key ? wanted.pages : 1;
  const load = async () => {
    const list = { items: [] as Item[], total: 0, pages: 0, after: undefined as string | null | undefined };
    do {
      const page = connectionIn(await ask(query, { ...variables, after: list.after }));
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

export function complain(message: string) {
  notifications.show({ color: "red", message, autoClose: 12_000 });
}

/**
 * Runs a mutation. `refusal` is why it was turned down, or could not be sent; that is also shown, unless the
 * caller is `quiet` and has a better place for it.
 */
export function useChange() {
  const client = useClient();
  const [busy, setBusy] = useState(false);
  async function change<Data extends object, Variables extends AnyVariables>(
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
    if (refusal && !quiet) complain(refusal);
    return { data, refusal };
  }
  return [change, busy] as const;
}

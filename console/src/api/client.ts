import { createClient } from "graphql-ws";
import { Client, type CombinedError, fetchExchange, mapExchange, subscriptionExchange } from "urql";
import { authorization, isOffline, signOut } from "./session";

const FORBIDDEN = 4403;
const MAX_RETRY_DELAY_MS = 5000;

/** Create the WebSocket client for subscriptions. It keeps reconnecting, unless its token is refused. */
export function openSocket() {
  return createClient({
    url: `${location.origin.replace(/^http/, "ws")}/graphql`,
    connectionParams: () => ({ authorization: authorization() }),
    keepAlive: 20_000,
    retryAttempts: Number.POSITIVE_INFINITY,
    shouldRetry: () => true,
    retryWait: (tries) =>
      new Promise((wake) => setTimeout(wake, Math.min(250 * 2 ** tries, MAX_RETRY_DELAY_MS))),
    on: {
      connected: () => isOffline.set(false),
      closed(event) {
        const { code } = event as CloseEvent;
        if (code === FORBIDDEN) signOut(true);
        else if (code !== 1000) isOffline.set(true);
      },
    },
  });
}

/** Create the GraphQL client. It has no cache, since each view refetches whenever its corpus changes. */
export function newClient() {
  const socket = openSocket();
  return new Client({
    url: "/graphql",
    preferGetMethod: false,
    fetchOptions: () => ({ headers: { authorization: authorization() } }),
    exchanges: [
      mapExchange({
        onError(error) {
          if (error.graphQLErrors.some((each) => each.extensions.code === "UNAUTHENTICATED")) signOut(true);
        },
      }),
      fetchExchange,
      subscriptionExchange({
        forwardSubscription: (request) => ({
          subscribe: (sink) => ({
            unsubscribe: socket.subscribe({ ...request, query: request.query ?? "" }, sink),
          }),
        }),
      }),
    ],
  });
}

/** Return the message to show the user for a failed request. */
export function explain(error: CombinedError) {
  return error.graphQLErrors[0]?.message ?? "The server cannot be reached.";
}

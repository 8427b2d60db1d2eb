import { createContext, useEffect } from "react";
import { useSubscription } from "urql";
import { graphql } from "../gql";
import type { AccessSubscription } from "../gql/graphql";
import { refresh } from "./session";

const Access = graphql(`subscription Access { viewer { admin grants { corpus role } } }`);

/** The token's current roles, or undefined until the server has sent them. */
export const ViewerContext = createContext<AccessSubscription["viewer"] | undefined>(undefined);

/** Subscribe to the token's roles. If the token is revoked, the subscription's error signs the user out. */
export function useViewer() {
  const [{ data }] = useSubscription({ query: Access });
  useEffect(() => {
    if (data) refresh();
  }, [data]);
  return data?.viewer;
}

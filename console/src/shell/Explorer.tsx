import "graphiql/style.css";

import { createGraphiQLFetcher } from "@graphiql/toolkit";
import { useComputedColorScheme } from "@mantine/core";
import { GraphiQL } from "graphiql";
import { useMemo } from "react";
import guide from "../../../docs/front-end.md?raw";
import { openSocket } from "../api/client";
import { authorization } from "../api/session";
import { useCorpus } from "../corpus";
import { View } from "../parts/View";

/** The example operations in docs/front-end.md, which the tests also run. */
const EXAMPLES = Array.from(guide.matchAll(/```graphql\n(.*?)```/gs), ([, query]) => query ?? "");

export default function Explorer() {
  const { corpus } = useCorpus();
  const fetcher = useMemo(
    () =>
      createGraphiQLFetcher({
        url: "/graphql",
        headers: { authorization: authorization() },
        wsClient: openSocket(),
        enableIncrementalDelivery: false,
      }),
    [],
  );
  // Passed to GraphiQL twice, since it ignores the variables in the first of `defaultTabs`.
  const variables = JSON.stringify({ corpus }, null, 2);
  return (
    <View
      title="API"
      about="For developers: the GraphQL API that this console is built on. Each tab holds an example."
    >
      <div className="panes">
        {/* Storage is off, so that queries about a matter are not left in the browser. */}
        <GraphiQL
          fetcher={fetcher}
          defaultTabs={EXAMPLES.map((query) => ({ query, variables }))}
          variables={variables}
          forcedTheme={useComputedColorScheme()}
          storage={NO_STORAGE}
        />
      </div>
    </View>
  );
}

const NO_STORAGE = { getItem: () => null, setItem() {}, removeItem() {}, clear() {}, length: 0 };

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

/** The guide's own operations, which the tests run. */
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
  // Given twice, since the first tab does not take its own.
  const variables = JSON.stringify({ corpus }, null, 2);
  return (
    <View title="API" about="The console uses nothing but this. Each tab holds an example.">
      <div className="panes">
        {/* With no storage, no matter's queries stay behind in the browser. */}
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

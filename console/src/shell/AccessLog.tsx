import { Button, Table } from "@mantine/core";
import { Link } from "react-router";
import { usePages } from "../api/hooks";
import { graphql } from "../gql";
import { Await, More } from "../parts/states";
import { Pane, View } from "../parts/View";
import { sentenceCase, when } from "../words";

const Entries = graphql(`query AccessLog($after: String) {
  accessEvents(after: $after, orderBy: NEWEST) {
    totalCount
    pageInfo { hasNextPage endCursor }
    nodes { at change token corpus role actor }
  }
}`);

export function AccessLog() {
  const entries = usePages(Entries, {}, (data) => data.accessEvents);
  return (
    <main>
      <View
        title="Access log"
        about="Every change to tokens and roles, newest first."
        tools={
          <Button component={Link} to="/" variant="default" size="xs">
            Corpora
          </Button>
        }
      >
        <Await on={entries}>
          {({ items }) => (
            <Pane label="Entries" className="padded">
              <Table
                data={{
                  head: ["When", "Change", "Token", "Corpus", "Role", "By"],
                  body: items.map((each) => [
                    when(each.at),
                    sentenceCase(each.change),
                    each.token,
                    each.corpus,
                    sentenceCase(each.role ?? ""),
                    each.actor ?? "Before the log began",
                  ]),
                }}
              />
              <More load={entries.more} />
            </Pane>
          )}
        </Await>
      </View>
    </main>
  );
}

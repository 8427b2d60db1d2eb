import { Card, SimpleGrid, Text } from "@mantine/core";
import { Link } from "react-router";
import { useLive, usePages } from "../api/hooks";
import { useCorpus } from "../corpus";
import { graphql } from "../gql";
import { Await, Empty, More } from "../parts/states";
import { Pane, View } from "../parts/View";
import { count } from "../words";

const List = graphql(`query Diagrams($corpus: String!, $after: String) {
  diagrams(corpus: $corpus, first: 40, after: $after) {
    totalCount
    pageInfo { hasNextPage endCursor }
    nodes { id canonical { url title caption: markedCaption document { shortName } } images(first: 0) { totalCount } }
  }
}`);
const Saved = graphql(
  `query Saved($corpus: String!) { corpus(name: $corpus) { savings { interpretations } } }`,
);

export function Diagrams() {
  const { corpus, to } = useCorpus();
  const list = usePages(List, { corpus }, (data) => data.diagrams);
  const saved = useLive(Saved, { corpus }).data?.corpus?.savings.interpretations;
  const repeats = saved
    ? ` · ${count(saved, "duplicate")} recognised, which reuse an existing description`
    : "";
  return (
    <View title="Diagrams" about={count(list.data?.total ?? 0, "distinct figure") + repeats}>
      <Await on={list}>
        {({ items }) => (
          <Pane label="Diagrams" className="padded washed">
            <SimpleGrid cols={{ base: 2, md: 4, xl: 5 }}>
              {items.map(({ id, canonical, images }) => (
                <Card key={id} component={Link} to={to("diagrams", id)} withBorder padding="sm">
                  <Card.Section withBorder mb="xs">
                    <img
                      className="thumbnail"
                      src={canonical.url}
                      alt=""
                      height={190}
                      loading="lazy"
                      decoding="async"
                    />
                  </Card.Section>
                  <Text size="sm" fw={600} truncate>
                    {canonical.document.shortName}, {canonical.title}
                  </Text>
                  <Text size="xs" c="dimmed" lineClamp={2} flex={1}>
                    {canonical.caption}
                  </Text>
                  <Text size="xs" mt={6}>
                    {count(images.totalCount, "appearance")}
                  </Text>
                </Card>
              ))}
            </SimpleGrid>
            {!items.length && (
              <Empty title="No figures yet">
                Each drawing is listed here once, however many documents show it.
              </Empty>
            )}
            <More load={list.more} />
          </Pane>
        )}
      </Await>
    </View>
  );
}

import { Button, Group, MultiSelect, Select, Text, TextInput } from "@mantine/core";
import { useState } from "react";
import { Link, useNavigate } from "react-router";
import { useLive, useMutate, usePages } from "../api/hooks";
import { useCorpus, useParam } from "../corpus";
import { graphql } from "../gql";
import { useDocumentChoices } from "../parts/documentChoices";
import { FormDialog } from "../parts/FormDialog";
import { Status } from "../parts/Status";
import { Await, Empty, More } from "../parts/states";
import { Pane, View } from "../parts/View";
import { count, when } from "../words";

const List = graphql(`query Charts($corpus: String!, $after: String) {
  charts(corpus: $corpus, after: $after) {
    totalCount
    pageInfo { hasNextPage endCursor }
    nodes { id name status createdBy createdAt }
  }
}`);
const ClaimNumbers = graphql(`query ClaimNumbers($id: ID!) {
  document(id: $id) { patent { claims { number status } } }
}`);
const Create = graphql(`mutation CreateChart($id: ID!, $against: [ID!]!, $claims: [Int!], $name: String) {
  createChart(id: $id, against: $against, claims: $claims, name: $name) { chart { id } errors { message } }
}`);

export function Charts() {
  const { corpus, to, may } = useCorpus();
  const list = usePages(List, { corpus }, (data) => data.charts);
  const [patent] = useParam("patent");
  const [isAsking, setAsking] = useState(Boolean(patent));
  return (
    <View
      title="Claim charts"
      about={count(list.data?.total ?? 0, "chart")}
      tools={
        may("REVIEWER") && (
          <Button size="xs" onClick={() => setAsking(true)}>
            New chart
          </Button>
        )
      }
    >
      <Await on={list}>
        {({ items }) => (
          <Pane label="Charts">
            {items.map((chart) => (
              <Link key={chart.id} to={to("charts", chart.id)} className="item" style={{ paddingInline: 24 }}>
                <Group justify="space-between">
                  <Text fw={550}>{chart.name}</Text>
                  <Status of={chart.status} />
                </Group>
                <Text size="xs" c="dimmed">
                  {chart.createdBy} · {when(chart.createdAt)}
                </Text>
              </Link>
            ))}
            {!items.length && (
              <Empty title="No charts yet">
                A claim chart maps each limitation of a patent's claims to passages and figures in other
                documents.
              </Empty>
            )}
            <More load={list.more} />
          </Pane>
        )}
      </Await>
      {isAsking && may("REVIEWER") && <NewChart onClose={() => setAsking(false)} />}
    </View>
  );
}

function NewChart({ onClose }: { onClose: () => void }) {
  const { to } = useCorpus();
  const navigate = useNavigate();
  const [mutate] = useMutate();
  const documents = useDocumentChoices();
  const [id, setId] = useState(useParam("patent")[0]);
  const [claims, setClaims] = useState(useParam("claims")[0].split(",").filter(Boolean));
  const [against, setAgainst] = useState<string[]>([]);
  const own = useLive(ClaimNumbers, { id }, { pause: !id }).data?.document?.patent?.claims ?? [];
  async function submit(field: (name: string) => string) {
    const variables = { id, against, claims: claims.map(Number), name: field("name").trim() || null };
    const { data, refusal } = await mutate(Create, variables, { quiet: true });
    if (data?.createChart.chart) navigate(to("charts", data.createChart.chart.id));
    return refusal;
  }
  function choose(patent: string | null) {
    setId(patent ?? "");
    setClaims([]);
  }
  return (
    <FormDialog title="New chart" confirm="Propose evidence" onClose={onClose} onSubmit={submit}>
      <Select
        label="Patent"
        required
        searchable
        limit={50}
        data={documents.filter((each) => each.isPatent)}
        value={id || null}
        onChange={choose}
      />
      <MultiSelect
        label="Claims"
        placeholder={claims.length ? "" : "All independent claims"}
        data={own.filter((each) => each.status !== "CANCELED").map((each) => String(each.number))}
        value={claims}
        onChange={setClaims}
      />
      <MultiSelect
        label="Against"
        description="The references or product documents to search for evidence."
        withAsterisk
        searchable
        limit={50}
        data={documents.filter((each) => each.value !== id)}
        value={against}
        onChange={setAgainst}
      />
      <TextInput name="name" label="Name (optional)" />
    </FormDialog>
  );
}

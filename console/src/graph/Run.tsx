import { Button, Checkbox, Group, NumberInput, Progress, Select, Text } from "@mantine/core";
import { useState } from "react";
import { showError, useFetch, useLive, useMutate } from "../api/hooks";
import { useCorpus } from "../corpus";
import { graphql } from "../gql";
import type { BuildGraphMutationVariables, Generator, GraphFormat } from "../gql/graphql";
import { Actions } from "../parts/Actions";
import { FormDialog } from "../parts/FormDialog";
import { Status } from "../parts/Status";
import { Notice } from "../parts/states";
import { useDocument } from "../reader/DocumentView";
import { count } from "../words";

const Latest = graphql(`query GraphRun($id: ID!) {
  document(id: $id) {
    graph { id status modelName waitingFor sentencesTotal sentencesCompleted sentencesFailed actions }
  }
}`);
const Estimate =
  graphql(`query Estimate($id: ID!, $generator: Generator, $first: Int, $last: Int, $claims: Boolean!) {
  graphEstimate(id: $id, generator: $generator, firstPage: $first, lastPage: $last, claimsOnly: $claims) {
    sentences reusable fewestCalls mostCalls tokens costUsd
  }
}`);
const Build =
  graphql(`mutation BuildGraph($id: ID!, $generator: Generator, $first: Int, $last: Int, $claims: Boolean!) {
  buildGraph(id: $id, generator: $generator, firstPage: $first, lastPage: $last, claimsOnly: $claims) {
    errors { message }
  }
}`);
const Export = graphql(`query GraphExport($id: ID!, $corpus: String!, $format: GraphFormat!) {
  graphExport(corpus: $corpus, documentId: $id, format: $format)
}`);

const FORMATS = [
  ["GRAPHML", "GraphML", "graphml"],
  ["JSON_LD", "JSON-LD", "jsonld"],
] as const;

/** The bar above a knowledge graph: the progress of its latest run, and buttons to build and export it. */
export function Run() {
  const { id, shortName } = useDocument();
  const { corpus, may } = useCorpus();
  const run = useLive(Latest, { id }).data?.document?.graph;
  const [isAsking, setAsking] = useState(false);
  const fetchData = useFetch();
  const isUnderWay = run?.status === "IN_PROGRESS" || run?.status === "PAUSED";
  async function download(format: GraphFormat, ending: string) {
    const { graphExport } = await fetchData(Export, { id, corpus, format });
    const href = URL.createObjectURL(new Blob([graphExport ?? ""]));
    Object.assign(document.createElement("a"), { href, download: `${shortName}.${ending}` }).click();
    URL.revokeObjectURL(href);
  }
  return (
    <Group px={24} py={8} gap="xs" className="washed" style={{ borderBottom: "1px solid var(--line)" }}>
      <Status of={run?.status ?? "NOT_STARTED"} />
      <Text size="sm" flex={1}>
        {run &&
          `${run.sentencesCompleted} of ${count(run.sentencesTotal, "sentence")} analysed, using ${run.modelName}.`}
        {run?.sentencesFailed ? ` ${run.sentencesFailed} failed.` : ""}
        {run?.waitingFor && ` Waiting for ${run.waitingFor}.`}
      </Text>
      {isUnderWay && (
        <Progress
          w={160}
          aria-label="Progress"
          value={(100 * (run.sentencesCompleted + run.sentencesFailed)) / run.sentencesTotal}
        />
      )}
      {run && <Actions of={run} />}
      {run &&
        FORMATS.map(([format, label, ending]) => (
          <Button
            key={format}
            size="xs"
            variant="default"
            onClick={() => download(format, ending).catch((error) => showError(error.message))}
          >
            Export {label}
          </Button>
        ))}
      {may("MANAGER") && !isUnderWay && (
        <Button size="xs" onClick={() => setAsking(true)}>
          Build the graph
        </Button>
      )}
      {isAsking && <Start onClose={() => setAsking(false)} />}
    </Group>
  );
}

function Start({ onClose }: { onClose: () => void }) {
  const { id, patent } = useDocument();
  const [mutate] = useMutate();
  const [request, setRequest] = useState<BuildGraphMutationVariables>({ id, claims: false });
  const { data, error } = useLive(Estimate, request, { live: false });
  const estimate = data?.graphEstimate;
  const cost = estimate?.costUsd ? `, $${estimate.costUsd.toFixed(2)}` : "";
  const calls = estimate?.fewestCalls
    ? `From ${count(estimate.fewestCalls, "model call")} (about ${count(estimate.tokens, "token")}${cost}) to at most ${count(estimate.mostCalls, "call")}.`
    : "No model is called.";
  const generators = [
    { value: "PARSER", label: "The grammar parser, on the server" },
    { value: "LLM", label: "The AI language model" },
  ];
  return (
    <FormDialog
      title="Build the graph"
      confirm="Build"
      onClose={onClose}
      onSubmit={async () => (await mutate(Build, request, { quiet: true })).refusal}
    >
      <Select
        label="Analyse with"
        placeholder="The language model if one is set up, or else the parser"
        data={generators}
        onChange={(value) => setRequest({ ...request, generator: value as Generator | null })}
      />
      <Group grow>
        <NumberInput
          label="First page"
          min={1}
          hideControls
          onChange={(value) => setRequest({ ...request, first: Number(value) || null })}
        />
        <NumberInput
          label="Last page"
          min={1}
          hideControls
          onChange={(value) => setRequest({ ...request, last: Number(value) || null })}
        />
      </Group>
      {patent && (
        <Checkbox
          label="Only the claims"
          onChange={(event) => setRequest({ ...request, claims: event.target.checked })}
        />
      )}
      <Notice tone={error ? "waiting" : "busy"}>
        {error ??
          (estimate
            ? `${count(estimate.sentences, "sentence")}, ${estimate.reusable} of them already analysed. ${calls}`
            : "Estimating…")}
      </Notice>
    </FormDialog>
  );
}

import { Button, Group, Modal, Text, TextInput } from "@mantine/core";
import { useRef, useState } from "react";
import { useLive, useMutate } from "../api/hooks";
import { useCorpus } from "../corpus";
import { graphql } from "../gql";
import type { HitFragment } from "../gql/graphql";
import { Cite } from "../parts/Cite";
import { DoubtNote, useCorrectionRound } from "../parts/Doubts";
import { Marked, type Span } from "../parts/Marked";
import { useSelection } from "../parts/selection";
import { Await, Empty } from "../parts/states";
import { Hit, Hits } from "../search/Hit";
import { MoreHits } from "../search/MoreHits";

const STEP = 10;

const AddQuotation =
  graphql(`mutation AddQuotation($id: ID!, $limitation: ID!, $document: ID!, $start: Int!, $end: Int!, $hash: String) {
  addQuotation(id: $id, limitationId: $limitation, documentId: $document, start: $start, end: $end, contentHash: $hash) {
    errors { message }
  }
}`);
const AddFigure = graphql(`mutation AddFigure($id: ID!, $limitation: ID!, $image: ID!) {
  addFigure(id: $id, limitationId: $limitation, imageId: $image) { errors { message } }
}`);

type Props = {
  chartId: string;
  limitation: { id: string; label: string; text: string };
  document: { id: string; shortName: string };
  onClose: () => void;
};

/**
 * A dialog that searches one reference for evidence. A quotation is selected, never typed, so it is exact.
 */
export function AddEvidence({ chartId, limitation, document, onClose }: Props) {
  const [mutate, busy] = useMutate();
  const [query, setQuery] = useState(limitation.text.replaceAll('"', "").slice(0, 500));
  const [first, setFirst] = useState(STEP);
  // A quotation is refused if its text has been corrected since the search, so the search is then run again.
  const [refusals, setRefusals] = useState(0);
  const found = useLive(
    Hits,
    { corpus: useCorpus().corpus, query, filter: { documentIds: [document.id] }, first },
    { live: false, round: `${useCorrectionRound()} ${refusals}` },
  );
  const row = { id: chartId, limitation: limitation.id };
  const close = ({ refusal }: { refusal?: string }) => (refusal ? setRefusals(refusals + 1) : onClose());
  return (
    <Modal
      opened
      onClose={onClose}
      size="60rem"
      title={
        <b>
          Evidence for {limitation.label} in {document.shortName}
        </b>
      }
    >
      <form action={(form) => setQuery(String(form.get("query")))}>
        <TextInput
          key={query}
          name="query"
          label="Search"
          description="Search this reference, and then select the words to quote."
          defaultValue={query}
          data-autofocus
        />
      </form>
      <Await on={found}>
        {({ searchResults: { hits } }) =>
          hits.length ? (
            hits.map((hit) =>
              hit.image ? (
                <Hit key={hit.image.id} hit={hit}>
                  <Button
                    size="xs"
                    disabled={busy}
                    onClick={() => mutate(AddFigure, { ...row, image: hit.image?.id ?? "" }).then(close)}
                  >
                    Add figure
                  </Button>
                </Hit>
              ) : (
                <Passage
                  key={hit.chunk?.id}
                  hit={hit}
                  busy={busy}
                  onAdd={(span) =>
                    mutate(AddQuotation, {
                      ...row,
                      document: document.id,
                      hash: hit.citation.document.contentHash,
                      ...span,
                    }).then(close)
                  }
                />
              ),
            )
          ) : (
            <Empty title="Nothing was found" />
          )
        }
      </Await>
      {found.data?.searchResults.truncated && (
        <MoreHits shown={found.data.searchResults.hits.length} first={first} step={STEP} onAsk={setFirst} />
      )}
    </Modal>
  );
}

function Passage({ hit, busy, onAdd }: { hit: HitFragment; busy: boolean; onAdd: (span: Span) => void }) {
  const text = useRef<HTMLParagraphElement>(null);
  const selection = useSelection(text);
  const doubts = hit.chunk?.citation.doubts ?? [];
  const [offset, cited] = [
    hit.chunk?.start ?? 0,
    { start: hit.citation.start ?? 0, end: hit.citation.end ?? 0 },
  ];
  return (
    <article className="item">
      <Group justify="space-between" mb={4}>
        <Cite of={hit.citation} short />
        <Button
          size="xs"
          variant={selection ? "filled" : "default"}
          disabled={busy}
          onClick={() => onAdd(selection ?? cited)}
        >
          {selection ? "Add the selection" : "Add the highlighted text"}
        </Button>
      </Group>
      <Text className="prose" data-start={offset} ref={text}>
        <Marked
          text={hit.text}
          spans={[cited]}
          doubts={doubts}
          certified={hit.chunk?.citation.certified}
          offset={offset}
        />
      </Text>
      <DoubtNote of={doubts} />
    </article>
  );
}

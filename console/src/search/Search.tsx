import { Button, Code, Group, Select, Text, TextInput } from "@mantine/core";
import { SearchIcon } from "lucide-react";
import { useState } from "react";
import { useLive } from "../api/hooks";
import { useCorpus, useParam } from "../corpus";
import { graphql } from "../gql";
import type { DocumentKind, HitKind, SectionKind } from "../gql/graphql";
import { useCorrectionRound } from "../parts/Doubts";
import { useDocumentChoices } from "../parts/documentChoices";
import { Await, Empty, Notice } from "../parts/states";
import { Pane, View } from "../parts/View";
import { DOCUMENT_KINDS, options } from "../words";
import { Hit, Hits } from "./Hit";
import { MoreHits } from "./MoreHits";

const SearchNotice = graphql(`query SearchNotice($corpus: String!) { searchNotice(corpus: $corpus) }`);

const SECTIONS: SectionKind[] = ["ABSTRACT", "BACKGROUND", "SUMMARY", "DRAWINGS", "DESCRIPTION", "CLAIMS"];
const STEP = 20;
const listOf = <Value extends string>(value: string) => (value ? [value as Value] : null);

export function Search() {
  const { corpus } = useCorpus();
  const [query, setQuery] = useParam("q");
  const [document, setDocument] = useParam("document");
  const [kind, setKind] = useParam("kind");
  const [section, setSection] = useParam("section");
  const [only, setOnly] = useParam("only");
  const [before, setBefore] = useParam("before");
  const [shown, setShown] = useParam("first");
  const first = Number(shown) || STEP;
  const filter = {
    documentIds: listOf(document),
    kinds: listOf<DocumentKind>(kind),
    sections: listOf<SectionKind>(section),
    only: (only as HitKind) || null,
    publishedBefore: before || null,
  };
  const notice = useLive(SearchNotice, { corpus }).data?.searchNotice;
  // The hits are not live, so that they stay still while being read. They are refetched when the search is
  // submitted again, after a correction, or when the notice that search is incomplete appears or clears.
  const [asked, setAsked] = useState(0);
  const round = `${asked} ${Boolean(notice)} ${useCorrectionRound()}`;
  const found = useLive(Hits, { corpus, query, filter, first }, { live: false, pause: !query, round });
  function submit(form: FormData) {
    if (form.get("q") === query) setAsked(asked + 1);
    else setQuery(String(form.get("q")));
  }
  const documents = useDocumentChoices();
  return (
    <View
      title="Search"
      below={
        <>
          <form action={submit}>
            <Group gap="xs" mt="xs" maw={900}>
              <TextInput
                key={query}
                name="q"
                type="search"
                aria-label="Query"
                defaultValue={query}
                leftSection={<SearchIcon size={16} />}
                flex={1}
                autoFocus
              />
              <Button type="submit">Search</Button>
            </Group>
          </form>
          <Group gap="xs" mt="xs">
            <Select
              size="xs"
              aria-label="Document"
              placeholder="Any document"
              searchable
              limit={50}
              data={documents}
              value={document || null}
              onChange={setDocument}
            />
            <Select
              size="xs"
              w={140}
              aria-label="Kind"
              placeholder="Any kind"
              data={options(DOCUMENT_KINDS)}
              value={kind || null}
              onChange={setKind}
            />
            <Select
              size="xs"
              w={140}
              aria-label="Section"
              placeholder="Any section"
              data={options(SECTIONS)}
              value={section || null}
              onChange={setSection}
            />
            <Select
              size="xs"
              w={170}
              aria-label="Passages or figures"
              placeholder="Passages and figures"
              data={options(["PASSAGE", "FIGURE"])}
              value={only || null}
              onChange={setOnly}
            />
            <Text size="xs" component="label" htmlFor="before">
              Published before
            </Text>
            <TextInput
              id="before"
              size="xs"
              type="date"
              defaultValue={before}
              onChange={(event) => setBefore(event.target.value)}
            />
          </Group>
        </>
      }
    >
      {notice && <Notice>{notice}</Notice>}
      {query ? (
        <Await on={found}>
          {({ searchResults: { hits, truncated } }) => (
            <Pane label="Results">
              {hits.map((hit) => (
                <Hit key={hit.chunk?.id ?? hit.image?.id} hit={hit} />
              ))}
              {!hits.length && (
                <Empty title="Nothing was found">
                  Try fewer filters, or the words without quotation marks.
                </Empty>
              )}
              {truncated && (
                <MoreHits
                  shown={hits.length}
                  first={first}
                  step={STEP}
                  onAsk={(more) => setShown(String(more))}
                />
              )}
            </Pane>
          )}
        </Await>
      ) : (
        <Empty title="Search passages and figures">
          Describe what you want in your own words. You can also search for an <Code>"exact phrase"</Code>,
          for words near each other, as in <Code>valve w/5 spring</Code>, or for a numbered part, as in{" "}
          <Code>valve 104</Code>.
        </Empty>
      )}
    </View>
  );
}

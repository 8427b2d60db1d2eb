import { useEffect } from "react";
import { usePages } from "../api/hooks";
import { useCorpus } from "../corpus";
import { graphql } from "../gql";

const Names = graphql(`query DocumentNames($corpus: String!, $after: String) {
  documents(corpus: $corpus, first: 500, after: $after, orderBy: FILENAME) {
    totalCount
    pageInfo { hasNextPage endCursor }
    nodes { id filename shortName kind }
  }
}`);

/** Return every document in the corpus, as the options of a select. */
export function useDocumentChoices() {
  const { data, more } = usePages(Names, { corpus: useCorpus().corpus }, (found) => found.documents);
  useEffect(() => more?.(), [more]);
  return (data?.items ?? []).map(({ id, filename, shortName, kind }) => ({
    value: id,
    label: shortName === filename ? filename : `${shortName} (${filename})`,
    isPatent: kind === "PATENT",
  }));
}

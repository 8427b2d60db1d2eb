import { Button, Group } from "@mantine/core";
import { NavLink, Outlet, useOutletContext, useParams } from "react-router";
import { useLive } from "../api/hooks";
import { useCorpus } from "../corpus";
import { graphql } from "../gql";
import type { DocumentHeadFragment } from "../gql/graphql";
import { Actions } from "../parts/Actions";
import { Blockers, hasBlockers } from "../parts/Blockers";
import { Legends } from "../parts/Cite";
import { HistoryButton, LinkButton } from "../parts/LinkButton";
import { Status } from "../parts/Status";
import { Await, Missing, Notice } from "../parts/states";
import { View } from "../parts/View";
import { count, sentenceCase } from "../words";
import { CorrectionNotices } from "./Corrections";
import { Designation } from "./Designation";
import { hasMoreThanText, ReadingNotices } from "./ReadingNotices";

const Head = graphql(`
  query DocumentHead($id: ID!) { document(id: $id) { ...DocumentHead } }
  fragment DocumentHead on Document {
    id filename shortName exhibit date kind state stateReason version legends url contentHash actions
    designationOverride legend withheldReason contentType
    ...Blockers
    ...ReadingNotices
    ...DocumentCorrections
    patent { title }
  }
`);

/** Return the open document, from within one of its tabs. */
export const useDocument = () => useOutletContext<DocumentHeadFragment>();

export function DocumentView() {
  const { id = "" } = useParams();
  return (
    <Await on={useLive(Head, { id })}>
      {({ document }) => (document ? <Loaded document={document} /> : <Missing what="document" />)}
    </Await>
  );
}

function Loaded({ document }: { document: DocumentHeadFragment }) {
  const { to, may } = useCorpus();
  const { id, filename, shortName, kind, state, patent, tasks } = document;
  const tabs = [
    ["", "Read"],
    ["figures", "Figures"],
    patent && ["claims", "Claims"],
    ["record", "Details"],
    document.corrections.totalCount > 0 && ["corrections", "Corrections"],
    hasMoreThanText(document) && ["besides", "Besides the text"],
    ["graph", "Knowledge graph"],
  ];
  const facts = [kind && sentenceCase(kind), shortName !== filename && filename, patent?.title];
  return (
    <View
      title={shortName}
      about={
        <>
          <Status of={state} /> · {facts.filter(Boolean).join(" · ")}
          <Legends of={document.legends} />
        </>
      }
      tools={
        <>
          {tasks.nodes[0] && (
            <LinkButton to={`${to("review", tasks.nodes[0].id)}?document=${id}`}>
              Review {count(tasks.totalCount, "task")}
            </LinkButton>
          )}
          <Actions
            of={document}
            only={["FORCE_READY", "RETRY", "UNLOCK", "CANCEL", "REPROCESS", "EXTEND", "ABORT"]}
          />
          {may("MANAGER") && <Designation of={document} />}
          <HistoryButton id={id} />
          {document.url && (
            <Button component="a" href={document.url} size="xs" variant="default">
              Download original
            </Button>
          )}
        </>
      }
      below={
        <Group component="nav" aria-label="Document" gap={20} mt="xs" mb={-13}>
          {tabs.map(
            (tab) =>
              tab && (
                <NavLink
                  key={tab[1]}
                  to={to("documents", id, ...tab.slice(0, tab[0] ? 1 : 0))}
                  end
                  className="tab"
                >
                  {tab[1]}
                </NavLink>
              ),
          )}
        </Group>
      }
    >
      {hasBlockers(document) ? (
        <Notice>
          <Blockers of={document} />. {document.stateReason}
        </Notice>
      ) : (
        (state === "FAILED" || state === "BLOCKED") && (
          <Notice tone={state === "FAILED" ? "bad" : "waiting"}>{document.stateReason}</Notice>
        )
      )}
      {document.withheldReason && <Notice>{document.withheldReason}</Notice>}
      <ReadingNotices of={document} />
      <CorrectionNotices of={document} />
      <Outlet context={document} />
    </View>
  );
}

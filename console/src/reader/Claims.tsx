import { Button, Group, Stack, Text, Title } from "@mantine/core";
import { useRef } from "react";
import { Link } from "react-router";
import { useLive, useMutate } from "../api/hooks";
import { useCorpus, useParam } from "../corpus";
import { graphql } from "../gql";
import type { ClaimNodeFragment, SupportedFragment } from "../gql/graphql";
import { Cite } from "../parts/Cite";
import { CorrectButton, DoubtNote } from "../parts/Doubts";
import { LinkButton } from "../parts/LinkButton";
import { Quoted } from "../parts/Marked";
import { Figure } from "../parts/Picture";
import { useSelection } from "../parts/selection";
import { Await, Empty, Notice } from "../parts/states";
import { Pane } from "../parts/View";
import { sentenceCase } from "../words";
import { useDocument } from "./DocumentView";

const Tree = graphql(`
  query ClaimTree($id: ID!) {
    document(id: $id) { patent { discrepancies missingClaims certificateOfCorrection { start } claims { ...ClaimNode } } }
  }
  fragment ClaimNode on Claim { id number status dependsOn citation { markedText } }
`);
const Limitations = graphql(`
  query Limitations($id: ID!) { node(id: $id) { ... on Claim { __typename limitations { ...Supported } } } }
  fragment Supported on Limitation {
    id label
    citation { ...Quoted document { contentHash } }
    support {
      passages { reason citation { ...Quoted } }
      figures { reason image { ...Figure citation { ...Cite } } }
    }
  }
`);
const Split = graphql(
  `mutation Split($id: ID!, $at: Int!, $hash: String) {
  splitLimitation(id: $id, at: $at, contentHash: $hash) { errors { message } }
}`,
);
const Merge = graphql(`mutation Merge($id: ID!) { mergeLimitation(id: $id) { errors { message } } }`);

export function Claims() {
  const { id } = useDocument();
  const [number] = useParam("claim");
  return (
    <Await on={useLive(Tree, { id })}>
      {({ document }) => {
        const patent = document?.patent;
        const chosen = patent?.claims.find((each) => each.number === Number(number)) ?? patent?.claims[0];
        if (!patent || !chosen) return <Empty title="No numbered claims were found" />;
        return (
          <>
            {patent.certificateOfCorrection && (
              <Notice>
                This patent has a certificate of correction. The claims are as printed, and the changes that
                were read from it are shown beside their words. Check them against the certificate.
              </Notice>
            )}
            {patent.missingClaims.length > 0 && (
              <Notice>Claims that were not found: {patent.missingClaims.join(", ")}.</Notice>
            )}
            {patent.discrepancies.map((each) => (
              <Notice key={each}>{each}</Notice>
            ))}
            <div className="panes">
              <Pane label="Claim tree" className="side">
                <Branch claims={patent.claims} chosen={chosen.number} />
              </Pane>
              <Pane label={`Claim ${chosen.number}`}>
                <Claim claim={chosen} />
              </Pane>
            </div>
          </>
        );
      }}
    </Await>
  );
}

type BranchProps = { claims: ClaimNodeFragment[]; chosen: number; parent?: number; depth?: number };

/**
 * The claims that depend on `parent`, as a tree. A multiple dependent claim is listed under its first parent.
 */
function Branch({ claims, chosen, parent, depth = 0 }: BranchProps) {
  const parentOf = (claim: ClaimNodeFragment) =>
    claim.dependsOn.find((number) => number < claim.number && claims.some((each) => each.number === number));
  const own = claims.filter((each) => parentOf(each) === parent);
  if (!own.length) return null;
  return (
    <ul style={{ listStyle: "none", margin: 0, padding: 0 }}>
      {own.map((claim) => (
        <li key={claim.id}>
          <Link
            to={`?claim=${claim.number}`}
            className="item"
            aria-current={claim.number === chosen}
            style={{ paddingLeft: 16 + 18 * depth }}
          >
            <Text size="sm" fw={depth ? 400 : 600} lineClamp={2}>
              {claim.status === "CANCELED"
                ? `${claim.number}. (Canceled)`
                : claim.citation.markedText?.slice(0, 200)}
            </Text>
          </Link>
          <Branch claims={claims} chosen={chosen} parent={claim.number} depth={depth + 1} />
        </li>
      ))}
    </ul>
  );
}

const doubtsOf = ({ citation, support }: SupportedFragment) => [
  ...citation.doubts,
  ...support.passages.flatMap((each) => each.citation.doubts),
];

function Claim({ claim }: { claim: ClaimNodeFragment }) {
  const { to, may } = useCorpus();
  const { id } = useDocument();
  const kind = claim.dependsOn.length ? `Depends on ${claim.dependsOn.join(", ")}` : "Independent";
  return (
    <>
      <Group className="item" px={24}>
        <Title order={2}>Claim {claim.number}</Title>
        <Text size="sm" c="dimmed" flex={1}>
          {[
            kind,
            claim.status && sentenceCase(claim.status),
            may("REVIEWER") && "To split a limitation, select the word that starts its second part.",
          ]
            .filter(Boolean)
            .join(" · ")}
        </Text>
        {may("REVIEWER") && (
          <LinkButton to={`${to("charts")}?patent=${id}&claims=${claim.number}`}>Chart this claim</LinkButton>
        )}
      </Group>
      <Await on={useLive(Limitations, { id: claim.id })}>
        {({ node }) =>
          node?.__typename === "Claim" && (
            <>
              {node.limitations.map((each, at, all) => (
                <Limitation key={each.id} limitation={each} isLast={at + 1 === all.length} />
              ))}
              <DoubtNote of={node.limitations.flatMap(doubtsOf)} px={24} py="xs" />
            </>
          )
        }
      </Await>
    </>
  );
}

function Limitation({ limitation, isLast }: { limitation: SupportedFragment; isLast: boolean }) {
  const { id, label, citation, support } = limitation;
  const { may } = useCorpus();
  const [mutate, busy] = useMutate();
  const words = useRef<HTMLParagraphElement>(null);
  const selection = useSelection(words);
  const at = selection ? selection.start - (citation.start ?? 0) : 0;
  const [figure, ...others] = support.figures;
  return (
    <div className="spread" style={{ gridTemplateColumns: "2fr 3fr" }}>
      <Stack gap={6}>
        <Group gap="xs">
          <Text fw={650}>{label}</Text>
          <Cite of={citation} short />
        </Group>
        <Text className="prose" data-start={citation.start} ref={words}>
          <Quoted of={citation} />
        </Text>
        {may("REVIEWER") && (
          <Group gap={6}>
            {at > 0 && (
              <Button
                size="xs"
                loading={busy}
                onClick={() =>
                  mutate(Split, { id, at, hash: citation.document.contentHash }).then(() =>
                    getSelection()?.empty(),
                  )
                }
              >
                Split here
              </Button>
            )}
            {selection && <CorrectButton documentId={citation.document.id} {...selection} />}
            {!isLast && (
              <Button size="xs" variant="default" disabled={busy} onClick={() => mutate(Merge, { id })}>
                Merge with next
              </Button>
            )}
          </Group>
        )}
      </Stack>
      <Stack gap="sm">
        {support.passages.length > 1 && (
          <Text size="xs" c="dimmed">
            The {support.passages.length} best-matching passages. Use Search to find others.
          </Text>
        )}
        {support.passages.map(({ citation, reason }) => (
          <div key={citation.start} title={reason}>
            <span className="prose">
              “<Quoted of={citation} />”{" "}
            </span>
            <Cite of={citation} short />
          </div>
        ))}
        {!support.passages.length && (
          <Text size="sm" c="dimmed">
            No passage of the description shares enough words with this limitation.
          </Text>
        )}
        {figure && (
          <>
            <Figure image={figure.image} maxHeight="260px" />
            <Text size="sm" c="dimmed">
              <Cite of={figure.image.citation} short /> {figure.reason}
            </Text>
            <Group gap="xs">
              {others.map(({ image }) => (
                <Cite key={image.id} of={image.citation} short />
              ))}
            </Group>
          </>
        )}
      </Stack>
    </div>
  );
}

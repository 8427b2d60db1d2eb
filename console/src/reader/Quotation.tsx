import { Box, Button, Group, Text } from "@mantine/core";
import { useClipboard } from "@mantine/hooks";
import { useEffect, useEffectEvent } from "react";
import { useLive } from "../api/hooks";
import { graphql } from "../gql";
import { Legends } from "../parts/Cite";
import { CorrectButton, DOUBT_NOTE, DoubtNote } from "../parts/Doubts";
import { Quoted, type Span } from "../parts/Marked";
import { certifiedNotes } from "./Certified";
import { useDocument } from "./DocumentView";

const Excerpt = graphql(`query Excerpt($id: ID!, $start: Int!, $end: Int!) {
  document(id: $id) { nameInDoubt excerpt(start: $start, end: $end) { ...Quoted markedText } }
}`);

const NAME_NOTE = "The name in this cite may have been misread. Check it against the front page.";

/**
 * The bar that copies the selection with its cite. The words come from the server, so no interface text gets
 * in.
 */
export function Quotation({ span }: { span: Span }) {
  const { id } = useDocument();
  const { data, error } = useLive(Excerpt, { id, ...span }, { live: false });
  const clipboard = useClipboard({ timeout: 3000 });
  const cite = data?.document?.excerpt;
  const legends = cite?.legends.map((each) => ` [${each}]`).join("");
  const note = cite?.doubts.length ? ` (${DOUBT_NOTE})` : "";
  const nameNote = data?.document?.nameInDoubt ? ` (${NAME_NOTE})` : "";
  const quotation =
    cite && `“${cite.markedText}” ${cite.full}.${legends}${note}${nameNote}${certifiedNotes(cite.certified)}`;
  const copy = useEffectEvent(clipboard.copy);
  useEffect(() => {
    if (!quotation) return;
    copy(quotation);
    // Make Ctrl-C copy the same quotation. Some browsers allow no other access to the clipboard.
    const onCopy = (event: ClipboardEvent) => {
      if (event.target instanceof HTMLInputElement) return;
      event.clipboardData?.setData("text/plain", quotation);
      event.preventDefault();
    };
    addEventListener("copy", onCopy);
    return () => removeEventListener("copy", onCopy);
  }, [quotation]);
  return (
    <Group
      role="status"
      px={24}
      py={10}
      wrap="nowrap"
      className="washed"
      style={{ borderTop: "1px solid var(--line)" }}
    >
      <Box flex={1} miw={0}>
        <Text className="prose" truncate>
          {cite ? (
            <>
              “<Quoted of={{ ...cite, text: cite.text?.slice(0, 300).replace(/\s/g, " ") }} />”
            </>
          ) : (
            (error ?? "…")
          )}
        </Text>
        <DoubtNote of={cite?.doubts ?? []} />
      </Box>
      <Text size="sm" fw={600}>
        {cite?.full}
        <Legends of={cite?.legends ?? []} />
      </Text>
      <CorrectButton documentId={id} {...span} />
      <Button
        size="xs"
        variant="default"
        disabled={!quotation}
        onClick={() => clipboard.copy(quotation ?? "")}
      >
        {clipboard.error ? "Press Ctrl-C" : clipboard.copied ? "Copied" : "Copy"}
      </Button>
    </Group>
  );
}

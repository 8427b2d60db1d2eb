import { Button, NativeSelect, Textarea } from "@mantine/core";
import { useState } from "react";
import { useChange } from "../api/hooks";
import { graphql } from "../gql";
import type { DocumentHeadFragment } from "../gql/graphql";
import { Ask } from "../parts/Ask";

const Designate = graphql(`mutation Designate($id: ID!, $designated: Boolean, $reason: String!) {
  designateDocument(id: $id, designated: $designated, reason: $reason) { errors { message } }
}`);

/** Lets a manager say whether a document is designated, whatever its legends. */
export function Designation({ of: { id, legend, designationOverride } }: { of: DocumentHeadFragment }) {
  const [change] = useChange();
  const [asking, setAsking] = useState(false);
  async function save(field: (name: string) => string) {
    const designated: boolean | null = JSON.parse(field("designated"));
    return (await change(Designate, { id, designated, reason: field("reason") }, { quiet: true })).refusal;
  }
  return (
    <>
      <Button size="xs" variant="default" onClick={() => setAsking(true)}>
        Designation
      </Button>
      {asking && (
        <Ask
          title="Set the designation"
          about="A designated document goes to no outside model, unless its corpus allows that."
          onClose={() => setAsking(false)}
          onSubmit={save}
        >
          <NativeSelect
            name="designated"
            label="This document is"
            defaultValue={JSON.stringify(designationOverride ?? null)}
            data={[
              { value: "null", label: `As its legend says: ${legend ?? "it has none"}` },
              { value: "true", label: "Designated" },
              { value: "false", label: "Not designated" },
            ]}
          />
          <Textarea name="reason" label="Reason" required />
        </Ask>
      )}
    </>
  );
}

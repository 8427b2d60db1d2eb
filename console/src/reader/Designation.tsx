import { Button, NativeSelect, Textarea } from "@mantine/core";
import { useState } from "react";
import { useMutate } from "../api/hooks";
import { graphql } from "../gql";
import type { DocumentHeadFragment } from "../gql/graphql";
import { FormDialog } from "../parts/FormDialog";

const Designate = graphql(`mutation Designate($id: ID!, $designated: Boolean, $reason: String!) {
  designateDocument(id: $id, designated: $designated, reason: $reason) { errors { message } }
}`);

/** A button and dialog with which a manager marks a document as designated or not, overriding its legends. */
export function Designation({ of: { id, legend, designationOverride } }: { of: DocumentHeadFragment }) {
  const [mutate] = useMutate();
  const [asking, setAsking] = useState(false);
  async function save(field: (name: string) => string) {
    const designated: boolean | null = JSON.parse(field("designated"));
    return (await mutate(Designate, { id, designated, reason: field("reason") }, { quiet: true })).refusal;
  }
  return (
    <>
      <Button size="xs" variant="default" onClick={() => setAsking(true)}>
        Designation
      </Button>
      {asking && (
        <FormDialog
          title="Set the designation"
          about="A designated (confidential) document is not sent to outside AI models, unless this corpus allows that."
          onClose={() => setAsking(false)}
          onSubmit={save}
        >
          <NativeSelect
            name="designated"
            label="This document is"
            defaultValue={JSON.stringify(designationOverride ?? null)}
            data={[
              { value: "null", label: `Governed by its confidentiality legend: ${legend ?? "none found"}` },
              { value: "true", label: "Designated" },
              { value: "false", label: "Not designated" },
            ]}
          />
          <Textarea name="reason" label="Reason" required />
        </FormDialog>
      )}
    </>
  );
}

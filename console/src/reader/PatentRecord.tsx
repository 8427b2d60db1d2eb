import { Button, Group, Select, Stack, Table, Text, Textarea, TextInput, Title } from "@mantine/core";
import { useState } from "react";
import { useLive, useMutate } from "../api/hooks";
import { useCorpus } from "../corpus";
import { graphql } from "../gql";
import type { DocumentChanges, DocumentKind, FactFragment, PatentField } from "../gql/graphql";
import { Reason } from "../parts/Actions";
import { Cite } from "../parts/Cite";
import { DoubtMark, DoubtNote } from "../parts/Doubts";
import { FormDialog } from "../parts/FormDialog";
import { Quoted } from "../parts/Marked";
import { Await, Notice } from "../parts/states";
import { Pane } from "../parts/View";
import { DOCUMENT_KINDS, options, sentenceCase } from "../words";
import { useDocument } from "./DocumentView";

const Facts = graphql(`
  query Facts($id: ID!) {
    document(id: $id) { patent { discrepancies facts { ...Fact } undescribedNumerals undrawnParts { numeral name } } }
  }
  fragment Fact on PatentFact { field value correctedBy citation { ...Quoted } }
`);
const Edit = graphql(`mutation EditDocument($id: ID!, $changes: DocumentChanges!) {
  editDocument(id: $id, changes: $changes) { errors { message } }
}`);
const Correct =
  graphql(`mutation Correct($id: ID!, $field: PatentField!, $values: [String!], $reason: String!) {
  correctPatent(id: $id, field: $field, values: $values, reason: $reason) { errors { message } }
}`);

const FIELDS: PatentField[] = [
  "NUMBER",
  "TITLE",
  "INVENTOR",
  "ASSIGNEE",
  "APPLICATION_NUMBER",
  "FILING_DATE",
  "PRIORITY_DATE",
  "PUBLICATION_DATE",
  "RELATED_APPLICATION",
  "ABSTRACT",
];

export function PatentRecord() {
  const { id } = useDocument();
  return (
    <Pane label="Details" className="padded">
      <Stack maw={960}>
        <Title order={2}>How this document is cited</Title>
        <Names />
        <Await on={useLive(Facts, { id })}>
          {({ document }) =>
            document?.patent && (
              <>
                <Title order={2} mt="md">
                  Front page
                </Title>
                {document.patent.discrepancies.map((each) => (
                  <Notice key={each}>{each}</Notice>
                ))}
                <DoubtNote of={document.patent.facts.flatMap(doubtsOf)} />
                <Table verticalSpacing="xs">
                  <Table.Tbody>
                    {FIELDS.map((field) => (
                      <Field
                        key={field}
                        field={field}
                        facts={document.patent?.facts.filter((each) => each.field === field) ?? []}
                      />
                    ))}
                  </Table.Tbody>
                </Table>
                <Title order={2} mt="md">
                  Reference numerals
                </Title>
                <Text size="sm">
                  <b>In the drawings, but not in the description:</b>{" "}
                  {document.patent.undescribedNumerals.join(", ") || "none"}
                </Text>
                <Text size="sm">
                  <b>In the description, but not in the drawings:</b>{" "}
                  {document.patent.undrawnParts.map((each) => `${each.name} ${each.numeral}`).join(", ") ||
                    "none"}
                </Text>
                <Text size="xs" c="dimmed">
                  Both lists rely on OCR of the drawings, so check them against the sheets.
                </Text>
              </>
            )
          }
        </Await>
      </Stack>
    </Pane>
  );
}

function Names() {
  const { id, shortName, exhibit, date, kind } = useDocument();
  const readOnly = !useCorpus().may("REVIEWER");
  const [mutate, busy] = useMutate();
  const [changes, setChanges] = useState<DocumentChanges>({});
  const now = { shortName, exhibit, date, kind, ...changes };
  const field = (name: "shortName" | "exhibit" | "date") => ({
    readOnly,
    value: now[name] ?? "",
    onChange: (event: React.ChangeEvent<HTMLInputElement>) =>
      setChanges({ ...changes, [name]: event.target.value || null }),
  });
  async function save(event: React.FormEvent) {
    event.preventDefault();
    if (!(await mutate(Edit, { id, changes })).refusal) setChanges({});
  }
  return (
    <form onSubmit={save}>
      <Group align="flex-end">
        <TextInput label="Short name" {...field("shortName")} />
        <TextInput label="Exhibit" w={110} {...field("exhibit")} />
        <TextInput label="Date" type="date" {...field("date")} />
        <Select
          label="Kind"
          data={options(DOCUMENT_KINDS)}
          value={now.kind}
          allowDeselect={false}
          readOnly={readOnly}
          onChange={(value) => setChanges({ ...changes, kind: value as DocumentKind })}
        />
        {Object.keys(changes).length > 0 && (
          <Button type="submit" loading={busy}>
            Save
          </Button>
        )}
      </Group>
    </form>
  );
}

const doubtsOf = ({ citation, correctedBy }: FactFragment) => (correctedBy ? [] : (citation?.doubts ?? []));

/** A fact's value. If it is in doubt and is not what is printed, as with a date, the printed words follow. */
function Value({ of: fact }: { of: FactFragment }) {
  const { value, citation } = fact;
  if (!citation || !doubtsOf(fact).length) return <span className="prose">{value}</span>;
  const printed = <Quoted of={citation} />;
  return (
    <span className="prose" style={{ whiteSpace: "normal" }}>
      {citation.text?.replace(/\s+/g, " ") === value ? (
        printed
      ) : (
        <>
          {value}
          <DoubtMark />, from “{printed}”
        </>
      )}
    </span>
  );
}

function Field({ field, facts }: { field: PatentField; facts: FactFragment[] }) {
  const { id } = useDocument();
  const { may } = useCorpus();
  const [mutate] = useMutate();
  const [isOpen, setOpen] = useState(false);
  const name = sentenceCase(field);
  async function submit(given: (name: string) => string) {
    const values = given("values")
      .split("\n")
      .filter((each) => each.trim());
    return (await mutate(Correct, { id, field, values, reason: given("reason") }, { quiet: true })).refusal;
  }
  return (
    <Table.Tr style={{ verticalAlign: "baseline" }}>
      <Table.Th scope="row" w={170} fw={550}>
        {name}
      </Table.Th>
      <Table.Td>
        {facts.map((fact) => (
          <div key={fact.value}>
            <Value of={fact} /> {fact.citation && <Cite of={fact.citation} short />}
            <Text span size="xs" c="dimmed">
              {fact.correctedBy && ` corrected by ${fact.correctedBy}`}
            </Text>
          </div>
        ))}
        {!facts.length && (
          <Text size="sm" c="dimmed">
            Not found
          </Text>
        )}
      </Table.Td>
      <Table.Td w={90}>
        {may("REVIEWER") && (
          <Button
            size="compact-xs"
            variant="default"
            aria-label={`Correct ${name}`}
            onClick={() => setOpen(true)}
          >
            Correct
          </Button>
        )}
        {isOpen && (
          <FormDialog
            title={`Correct: ${name}`}
            confirm="Save"
            onClose={() => setOpen(false)}
            onSubmit={submit}
          >
            <Textarea
              name="values"
              label="Value"
              description="One value per line. Write dates as 1994-07-26."
              autosize
              minRows={2}
              defaultValue={facts.map((each) => each.value).join("\n")}
              data-autofocus
            />
            <Reason />
          </FormDialog>
        )}
      </Table.Td>
    </Table.Tr>
  );
}

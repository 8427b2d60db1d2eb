import { Button, Checkbox, Group, Stack, Table, Text, TextInput, Title } from "@mantine/core";
import { useState } from "react";
import { useLive, useMutate } from "../api/hooks";
import { useCorpus } from "../corpus";
import { graphql } from "../gql";
import type { ModelRulesFragment } from "../gql/graphql";
import { FormDialog } from "../parts/FormDialog";
import { Await, Missing } from "../parts/states";
import { Pane, View } from "../parts/View";

const Rules = graphql(`
  query ModelRules($corpus: String!) { corpus(name: $corpus) { ...ModelRules } }
  fragment ModelRules on Corpus {
    outsideModels designatedToOutsideModels budgetUsd budgetTokens spentUsd spentTokens
    prices { model inputUsd outputUsd }
  }
`);
const Configure = graphql(`mutation ConfigureCorpus(
  $corpus: String!, $outside: Boolean, $designated: Boolean, $usd: Float, $tokens: Long, $prices: [ModelPriceInput!]
) {
  configureCorpus(
    corpus: $corpus, outsideModels: $outside, designatedToOutsideModels: $designated,
    budgetUsd: $usd, budgetTokens: $tokens, prices: $prices
  ) { errors { message } }
}`);

const AMOUNT = { type: "number", min: 0, step: "any" } as const;
const amount = (typed: string) => (typed === "" ? null : Number(typed));
const dollars = (usd: number) =>
  usd.toLocaleString("en-US", { style: "currency", currency: "USD", maximumFractionDigits: 4 });

type Props = { rules: ModelRulesFragment };

/** The view of a corpus's rules for language models. Everyone can see them, and a manager can change them. */
export function Models() {
  const { corpus } = useCorpus();
  const loaded = useLive(Rules, { corpus });
  return (
    <View title="Models" about="Which documents may be sent to AI models, and how much may be spent on them">
      <Pane label="Rules for models" className="padded">
        <Await on={loaded}>
          {({ corpus: rules }) =>
            rules ? (
              <Stack gap="xl" maw={640}>
                <OutsideModels rules={rules} />
                <Budget rules={rules} />
                <Prices rules={rules} />
              </Stack>
            ) : (
              <Missing what="corpus" />
            )
          }
        </Await>
      </Pane>
    </View>
  );
}

function OutsideModels({ rules }: Props) {
  const { corpus, may } = useCorpus();
  const [mutate] = useMutate();
  const [asking, setAsking] = useState(false);
  return (
    <Stack gap="sm">
      <Title order={2} size="h4">
        Outside models
      </Title>
      <Checkbox
        label="Allow outside models"
        description="An outside model is any AI model that is reached over a network, unless your administrator has declared it local."
        checked={rules.outsideModels}
        disabled={!may("MANAGER")}
        onChange={(event) => mutate(Configure, { corpus, outside: event.currentTarget.checked })}
      />
      <Checkbox
        label="Send designated documents to them too"
        description="A document is designated if it bears a confidentiality legend, or a manager has marked it confidential."
        checked={rules.designatedToOutsideModels}
        disabled={!may("MANAGER")}
        onChange={(event) =>
          event.currentTarget.checked ? setAsking(true) : mutate(Configure, { corpus, designated: false })
        }
      />
      {asking && (
        <FormDialog
          title="Send designated documents to outside models"
          about="Check that the protective order permits it. Material that has been held back is sent at once, and cannot be recalled. This is recorded under your name."
          confirm="Allow"
          danger
          onClose={() => setAsking(false)}
          onSubmit={async () =>
            (await mutate(Configure, { corpus, designated: true }, { quiet: true })).refusal
          }
        />
      )}
    </Stack>
  );
}

function Budget({ rules: { spentUsd, spentTokens, budgetUsd, budgetTokens } }: Props) {
  const { corpus, may } = useCorpus();
  const [mutate] = useMutate();
  const [asking, setAsking] = useState(false);
  async function save(field: (name: string) => string) {
    const budgets = { usd: amount(field("usd")), tokens: amount(field("tokens")) };
    return (await mutate(Configure, { corpus, ...budgets }, { quiet: true })).refusal;
  }
  return (
    <Stack gap="sm" align="flex-start">
      <Title order={2} size="h4">
        Budget
      </Title>
      <Text size="sm">
        Spent: {dollars(spentUsd)}
        {budgetUsd != null && ` of ${dollars(budgetUsd)}`}, and {spentTokens.toLocaleString()}
        {budgetTokens != null && ` of ${budgetTokens.toLocaleString()}`} tokens.
      </Text>
      {may("MANAGER") && (
        <Button variant="default" size="xs" onClick={() => setAsking(true)}>
          Set the budget
        </Button>
      )}
      {asking && (
        <FormDialog
          title="Set the budget"
          about="Model calls pause when either limit is reached. Leave a field empty for no limit."
          onClose={() => setAsking(false)}
          onSubmit={save}
        >
          <TextInput name="usd" label="Dollars" defaultValue={budgetUsd ?? ""} {...AMOUNT} />
          <TextInput name="tokens" label="Tokens" defaultValue={budgetTokens ?? ""} {...AMOUNT} step={1} />
        </FormDialog>
      )}
    </Stack>
  );
}

function Prices({ rules: { prices } }: Props) {
  const { corpus, may } = useCorpus();
  const [mutate] = useMutate();
  const [asking, setAsking] = useState(false);
  async function save(field: (name: string) => string) {
    const price = {
      model: field("model").trim(),
      inputUsd: amount(field("input")),
      outputUsd: amount(field("output")),
    };
    return (await mutate(Configure, { corpus, prices: [price] }, { quiet: true })).refusal;
  }
  return (
    <Stack gap="sm" align="flex-start">
      <Title order={2} size="h4">
        Prices
      </Title>
      <Text size="sm" c="dimmed">
        If the budget is only in dollars, a model whose price is unknown is not used until you set its price
        here.
      </Text>
      {prices.length > 0 && (
        <Table>
          <Table.Thead>
            <Table.Tr>
              <Table.Th>Model</Table.Th>
              <Table.Th>Per million input tokens</Table.Th>
              <Table.Th>Per million output tokens</Table.Th>
            </Table.Tr>
          </Table.Thead>
          <Table.Tbody>
            {prices.map(({ model, inputUsd, outputUsd }) => (
              <Table.Tr key={model}>
                <Table.Td>{model}</Table.Td>
                <Table.Td>{dollars(inputUsd)}</Table.Td>
                <Table.Td>
                  <Group justify="space-between">
                    {dollars(outputUsd)}
                    {may("MANAGER") && (
                      <Button
                        variant="subtle"
                        size="compact-xs"
                        aria-label={`Remove the price of ${model}`}
                        onClick={() => mutate(Configure, { corpus, prices: [{ model }] })}
                      >
                        Remove
                      </Button>
                    )}
                  </Group>
                </Table.Td>
              </Table.Tr>
            ))}
          </Table.Tbody>
        </Table>
      )}
      {may("MANAGER") && (
        <Button variant="default" size="xs" onClick={() => setAsking(true)}>
          Set a price
        </Button>
      )}
      {asking && (
        <FormDialog title="Set a price" onClose={() => setAsking(false)} onSubmit={save}>
          <TextInput name="model" label="Model" placeholder="openai/my-model" required data-autofocus />
          <TextInput name="input" label="Dollars per million input tokens" required {...AMOUNT} />
          <TextInput name="output" label="Dollars per million output tokens" required {...AMOUNT} />
        </FormDialog>
      )}
    </Stack>
  );
}

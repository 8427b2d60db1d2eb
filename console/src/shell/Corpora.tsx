import { Button, Group, Paper, Text, TextInput } from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import { Link, useNavigate } from "react-router";
import { useLive, useMutate } from "../api/hooks";
import { signOut } from "../api/session";
import { pathOf } from "../corpus";
import { graphql } from "../gql";
import { Await, Empty } from "../parts/states";
import { sentenceCase } from "../words";
import { CenteredPage } from "./SignIn";

const List = graphql(`query Corpora { viewer { admin } corpora { name role } }`);
const Create = graphql(
  `mutation CreateCorpus($name: String!) { createCorpus(name: $name) { errors { message } } }`,
);

export function Corpora() {
  useDocumentTitle("Corpora · Leadline");
  const navigate = useNavigate();
  const list = useLive(List, {});
  const [mutate, busy] = useMutate();
  async function create(form: FormData) {
    const name = String(form.get("name")).trim();
    if (!(await mutate(Create, { name })).refusal) navigate(pathOf(name));
  }
  return (
    <CenteredPage title="Choose a corpus">
      <Text size="sm" c="dimmed">
        A corpus holds the documents of one matter. Nothing is shared between corpora.
      </Text>
      <Await on={list}>
        {({ viewer, corpora }) => (
          <>
            <Paper withBorder>
              {corpora.map(({ name, role }) => (
                <Link key={name} to={pathOf(name)} className="item">
                  <Group justify="space-between">
                    <Text fw={550}>{name}</Text>
                    <Text size="xs" c="dimmed">
                      {sentenceCase(role ?? "")}
                    </Text>
                  </Group>
                </Link>
              ))}
              {!corpora.length && (
                <Empty title="No corpora yet">Ask an administrator for access to one.</Empty>
              )}
            </Paper>
            {viewer.admin && (
              <form action={create}>
                <Group align="flex-end" gap="xs">
                  <TextInput name="name" label="New corpus" required withAsterisk={false} flex={1} />
                  <Button type="submit" loading={busy}>
                    Create
                  </Button>
                </Group>
              </form>
            )}
          </>
        )}
      </Await>
      <Group gap="xs" grow>
        {list.data?.viewer.admin && (
          <Button component={Link} to="/access" variant="default" size="xs">
            Access log
          </Button>
        )}
        <Button variant="default" size="xs" onClick={() => signOut()}>
          Sign out
        </Button>
      </Group>
    </CenteredPage>
  );
}

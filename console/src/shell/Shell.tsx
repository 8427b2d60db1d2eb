import {
  ActionIcon,
  AppShell,
  Badge,
  Burger,
  Button,
  Group,
  NavLink,
  Text,
  useComputedColorScheme,
  useMantineColorScheme,
} from "@mantine/core";
import { useDisclosure, useDocumentTitle, useThrottledCallback } from "@mantine/hooks";
import { notifications } from "@mantine/notifications";
import {
  Bot,
  Braces,
  ChevronsUpDown,
  Files,
  Images,
  ListChecks,
  LogOut,
  Search,
  SunMoon,
  Table2,
} from "lucide-react";
import { Suspense, use, useEffect } from "react";
import { Link, Outlet, NavLink as RouterLink, useParams } from "react-router";
import { useSubscription } from "urql";
import { useLive } from "../api/hooks";
import { isOffline, refresh, signOut } from "../api/session";
import { ViewerContext } from "../api/viewer";
import { CorpusContext, pathOf } from "../corpus";
import { graphql } from "../gql";
import mark from "../mark.svg";
import { UnfinishedPurge } from "../parts/Purge";
import { Await, Loading, Missing, Notice } from "../parts/states";
import { Porch } from "./SignIn";

const Standing = graphql(`query Standing($corpus: String!) {
  viewer { name }
  corpus(name: $corpus) { name role }
  tasks(corpus: $corpus, first: 0) { totalCount }
}`);
const Changes = graphql(`subscription Changes($corpus: String!) { corpus(name: $corpus) { revision } }`);

const PLACES = [
  ["documents", "Documents", Files],
  ["review", "Review", ListChecks],
  ["search", "Search", Search],
  ["diagrams", "Diagrams", Images],
  ["charts", "Claim charts", Table2],
  ["models", "Models", Bot],
  ["api", "API", Braces],
] as const;
const LEAST_PAUSE = 700;

/** The server sends the corpus on every connection too, so what was missed while offline is fetched then. */
function useFreshness(corpus: string) {
  const [{ data }] = useSubscription({ query: Changes, variables: { corpus } });
  const offline = isOffline.useValue();
  const refreshSoon = useThrottledCallback(refresh, LEAST_PAUSE);
  useEffect(() => {
    if (data && !offline) refreshSoon();
  }, [data, offline, refreshSoon]);
  return offline;
}

export function Shell() {
  const { corpus = "" } = useParams();
  const viewer = use(ViewerContext);
  const isBarred = viewer && !viewer.admin && !viewer.grants.some((grant) => grant.corpus === corpus);
  return isBarred ? <NoAccess /> : <Matter corpus={corpus} />;
}

function NoAccess() {
  useDocumentTitle("No access · Leadline");
  useEffect(() => notifications.clean(), []);
  return (
    <Porch title="No access">
      <Text size="sm" c="dimmed" role="alert">
        Your token has no role in this corpus. Ask an administrator for one.
      </Text>
      <Button component={Link} to="/" variant="default">
        Choose a corpus
      </Button>
    </Porch>
  );
}

function Matter({ corpus }: { corpus: string }) {
  const standing = useLive(Standing, { corpus });
  const offline = useFreshness(corpus);
  const [opened, { toggle, close }] = useDisclosure();
  const waiting = standing.data?.tasks.totalCount;
  return (
    <AppShell navbar={{ width: 200, breakpoint: "sm", collapsed: { mobile: !opened } }}>
      <Burger
        opened={opened}
        onClick={toggle}
        hiddenFrom="sm"
        aria-label="Menu"
        pos="fixed"
        bottom={12}
        right={12}
        style={{ zIndex: 300 }}
      />
      <AppShell.Navbar p="xs" className="washed" onClick={close}>
        <Group gap={8} p="xs">
          <img src={mark} alt="" width={24} />
          <Text fw={650}>Leadline</Text>
        </Group>
        <Button
          component={Link}
          to="/"
          variant="default"
          justify="space-between"
          my="xs"
          rightSection={<ChevronsUpDown size={14} />}
          aria-label={`Corpus: ${corpus}`}
        >
          {corpus}
        </Button>
        <AppShell.Section grow>
          {PLACES.map(([path, label, Icon]) => (
            <NavLink
              key={path}
              component={RouterLink}
              to={`${pathOf(corpus)}/${path}`}
              label={label}
              leftSection={<Icon size={17} />}
              rightSection={path === "review" && waiting ? <Badge size="sm">{waiting}</Badge> : null}
            />
          ))}
        </AppShell.Section>
        <UnfinishedPurge corpus={corpus} />
        {offline && <Notice>Reconnecting… What you see may be out of date.</Notice>}
        <Account name={standing.data?.viewer.name} />
      </AppShell.Navbar>
      <AppShell.Main>
        <Await on={standing}>
          {({ corpus: found }) =>
            found?.role ? (
              <CorpusContext value={{ name: found.name, role: found.role }}>
                <Suspense fallback={<Loading />}>
                  <Outlet />
                </Suspense>
              </CorpusContext>
            ) : (
              <Missing what="corpus" />
            )
          }
        </Await>
      </AppShell.Main>
    </AppShell>
  );
}

function Account({ name }: { name?: string }) {
  const { setColorScheme } = useMantineColorScheme();
  const other = useComputedColorScheme() === "dark" ? "light" : "dark";
  return (
    <Group gap={4} p="xs" wrap="nowrap">
      <Text size="xs" c="dimmed" flex={1} truncate>
        {name}
      </Text>
      <ActionIcon
        variant="default"
        aria-label={`Use the ${other} scheme`}
        onClick={() => setColorScheme(other)}
      >
        <SunMoon size={16} />
      </ActionIcon>
      <ActionIcon variant="default" aria-label="Sign out" onClick={() => signOut()}>
        <LogOut size={16} />
      </ActionIcon>
    </Group>
  );
}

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
import { WordCorrector } from "../parts/Doubts";
import { UnfinishedPurge } from "../parts/Purge";
import { Await, Loading, Missing, Notice } from "../parts/states";
import { CenteredPage } from "./SignIn";

const CorpusSummary = graphql(`query CorpusSummary($corpus: String!) {
  viewer { name }
  corpus(name: $corpus) { name role }
  tasks(corpus: $corpus, first: 0) { totalCount }
}`);
const Changes = graphql(`subscription Changes($corpus: String!) { corpus(name: $corpus) { revision } }`);

const NAV_ITEMS = [
  ["documents", "Documents", Files],
  ["review", "Review", ListChecks],
  ["search", "Search", Search],
  ["diagrams", "Diagrams", Images],
  ["charts", "Claim charts", Table2],
  ["models", "Models", Bot],
  ["api", "API", Braces],
] as const;
const MIN_REFRESH_INTERVAL_MS = 700;

/**
 * Refresh all live queries whenever the corpus changes, and return whether the connection is down. The server
 * also sends the corpus on each reconnection, so changes that were missed while offline are fetched then.
 */
function useRefreshOnChange(corpus: string) {
  const [{ data }] = useSubscription({ query: Changes, variables: { corpus } });
  const offline = isOffline.useValue();
  const refreshSoon = useThrottledCallback(refresh, MIN_REFRESH_INTERVAL_MS);
  useEffect(() => {
    if (data && !offline) refreshSoon();
  }, [data, offline, refreshSoon]);
  return offline;
}

/** The navigation around every view of a corpus, or "No access" if the token has no role there. */
export function Shell() {
  const { corpus = "" } = useParams();
  const viewer = use(ViewerContext);
  const isBarred = viewer && !viewer.admin && !viewer.grants.some((grant) => grant.corpus === corpus);
  return isBarred ? <NoAccess /> : <CorpusShell corpus={corpus} />;
}

function NoAccess() {
  useDocumentTitle("No access · Leadline");
  useEffect(() => notifications.clean(), []);
  return (
    <CenteredPage title="No access">
      <Text size="sm" c="dimmed" role="alert">
        You do not have access to this corpus. Ask an administrator for a role in it.
      </Text>
      <Button component={Link} to="/" variant="default">
        Choose a corpus
      </Button>
    </CenteredPage>
  );
}

function CorpusShell({ corpus }: { corpus: string }) {
  const summary = useLive(CorpusSummary, { corpus });
  const offline = useRefreshOnChange(corpus);
  const [opened, { toggle, close }] = useDisclosure();
  const waiting = summary.data?.tasks.totalCount;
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
          {NAV_ITEMS.map(([path, label, Icon]) => (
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
        <Account name={summary.data?.viewer.name} />
      </AppShell.Navbar>
      <AppShell.Main>
        <Await on={summary}>
          {({ corpus: found }) =>
            found?.role ? (
              <CorpusContext value={{ name: found.name, role: found.role }}>
                <Suspense fallback={<Loading />}>
                  <WordCorrector>
                    <Outlet />
                  </WordCorrector>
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
        aria-label={`Use the ${other} theme`}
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

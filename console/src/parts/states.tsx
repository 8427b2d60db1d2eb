import { Alert, Button, Center, Loader, Stack, Text, Title } from "@mantine/core";
import type { ReactNode } from "react";
import type { Loaded } from "../api/hooks";
import { refresh } from "../api/session";

export function Loading() {
  return (
    <Center p="xl" flex={1} role="status" aria-label="Loading">
      <Loader size="sm" />
    </Center>
  );
}

export function Empty({ title, children }: { title: string; children?: ReactNode }) {
  return (
    <Stack align="center" justify="center" gap={6} p="xl" mih={220} flex={1} ta="center">
      <Title order={2}>{title}</Title>
      <Text c="dimmed" size="sm" maw={460} component="div">
        {children}
      </Text>
    </Stack>
  );
}

export function Notice({
  tone = "waiting",
  children,
}: {
  tone?: "waiting" | "bad" | "busy";
  children: ReactNode;
}) {
  const styles = {
    root: { background: "var(--wash)", borderLeft: `3px solid var(--${tone})`, flexShrink: 0 },
  };
  return (
    <Alert role={tone === "bad" ? "alert" : "status"} p="xs" pl="sm" radius={0} styles={styles}>
      {children}
    </Alert>
  );
}

/** A spinner or an error until data arrives, and then `children`. A later error leaves the data on screen. */
export function Await<Data>({ on, children }: { on: Loaded<Data>; children: (data: Data) => ReactNode }) {
  if (on.data) return children(on.data);
  if (!on.error) return <Loading />;
  return (
    <Empty title="This could not be loaded">
      <p role="alert">{on.error}</p>
      <Button variant="default" size="xs" onClick={refresh}>
        Try again
      </Button>
    </Empty>
  );
}

export const Missing = ({ what }: { what: string }) => (
  <Empty title={`There is no such ${what}`}>
    It may have been deleted, or belong to a corpus that you do not have access to.
  </Empty>
);

export function More({ load }: { load?: () => void }) {
  if (!load) return null;
  return (
    <Center p="md">
      <Button variant="default" size="xs" onClick={load}>
        Show more
      </Button>
    </Center>
  );
}

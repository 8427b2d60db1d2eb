import { Button, Center, Code, Group, PasswordInput, Stack, Text, Title } from "@mantine/core";
import type { ReactNode } from "react";
import { signIn, wasRefused } from "../api/session";
import mark from "../mark.svg";

/** The frame of the pages outside a corpus, such as sign-in: a narrow column under the logo and a title. */
export function CenteredPage({ title, children }: { title: string; children: ReactNode }) {
  return (
    <Center component="main" mih="100dvh" p="md">
      <Stack w={400}>
        <Group gap="xs">
          <img src={mark} alt="" width={30} />
          <Title order={1}>{title}</Title>
        </Group>
        {children}
      </Stack>
    </Center>
  );
}

export function SignIn() {
  const error = wasRefused() && "That token is unknown or revoked.";
  return (
    <CenteredPage title="Sign in to Leadline">
      <Text size="sm" c="dimmed">
        Open your sign-in link, or enter your access token. An administrator can create one with{" "}
        <Code>leadline token create</Code>. The token is kept in this browser until you sign out.
      </Text>
      <form
        action={(form) =>
          signIn(
            String(form.get("token"))
              .replace(/[^ -~]/g, "")
              .trim(),
          )
        }
      >
        <PasswordInput name="token" label="Token" required autoFocus autoComplete="off" error={error} />
        <Button type="submit" mt="md" fullWidth>
          Sign in
        </Button>
      </form>
    </CenteredPage>
  );
}

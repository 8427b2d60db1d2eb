import { Button, PasswordInput, TextInput } from "@mantine/core";
import { useState } from "react";
import { useChange } from "../api/hooks";
import { graphql } from "../gql";
import type { Action } from "../gql/graphql";
import { Ask } from "./Ask";
import { ACTS, type Act } from "./acts";

const Unlock = graphql(`mutation Unlock($id: ID!, $password: String!) {
  unlockDocument(id: $id, password: $password) { errors { message } }
}`);

export const Reason = () => (
  <TextInput
    name="reason"
    label="Reason"
    description="It goes into the audit trail."
    required
    data-autofocus
  />
);

type Props = { of: { id: string; actions: Action[] }; only?: Action[] };

/** A button for each act that the server says is open to this person now. */
export function Actions({ of: { id, actions }, only }: Props) {
  const [change] = useChange();
  const [asking, setAsking] = useState<Act | "UNLOCK">();
  const open = actions.filter((each): each is Act | "UNLOCK" => each in ACTS || each === "UNLOCK");
  const close = () => setAsking(undefined);
  const quiet = { quiet: true };
  return (
    <>
      {open
        .filter((each) => only?.includes(each) ?? true)
        .map((each) => (
          <Button key={each} size="xs" variant="default" onClick={() => setAsking(each)}>
            {each === "UNLOCK" ? "Unlock" : ACTS[each].label}
          </Button>
        ))}
      {asking === "UNLOCK" && (
        <Ask
          title="Unlock"
          about="An unlocked copy is stored. The password is not."
          onClose={close}
          onSubmit={async (field) =>
            (await change(Unlock, { id, password: field("password") }, quiet)).refusal
          }
        >
          <PasswordInput name="password" label="Password" required data-autofocus />
        </Ask>
      )}
      {asking && asking !== "UNLOCK" && (
        <Ask
          title={ACTS[asking].label}
          about={ACTS[asking].about}
          danger={asking === "PURGE"}
          onClose={close}
          onSubmit={async (field) =>
            (await change(ACTS[asking].mutation, { id, reason: field("reason") }, quiet)).refusal
          }
        >
          <Reason />
        </Ask>
      )}
    </>
  );
}

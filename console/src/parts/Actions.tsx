import { Button, PasswordInput, TextInput } from "@mantine/core";
import { useState } from "react";
import { useChange } from "../api/hooks";
import { graphql } from "../gql";
import type { Action } from "../gql/graphql";
import { Ask } from "./Ask";
import { ACTS } from "./acts";
import { AskToPurge } from "./Purge";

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

/** The acts that ask for more than a reason. */
const OWN_DIALOG = { UNLOCK: { label: "Unlock" }, PURGE: { label: "Purge" } };
const OFFERED = { ...ACTS, ...OWN_DIALOG };
type Offered = keyof typeof OFFERED;

type Props = { of: { id: string; actions: Action[] }; only?: Action[] };

/** A button for each act that the server says is open to this person now. */
export function Actions({ of: { id, actions }, only }: Props) {
  const [change] = useChange();
  const [asking, setAsking] = useState<Offered>();
  const open = actions.filter((each): each is Offered => each in OFFERED);
  const close = () => setAsking(undefined);
  const quiet = { quiet: true };
  return (
    <>
      {open
        .filter((each) => only?.includes(each) ?? true)
        .map((each) => (
          <Button key={each} size="xs" variant="default" onClick={() => setAsking(each)}>
            {OFFERED[each].label}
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
      {asking === "PURGE" && (
        <AskToPurge id={id} onClose={close}>
          <Reason />
        </AskToPurge>
      )}
      {asking && asking !== "UNLOCK" && asking !== "PURGE" && (
        <Ask
          title={ACTS[asking].label}
          about={ACTS[asking].about}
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

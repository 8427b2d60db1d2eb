import { Button, PasswordInput, TextInput } from "@mantine/core";
import { useState } from "react";
import { useMutate } from "../api/hooks";
import { graphql } from "../gql";
import type { Action } from "../gql/graphql";
import { FormDialog } from "./FormDialog";
import { PurgeDialog } from "./Purge";
import { SIMPLE_ACTIONS } from "./simpleActions";

const Unlock = graphql(`mutation Unlock($id: ID!, $password: String!) {
  unlockDocument(id: $id, password: $password) { errors { message } }
}`);

export const Reason = () => (
  <TextInput
    name="reason"
    label="Reason"
    description="Your reason is recorded in the audit trail."
    required
    data-autofocus
  />
);

/** The actions that need more than a reason, and so have a dialog of their own. */
const OWN_DIALOG = { UNLOCK: { label: "Unlock" }, PURGE: { label: "Purge" } };
const OFFERED = { ...SIMPLE_ACTIONS, ...OWN_DIALOG };
type Offered = keyof typeof OFFERED;

type Props = { of: { id: string; actions: Action[] }; only?: Action[] };

/**
 * A button for each action that the server allows this user to take on an entity, limited to `only` if given.
 */
export function Actions({ of: { id, actions }, only }: Props) {
  const [mutate] = useMutate();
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
        <FormDialog
          title="Unlock"
          about="Leadline keeps an unlocked copy of the PDF. It does not keep the password."
          onClose={close}
          onSubmit={async (field) =>
            (await mutate(Unlock, { id, password: field("password") }, quiet)).refusal
          }
        >
          <PasswordInput name="password" label="Password" required data-autofocus />
        </FormDialog>
      )}
      {asking === "PURGE" && (
        <PurgeDialog id={id} onClose={close}>
          <Reason />
        </PurgeDialog>
      )}
      {asking && asking !== "UNLOCK" && asking !== "PURGE" && (
        <FormDialog
          title={SIMPLE_ACTIONS[asking].label}
          about={SIMPLE_ACTIONS[asking].about}
          onClose={close}
          onSubmit={async (field) =>
            (await mutate(SIMPLE_ACTIONS[asking].mutation, { id, reason: field("reason") }, quiet)).refusal
          }
        >
          <Reason />
        </FormDialog>
      )}
    </>
  );
}

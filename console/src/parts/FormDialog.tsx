import { Button, Group, Modal, Stack, Text } from "@mantine/core";
import { type FormEvent, type ReactNode, useState } from "react";
import { Notice } from "./states";

type Props = {
  title: string;
  about?: ReactNode;
  confirm?: string;
  danger?: boolean;
  onClose: () => void;
  /**
   * Submit the form, and return the error message if any. On an error the dialog stays open, with its input.
   */
  onSubmit: (field: (name: string) => string) => Promise<string | undefined>;
  children?: ReactNode;
};

/** A modal form that closes once it has been submitted successfully. */
export function FormDialog({ title, about, confirm = title, danger, onClose, onSubmit, children }: Props) {
  const [state, setState] = useState<{ busy?: boolean; refusal?: string }>({});
  async function submit(event: FormEvent<HTMLFormElement>) {
    event.preventDefault();
    event.stopPropagation();
    const form = new FormData(event.currentTarget);
    setState({ busy: true });
    const refusal = await onSubmit((name) => String(form.get(name) ?? ""));
    if (refusal) setState({ refusal });
    else onClose();
  }
  return (
    <Modal opened onClose={onClose} title={<b>{title}</b>} size="lg" closeOnClickOutside={false}>
      <form onSubmit={submit}>
        <Stack>
          {about && <Text size="sm">{about}</Text>}
          {children}
          {state.refusal && <Notice tone="bad">{state.refusal}</Notice>}
          <Group justify="flex-end" gap="xs">
            <Button variant="default" onClick={onClose}>
              Back
            </Button>
            <Button
              type="submit"
              loading={state.busy}
              color={danger ? "red.9" : undefined}
              data-autofocus={!children || undefined}
            >
              {confirm}
            </Button>
          </Group>
        </Stack>
      </form>
    </Modal>
  );
}

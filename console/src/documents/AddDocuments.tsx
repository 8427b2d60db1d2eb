import { Button, FileButton, Textarea } from "@mantine/core";
import { Dropzone } from "@mantine/dropzone";
import { notifications } from "@mantine/notifications";
import { useRef, useState } from "react";
import { useMutate } from "../api/hooks";
import { authorization } from "../api/session";
import { useCorpus } from "../corpus";
import { graphql } from "../gql";
import { FormDialog } from "../parts/FormDialog";
import { Empty } from "../parts/states";
import { count } from "../words";

const IngestUrls = graphql(`mutation IngestUrls($corpus: String!, $urls: [String!]!) {
  ingestUrls(corpus: $corpus, urls: $urls) { errors { message } }
}`);

/** Upload one file, and return whether the corpus already had an identical one. */
async function upload(corpus: string, file: File) {
  const response = await fetch(`/upload?${new URLSearchParams({ corpus, filename: file.name })}`, {
    method: "POST",
    headers: { authorization: authorization(), "content-type": "application/octet-stream" },
    body: file,
  });
  const reply = await response.json();
  if (!response.ok) throw new Error(reply.errors[0].message);
  return reply.duplicate as boolean;
}

/**
 * Upload files one at a time in name order, so that timing never decides which copy of a figure is canonical.
 */
async function uploadAll(corpus: string, given: File[]) {
  const files = given
    .filter((file) => !file.name.startsWith("."))
    .sort((a, b) => a.name.localeCompare(b.name));
  const id = notifications.show({ message: "Uploading…", loading: true, autoClose: false });
  const tally = { added: 0, known: 0 };
  const failures: string[] = [];
  for (const [at, file] of files.entries()) {
    notifications.update({ id, message: `Uploading ${file.name} (${at + 1} of ${files.length})` });
    try {
      tally[(await upload(corpus, file)) ? "known" : "added"]++;
    } catch (error) {
      failures.push(`${file.name}: ${(error as Error).message}`);
    }
  }
  const known = tally.known ? ` The corpus already had ${count(tally.known, "other")}.` : "";
  notifications.update({
    id,
    message: `Added ${count(tally.added, "file")}.${known}`,
    loading: false,
    autoClose: 4000,
  });
  if (failures.length) {
    notifications.show({
      color: "red",
      title: `${count(failures.length, "file")} could not be uploaded`,
      message: failures.join("\n"),
      styles: { description: { whiteSpace: "pre-line", maxHeight: "40vh", overflow: "auto" } },
      autoClose: false,
    });
  }
}

export function AddDocuments() {
  const { corpus } = useCorpus();
  const [mutate] = useMutate();
  const [isPasting, setPasting] = useState(false);
  const [resetFolder, resetFiles] = [useRef<() => void>(null), useRef<() => void>(null)];
  function take(files: File[]) {
    if (files.length) uploadAll(corpus, files);
    // Reset the inputs, or choosing the same files again would fire no change event.
    for (const reset of [resetFolder, resetFiles]) reset.current?.();
  }
  const folder = { webkitdirectory: "", "aria-label": "Folder" };
  return (
    <>
      <Button size="xs" variant="default" onClick={() => setPasting(true)}>
        Paste URLs
      </Button>
      <FileButton multiple onChange={take} resetRef={resetFolder} inputProps={folder}>
        {(props) => (
          <Button size="xs" variant="default" {...props}>
            Add a folder
          </Button>
        )}
      </FileButton>
      <FileButton multiple onChange={take} resetRef={resetFiles} inputProps={{ "aria-label": "Files" }}>
        {(props) => (
          <Button size="xs" {...props}>
            Add files
          </Button>
        )}
      </FileButton>
      <Dropzone.FullScreen
        onDrop={take}
        activateOnKeyboard={false}
        aria-hidden
        inputProps={{ "aria-label": "Dropped files" }}
      >
        <Empty title="Drop files or folders">They will be added to {corpus}.</Empty>
      </Dropzone.FullScreen>
      {isPasting && (
        <FormDialog
          title="Paste URLs"
          confirm="Add"
          onClose={() => setPasting(false)}
          onSubmit={async (field) =>
            (await mutate(IngestUrls, { corpus, urls: field("urls").trim().split(/\s+/) }, { quiet: true }))
              .refusal
          }
        >
          <Textarea
            name="urls"
            label="URLs"
            description="One URL per line. The server downloads each document."
            rows={6}
            required
            data-autofocus
          />
        </FormDialog>
      )}
    </>
  );
}

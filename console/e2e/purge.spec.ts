import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@playwright/test";
import { ADMIN, Server } from "./server";

const server = new Server();

test.beforeAll(async () => {
  const files = { "brief.txt": "A quokka.", "copy.txt": "A quokka.\n", "other.txt": "A valve." };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(server.folder, name), text);
  server.run("ingest", ...Object.keys(files));
  await server.start();
});
test.afterAll(() => server.remove());

test("a purge names the same text, takes it, and shows until it has finished", async ({ page }) => {
  // The lock that a running backup holds, until its input ends.
  const lock = join(server.folder, "leadline-data/leadline.sqlite.backup.lock");
  const backup = spawn("flock", ["--shared", lock, "sh", "-c", "echo held; cat"]);
  await once(backup.stdout, "data");

  await page.goto(`${server.url}/#${new URLSearchParams({ token: ADMIN, corpus: "default" })}`);
  await page.getByRole("link", { name: "brief.txt", exact: true }).click();
  await page.getByRole("link", { name: "History" }).click();
  await page.getByRole("button", { name: "Purge" }).click();
  await expect(page.getByRole("dialog").getByRole("listitem")).toHaveText(["copy.txt"]);
  await page.getByLabel("Reason").fill("An order.");
  await page.keyboard.press("Enter");

  const warning = page.getByRole("alert").filter({ hasText: "A purge has not finished" });
  await expect(warning).toContainText("a backup");
  backup.stdin.end();
  await expect(warning).toBeHidden();
  const { documents } = await server.ask("{ documents { nodes { filename } } }");
  expect(documents.nodes).toEqual([{ filename: "other.txt" }]);
});

/** Words in doubt: their marks, their way to the clipboard, and the task that ends with them. */

import { execFileSync } from "node:child_process";
import AxeBuilder from "@axe-core/playwright";
import { expect, test } from "@playwright/test";
import { ADMIN, Server } from "./server";

const server = new Server();

const MAKE_PATENT = `
import pymupdf
document = pymupdf.open()
document.new_page().insert_textbox((72, 100, 520, 760), """(12) United States Patent

(10) Patent No.: US 99,000,101 B2

(54) LIFT PUNP

(45) Date of Patent: Mar. 19, 2001

The usual pump vvastes water, and its seal leaks.

What is claimed is:

1. A pump comprising: a seal that leaks no water; and a quarlz thermometer.""")
document.save("pump.pdf")`;
const AS_IF_MISREAD = `
import json, sqlite3
with sqlite3.connect("leadline-data/leadline.sqlite") as db:
    text, layout = db.execute("SELECT text, layout FROM text").fetchone()
    readings = {"PUNP": "PUMP", "vvastes": "wastes", "quarlz": "quartz"}
    doubts = [[at := text.index(word), at + len(word), word, [other]] for word, other in readings.items()]
    db.execute("UPDATE text SET layout = ?", [json.dumps(json.loads(layout) | {"doubts": doubts})])`;
const python = (code: string) => execFileSync("python", ["-c", code], { cwd: server.folder });

test.beforeAll(async () => {
  python(MAKE_PATENT);
  server.run("ingest", "pump.pdf");
  python(AS_IF_MISREAD);
  await server.start();
});
test.afterAll(() => server.remove());

test("a word in doubt is marked and copied so, until a reviewer corrects it", async ({ page }) => {
  const [{ id }] = (await server.ask("{ documents { nodes { id } } }")).documents.nodes;
  // Setting the kind brings the task and the index up to date.
  await server.ask(`mutation { editDocument(id: "${id}", changes: { kind: PATENT }) { errors { code } } }`);
  await page.goto(`${server.url}/c/default/documents/${id}#${new URLSearchParams({ token: ADMIN })}`);
  const word = (name: string) => page.getByRole("button", { name: `${name}[?]` });
  await word("vvastes").evaluate((holder) => {
    const after = holder.nextSibling as Text;
    getSelection()?.setBaseAndExtent(holder, 0, after, " water".length);
  });
  await expect
    .poll(() => page.evaluate(() => navigator.clipboard.readText()))
    .toMatch(/^“vvastes\[\?\] water” .* \(\[\?\] marks a word that may have been misread\./);
  const { violations } = await new AxeBuilder({ page }).analyze();
  expect(violations.filter((each) => each.impact === "serious" || each.impact === "critical")).toEqual([]);
  await page.getByRole("status").getByRole("button", { name: "vvastes[?]" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "wastes" }).click();
  await expect(page.getByLabel("Pages")).toContainText("pump wastes water");

  await page.getByRole("link", { name: "Check them" }).click();
  for (const [read, printed] of Object.entries({ PUNP: "PUMP", quarlz: "quartz" })) {
    await word(read).click();
    await page.getByRole("dialog").getByRole("button", { name: printed }).click();
    await expect(word(read)).toBeHidden();
  }
  await expect(page.getByText("Nothing in the record or the claims is in doubt")).toBeVisible();
});

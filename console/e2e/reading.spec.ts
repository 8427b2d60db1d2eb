/** What a file holds besides prose: tables, embedded files, comments and content that cannot be read. */

import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import AxeBuilder from "@axe-core/playwright";
import { expect, test } from "@playwright/test";
import { ADMIN, Server } from "./server";

const server = new Server();

const SHEET = `<!doctype html><p>The switch 𝛼 has these limits.</p><table>
  <tr><th>Parameter<th>Min<th>Max<tr><td>Enable, high<td>1.2<td><tr><td>Enable, low<td><td>0.4</table>`;
const MAKE_FILES = `
import pymupdf
document = pymupdf.open()
page = document.new_page()
page.insert_text((72, 200), "The data sheet and the prices are attached to this letter.")
page.add_freetext_annot((72, 220, 300, 240), "This hurts us.")
document.embfile_add("sheet.html", open("sheet.html", "rb").read())
document.embfile_add("prices.bin", bytes(range(256)))
document.save("letter.pdf")`;
const AS_IF_UPGRADED = `
import sqlite3
with sqlite3.connect("leadline-data/leadline.sqlite") as db:
    db.execute("UPDATE document SET reader_version = 1 WHERE filename = 'sheet.html'")`;
const SETTLED = `{ documents(corpus: "acme", filter: { settled: true }) { totalCount } }`;
const python = (code: string) => execFileSync("python", ["-c", code], { cwd: server.folder });

test.beforeAll(async () => {
  writeFileSync(join(server.folder, "sheet.html"), SHEET);
  python(MAKE_FILES);
  await server.start();
});
test.afterAll(() => server.remove());

test("a PDF shows what it holds, and a quoted cell keeps its headings", async ({ page }) => {
  const link = (name: string) => page.getByRole("link", { name, exact: true });
  async function giveReason(act: string | RegExp) {
    await page.getByRole("button", { name: act }).click();
    await page.getByRole("dialog").getByLabel("Reason").fill("To see that it works.");
    await page.keyboard.press("Enter");
    await expect(page.getByRole("dialog")).toBeHidden();
  }
  await page.goto(`${server.url}/#${new URLSearchParams({ token: ADMIN })}`);
  await page.getByLabel("New corpus").fill("acme");
  await page.keyboard.press("Enter");
  await expect(page.getByText("No documents yet")).toBeVisible();
  await page.getByLabel("Files", { exact: true }).setInputFiles(join(server.folder, "letter.pdf"));

  await link("Unread content needs review").click({ timeout: 90_000 });
  await expect(page.getByLabel("Task", { exact: true })).toContainText("prices.bin");
  await link("Open letter.pdf").click();
  await expect(page.getByRole("table", { name: "Comments" })).toContainText("This hurts us.");
  const { violations } = await new AxeBuilder({ page }).analyze();
  expect(violations.filter((each) => each.impact === "serious" || each.impact === "critical")).toEqual([]);

  await link("sheet.html").click();
  const cell = page.getByRole("row", { name: "Enable, low" }).getByRole("cell").nth(2);
  await cell.evaluate((holder) => getSelection()?.selectAllChildren(holder));
  await expect
    .poll(() => page.evaluate(() => navigator.clipboard.readText()))
    .toMatch(/^“0.4” sheet.html, characters \S+ \(row: Enable, low; column: Max\)\.$/);

  await expect
    .poll(async () => (await server.ask(SETTLED)).documents.totalCount, { timeout: 60_000 })
    .toBe(3);
  python(AS_IF_UPGRADED);
  await page.goto(`${server.url}/c/acme/documents`);
  await giveReason("Reprocess them");
  await expect(page.getByText("An older reader read")).toBeHidden();
});

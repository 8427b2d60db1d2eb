/** One matter from start to end, in one browser tab. Each test goes on from the one before. */

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import AxeBuilder from "@axe-core/playwright";
import { expect, type Page, test } from "@playwright/test";
import { ADMIN, Server } from "./server";

const EXAMPLES = join(import.meta.dirname, "../../examples/files");
const [PARENT, CHILD] = ["us99000001-watering-stand.pdf", "us99000002-roller-valve.pdf"];
const MARKUP = 'It has <img src=x onerror="document.title=1"> 𝛼 <b>holds</b> the spring.';
const SETTLING = { timeout: 150_000 };

const server = new Server();
const troubles: string[] = [];
let page: Page;

test.describe.configure({ mode: "serial" });
test.beforeAll(async ({ browser }) => {
  await server.start();
  page = await (await browser.newContext()).newPage();
  page.on("pageerror", (error) => troubles.push(error.message));
  page.on("console", (line) => line.text().includes("Content Security Policy") && troubles.push(line.text()));
  page.on(
    "request",
    (request) =>
      request.url().includes(server.url) || request.url().startsWith("data:") || troubles.push(request.url()),
  );
});
test.afterEach(() =>
  expect(troubles, "no script error, no broken policy, nothing from another host").toEqual([]),
);
test.afterAll(() => server.remove());

const button = (name: string | RegExp) => page.getByRole("button", { name, exact: true });
const link = (name: string | RegExp) => page.getByRole("link", { name, exact: true });
const row = (filename: string) => page.getByRole("listitem").filter({ hasText: filename });
const go = (place: string) => page.getByRole("navigation").first().getByRole("link", { name: place }).click();

async function open(filename: string) {
  await go("Documents");
  await link(filename).click();
}

async function giveReason(act: string) {
  await button(act).click();
  await page.getByLabel("Reason").fill("To see that it works.");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("dialog")).toBeHidden();
}

async function isAccessible() {
  await expect(page.getByRole("status", { name: "Loading" })).toHaveCount(0);
  const { violations } = await new AxeBuilder({ page }).options({ resultTypes: ["violations"] }).analyze();
  const serious = violations.filter((each) => each.impact === "serious" || each.impact === "critical");
  expect.soft(serious.flatMap((each) => each.nodes.map((node) => `${each.id}: ${node.html}`))).toEqual([]);
}

/** As with the mouse. */
async function select(words: string) {
  await page
    .locator("[data-start]", { hasText: words })
    .first()
    .evaluate((holder, wanted) => {
      const texts = document.createTreeWalker(holder, NodeFilter.SHOW_TEXT);
      while (texts.nextNode() && !texts.currentNode.textContent?.includes(wanted));
      const at = texts.currentNode.textContent?.indexOf(wanted) ?? 0;
      getSelection()?.setBaseAndExtent(texts.currentNode, at, texts.currentNode, at + wanted.length);
      holder.dispatchEvent(new MouseEvent("mouseup", { bubbles: true }));
    }, words);
}

const clipboard = () => page.evaluate(() => navigator.clipboard.readText());

test("signs in, and makes a corpus", async () => {
  await page.goto(server.url);
  for (const token of ["a-guess", ADMIN]) {
    await page.getByLabel(/^Token/).fill(token);
    await button("Sign in").click();
    if (token !== ADMIN) await expect(page.getByText("unknown or revoked")).toBeVisible();
    await isAccessible();
  }
  await page.getByLabel("New corpus").fill("acme / v. 1");
  await button("Create").click();
  await expect(page.getByText("No documents yet")).toBeVisible();
  await isAccessible();
});

test("uploads the examples, and watches them settle", async () => {
  const files = readdirSync(EXAMPLES).map((name) => ({
    name,
    mimeType: "",
    buffer: readFileSync(join(EXAMPLES, name)),
  }));
  files.push({ name: "z <i>.txt", mimeType: "", buffer: Buffer.from(MARKUP) });
  await page.getByLabel("Files", { exact: true }).setInputFiles(files);
  await expect(row(PARENT)).toContainText("Ready", SETTLING);
  await expect(row(CHILD)).toContainText("Review 1 task", SETTLING);
  await expect(page.getByRole("progressbar")).toHaveCount(0, SETTLING);
  await isAccessible();
});

test("names the figure that holds a document up, and links to its task", async () => {
  const name = /^FIG\. \w+ needs review$/;
  const task = await row(CHILD).getByRole("link", { name: "Review 1 task" }).getAttribute("href");
  await expect(row(CHILD).getByRole("link", { name })).toHaveAttribute("href", task ?? "");
  await link(CHILD).click();
  const notice = page.getByRole("status").getByRole("link", { name });
  await expect(notice).toBeVisible();
  await isAccessible();
  await notice.click();
  await expect(page.getByText(/% alike/)).toBeVisible();
  await go("Documents");
});

test("offers a viewer, who came by a link, nothing to change", async ({ browser }) => {
  const token =
    server.run("token", "create", "reader", "--grant", "acme / v. 1=VIEWER").match(/\S{30,}/)?.[0] ?? "";
  const theirs = await (await browser.newContext({ colorScheme: "dark" })).newPage();
  await theirs.goto(`${server.url}/#${new URLSearchParams({ token, corpus: "acme / v. 1" })}`);
  await theirs.getByRole("link", { name: "Review 1 task" }).click();
  await expect(theirs.getByText("You cannot decide this task now.")).toBeVisible();
  expect(theirs.url()).not.toContain(token);
  const { violations } = await new AxeBuilder({ page: theirs }).withRules("color-contrast").analyze();
  expect(violations).toEqual([]);
  await theirs.getByRole("link", { name: "Documents" }).click();
  await theirs.getByRole("link", { name: PARENT }).click();
  await expect(theirs.getByRole("link", { name: "History" })).toBeVisible();
  await expect(theirs.getByRole("button", { name: /Reprocess|Add files/ })).toHaveCount(0);
  await theirs.close();
});

test("decides a near-duplicate from the keyboard, and the document turns ready", async () => {
  await row(CHILD).getByRole("link", { name: "Review 1 task" }).click();
  await expect(page.getByText(/% alike/)).toBeVisible();
  await page.keyboard.press("n");
  await expect(page.getByText(/Difference 1 of/)).toBeVisible();
  const zooms = await page
    .locator(".viewport .paper")
    .evaluateAll((each) => each.map((one) => one.style.getPropertyValue("--zoom")));
  expect([zooms[0] === zooms[1], Number(zooms[0]) > 1]).toEqual([true, true]);
  await page.keyboard.press("o");
  await expect(page.getByAltText("The two figures, overlaid")).toHaveJSProperty("complete", true);
  await isAccessible();
  await page.keyboard.press("r");
  await expect(page.getByText("Nothing to review")).toBeVisible();
  await go("Documents");
  await expect(row(CHILD)).toContainText("Ready", SETTLING);
});

test("shows that somebody else has decided a task, and keeps what was typed", async () => {
  await go("Review");
  await page.getByLabel("Include low priority").click();
  await expect(page.getByRole("textbox", { name: "Description" })).toBeVisible();
  await page.getByRole("textbox", { name: "Description" }).fill("My own words.");
  await isAccessible();
  const id = new URL(page.url()).pathname.split("/").at(-1);
  await server.ask(
    `mutation { resolveTask(id: "${id}", decision: APPROVE, rationale: "Fine.") { errors { code } } }`,
  );
  await expect(page.getByRole("alert")).toContainText("has decided this: approve. Fine.");
  await expect(page.getByRole("textbox", { name: "Description" })).toHaveValue("My own words.");
});

test("a hit opens its page with the words highlighted, and a selection is copied with its cite", async () => {
  await go("Search");
  await page.getByLabel("Query").fill('"suits a fern"');
  await page.keyboard.press("Enter");
  await expect(page.locator("article mark").first()).toHaveText("suits");
  await isAccessible();
  await page.getByRole("article").getByRole("link").first().click();
  await expect(page.locator("mark", { hasText: "fern" })).toBeInViewport();
  await expect(page.locator(".spread .region:not(.numeral)")).toHaveCount(3);
  await select("Widening the air gap 134");
  await expect.poll(clipboard).toMatch(/^“Widening the air gap 134” US99000001B1, \d+:\d+(-\d+)?\.$/);
  await isAccessible();
  await page.getByRole("heading", { level: 1 }).click({ clickCount: 3 });
  await expect(button(/^Cop(y|ied)$/), "the quotation goes with its selection").toBeHidden();
  await page.getByLabel("Go to a cite").fill("Widenning the air gap 134");
  await page.keyboard.press("Enter");
  await expect(page.getByText("not word for word")).toBeVisible();
  await page.getByLabel("Go to a cite").fill("air gap");
  await page.keyboard.press("Enter");
  await expect(page.getByText(/^Match 1 of \d+$/)).toBeVisible();
  await button("Next").click();
  await expect(page.getByText(/^Match 2 of \d+$/)).toBeVisible();
});

test("a document's text stays text, and its offsets count code points", async () => {
  await open("z <i>.txt");
  await expect(page.locator(".prose")).toHaveText(MARKUP);
  await select("the spring");
  await expect.poll(clipboard).toMatch(/^“the spring” z <i>.txt/);
  expect((await page.request.get(page.url())).headers()["content-security-policy"]).toContain(
    "script-src 'self';",
  );
});

test("shows figures, claims, the record and the registry", async () => {
  await open(PARENT);
  await link("Figures").click();
  await button("permanent magnet 128").first().hover();
  await expect(page.getByRole("tooltip")).toHaveText("permanent magnet 128");
  await isAccessible();
  await link("Claims").click();
  await expect(page.getByText("1[g]")).toBeVisible();
  await select("the beam carrying");
  await button("Split here").click();
  await expect(page.getByText("1[h]")).toBeVisible();
  await isAccessible();
  await link("Details").click();
  await page.getByLabel("Exhibit").fill("1003");
  await button("Save").click();
  await isAccessible();
  await go("Diagrams");
  await isAccessible();
  await page
    .getByRole("link", { name: /5 appearances/ })
    .first()
    .click();
  await expect(link(/^Ex. 1003/).first()).toBeVisible();
  await isAccessible();
});

test("builds the knowledge graph, and opens a sentence", async () => {
  await open(PARENT);
  await link("Knowledge graph").click();
  await button("Build the graph").click();
  await page.getByLabel("Only the claims").check();
  await expect(page.getByText(/^18 sentences.*No model is called/)).toBeVisible();
  await button("Build").click();
  await expect(page.getByText("Complete", { exact: true })).toBeVisible(SETTLING);
  await link(/^spring /).click();
  await page.locator(".react-flow__node", { hasText: "urges" }).click();
  await expect(page.getByRole("dialog")).toContainText("Finding the roles");
  await isAccessible();
  await page.keyboard.press("Escape");
});

test("makes a chart, decides its evidence, and exports it", async () => {
  await open(CHILD);
  await link("Claims").click();
  await link("Chart this claim").click();
  await page.getByRole("dialog").getByLabel("Against").first().click();
  await page.getByRole("option", { name: PARENT }).click();
  await page.getByText("New chart").last().click(); // Shuts the list.
  await button("Propose evidence").click();
  await expect(page.locator("header .status")).toHaveText("Ready", SETTLING);
  const tube = page.getByRole("region", { name: "1[b]" });
  await tube.getByRole("button", { name: "Accept" }).first().click();
  await tube.getByRole("button", { name: "Reject" }).last().click();
  await tube.getByRole("button", { name: "Add evidence" }).click();
  await select("an anvil 124 that is fixed");
  await button("Add the selection").click();
  await expect(tube.getByText("“an anvil 124 that is fixed”")).toBeVisible();
  await expect(tube.getByText("Accepted")).toHaveCount(2);
  await isAccessible();
  const [download] = await Promise.all([page.waitForEvent("download"), link("Export DOCX").click()]);
  expect(download.suggestedFilename()).toMatch(/claim 1, against .*\.docx$/);
  expect(readFileSync(await download.path()).includes("word/document.xml")).toBe(true);
});

test("reprocesses, with a reason, and shows that in the history", async () => {
  await open("z <i>.txt");
  await link("History").click();
  await expect(page.getByRole("region", { name: "Lineage" })).toContainText("Revision 1");
  await giveReason("Reprocess");
  await expect(page.getByRole("region", { name: "History" })).toContainText("To see that it works.");
  await expect(page.getByRole("region", { name: "Lineage" })).toContainText("Revision 2", SETTLING);
  await isAccessible();
});

test("carries on across a restart of the server", async () => {
  await go("Documents");
  await expect(row(PARENT)).toBeVisible();
  await server.stop();
  await expect(page.getByText("Reconnecting")).toBeVisible();
  await expect(row(PARENT)).toBeVisible();
  server.run("edit", PARENT, "--short-name", "Meanwhile");
  await server.start();
  await expect(row(PARENT)).toContainText("Meanwhile");
  await expect(page.getByText("Reconnecting")).toBeHidden();
});

test("GraphiQL runs its first example", async () => {
  await go("API");
  await expect(page.getByRole("region", { name: "Query Editor" })).toContainText("totalCount");
  await page.getByRole("button", { name: /Execute query/ }).click();
  await expect(page.getByRole("region", { name: "Result Window" })).toContainText("totalCount");
});

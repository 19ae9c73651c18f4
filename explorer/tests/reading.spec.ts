import { readFileSync } from "node:fs";
import { expect } from "@playwright/test";
import { test } from "./fixtures";
import { LONG_TEXT, TICKETS, TOPICS } from "./folder";

test("clusters are named in the list and on the map, in the layer that is chosen", async ({
  explorer,
  page,
}) => {
  await explorer.start(TICKETS);
  for (const topic of TOPICS) await expect(explorer.entry(topic).locator("strong")).toContainText(topic);
  await expect(explorer.entry("hotel").locator(".detail")).toContainText("please help with my hotel");

  await page.locator("#layers").getByRole("button", { name: "2" }).click();
  await explorer.expectClusters(2);
  const names = async () => {
    await explorer.settled();
    return (await page.locator("#scatter").getAttribute("aria-label"))!.split(": ")[1]!.split("; ");
  };
  expect((await names()).map((name) => name.split(", ").length)).toEqual([3, 3]);
  await explorer.entry("hotel").click();
  await page.keyboard.press("Escape");
  await page.mouse.move(0, 0);
  expect((await names()).sort()).toEqual(["flight", "hotel", "luggage"]);

  await explorer.press("Export…");
  const [download] = await Promise.all([page.waitForEvent("download"), explorer.press("Download CSV")]);
  expect(readFileSync(await download.path(), "utf8")).toContain(",glosh,layer_1,");
});

test("a row is shown whole, with its neighbours", async ({ explorer, page }) => {
  await explorer.start(TICKETS);
  await expect(explorer.line(0)).toContainText(LONG_TEXT);
  await expect(page.getByRole("columnheader", { name: "extra_8" })).toBeAttached();
  await explorer.line(0).hover({ position: { x: 100, y: 10 } });
  await expect(page.locator("#card .caption")).toHaveText(LONG_TEXT);
  await page.locator("#card").hover();
  await page.getByText("extra_8 of 0").last().scrollIntoViewIfNeeded();
  await expect(page.locator("#card").getByText("extra_8 of 0")).toBeInViewport();
  await expect(page.locator("#card li")).toHaveText(Array(10).fill(/my refund/));
  await explorer.press("Select this row and its neighbours");
  await expect(page.locator("#shown")).toHaveText("11 of 241 rows");
});

test("the table follows the selection, sorts by any column, and finds its rows on the map", async ({
  explorer,
  page,
}) => {
  await explorer.start(TICKETS);
  await page.getByLabel("Wrap").uncheck();
  await explorer.press("price");
  await explorer.expectLines(0, 228, 215);
  await explorer.press("price");
  await explorer.expectLines(13, 26);
  await explorer.press("row");

  await explorer.entry("invoice").click();
  await expect(page.locator("#chips")).toContainText("invoice");
  await explorer.expectLines(40, 41);
  await explorer.line(0).click();
  await explorer.line(2).click({ modifiers: ["Shift"] });
  await expect(page.locator("#selected")).toHaveText("2 rows");
  await expect(page.locator("#shown")).toHaveText("40 of 241 rows");

  await explorer.press("Top outliers");
  await explorer.expectLines(240);
  explorer.shell("tepui outliers tickets.csv --columns x,y -o scores.csv");
  const score = Number(explorer.read("scores.csv").trim().split("\n").at(-1)!.split(",")[16]);
  await expect(explorer.line(0).locator(".outlier")).toHaveText(score.toFixed(3));
  // The map is still zoomed to the invoices, and the outlier is brought to its middle.
  await explorer.line(0).click();
  await page.locator("#scatter").hover();
  await expect(page.locator("#tip")).toHaveText(/number 240$/);
});

test("the search and the filters narrow the table together", async ({ explorer, page }) => {
  await explorer.start(TICKETS);
  const filter = async (field: string, fill: () => Promise<void>, count: number) => {
    await explorer.press("Filter…");
    await page.getByLabel("Filter by").selectOption({ label: field });
    await explorer.settled();
    await fill();
    await explorer.press("Apply");
    await expect(page.locator("#shown")).toHaveText(`${count} of 241 rows`);
  };
  await page.getByLabel("Search").fill('"my Flight" help');
  await expect(page.locator("#shown")).toHaveText("40 of 241 rows");
  await filter("channel", () => page.getByLabel("mail").check(), 14);
  await filter("day", () => page.getByLabel("To", { exact: true }).fill("2024-03-09"), 4);
  await filter("price", () => page.getByLabel("From").fill("100"), 3);
  await explorer.expectLines(120, 141, 147);
  await explorer.press("Select these");
  await expect(page.locator("#selected")).toHaveText("3 rows");

  await explorer.colourBy("channel");
  await expect(page.locator("#legend .entry")).toHaveText(["mail", "chat", "phone"]);
  await page.getByLabel("Search").fill("no such words");
  await expect(page.getByText("No row matches")).toBeVisible();
});

test("the most doubtful label is one click away", async ({ explorer }) => {
  const labels = Array.from(
    { length: 240 },
    (_, row) => `${row},${row === 77 ? "hotel" : TOPICS[Math.floor(row / 40)]}`,
  );
  explorer.write("tickets.csv.labels.csv", ["row,label", ...labels].join("\n"));
  await explorer.start(TICKETS);
  await explorer.press("Doubtful labels");
  await explorer.expectLines(77);
  await expect(explorer.line(0).locator(".doubt")).toContainText("→ invoice");
  await expect(explorer.line(0).locator(".doubt")).toBeInViewport();
});

test("the keyboard alone finds, selects and labels", async ({ explorer, page }) => {
  await explorer.start(TICKETS);
  const keys = async (...pressed: string[]) => {
    for (const key of pressed) await page.keyboard.press(key);
    await explorer.settled();
  };
  await keys("/");
  await page.keyboard.type("deposit");
  await keys("Enter");
  await keys("ArrowDown", "ArrowDown", "Shift+ArrowDown");
  await explorer.label("two");
  expect(explorer.read("tickets.csv.labels.csv")).toContain("\n81,two,,\n82,two,,\n");
  await expect(page.locator("#table")).toBeFocused();

  await keys("/", "Escape", "Tab", "Tab", "Tab", "Tab");
  await expect(page.locator("#scatter")).toBeFocused();
  const whole = await explorer.picture("points");
  await keys("+", "ArrowLeft");
  expect((await explorer.picture("points")) === whole).toBe(false);

  while (!(await page.locator("#clusters :focus").count())) await page.keyboard.press("Tab");
  await keys("ArrowDown", "Enter", "ArrowDown", "Shift+Enter");
  await explorer.label("many");
  await expect(page.locator("#last-edit")).toContainText("Labelled 80 rows “many”");
});

test("a long table draws only the lines in view, and a long list scrolls to its marked cluster", async ({
  explorer,
  page,
}) => {
  const row = (at: number) => `${10 * (at % 40) + (at % 97) / 97},${(at % 89) / 89}`;
  explorer.write("long.csv", ["x,y", ...Array.from({ length: 6000 }, (_, at) => row(at))].join("\n"));
  await explorer.start("long.csv --min-samples 5 --min-cluster-size 100 --max-min-samples 5");
  await page
    .locator("#table")
    .evaluate((table) => table.scrollTo(0, (table.scrollHeight - table.clientHeight) / 2));
  await expect(explorer.line(3000)).toBeInViewport();
  expect(await page.getByRole("row").count()).toBeLessThan(40);
  await page.locator("#table").press("End");
  await expect(explorer.line(5999)).toBeInViewport({ ratio: 0.1 });
  for (let step = 0; step < 12; step++) await page.keyboard.press("ArrowUp");
  await expect(explorer.line(5987).locator(".row")).toBeInViewport({ ratio: 0.8 });

  await page.keyboard.press("Escape");
  await page.getByLabel("Search").fill("row 39");
  await explorer.expectLines(39);
  await page.getByLabel("Search").fill("");
  await explorer.press("Plots");
  await explorer.settled();
  const plot = (await page.locator("#reachability").boundingBox())!;
  for (const share of [0.2, 0.6, 0.95]) {
    await page.mouse.click(plot.x + share * plot.width, plot.y + 50);
    await expect(page.locator('#clusters [aria-pressed="true"]')).toBeInViewport();
  }
});

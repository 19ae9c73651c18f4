import { readFileSync } from "node:fs";
import { expect } from "@playwright/test";
import { FAR, LEFT, MARKUP, MIDDLE, test } from "./fixtures";

test.beforeEach(({ explorer }) => explorer.start());

test("labels change the clusters and the classes, can be undone, and survive a crash", async ({
  explorer,
  page,
}) => {
  await explorer.lasso(LEFT);
  await expect(page.locator("#selected")).toHaveText("80 rows");
  await explorer.label(MARKUP);
  await explorer.click(MIDDLE);
  await explorer.label(MARKUP);
  await explorer.expectClusters(2);
  await expect(page.locator("#lines tr").first()).toContainText(`${MARKUP} 81`);
  await expect(page.locator("img")).toHaveCount(0);

  await page.keyboard.press("ControlOrMeta+z");
  await explorer.expectClusters(3);
  await explorer.press("Redo");
  await explorer.expectClusters(2);

  await explorer.press("What should I label next?");
  await expect(page.locator("#selected")).toHaveText(/^Row (1[6-9]|2[0-3])\d$/);
  await explorer.label("far");
  await explorer.press("Class");
  await expect(page.locator("#legend")).toContainText("far");
  const [left, middle, far] = await explorer.colours(LEFT, MIDDLE, FAR);
  expect(left === middle && left !== far, `${left} ${middle} ${far}`).toBe(true);

  await page.reload();
  await expect(page.locator("#known")).toContainText("82 rows labelled in 2 classes");
  await explorer.kill();
  await explorer.press("Undo");
  await expect(page.getByRole("alert")).toContainText("The explorer has stopped");
  await explorer.start();
  await expect(page.locator("#known")).toContainText("82 rows labelled in 2 classes");
  await explorer.expectClusters(2);
});

test("pairs change the clusters, and the exported command makes the exported table", async ({
  explorer,
  page,
}) => {
  for (const [kind, count] of [
    ["Must-link", 2],
    ["Cannot-link", 3],
    ["Must-link", 2],
  ] as const) {
    await explorer.click(LEFT);
    await explorer.click(MIDDLE, "Shift");
    await explorer.press(kind);
    await explorer.expectClusters(count);
  }
  await page.getByLabel("Assign noise").check();
  await expect(page.locator("#noise")).toContainText("no noise");

  await explorer.press("Export…");
  await expect(page.locator("#command")).toContainText("--assign-noise --label-file towns.csv.labels.csv");
  const [download] = await Promise.all([page.waitForEvent("download"), explorer.press("Download CSV")]);
  const exported = readFileSync(await download.path(), "utf8");
  expect(exported).toMatch(/^<i>name<\/i>,x,y,cluster,probability,glosh\n/);
  explorer.shell(await page.locator("#command").innerText());
  expect(explorer.read(download.suggestedFilename())).toBe(exported);
});

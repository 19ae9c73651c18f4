import { expect } from "@playwright/test";
import { test } from "./fixtures";
import { FAR, LEFT, MARKUP, MIDDLE, TICKETS } from "./folder";

test.use({ offline: true });

test("a report shows every view and its representative settings with no network", async ({
  explorer,
  page,
}) => {
  const requests: string[] = [];
  page.on("request", (request) => request.url().startsWith("blob:") || requests.push(request.url()));
  await explorer.report("cluster towns.csv --min-samples 4 --min-cluster-size 20");
  await explorer.expectClusters(3);
  expect(new Set(await explorer.colours(LEFT, MIDDLE, FAR)).size).toBe(3);
  await expect(page.getByRole("button", { name: "Export…" })).toBeHidden();
  await explorer.line(0).click();
  await expect(page.locator("#card")).toContainText(MARKUP);
  await explorer.expectPlots();

  const representatives = await page.locator("#representatives button").all();
  expect(representatives.length).toBeGreaterThan(1);
  for (const button of representatives) {
    await button.click();
    const [, value, count] = /(\d+)\s+(\d+) cluster/.exec(await button.innerText())!;
    await expect(page.locator("#min-samples")).toHaveValue(value!);
    await explorer.expectClusters(Number(count));
  }
  await page.locator("#min-samples").fill("1");
  await page.keyboard.press("Enter");
  await expect(page.locator("#min-samples")).not.toHaveValue("1");
  await explorer.press("Density peaks");
  await expect.poll(() => explorer.hasColour("decision")).toBe(true);
  expect(requests).toEqual([page.url()]);
});

test("a report opens on the result of its own command", async ({ explorer, page }) => {
  await explorer.report("cluster towns.csv --method dbscan --eps 1 --min-samples 20");
  await expect(page.getByRole("button", { name: "DBSCAN", exact: true })).toHaveAttribute(
    "aria-pressed",
    "true",
  );
  await explorer.expectClusters(2);

  await expect(page.locator("#other-options")).toHaveText("min_samples 20 · eps 1");
  expect(await explorer.hasColour("reachability")).toBe(true);

  await explorer.report("outliers towns.csv");
  await expect(page.locator("#legend")).toContainText("outlier score");
  await expect(explorer.line(0).locator(".row")).toHaveText(/^24[01]$/);

  explorer.write("labels.csv", "row,label\n0,west\n200,east\n");
  await explorer.report("classify towns.csv --label-file labels.csv");
  await expect(page.locator("#classes strong")).toHaveText(["east", "west"]);
  await expect(page.locator("#legend")).toContainText("east");
  await explorer.press("Clusters");
  await explorer.colourBy("outlier score");
  await expect(page.locator("#clusters .swatch:not(.hollow)")).toHaveCount(0);
});

test("a report names, layers, searches, sorts and colours its rows", async ({ explorer, page }) => {
  await explorer.report(`explore ${TICKETS} --show id,text,price`);
  await expect(explorer.entry("luggage").locator("strong")).toContainText("luggage");
  await page.getByLabel("Search").fill('HOTEL "number 17"');
  await expect(page.locator("#shown")).toHaveText("10 of 241 rows");
  await explorer.press("price");
  await explorer.expectLines(176, 170);
  await explorer.line(0).click();
  await expect(page.locator("#card li")).toHaveText(Array(10).fill(/hotel/));
  await explorer.colourBy("price");
  await expect(page.locator("#legend")).toContainText("price");
  await page.locator("#layers").getByRole("button", { name: "2" }).click();
  await explorer.expectClusters(2);
});

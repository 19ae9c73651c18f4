import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect } from "@playwright/test";
import { type Explorer, FAR, LEFT, MARKUP, MIDDLE, test } from "./fixtures";

test.use({ offline: true });

/** Returns every address that the page has asked for, which goes on growing. */
async function open(explorer: Explorer, command: string): Promise<string[]> {
  const requests: string[] = [];
  explorer.shell(`tepui ${command} --report page.html`);
  await explorer.page.goto(pathToFileURL(join(explorer.folder, "page.html")).href);
  explorer.page.on("request", (request) => request.url().startsWith("blob:") || requests.push(request.url()));
  await explorer.page.reload();
  await explorer.settled();
  return requests;
}

test("a report shows every view and its representative settings with no network", async ({
  explorer,
  page,
}) => {
  const requests = await open(explorer, "cluster towns.csv --min-samples 4 --min-cluster-size 20");
  await explorer.expectClusters(3);
  expect(new Set(await explorer.colours(LEFT, MIDDLE, FAR)).size).toBe(3);
  for (const plot of ["tree", "reachability", "agreement"])
    expect(await explorer.hasColour(plot), plot).toBe(true);
  await expect(page.getByRole("button", { name: "Export…" })).toBeHidden();
  await page.getByRole("link", { name: MARKUP }).click();
  await expect(page.locator("#card")).toContainText(MARKUP);

  const representatives = await page.locator("#representatives button").all();
  expect(representatives.length).toBeGreaterThan(1);
  for (const button of representatives) {
    await button.click();
    const [, value, count] = /(\d+)\s+(\d+) cluster/.exec(await button.innerText())!;
    await expect(page.locator("#min-samples")).toHaveValue(value!);
    await explorer.expectClusters(Number(count));
  }
  await explorer.press("Density peaks");
  await expect.poll(() => explorer.hasColour("decision")).toBe(true);
  expect(requests).toEqual([page.url()]);
});

test("a report opens on the result of its own command", async ({ explorer, page }) => {
  await open(explorer, "cluster towns.csv --method dbscan --eps 1");
  await expect(page.getByRole("button", { name: "DBSCAN", exact: true })).toHaveAttribute(
    "aria-pressed",
    "true",
  );
  await explorer.expectClusters(2);

  await open(explorer, "outliers towns.csv");
  await expect(page.locator("#legend")).toContainText("Outlier score");
});

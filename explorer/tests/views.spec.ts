import { expect } from "@playwright/test";
import { test } from "./fixtures";
import { FAR, LEFT, MARKUP, MIDDLE } from "./folder";

test("every view is drawn, and a row shows its own text", async ({ explorer, page }) => {
  await explorer.start();
  await explorer.expectClusters(3);
  await expect(page.locator("#about")).toHaveText("242 rows · 2 features · euclidean");
  await expect(page.locator("#clusters li")).toHaveCount(3);
  expect((await explorer.colours(LEFT, MIDDLE, FAR)).sort()).toEqual(["328", "4a9", "c67"]);
  await explorer.line(0).click();
  await expect(page.locator("#card")).toContainText(MARKUP);
  await expect(page.locator("img, i")).toHaveCount(0);
  await page.keyboard.press("Escape");
  await explorer.expectPlots();

  await explorer.pointAt([-4, -4]);
  await expect(page.locator("#card")).toContainText(/town 240.*clusternoise/);

  await explorer.colourBy("outlier score");
  await expect(page.locator("#legend")).toContainText("as in tepui outliers");
  const [heart, stray] = await explorer.colours(LEFT, [-4, -4]);
  expect(stray! < "c00" && heart! > "d00", `${heart} ${stray}`).toBe(true);
});

test("sliders change the clusters, and colours stay with their rows", async ({ explorer, page }) => {
  await explorer.start();
  const before = await explorer.colours(LEFT, MIDDLE, FAR);
  await page.getByLabel("min_cluster_size slider").press("End");
  await explorer.expectClusters(0);
  await expect(page.locator("#unlisted")).toContainText("Try a smaller min_cluster_size");
  await explorer.press("Sweep");
  await expect(page.locator("#representatives")).toContainText("No value gives a cluster");
  await expect(page.getByText("Recommended")).toHaveCount(0);
  await page.getByLabel("min_cluster_size", { exact: true }).fill("20");
  await page.keyboard.press("Enter");
  await explorer.expectClusters(3);

  const slider = (await page.getByLabel("min_samples slider").boundingBox())!;
  await page.mouse.move(slider.x + 18, slider.y + slider.height / 2);
  await page.mouse.down();
  await page.mouse.move(slider.x + slider.width, slider.y + slider.height / 2, { steps: 12 });
  await page.mouse.up();
  await expect(page.locator("#min-samples")).toHaveValue("50");
  expect((await explorer.colours(FAR))[0]).toBe(before[2]);

  const recommended = page.getByRole("button", { name: /Recommended/ });
  await recommended.click();
  const value = await recommended.locator("strong").innerText();
  await expect(page.locator("#min-samples")).toHaveValue(value);
  expect(await explorer.colours(LEFT, MIDDLE, FAR)).toEqual(before);
  await page.reload();
  await expect(page.locator("#min-samples")).toHaveValue(value);
});

test("centres are picked by dragging in the decision graph, and outlast a restart", async ({
  explorer,
  page,
}) => {
  await explorer.start();
  await page.getByLabel("min_samples slider").press("ArrowRight");
  await explorer.press("Density peaks");
  await expect(page.locator("#noise")).toContainText("no noise");
  await explorer.settled();
  const { x, y, width, height } = (await page.locator("#decision").boundingBox())!;
  await page.mouse.move(x + width * 0.6, y + height * 0.6);
  await page.mouse.down();
  await explorer.settled();
  await explorer.expectClusters(3);
  await page.mouse.move(x + width * 0.6, y + height * 0.35, { steps: 4 });
  await page.mouse.up();
  await explorer.expectClusters(2);
  await explorer.settled();
  for (const again of [() => page.reload(), () => explorer.start()]) {
    await again();
    await expect(page.locator("#decision")).toBeVisible();
    await explorer.expectClusters(2);
  }
  await explorer.press("Export…");
  await expect(page.locator("#command")).toContainText(
    /--method peaks .*--min-delta [\d.]+ --min-density [\d.]+/,
  );
  await explorer.press("Close");
  await explorer.press("HDBSCAN");
  await expect(page.locator("#min-samples")).toHaveValue("5");
  await explorer.press("Reset");
  await expect(page.locator("#min-samples")).toHaveValue("4");
});

test("a size's field shows what is in effect", async ({ explorer, page }) => {
  await explorer.start("towns.csv --max-min-samples 20");
  for (const [id, typed, shown] of [
    ["min-samples", "0", "1"],
    ["min-samples", "3.5", "4"],
    ["min-samples", "25", "20"],
    ["min-samples", "", "20"],
    ["min-cluster-size", "100000", "121"],
  ] as const) {
    await page.locator(`#${id}`).fill(typed);
    await page.keyboard.press("Enter");
    await expect(page.locator(`#${id}`)).toHaveValue(shown);
  }
  await explorer.expectClusters(0);
});

test("a selection adds up, and its clusters stay marked in every view", async ({ explorer, page }) => {
  await explorer.start();
  await explorer.lasso(LEFT);
  await explorer.lasso(MIDDLE);
  await expect(page.locator("#selected")).toHaveText("160 rows");
  const marked = page.locator('#clusters [aria-pressed="true"]');
  await expect(marked).toHaveCount(2);
  await page.keyboard.press("Escape");

  await explorer.press("Plots");
  await explorer.settled();
  const pictures = () => Promise.all(["tree", "reachability", "points"].map((id) => explorer.picture(id)));
  const plain = await pictures();
  const tree = (await page.locator("#tree").boundingBox())!;
  await page.mouse.move(tree.x + 0.25 * tree.width, tree.y + 60);
  await page.mouse.down();
  await page.mouse.move(tree.x + 0.25 * tree.width + 2, tree.y + 61);
  await page.mouse.up();
  await page.mouse.move(0, 0);
  await expect(marked).toHaveCount(1);
  for (const [at, picture] of (await pictures()).entries())
    expect(picture === plain[at], `plot ${at}`).toBe(false);

  await page
    .locator('#clusters [aria-pressed="false"]')
    .first()
    .click({ modifiers: ["Shift"] });
  await expect(marked).toHaveCount(2);
});

test("equal rows, one column and missing values are told as they are", async ({ explorer, page }) => {
  explorer.write("piles.csv", `x,y\n${"0.5,0.5\n4.5,1.5\n9.5,4.5\n".repeat(30)}${",\n".repeat(10)}`);
  await explorer.start("piles.csv --min-samples 4 --min-cluster-size 10");
  await expect(page.locator("#noise")).toHaveText("no noise");
  await expect(page.locator("#about")).toContainText("10 unusable");
  // The names are ink, so any colour on this canvas is a pile that they leave in view.
  expect(await explorer.hasColour("scatter")).toBe(true);
  await explorer.press("Sweep");
  await expect(page.getByRole("button", { name: /Recommended/ })).toContainText("3 clusters, 0.0% noise");

  explorer.write("same.csv", `x\n${"2.5\n".repeat(30)}`);
  await explorer.start("same.csv --min-samples 4 --min-cluster-size 10");
  await expect(page.locator("#unlisted")).toContainText("All the rows are equal");
});

test("at 768 pixels nothing is cut off, and the theme follows the system until it is chosen", async ({
  explorer,
  page,
}) => {
  await page.setViewportSize({ width: 768, height: 700 });
  await page.emulateMedia({ colorScheme: "dark" });
  await explorer.start();
  await explorer.click(LEFT);
  await explorer.click(MIDDLE, "Shift");
  await expect(page.getByRole("button", { name: "Cannot-link" })).toBeVisible();
  for (const control of await page
    .locator(":is(header, .bar, .foot) :is(button, input, select):visible")
    .all())
    await expect(control).toBeInViewport({ ratio: 0.99 });
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(768);

  await expect(page.locator("#picture")).toHaveCSS("background-color", "rgb(24, 27, 34)");
  const dark = await explorer.colours(FAR);
  await explorer.press("Dark theme");
  await expect(page.locator("#picture")).toHaveCSS("background-color", "rgb(255, 255, 255)");
  expect(await explorer.colours(FAR)).not.toEqual(dark);

  const { height } = (await page.locator("#scatter").boundingBox())!;
  await explorer.press("Fold");
  expect((await page.locator("#scatter").boundingBox())!.height).toBeGreaterThan(height + 100);
});

import { expect } from "@playwright/test";
import { FAR, LEFT, MARKUP, MIDDLE, test } from "./fixtures";

test.beforeEach(({ explorer }) => explorer.start());

test("every view is drawn, and a row shows its own text", async ({ explorer, page }) => {
  await explorer.expectClusters(3);
  await expect(page.locator("#about")).toHaveText("242 rows · 2 features · euclidean");
  await expect(page.locator("#lines tr")).toHaveCount(3);
  expect((await explorer.colours(LEFT, MIDDLE, FAR)).sort()).toEqual(["328", "4a9", "c67"]);
  for (const plot of ["tree", "reachability", "agreement"])
    expect(await explorer.hasColour(plot), plot).toBe(true);

  await explorer.pointAt([-4, -4]);
  await expect(page.locator("#card")).toContainText(/<i>name<\/i>town 240.*clusternoise/);
  await page.getByRole("link", { name: MARKUP }).click();
  await expect(page.locator("#card")).toContainText(MARKUP);
  await expect(page.locator("img, i")).toHaveCount(0);

  await explorer.press("Outlier score");
  await expect(page.locator("#legend")).toContainText("Outlier score");
  const [heart, stray] = await explorer.colours(LEFT, [-4, -4]);
  expect(stray! < "700" && heart! > "d00", `${heart} ${stray}`).toBe(true);
});

test("sliders change the clusters, and colours stay with their rows", async ({ explorer, page }) => {
  const before = await explorer.colours(LEFT, MIDDLE, FAR);
  await page.getByLabel("min_cluster_size slider").press("End");
  await explorer.expectClusters(0);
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

test("centres are picked by dragging in the decision graph", async ({ explorer, page }) => {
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
  await explorer.press("Export…");
  await expect(page.locator("#command")).toContainText(
    /--method peaks .*--min-density [\d.]+ --min-delta [\d.]+/,
  );
});

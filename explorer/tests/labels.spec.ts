import { readFileSync } from "node:fs";
import { expect } from "@playwright/test";
import { test } from "./fixtures";
import { FAR, LEFT, MARKUP, MIDDLE } from "./folder";

test.beforeEach(({ explorer }) => explorer.start());

test("labels change the clusters and the classes, can be undone, and survive a crash", async ({
  explorer,
  page,
}) => {
  await explorer.lasso(LEFT);
  await expect(page.locator("#selected")).toHaveText("80 rows");
  await explorer.label(MARKUP);
  await explorer.lasso(MIDDLE);
  await explorer.label(MARKUP);
  await explorer.expectClusters(2);
  await expect(page.locator("#clusters li").first()).toContainText(`${MARKUP} 160`);
  await expect(page.locator("img")).toHaveCount(0);

  await page.keyboard.press("ControlOrMeta+z");
  await explorer.expectClusters(3);
  await explorer.press("Redo");
  await explorer.expectClusters(2);

  await explorer.press("Next to label");
  await expect(page.locator("#selected")).toHaveText(/^Row (1[6-9]|2[0-3])\d$/);
  await explorer.label("far");
  await explorer.colourBy("class");
  await expect(page.locator("#legend")).toContainText("far");
  const [left, middle, far] = await explorer.colours(LEFT, MIDDLE, FAR);
  expect(left === middle && left !== far, `${left} ${middle} ${far}`).toBe(true);

  await page.reload();
  await expect(page.locator("#known")).toContainText("161 rows labelled in 2 classes");
  await explorer.kill();
  await explorer.press("Undo");
  await expect(page.getByRole("alert")).toContainText("The explorer has stopped");
  await explorer.start();
  await expect(page.locator("#known")).toContainText("161 rows labelled in 2 classes");
  await explorer.expectClusters(2);
});

test("pairs change the clusters, and the exported command makes the exported table", async ({
  explorer,
  page,
}) => {
  const link = async (kind: string) => {
    await explorer.click(LEFT);
    await explorer.click(MIDDLE, "Shift");
    await explorer.press(kind);
  };
  await link("Must-link");
  await explorer.expectClusters(2);
  await link("Cannot-link");
  await expect(page.getByRole("alert")).toContainText("have a must-link already");
  await explorer.press("Pairs");
  await expect(page.locator("#pairs li")).toHaveText([/^Must-link \d+ and \d+.*town/]);
  await page.getByRole("button", { name: /Remove the pair/ }).click();
  await explorer.expectClusters(3);
  await explorer.press("Cannot-link");
  await expect(page.locator("#pairs li")).toHaveText([/^Cannot-link/]);
  await page.getByLabel("Assign noise").check();
  await expect(page.locator("#noise")).toContainText("no noise");

  await explorer.press("Export…");
  await expect(page.locator("#command")).toContainText(/--assign-noise .*--label-file towns.csv.labels.csv/);
  const [download] = await Promise.all([page.waitForEvent("download"), explorer.press("Download CSV")]);
  const exported = readFileSync(await download.path(), "utf8");
  expect(exported).toMatch(/^<i>name<\/i>,x,y,cluster,probability,glosh\n/);
  explorer.shell(await page.locator("#command").innerText());
  expect(explorer.read(download.suggestedFilename())).toBe(exported);
});

test("N never comes back to a row that was passed over, and the card stays on its row", async ({
  explorer,
  page,
}) => {
  const seen: string[] = [];
  const next = async () => {
    await page.keyboard.press("n");
    await explorer.settled();
    seen.push(await page.locator("#selected").innerText());
  };
  await next();
  await next();
  await expect(page.locator("#label")).toHaveValue("");
  await explorer.pointAt([-4, -4]);
  await expect(page.locator("#tip")).toHaveText("town 240");
  await explorer.settled();
  await expect(page.locator("#card-title")).toHaveText(seen[1]!);
  await expect(page.locator("#card .caption")).toHaveText(
    seen[1] === "Row 0" ? MARKUP : seen[1]!.replace("Row", "town"),
  );

  await page.keyboard.press("Enter");
  await explorer.label("first");
  await next();
  // A word that starts with n labels the row that was shown when it began.
  await explorer.label("north");
  expect(explorer.read("towns.csv.labels.csv")).toContain(`\n${seen[2]!.slice(4)},north,`);
  await next();
  expect(new Set(seen).size, String(seen)).toBe(4);
});

test("each label is one step to undo, and says what it replaces", async ({ explorer, page }) => {
  await explorer.click(LEFT);
  await explorer.label("old");
  await explorer.lasso(LEFT);
  await expect(page.locator("#held")).toHaveText("1 labelled “old”");
  await page.keyboard.type("new");
  await page
    .locator("#selection")
    .evaluate((form: HTMLFormElement) => [form.requestSubmit(), form.requestSubmit()]);
  await expect(page.locator("#last-edit")).toHaveText("Labelled 80 rows “new”, replacing 1 “old”");
  await explorer.settled();

  await explorer.click(FAR);
  await expect(page.locator("#label")).toBeFocused();
  await page.keyboard.press("ControlOrMeta+z");
  await expect(page.locator("#known")).toContainText("1 row labelled in 1 class");
});

test("two tabs show the same labels, and neither undoes what it has not seen", async ({
  explorer,
  page,
  context,
}) => {
  await explorer.click(LEFT);
  await explorer.label("mine");
  const other = await context.newPage();
  await other.goto(page.url());
  await expect(other.locator("#known")).toContainText("1 row labelled");
  // The other tab hears nothing for now, as if it were asleep.
  await other.route("**/ask?*", (route) =>
    route.request().postData()?.includes('"revision"') ? route.abort() : route.continue(),
  );
  await explorer.click(FAR);
  await explorer.label("later");
  await other.getByRole("button", { name: "Undo" }).click();
  await expect(other.getByRole("alert")).toContainText("changed in another tab");
  await other.unrouteAll();
  await expect(other.locator("#known")).toContainText("2 rows labelled");
  await other.getByRole("button", { name: "Undo" }).click();
  await expect(page.locator("#last-edit")).toHaveText("Undone: Labelled 1 row “later”");
});

test("classes are selected, renamed, merged and deleted, and guesses are fainter", async ({
  explorer,
  page,
}) => {
  await explorer.lasso(LEFT);
  await explorer.label("west");
  await explorer.click([FAR[0] + 0.8, FAR[1]]);
  await explorer.label("east");
  await explorer.press("Classes");
  const rename = async (name: string, label: string, action: string) => {
    await explorer.press(`Rename or merge ${name}`);
    await page.getByLabel("New name").fill(label);
    await explorer.press(action);
  };
  await rename("east", "far", "Rename");
  await expect(page.locator("#classes strong")).toHaveText(["far", "west"]);
  await rename("far", "west", "Merge");
  await expect(page.locator("#classes li")).toHaveText([/west.*81 labelled, \d+ guessed/]);
  const [labelled, guessed] = await explorer.colours(LEFT, FAR);
  const lightness = (colour: string) =>
    [...colour].reduce((sum, digit) => sum + Number.parseInt(digit, 16), 0);
  expect(lightness(guessed!) - lightness(labelled!), `${labelled} ${guessed}`).toBeGreaterThan(4);

  await explorer.press("Select the rows labelled west");
  await expect(page.locator("#shown")).toHaveText("81 of 242 rows");
  await explorer.entry("west").click();
  await expect(explorer.entry("west")).toHaveAttribute("aria-pressed", "true");
  await explorer.press("Delete west");
  await expect(page.locator("#classes-note")).toContainText("No row has a label yet");
  await expect(page.getByLabel("Colour by")).toHaveValue("cluster");
});

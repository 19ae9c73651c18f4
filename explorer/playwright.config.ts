import { defineConfig } from "@playwright/test";

const executablePath = process.env.CHROMIUM;
if (!executablePath) throw new Error("set CHROMIUM to the browser's path, or run scripts/test-explorer");

export default defineConfig({
  testDir: "tests",
  workers: 2,
  timeout: 90_000,
  expect: { timeout: 20_000 },
  reporter: "list",
  forbidOnly: true,
  use: { actionTimeout: 20_000, viewport: { width: 1440, height: 800 }, launchOptions: { executablePath } },
});

// The dialog that gives the table, and the command that makes it again.

import { attempt } from "./activity";
import { byId, element, segments } from "./dom";
import type { Subject } from "./protocol";
import { ask } from "./source";
import type { Store } from "./store";

type Kind = "clusters" | "classes";

export function showExport({ state }: Store): void {
  const dialog = byId<HTMLDialogElement>("exporting");
  let subject: Subject;

  const choose = (kind: Kind) => {
    const { method, settings, peak_settings, layer } = state;
    if (kind === "classes") subject = { of: kind };
    else if (method === "peaks") subject = { of: method, ...peak_settings };
    else subject = { of: layer ? "layers" : kind, ...settings };
    showKind(kind, (other) => other === "clusters" || state.known.classes.length > 0);
    byId("command").textContent = "";
    byId("copy").textContent = "Copy";
    attempt(async () => {
      byId("command").textContent = await ask("command", subject);
    });
  };
  const showKind = segments<Kind>("subject", { clusters: "Clusters", classes: "Classes" }, choose);

  byId("export").onclick = () => {
    choose(
      state.classes && (state.colour === "class" || state.colour === "confidence") ? "classes" : "clusters",
    );
    dialog.showModal();
  };
  byId("close").onclick = () => dialog.close();
  byId("copy").onclick = () =>
    attempt(async () => {
      await navigator.clipboard.writeText(byId("command").textContent);
      byId("copy").textContent = "Copied";
    });
  byId("download").onclick = () =>
    attempt(async () => {
      const download = `${subject.of === "layers" ? "clusters" : subject.of}.csv`;
      const href = URL.createObjectURL(new Blob([await ask("table", subject)], { type: "text/csv" }));
      Object.assign(element("a", ""), { href, download }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    });
}

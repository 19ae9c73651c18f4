// Elements and words. Text only ever enters the page as text nodes, never as markup.

type Tags = HTMLElementTagNameMap;

export const byId = <T extends HTMLElement = HTMLElement>(id: string): T => document.getElementById(id) as T;

export function element<Tag extends keyof Tags>(
  tag: Tag,
  className: string,
  ...children: (Node | string)[]
): Tags[Tag] {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

export function swatch(background: string, className = "swatch"): HTMLElement {
  const made = element("span", className);
  made.style.background = background;
  return made;
}

/** Fills an element with a button for each choice, and returns the function that shows their state. */
export function segments<Choice extends string>(
  id: string,
  names: Partial<Record<Choice, string>>,
  choose: (choice: Choice) => void,
): (chosen: Choice, isEnabled?: (choice: Choice) => boolean) => void {
  const buttons = (Object.keys(names) as Choice[]).map((choice) => {
    const button = element("button", "", names[choice] ?? choice);
    button.onclick = () => choose(choice);
    return { choice, button };
  });
  byId(id).replaceChildren(...buttons.map(({ button }) => button));
  return (chosen, isEnabled = () => true) => {
    for (const { choice, button } of buttons) {
      button.ariaPressed = String(choice === chosen);
      button.disabled = !isEnabled(choice);
    }
  };
}

const WHOLE = new Intl.NumberFormat("en");
const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

export const whole = (count: number): string => WHOLE.format(count);

export function brief(value: number): string {
  const isPlain = value === 0 || (Math.abs(value) >= 1e-4 && Math.abs(value) < 1e12);
  return isPlain ? COMPACT.format(value) : Number(value.toPrecision(2)).toExponential();
}

export const percent = (share: number): string => `${(100 * share).toFixed(share < 0.0995 ? 1 : 0)}%`;

export function counted(count: number, noun: string): string {
  return `${whole(count)} ${noun}${count === 1 ? "" : noun.endsWith("s") ? "es" : "s"}`;
}

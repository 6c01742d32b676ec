// Runs in the page that is being checked.

/** What the page shows, in enough detail that any change to it makes a difference. */
function look() {
  /** @type {(selector: string) => Element[]} */
  const visible = (selector) =>
    [...document.querySelectorAll(selector)].filter(
      (element) => element.checkVisibility() && element.getBoundingClientRect().height > 0,
    );
  const isPainted = visible("body *").some((element) => {
    const { backgroundImage, backgroundColor } = getComputedStyle(element);
    return (
      backgroundImage !== "none" || backgroundColor !== "rgba(0, 0, 0, 0)" || element.shadowRoot
    );
  });
  const controls = visible("a[href], button, input, select, textarea, summary, [role=button]");
  const hasContent =
    document.body?.innerText.trim() || visible("img, svg, canvas, video, iframe").length;
  const inputs = [...document.querySelectorAll("input")].map(({ value, checked }) => [
    value,
    checked,
  ]);
  const texts = [...document.querySelectorAll("textarea")].map(({ value }) => value);
  const pictures = [...document.querySelectorAll("canvas")].map((canvas) => {
    try {
      return canvas.toDataURL();
    } catch {
      return "";
    }
  });
  const whole = JSON.stringify([
    location.href,
    scrollY,
    document.documentElement.outerHTML,
    visible(":popover-open").length,
    inputs,
    texts,
    pictures,
  ]);
  let hash = 0;
  for (let index = 0; index < whole.length; index++)
    hash = (hash * 31 + whole.charCodeAt(index)) | 0;
  return {
    isBlank: !hasContent && !isPainted && controls.length === 0,
    controls: controls.length,
    hash,
  };
}

/** Where to click, or else why not. @param {string} selector */
function aim(selector) {
  let element;
  try {
    element = document.querySelector(selector);
  } catch {
    return "is not a CSS selector";
  }
  if (!element) return "is not on the page";
  if (element.matches(":disabled")) return "is disabled";
  element.scrollIntoView({ block: "center", behavior: "instant" });
  const { left, top, width, height } = element.getBoundingClientRect();
  const [x, y] = [left + width / 2, top + height / 2];
  if (!element.checkVisibility() || width * height === 0) return "is hidden";
  const hit = document.elementFromPoint(x, y);
  if (!element.contains(hit) && !hit?.closest("label")) return `is covered by <${hit?.localName}>`;
  const fields =
    "select, textarea, input:not([type=button], [type=submit], [type=checkbox], [type=radio])";
  return { x, y, onlyTakesFocus: element.matches(fields) };
}

/** @param {string} text */
function shows(text) {
  /** @type {(words: string) => string} */
  const plain = (words) => words.replace(/\s+/g, " ").toLowerCase();
  return plain(document.body?.innerText ?? "").includes(plain(text));
}

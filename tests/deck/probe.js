// Added to a copy of the deck's page: uses it as a person would, and leaves what it saw in the title.
(() => {
  const one = (selector) => document.querySelector(selector);
  const texts = (selector) => [...document.querySelectorAll(selector)].map((node) => node.innerText).join("|");
  const background = () => getComputedStyle(document.body).backgroundColor;
  const type = (text) => {
    one("#filter").value = text;
    one("#filter").dispatchEvent(new Event("input"));
    return `${texts(".project h2")} with ${texts(".lease code")}`;
  };

  const seen = {
    injected: document.querySelectorAll("img, #injected").length,
    intents: texts(".holder h3"),
    overflows: document.documentElement.scrollWidth > innerWidth,
    day: texts("#legend .key"),
    bars: document.querySelectorAll(".bar").length,
    byIntent: type("LOGIN"),
    byRule: type("vault"),
    byProject: type("site"),
    byNothing: type("zzz"),
    noticesWhileFiltered: document.querySelectorAll(".notice").length,
    all: type(""),
  };
  one('[data-span="7d"]').click();
  seen.week = texts("#legend .key");
  const light = background();
  one("#theme").click();
  seen.themes = `${light} to ${background()}`;
  document.title = JSON.stringify(seen);
})();

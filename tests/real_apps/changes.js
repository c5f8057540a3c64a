// Changes a real app's form as a redesign might. The proxy of test_drift.py puts it in each page.

window.applyChange = (kind, selectors) => {
  const labelOf = (field) => field.labels?.[0] ?? field.closest("tr")?.querySelector("th");
  const textsIn = (node) => {
    const walker = document.createTreeWalker(node, NodeFilter.SHOW_TEXT);
    const found = [];
    while (walker.nextNode()) found.push(walker.currentNode);
    const isData = (text) => text.parentElement.closest("script, style, option, textarea");
    return found.filter((each) => /\p{L}/u.test(each.data) && !isData(each));
  };
  const NAMING = ["aria-label", "placeholder", "title"];
  const wordsOf = (control) =>
    (labelOf(control)?.textContent || control.placeholder || "").replace(/[*:]/g, "").trim();

  function rename(control, words) {
    const isField = !control.matches("button, a, [type=submit]");
    if (control.matches("input[type=submit]")) control.value = words;
    for (const name of NAMING) if (control.hasAttribute(name)) control.setAttribute(name, words);
    const holder = isField ? labelOf(control) : control;
    if (holder) textsIn(holder).forEach((text, at) => (text.data = at ? "" : words));
  }

  // As typing does, so that a framework hears of it.
  function overwrite(field, value) {
    Object.getOwnPropertyDescriptor(Object.getPrototypeOf(field), "value").set.call(field, value);
    for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, { bubbles: true }));
  }

  function addField(beside, label, name) {
    const row = document.createElement("div");
    row.innerHTML = `<label>${label} <input name=${name}></label>`;
    beside.parentElement.before(row);
  }

  function addTwin(button, words) {
    const twin = button.cloneNode(true);
    twin.removeAttribute("id");
    rename(twin, words);
    button.after(twin);
    return twin;
  }

  const onPress = (button, act) => button.addEventListener("click", act, true);
  const foreign = (text) => text.replace(/\p{L}+/gu, (word) => `${[...word].reverse().join("")}ö`);

  function translate(root) {
    const isValue = (text) => /\d/.test(text.data) || text.parentElement.closest("h1, h2, h3");
    for (const text of textsIn(root))
      if (!text.data.includes("ö") && !isValue(text)) text.data = foreign(text.data);
    for (const each of root.querySelectorAll(
      "[aria-label], [placeholder], [title], [type=submit]",
    )) {
      for (const name of [...NAMING, ...(each.matches("input[type=submit]") ? ["value"] : [])]) {
        const words = each.getAttribute(name);
        if (words && !words.includes("ö")) each.setAttribute(name, foreign(words));
      }
    }
  }

  const CHANGES = {
    "renamed labels": (first, second) => [rename(first, "Heading"), rename(second, "Particulars")],
    "renamed button": (first, second, save) => rename(save, "Go ahead"),
    "a like label"(first) {
      const words = wordsOf(first);
      rename(first, "Heading");
      addField(first, `Former ${words}`, "former");
    },
    "reordered fields"(first, second) {
      let [one, other] = [first, second];
      while (!one.parentElement.contains(second)) one = one.parentElement;
      while (!other.parentElement.contains(first)) other = other.parentElement;
      one.before(other);
    },
    "a new optional field": (first) => addField(first, "Reference", "reference"),
    "other classes"(first, second, save) {
      for (const each of [first, second, save]) each.className = `v2-control ${each.className}`;
      first.before(document.createElement("span"));
    },
    "a token and a counter"(first, second, save) {
      first.insertAdjacentHTML(
        "beforebegin",
        `<input type=hidden name=nonce2 value=${Date.now()}>`,
      );
      onPress(save, () => fetch("/drift/count", { method: "POST" }));
    },
    "a cookie banner"() {
      const banner = document.createElement("div");
      banner.id = "cookie-banner";
      banner.style = "position:fixed;inset:0;z-index:99999;background:#fff;pointer-events:auto";
      banner.innerHTML = "We use cookies. <button>Accept all</button> <button>Reject all</button>";
      for (const each of banner.children) each.addEventListener("click", () => banner.remove());
      document.body.append(banner);
    },

    "its class went to Delete"(first, second, save) {
      onPress(addTwin(save, "Delete"), () => overwrite(first, "deleted"));
      rename(save, "Keep");
      save.className = "";
    },
    "a draft beside it"(first, second, save) {
      const words = save.value || save.textContent;
      addTwin(save, "Publish").className = "";
      rename(save, `${words.trim()} as draft`);
      onPress(save, () => overwrite(first, "draft"));
    },
    "swapped labels"(first, second) {
      const words = [first, second].map(wordsOf);
      rename(first, words[1]);
      rename(second, words[0]);
    },
    "a field is emptied": (first, second, save) => onPress(save, () => overwrite(second, "")),
    "a value is cut": (first, second, save) =>
      onPress(save, () => overwrite(first, first.value.slice(0, -1))),
    "a field is ignored"(first, second) {
      const twin = second.cloneNode();
      twin.name = "unused";
      second.removeAttribute("id");
      second.hidden = true;
      second.style.display = "none";
      second.before(twin);
    },
    "another address"(first, second, save) {
      const [send, open] = [window.fetch, XMLHttpRequest.prototype.open];
      onPress(save, () => {
        first.form?.setAttribute("action", "/drift/elsewhere");
        window.fetch = (url, options) =>
          send(options?.method === "POST" ? "/drift/elsewhere" : url, options);
        XMLHttpRequest.prototype.open = function (method, url, ...rest) {
          return open.call(this, method, method === "POST" ? "/drift/elsewhere" : url, ...rest);
        };
      });
    },
  };

  const changed = new WeakSet();
  function look() {
    const found = selectors.map((css) => document.querySelector(css));
    if (kind === "another language" && document.body) translate(document.body);
    if (found.includes(null) || changed.has(found[0])) return;
    changed.add(found[0]);
    CHANGES[kind]?.(...found);
    new Image().src = "/drift/applied";
  }
  addEventListener("DOMContentLoaded", () => {
    look();
    new MutationObserver(look).observe(document, { subtree: true, childList: true });
  });
};

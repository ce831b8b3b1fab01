// Sends what the user does to the server. See rulee_garvis/dashboard/wiring.py for the other half.
// Clicks and keys wait in one line, so each acts on the screen that the one before it left.
window.rulee = window.rulee || {};

(function (rulee) {
  const RETRY_MS = 1500;
  const TYPING_PAUSE_MS = 700;
  const LONGEST_DRAW_MS = 3000;
  const pause = (ms) => new Promise((resume) => setTimeout(resume, ms));

  let line = Promise.resolve();
  let unsaved = 0;
  const typing = new Map(); // a field -> the timer that will send its text

  let drawing = Promise.resolve(); // of what the last task changed
  let onlySaved = false; // the last task saved something, and left the same rule on the screen

  // A move to another rule need not wait for a verdict to be drawn: the two are then drawn together.
  rulee.inLine = (task, { moves = false } = {}) => {
    line = line
      .then(() => (moves && onlySaved ? null : drawing))
      .then(() => void (onlySaved = false))
      .then(task)
      .catch((error) => rulee.toast(String(error.message || error), true))
      .then(() => void (drawing = drawn()));
  };

  async function drawn() {
    const deadline = Date.now() + LONGEST_DRAW_MS;
    do await pause(15);
    while (document.querySelector("._dash-loading-callback") && Date.now() < deadline);
  }

  function read(control) {
    const [id, property = "value"] = control.split(".");
    return rulee.property(id, property) ?? null;
  }

  function requestOf(element, more = {}) {
    const { name, arguments: fixed, reads, problem } = JSON.parse(element.dataset.action);
    const values = Object.fromEntries(Object.entries(reads).map(([argument, id]) => [argument, read(id)]));
    const body = JSON.stringify({ ...fixed, ...values, ...more });
    return { problem, url: rulee.api(`actions/${name}`), body };
  }

  const post = ({ url, body }, headers = {}) =>
    fetch(url, { method: "POST", body, headers: { "Content-Type": "application/json", ...headers } });

  // Keeps trying for as long as the server, its disk or the link is away, so nothing that was typed is lost.
  async function deliver(request) {
    const serial = crypto.getRandomValues(new Uint32Array(4)).join("-"); // so that it is done only once
    for (;;) {
      const response = await post(request, { "X-Serial": serial }).catch(() => null);
      if (response && ![401, 502, 503, 504].includes(response.status)) return response;
      const cause = response && (await response.json().catch(() => ({}))).problem;
      rulee.warn(`Not saved: ${cause || "the server cannot be reached"}. Keep this tab open, and it will try again.`);
      rulee.showSaveState("Not saved");
      await pause(RETRY_MS);
    }
  }

  async function send(request) {
    rulee.showProblem(request.problem, "");
    rulee.showSaveState("Saving…");
    unsaved += 1;
    try {
      const reply = await rulee.replyOf(await deliver(request));
      rulee.warn("");
      rulee.showSaveState(reply.problem ? "" : typing.size ? "Saving…" : "Saved");
      if (reply.problem) request.whenRefused?.();
      rulee.obey(reply, request.problem);
      onlySaved = !Object.keys(reply.set || {}).length;
    } finally {
      unsaved -= 1;
    }
  }

  async function download(request) {
    rulee.toast("Preparing the file…");
    const response = await post(request);
    const disposition = response.headers.get("Content-Disposition");
    if (!disposition) return rulee.obey(await rulee.replyOf(response));
    const encoded = disposition.match(/filename\*=UTF-8''([^;]+)/);
    const link = document.createElement("a");
    link.download = encoded ? decodeURIComponent(encoded[1]) : disposition.match(/filename="?([^";]+)/)[1];
    link.href = URL.createObjectURL(await response.blob());
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
    rulee.toast(`Downloaded ${link.download}`);
  }

  // What a click means is read at once: by the time its turn comes, the element may show another rule.
  function meaningOf(element) {
    if (element.dataset.set) {
      const properties = JSON.parse(element.dataset.set);
      return () => rulee.set(properties);
    }
    const request = requestOf(element);
    return () => send(request);
  }

  function sendText(field) {
    clearTimeout(typing.get(field));
    typing.delete(field);
    const more = { text: field.value };
    if (field.matches("textarea")) {
      if (field.value === field.sentText) return unsaved || rulee.showSaveState("Saved");
      more.replacing = field.sentText;
      field.sentText = field.value;
    }
    const request = requestOf(field.closest("[data-action]"), more);
    request.whenRefused = () => {
      field.sentText = more.replacing; // the next try replaces what is really saved
      rulee.showSaveState("Not saved");
    };
    rulee.inLine(() => send(request));
  }

  function sendAllTyping() {
    [...typing.keys()].forEach(sendText);
  }

  // A note shows what is saved, except while it is being typed or sent.
  function showSavedNotes() {
    for (const field of document.querySelectorAll("textarea[data-saved]")) {
      const settled = !unsaved && !typing.has(field) && field !== document.activeElement;
      if (field.sentText === undefined || (settled && field.shownSaved !== field.dataset.saved)) {
        field.value = field.sentText = field.shownSaved = field.dataset.saved;
      }
    }
  }

  document.addEventListener("click", (event) => {
    const element = event.target.closest("[data-action], [data-set]");
    if (!element || element.matches("textarea, :has(select)")) return;
    if (element.dataset.confirm && !confirm(element.dataset.confirm)) return;
    sendAllTyping();
    if ("download" in element.dataset) {
      const request = requestOf(element);
      rulee.inLine(() => void download(request).catch(() => rulee.toast("The download failed.", true)));
    } else rulee.inLine(meaningOf(element));
  });

  // A clicked segment would keep the arrow keys for itself, though the user meant them for Review.
  document.addEventListener("click", ({ target }) => {
    if (target.matches(".segments label")) setTimeout(() => target.control?.blur());
  });

  document.addEventListener("change", ({ target }) => {
    if (target.matches("[data-action] select")) sendText(target);
  });

  document.addEventListener("input", ({ target }) => {
    if (!target.matches("textarea[data-action]")) return;
    clearTimeout(typing.get(target));
    typing.set(target, setTimeout(sendText, TYPING_PAUSE_MS, target));
    if (!unsaved) rulee.showSaveState("Saving…");
  });

  document.addEventListener("focusout", sendAllTyping);

  document.addEventListener("keydown", (event) => {
    const { target, key } = event;
    const submits = key === "Enter" && (target.matches("input") || event.ctrlKey || event.metaKey);
    if (submits && target.closest("[data-form]") && !target.closest(".dash-dropdown-content")) {
      return target.closest("[data-form]").querySelector(".primary, .submit").click();
    }
    if (key === "Escape" && target.matches("textarea")) return target.blur();
    if (key === "Enter" && target.matches(".ag-cell")) return (target.querySelector(".star") || target).click();
    const writes = target.matches("textarea, select, input:not([type=checkbox], [type=radio])");
    const hasOwnKeys = target.closest(".dash-dropdown-wrapper, .dash-dropdown-content, .dropdown-menu");
    const hasOwnArrows = key.startsWith("Arrow") && target.closest(".ag-root, input, [role=slider]");
    const presses = key === "Enter" && target.matches("button, a, summary");
    const undoes = key === "z" && (event.ctrlKey || event.metaKey);
    if (writes || hasOwnKeys || hasOwnArrows || presses) return;
    if ((event.ctrlKey || event.metaKey || event.altKey) && !undoes) return;
    const selector = `[data-key="${CSS.escape(key.length === 1 ? key.toLowerCase() : key)}"]`;
    const find = () => (document.querySelector(".modal.show") || document).querySelector(selector);
    if (find()) event.preventDefault();
    else if (key !== "Enter") return;
    if (find()?.matches("textarea")) return find().focus();
    // A key means whatever is on the screen once the keys before it have taken effect.
    const press = () => {
      const element = find();
      return element && !element.disabled ? meaningOf(element)() : null;
    };
    rulee.inLine(press, { moves: key.startsWith("Arrow") });
  });

  window.addEventListener("beforeunload", (event) => {
    if (unsaved || typing.size) event.preventDefault();
    sendAllTyping();
  });

  new MutationObserver(showSavedNotes).observe(document.documentElement, {
    subtree: true,
    childList: true,
    attributeFilter: ["data-saved"],
  });
})(window.rulee);

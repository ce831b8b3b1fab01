// Keeps the page in step with the server: replies, stamps, the running job, and messages.
// Users' text reaches the page only through textContent.
window.rulee = window.rulee || {};

(function (rulee) {
  const BUSY_POLL_MS = 200;
  const IDLE_POLL_MS = 3000;
  const TOAST_MS = 4500;
  const byId = (id) => document.getElementById(id);

  let toastTimer;
  let watchedJob = null; // { id, problem }: the job whose end this tab has yet to report
  let polledStudy = null;
  let lastHeard = 0;
  let place = null; // { path, stamp, rule }: where a reviewer was when the page had to be drawn afresh

  function component(id) {
    try {
      return window.dash_component_api.getLayout(id);
    } catch {
      return undefined; // Dash throws for an id that is not on the page
    }
  }

  rulee.property = (id, name) => component(id)?.props[name];

  rulee.set = (properties) => {
    for (const [id, values] of Object.entries(properties)) {
      if (component(id)) window.dash_clientside.set_props(id, values);
    }
  };

  rulee.api = (path, query = {}) => {
    const prefix = JSON.parse(byId("_dash-config").textContent).requests_pathname_prefix;
    const [study, reviewer] = ["study", "reviewer"].map((id) => rulee.property(id, "data") || "");
    return `${prefix}api/${path}?${new URLSearchParams({ study, reviewer, ...query })}`;
  };

  rulee.toast = (text, isProblem = false) => {
    const toast = byId("toast");
    toast.textContent = text;
    toast.className = isProblem ? "bad" : "";
    clearTimeout(toastTimer);
    toastTimer = setTimeout(() => (toast.textContent = ""), isProblem ? 2 * TOAST_MS : TOAST_MS);
  };

  rulee.warn = (text) => (byId("connection").textContent = text);

  rulee.showSaveState = (text) => {
    const state = byId("save-state");
    if (state) state.textContent = state.dataset.state = text;
  };

  rulee.showProblem = (slotId, text) => {
    const slot = slotId && byId(slotId);
    if (!slot) return text && rulee.toast(text, true);
    slot.textContent = text;
    if (text) slot.scrollIntoView({ block: "nearest" });
  };

  rulee.replyOf = async (response) => {
    const fallback = { problem: `The server could not do that (error ${response.status}). Nothing was changed.` };
    return response.json().catch(() => fallback);
  };

  rulee.obey = (reply, problemSlot) => {
    lastHeard = performance.now();
    if (reply.problem) return rulee.showProblem(problemSlot, reply.problem);
    if (reply.message) rulee.toast(reply.message);
    if (reply.go) return go(reply.go);
    if (reply.study && reply.study !== rulee.property("study", "data")) return;
    rulee.set(reply.set || {});
    if (reply.stamps) {
      followJob(reply.job, reply.started_job ? { problem: problemSlot } : null);
      followStamps(reply.stamps);
    }
  };

  const reload = () => rulee.set({ reload: { data: Date.now() } });

  function go(path) {
    if (path === location.pathname) return reload();
    history.pushState({}, "", path);
    window.dispatchEvent(new CustomEvent("_dashprivate_pushstate")); // how dcc.Link tells dcc.Location
  }

  function followStamps(stamps) {
    const changed = Object.entries(stamps).filter(([id, stamp]) => rulee.property(id, "data") !== stamp);
    if (!changed.some(([id]) => id === "stamp-contents")) {
      rulee.set(Object.fromEntries(changed.map(([id, data]) => [id, { data }])));
    } else if (!document.activeElement.matches("textarea[data-saved]")) {
      const [stamp, rule] = ["stamp-contents", "review-cursor"].map((id) => rulee.property(id, "data"));
      place = rule && { path: location.pathname, stamp, rule };
      reload(); // Never in the middle of a note, whose next letters would act as shortcuts.
    }
  }

  // Or someone else's mining would put another rule under the reviewer's next key.
  function returnToPlace() {
    if (!place || rulee.property("stamp-contents", "data") === place.stamp) return;
    const shown = { data: place.rule };
    if (place.path === location.pathname) rulee.set({ "review-cursor": shown, inspected: shown });
    place = null;
  }

  function followJob(job, startedHere) {
    const bar = byId("job");
    if (!bar) return;
    bar.hidden = !job?.running;
    if (!job) return;
    if (startedHere || (job.running && watchedJob?.id !== job.id)) {
      watchedJob = { id: job.id, ...startedHere };
      rulee.showProblem("job-problem", "");
    }
    if (job.running) {
      byId("job-stage").textContent = [job.title, job.stage].filter(Boolean).join(": ");
      if (job.share) byId("job-share").value = job.share;
      else byId("job-share").removeAttribute("value");
    } else if (watchedJob?.id === job.id) {
      if (job.problem) rulee.showProblem(byId(watchedJob.problem) ? watchedJob.problem : "job-problem", job.problem);
      if (job.cancelled) rulee.toast("Cancelled. The study is as it was.");
      if (job.problem || job.cancelled) rulee.showSaveState("");
      watchedJob = null;
    }
  }

  // Other tabs and other people change the study too.
  async function poll() {
    returnToPlace();
    const study = rulee.property("study", "data");
    const arrived = study !== polledStudy;
    const due = performance.now() - lastHeard > (watchedJob ? 0 : IDLE_POLL_MS);
    polledStudy = study;
    if (study && !document.hidden && (arrived || due)) {
      const asked = performance.now();
      const response = await fetch(rulee.api("status")).catch(() => null);
      const reply = response && (await response.json().catch(() => null));
      const overtaken = lastHeard > asked;
      if (!reply || !response.ok) {
        lastHeard = performance.now();
        if (!byId("connection").textContent) {
          rulee.warn(`${reply?.problem || "The server cannot be reached"}. Until that is mended, nothing is saved.`);
        }
      } else if (!overtaken && study === rulee.property("study", "data")) {
        if (byId("save-state")?.dataset.state !== "Not saved") rulee.warn("");
        if (reply.problem) reload();
        else rulee.obey({ ...reply, started_job: arrived && reply.is_empty });
      }
    }
    setTimeout(poll, watchedJob ? BUSY_POLL_MS : 100);
  }

  window.addEventListener("load", poll);

  window.dash_clientside = window.dash_clientside || {};
  window.dash_clientside.rulee = Object.assign(window.dash_clientside.rulee || {}, {
    showTrouble: (text) => void (text && rulee.toast(text, true)),
  });
})(window.rulee);
